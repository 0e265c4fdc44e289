//! Values that programs want in a Secret, though anyone may read them.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::values::Value;
use crate::document::Document;

/// Of a repository or a cluster. Their credentials have other keys.
const ARGO_CD_SETTINGS: [&str; 9] =
    ["name", "type", "project", "enableOCI", "enableLfs", "insecure", "namespaces", "clusterResources", "shard"];

pub(super) fn is_public(secret: &Document, value: &Value) -> bool {
    let is_for_argo_cd = secret.root().dig("metadata.labels").get("argocd.argoproj.io/secret-type").is_set();
    match value.key.as_str() {
        "url" | "server" if is_for_argo_cd => has_no_login(&value.content),
        key if is_for_argo_cd && ARGO_CD_SETTINGS.contains(&key) => true,
        _ => is_public_pem(&value.content),
    }
}

/// The user `git` is everyone's. A query may hold a token.
fn has_no_login(url: &[u8]) -> bool {
    let rest = url.strip_prefix(b"ssh://").unwrap_or(url);
    !rest.strip_prefix(b"git@").unwrap_or(rest).iter().any(|byte| b"@?".contains(byte))
}

/// Whether `text` has certificates or public keys, and nothing else.
pub(super) fn is_public_pem(text: &[u8]) -> bool {
    const BLOCKS: &str = r"(?-u)^(-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[A-Za-z0-9+/=\s]+-----END [A-Z ]+-----\s*)+$";
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(BLOCKS).expect("the pattern is valid"));
    text.starts_with(b"-----BEGIN ") && PATTERN.is_match(text)
}
