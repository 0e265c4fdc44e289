//! The annotation that says how a Secret's values are stored, and where those values are.

use crate::document::{Document, Node};

/// The annotation that names a Secret's injector.
pub(crate) const INJECT: &str = "ksp/inject";
/// What [`INJECT`] says once the values are the real ones.
pub(crate) const DONE: &str = "done";
/// The annotation by which an object says that the cluster is meant to get the ciphertext in it.
pub(crate) const ALLOW_CIPHERTEXT: &str = "ksp/allow-ciphertext";
/// The annotation in which `kubectl apply` keeps a copy of the whole manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The maps that hold a Secret's values. The later one wins a clash.
pub(crate) const SECTIONS: [&str; 2] = ["data", "stringData"];
/// What a server has put into the `metadata` of an export. Applied elsewhere, some of these refuse the Secret.
#[cfg(feature = "ksp")]
pub(crate) const SERVER_FIELDS: [&str; 6] =
    ["uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields"];

/// The Secret's [`INJECT`] annotation.
pub(crate) fn marker(secret: &Document) -> Node<'_> {
    secret.root().dig("metadata.annotations").get(INJECT)
}

/// Whether a Secret's values are still to be injected, which makes them opaque to every other rule.
pub(crate) fn is_sealed(secret: &Document) -> bool {
    names_an_injector(marker(secret).str())
}

/// Whether this text of [`INJECT`] asks for anything to be done.
pub(crate) fn names_an_injector(marker: &str) -> bool {
    !matches!(marker, "" | DONE)
}

/// The keys and values of both sections. A null is no value: it hides nothing, and in a patch it removes the key.
pub(crate) fn values(secret: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    entries(secret).filter(|(_, value)| value.is_set())
}

/// The same with the nulls. A patch's directive is no entry.
pub(crate) fn entries(secret: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    SECTIONS.into_iter().flat_map(move |section| secret.get(section).entries()).filter(|(key, _)| *key != "$patch")
}
