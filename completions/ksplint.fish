# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_ksplint_global_optspecs
    string join \n h/help V/version
end

function __fish_ksplint_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_ksplint_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_ksplint_using_subcommand
    set -l cmd (__fish_ksplint_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c ksplint -n "__fish_ksplint_needs_command" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_needs_command" -s V -l version -d 'Print version'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "check" -d 'Check manifests as the API server would'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "baseline" -d 'Record today\'s findings, which a check then counts and does not fail on'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "build" -d 'Print the objects that a check judges for a path, with the values of Secrets masked'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "pull" -d 'Get the CRDs, charts and remote bases that the tree needs, from upstream or from a cluster'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "lsp" -d 'Serve findings, fixes and completion to an editor, on standard input and output'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "explain" -d 'Explain a rule, or list them all'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "completions" -d 'Print the completion script for a shell'
complete -c ksplint -n "__fish_ksplint_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l format -d 'How to print the findings' -r -f -a "pretty\t'Snippets of the manifest, for people'
short\t'One line for each finding'
json\t'One JSON object'
sarif\t'SARIF 2.1.0, for code scanning'
github\t'Annotations for GitHub Actions'
junit\t'JUnit XML, with a test case for each file'"
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l fail-on -d 'The least severity that gives status 1 [default: error]' -r -f -a "error\t''
warning\t''"
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l state -d 'What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)' -r -F
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l since -d 'Take the earlier versions of objects from this git revision' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l shard -d 'Report only the I-th of N parts, counted from 1; the parts together give the whole run\'s findings' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l pre-commit -d 'Take the paths as all the files of a commit: pass over the others, and refuse a new plain Secret value or a newly broken build'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l no-baseline -d 'Also report the findings that the baseline lists'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l fix -d 'Mend the findings that have exactly one right answer, and report the others'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l unsafe-fixes -d 'Also use the fixes that guess, such as for a misspelled field'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l diff -d 'Print what --fix would change, with the values of Secrets masked, and change nothing'
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l state -d 'What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)' -r -F
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l since -d 'Take the earlier versions of objects from this git revision' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -l prune -d 'Only remove the entries whose findings are gone, and add none'
complete -c ksplint -n "__fish_ksplint_using_subcommand baseline" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l state -d 'What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)' -r -F
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l since -d 'Take the earlier versions of objects from this git revision' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l kustomize-only -d 'Print what kustomize alone gives for a kustomization, without what Flux or Argo CD adds'
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksplint -n "__fish_ksplint_using_subcommand build" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l state -d 'What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)' -r -F
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l kubeconfig -d 'The kubeconfig file [default: kubectl\'s]' -r -F
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l context -d 'The kubeconfig\'s context [default: the current one]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l name -d 'What to call the cluster in .ksp/ and under `clusters` in .ksp.yaml [default: the context\'s name]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l since -d 'Take the earlier versions of objects from this git revision' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l cluster -d 'Ask a cluster for its release, APIs, CRDs, Namespaces, policies and limits, and never for a Secret'
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksplint -n "__fish_ksplint_using_subcommand pull" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l state -d 'What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)' -r -F
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l since -d 'Take the earlier versions of objects from this git revision' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -l stdio -d 'Some clients pass this. There is no other transport'
complete -c ksplint -n "__fish_ksplint_using_subcommand lsp" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksplint -n "__fish_ksplint_using_subcommand explain" -l markdown -d 'Print every rule in full, as a Markdown page'
complete -c ksplint -n "__fish_ksplint_using_subcommand explain" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_using_subcommand completions" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "check" -d 'Check manifests as the API server would'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "baseline" -d 'Record today\'s findings, which a check then counts and does not fail on'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "build" -d 'Print the objects that a check judges for a path, with the values of Secrets masked'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "pull" -d 'Get the CRDs, charts and remote bases that the tree needs, from upstream or from a cluster'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "lsp" -d 'Serve findings, fixes and completion to an editor, on standard input and output'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "explain" -d 'Explain a rule, or list them all'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check baseline build pull lsp explain completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
