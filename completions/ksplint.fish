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
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -l kubernetes-version -d 'The release to check against, from 1.30 to 1.37 [default: the newest]' -r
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
complete -c ksplint -n "__fish_ksplint_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksplint -n "__fish_ksplint_using_subcommand explain" -l markdown -d 'Print every rule in full, as a Markdown page'
complete -c ksplint -n "__fish_ksplint_using_subcommand explain" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_using_subcommand completions" -s h -l help -d 'Print help'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check explain completions help" -f -a "check" -d 'Check manifests as the API server would'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check explain completions help" -f -a "explain" -d 'Explain a rule, or list them all'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check explain completions help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c ksplint -n "__fish_ksplint_using_subcommand help; and not __fish_seen_subcommand_from check explain completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
