//! Recognising what sops has encrypted.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::document::Node;

const VALUE_START: &[u8] = b"ENC[AES256_GCM,data:";

/// The offset of the first value that sops has encrypted. Prose that only shows the form, with `...`, has none.
pub(crate) fn find(text: &[u8]) -> Option<usize> {
    /// So much base64 is a value even if the rest is cut off.
    const TELLING: usize = 16;
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new(VALUE_START));
    START.find_iter(text).find(|at| {
        let rest = &text[at + VALUE_START.len()..];
        let data = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte)).count();
        data >= TELLING || rest[data..].starts_with(b",iv:")
    })
}

/// Whether a document has the `sops` section of an encrypted file.
pub(crate) fn has_metadata(root: Node<'_>) -> bool {
    root.dig("sops.mac").is_set() || root.dig("sops.version").is_set()
}
