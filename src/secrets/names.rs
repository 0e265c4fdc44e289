//! How Secrets and their keys are named, by users and in messages.

use crate::document::{Document, quoted};

/// A key from the command line, as it may be shown. Whoever writes `KEY=value` has typed a secret.
pub(crate) fn without_value(key: &str) -> &str {
    key.split_inclusive('=').next().unwrap_or_default()
}

/// `namespace/name`, or the name alone if there is no namespace.
pub(super) fn full_name(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}

pub(crate) fn full_name_of(object: &Document) -> String {
    full_name(object.namespace().unwrap_or_default(), object.name())
}

/// Whether `--secret` means this Secret. Without that flag, any is meant.
pub(super) fn is_named(given: Option<&str>, namespace: &str, name: &str) -> bool {
    given.is_none_or(|given| given == name || given == full_name(namespace, name))
}

/// Such as "Secret `shop/db`".
pub(crate) fn title(object: &Document) -> String {
    format!("{} {}", object.kind(), quoted(&full_name_of(object)))
}
