//! Values that say where a secret is kept, and that another tool replaces with it.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Each leaves no room for a secret of its own: no default, no string literal, no login and no free query.
const FORMS: [&str; 6] = [
    // A variable for Flux or envsubst.
    r"\$\{\w*\}",
    // A variable of Go's or Jinja's templates, with filters that take no argument.
    r"\{\{-? *\$?\.?[A-Za-z_][\w.]*( *\| *\w+)* *-?\}\}",
    // argocd-vault-plugin.
    r"<path:[^>]*#[^>]*>",
    // 1Password.
    r"(\{\{ *)?op://[\w.${} -]+(/[\w.${} -]+){2,3}(\?(attr|attribute|ssh-format)=\w+)?( *\}\})?",
    // vals.
    r"(secret)?ref\+\w+://[\w./~*-]*(\?(region|profile|version)=[\w-]+)?(#[\w./*-]+)?\+?",
    // Bank-Vaults.
    r"(>>)?vault:[\w.-]+(/[\w.-]+)+#[\w.-]+(#\d+)?",
];

/// How the forms begin. The pattern takes a fifth of a small check's time to compile, so other values go without it.
const STARTS: [&str; 8] = ["${", "{{", "<path:", "op://", "ref+", "secretref+", "vault:", ">>vault:"];

/// Whether `value` is one such reference and nothing else.
pub(in crate::check) fn is_reference(value: &[u8]) -> bool {
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?-u)^({})$", FORMS.join("|"))).expect("the pattern is valid"));
    STARTS.iter().any(|start| value.starts_with(start.as_bytes()))
        // `echo` of vals gives back its own text.
        && memchr::memmem::find(value, b"+echo:").is_none()
        && ANY.is_match(value.trim_ascii_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_one_only_if_it_can_hold_no_secret() {
        for reference in [
            "${TOKEN}",
            "{{ .Values.db.password | b64enc }}",
            "{{vault_token}}",
            "<path:kv/shop#token>\n",
            "op://kubernetes/1password/OP_CONNECT_TOKEN",
            "{{ op://$STAGE/Shop DB/admin/private key?ssh-format=openssh }}",
            "ref+vault://kv/shop#/token",
            "ref+awssecrets://shop/db?region=eu-west-1#/password",
            "secretref+vault://kv/shop#/token",
            "vault:secret/data/shop#token#2",
            ">>vault:database/creds/shop#password",
        ] {
            assert!(is_reference(reference.as_bytes()), "{reference}");
        }
        for value in [
            "$TOKEN",
            "${TOKEN:-hunter2}",
            "{{ .Values.password | default \"hunter2\" }}",
            "{{ .User }}:hunter2",
            "<path:kv/shop#user>:hunter2",
            "op://hunter2",
            "op://shop/db/user\nhunter2",
            "ref+echo://hunter2",
            "ref+vault://kv/shop?token=hunter2#/user",
            "ref+httpjson://me:hunter2@example.com/a#/b",
            "vault:hunter2",
        ] {
            assert!(!is_reference(value.as_bytes()), "{value}");
        }
    }
}
