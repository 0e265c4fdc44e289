//! Checks of encrypted Secrets that need no key.

use super::Context;
use crate::document::Document;
use crate::finding::Rule;

/// Whether a Secret's values are still to be injected, which makes them opaque to every other rule.
pub(crate) fn is_sealed(secret: &Document) -> bool {
    !matches!(secret.root().dig("metadata.annotations").get("ksp/inject").str(), "" | "done")
}

/// Checks a decoded Secret, whose `stringData` is not yet merged into `data`.
pub(crate) fn check(_cx: &mut Context, _secret: &Document) {}

pub(super) fn catalog() -> Vec<&'static Rule> {
    Vec::new()
}
