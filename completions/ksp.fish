# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_ksp_global_optspecs
    string join \n h/help V/version
end

function __fish_ksp_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_ksp_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_ksp_using_subcommand
    set -l cmd (__fish_ksp_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c ksp -n "__fish_ksp_needs_command" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_needs_command" -s V -l version -d 'Print version'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "render" -d 'Print manifests with their Secrets decrypted, to pipe into kubectl'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "diff" -d 'Show which keys of which Secrets an apply would add, change or remove'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "e" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "d" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "import" -d 'Convert the files that sops has encrypted, in place, and turn .sops.yaml into .ksp.yaml'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "gpg" -d 'The same commands, under the names that the Go ksp has for them'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "g" -d 'The same commands, under the names that the Go ksp has for them'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "serve" -d 'Run the validators as an admission webhook, or as a proxy for kubectl'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "proxy" -d 'The same as `serve proxy`'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "completions" -d 'Print the completion script for a shell'
complete -c ksp -n "__fish_ksp_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand render" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksp -n "__fish_ksp_using_subcommand render" -l state -d 'What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand render" -l since -d 'Take the earlier versions of objects from this git revision' -r
complete -c ksp -n "__fish_ksp_using_subcommand render" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksp -n "__fish_ksp_using_subcommand render" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksp -n "__fish_ksp_using_subcommand render" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksp -n "__fish_ksp_using_subcommand render" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksp -n "__fish_ksp_using_subcommand render" -s o -l output -d 'How to print the objects' -r -f -a "yaml\t'A document for each object'
json\t'One List, which kubectl refuses as a whole if it arrives cut short'"
complete -c ksp -n "__fish_ksp_using_subcommand render" -l format -d 'How to print the findings' -r -f -a "pretty\t'Snippets of the manifest, for people'
short\t'One line for each finding'
json\t'One JSON object'
sarif\t'SARIF 2.1.0, for code scanning'
github\t'Annotations for GitHub Actions'
junit\t'JUnit XML, with a test case for each file'"
complete -c ksp -n "__fish_ksp_using_subcommand render" -l fail-on -d 'The least severity that gives status 1 [default: error]' -r -f -a "error\t''
warning\t''"
complete -c ksp -n "__fish_ksp_using_subcommand render" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksp -n "__fish_ksp_using_subcommand render" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksp -n "__fish_ksp_using_subcommand render" -l no-check -d 'Do not judge the decrypted objects'
complete -c ksp -n "__fish_ksp_using_subcommand render" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand diff" -s n -l namespace -d 'The namespace of objects that name none' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -s j -l jobs -d 'How many threads to use [default: one for each core]' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l color -d 'Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set' -r -f -a "auto\t''
always\t''
never\t''"
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l format -d 'How to print the differences' -r -f -a "text\t'A line for each key'
json-patch\t'One Secret\'s change, for `kubectl patch --type json`'
merge-patch\t'One Secret\'s change, for `kubectl patch --type merge`'"
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l secret -d 'Compare only this Secret' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l kubeconfig -d 'The kubeconfig file [default: as for kubectl]' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l context -d 'The kubeconfig\'s context [default: its current one]' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l field-manager -d 'Who applies server-side, and so whose keys an apply removes' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l state -d 'Compare with the Secrets in these files, and not with the cluster (repeatable)' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l since -d 'Compare with this git revision, and not with the cluster' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l kubernetes-version -d 'The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]' -r
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l unknown-kinds -d 'What to do about kinds that have no known schema [default: warn]' -r -f -a "warn\t'One warning for each kind'
deny\t'An error for each object'
allow\t'Only count them as unchecked'"
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l server-side -d 'Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them'
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l show-values -d 'Print the values themselves'
complete -c ksp -n "__fish_ksp_using_subcommand diff" -l allow-placeholders -d 'Leave values with a ${VAR} unchecked, and judge the rest of their object'
complete -c ksp -n "__fish_ksp_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand encrypt" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand encrypt" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand encrypt" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand encrypt" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand e" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand e" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand e" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand e" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand decrypt" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand decrypt" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand decrypt" -s k -l keys -d 'Has no use here, and is accepted as the Go ksp did' -r
complete -c ksp -n "__fish_ksp_using_subcommand decrypt" -s i -l in-place -d 'Write the plaintext into the files, which then only you can read'
complete -c ksp -n "__fish_ksp_using_subcommand decrypt" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand d" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand d" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand d" -s k -l keys -d 'Has no use here, and is accepted as the Go ksp did' -r
complete -c ksp -n "__fish_ksp_using_subcommand d" -s i -l in-place -d 'Write the plaintext into the files, which then only you can read'
complete -c ksp -n "__fish_ksp_using_subcommand d" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand set" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand set" -l generate -d 'Make a random value of letters and digits, and do not show it' -r
complete -c ksp -n "__fish_ksp_using_subcommand set" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand set" -l allow-empty -d 'Accept a value that is empty, or only blanks'
complete -c ksp -n "__fish_ksp_using_subcommand set" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand get" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand get" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand unset" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand unset" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand edit" -l secret -d 'What to call the Secret in a new file [default: the file\'s name]' -r
complete -c ksp -n "__fish_ksp_using_subcommand edit" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand edit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand rekey" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand rekey" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand rekey" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand rekey" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand import" -s k -l keys -d 'Who can read the values from now on, in place of the recipients in .sops.yaml' -r
complete -c ksp -n "__fish_ksp_using_subcommand import" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "e" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "d" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from encrypt" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from encrypt" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from encrypt" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from encrypt" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from e" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from e" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from e" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from e" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from decrypt" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from decrypt" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from decrypt" -s k -l keys -d 'Has no use here, and is accepted as the Go ksp did' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from decrypt" -s i -l in-place -d 'Write the plaintext into the files, which then only you can read'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from decrypt" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from d" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from d" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from d" -s k -l keys -d 'Has no use here, and is accepted as the Go ksp did' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from d" -s i -l in-place -d 'Write the plaintext into the files, which then only you can read'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from d" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from set" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from set" -l generate -d 'Make a random value of letters and digits, and do not show it' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from set" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from set" -l allow-empty -d 'Accept a value that is empty, or only blanks'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from get" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from unset" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from edit" -l secret -d 'What to call the Secret in a new file [default: the file\'s name]' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from edit" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from rekey" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from rekey" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from rekey" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from rekey" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_using_subcommand gpg; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "e" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "d" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_using_subcommand g; and not __fish_seen_subcommand_from encrypt e decrypt d set get unset edit rekey help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from encrypt" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from encrypt" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from encrypt" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from encrypt" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from e" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from e" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from e" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from e" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from decrypt" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from decrypt" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from decrypt" -s k -l keys -d 'Has no use here, and is accepted as the Go ksp did' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from decrypt" -s i -l in-place -d 'Write the plaintext into the files, which then only you can read'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from decrypt" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from d" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from d" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from d" -s k -l keys -d 'Has no use here, and is accepted as the Go ksp did' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from d" -s i -l in-place -d 'Write the plaintext into the files, which then only you can read'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from d" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from set" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from set" -l generate -d 'Make a random value of letters and digits, and do not show it' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from set" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from set" -l allow-empty -d 'Accept a value that is empty, or only blanks'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from get" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from unset" -l secret -d 'Which Secret, if the file has several, or what to call that of a new file' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from edit" -l secret -d 'What to call the Secret in a new file [default: the file\'s name]' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from edit" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from rekey" -l filename -d 'The file that `-` stands for, which gives it its recipients and its format' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from rekey" -s f -l file -d 'A file to change in place, as the Go ksp took it' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from rekey" -s k -l keys -d 'Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or separate with commas' -r
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from rekey" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_using_subcommand g; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and not __fish_seen_subcommand_from webhook proxy help" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and not __fish_seen_subcommand_from webhook proxy help" -f -a "webhook" -d 'Answer the API server\'s admission reviews over HTTPS'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and not __fish_seen_subcommand_from webhook proxy help" -f -a "proxy" -d 'Decrypt Secrets and validate manifests on their way from kubectl or helm to the cluster'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and not __fish_seen_subcommand_from webhook proxy help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l cert-dir -d 'The folder that holds tls.crt and tls.key; a change is served from the next handshake on' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l bind -d 'The address to listen on' -r
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l port -d 'The port to listen on; 0 takes a free one' -r
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l path -d 'Where reviews are posted' -r
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l unknown-kinds -d 'What becomes of a kind that is not built in, Fission\'s, or defined by a CRD in the state' -r -f -a "deny\t''
warn\t''
allow\t''"
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l state -d 'CRDs, admission policies and Namespaces that the cluster holds; may be repeated' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l kubernetes-version -d 'The cluster\'s version [default: the newest that is known]' -r
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -l log-level -d '`info` logs every review, and `warn` only those that are not allowed' -r -f -a "info\t''
warn\t''"
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from webhook" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l port -d 'The port on 127.0.0.1; 0 takes a free one [default: 8000, or with a COMMAND a free one if that is taken]' -r
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l kubeconfig -d 'The kubeconfig to take clusters and credentials from [default: as kubectl finds it]' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l write-kubeconfig -d 'Where to write the kubeconfig that leads to the proxy [default: a temporary file]' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l validate -d 'What becomes of the findings in a manifest' -r -f -a "warn\t'Show them as warnings, and forward the write'
deny\t'Refuse a write that has errors'
off\t'Do not look for any'"
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l state -d 'CRDs, admission policies and Namespaces that the cluster holds; may be repeated' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l kubernetes-version -d 'The cluster\'s version [default: the newest that is known]' -r
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l verbose -d 'Log each request\'s method, path and status'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -l injector-gpg -d 'Has no effect: the GPG injector is always on'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from proxy" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from help" -f -a "webhook" -d 'Answer the API server\'s admission reviews over HTTPS'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from help" -f -a "proxy" -d 'Decrypt Secrets and validate manifests on their way from kubectl or helm to the cluster'
complete -c ksp -n "__fish_ksp_using_subcommand serve; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l port -d 'The port on 127.0.0.1; 0 takes a free one [default: 8000, or with a COMMAND a free one if that is taken]' -r
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l kubeconfig -d 'The kubeconfig to take clusters and credentials from [default: as kubectl finds it]' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l write-kubeconfig -d 'Where to write the kubeconfig that leads to the proxy [default: a temporary file]' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l validate -d 'What becomes of the findings in a manifest' -r -f -a "warn\t'Show them as warnings, and forward the write'
deny\t'Refuse a write that has errors'
off\t'Do not look for any'"
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l state -d 'CRDs, admission policies and Namespaces that the cluster holds; may be repeated' -r -F
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l kubernetes-version -d 'The cluster\'s version [default: the newest that is known]' -r
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l verbose -d 'Log each request\'s method, path and status'
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -l injector-gpg -d 'Has no effect: the GPG injector is always on'
complete -c ksp -n "__fish_ksp_using_subcommand proxy" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c ksp -n "__fish_ksp_using_subcommand completions" -s h -l help -d 'Print help'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "render" -d 'Print manifests with their Secrets decrypted, to pipe into kubectl'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "diff" -d 'Show which keys of which Secrets an apply would add, change or remove'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "import" -d 'Convert the files that sops has encrypted, in place, and turn .sops.yaml into .ksp.yaml'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "gpg" -d 'The same commands, under the names that the Go ksp has for them'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "serve" -d 'Run the validators as an admission webhook, or as a proxy for kubectl'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "proxy" -d 'The same as `serve proxy`'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c ksp -n "__fish_ksp_using_subcommand help; and not __fish_seen_subcommand_from render diff encrypt decrypt set get unset edit rekey import gpg serve proxy completions help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "encrypt" -d 'Encrypt the secrets in files, in place, with GPG or age as the recipients say'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "decrypt" -d 'Print files with their values decrypted'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "set" -d 'Add or replace one value, with public keys only'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "get" -d 'Print one value, byte for byte'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "unset" -d 'Remove one value, without any key'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "edit" -d 'Edit a file\'s values in $VISUAL or $EDITOR, and encrypt again only those that changed'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from gpg" -f -a "rekey" -d 'Encrypt every value again, to today\'s recipients and under a fresh session key'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from serve" -f -a "webhook" -d 'Answer the API server\'s admission reviews over HTTPS'
complete -c ksp -n "__fish_ksp_using_subcommand help; and __fish_seen_subcommand_from serve" -f -a "proxy" -d 'Decrypt Secrets and validate manifests on their way from kubectl or helm to the cluster'
