//! The annotations in which kustomize and its tools keep notes on an object.

use crate::builders::kustomize::fault::{Outcome, doubt};
use crate::document::Node;

/// Those that have no effect on a build, and that kustomize removes at its end.
pub(crate) const REMOVED: &[&str] = &[
    "alpha.config.kubernetes.io/transformations",
    "config.k8s.io/id",
    "config.kubernetes.io/index",
    "config.kubernetes.io/origin",
    "config.kubernetes.io/path",
    "internal.config.kubernetes.io/annotations-migration-resource-id",
    "internal.config.kubernetes.io/id",
    "internal.config.kubernetes.io/index",
    "internal.config.kubernetes.io/path",
    "internal.config.kubernetes.io/seqindent",
];

/// Any other note counts as kustomize's own memory, such as of an object's earlier names. An export may have some.
pub(crate) fn check_has_none(object: Node) -> Outcome {
    let mut annotations = object.get("metadata").get("annotations").entries();
    match annotations.find(|(key, _)| key.starts_with("internal.config.kubernetes.io/") && !REMOVED.contains(key)) {
        Some((_, note)) => doubt(note, "kustomize uses this annotation itself"),
        None => Ok(()),
    }
}
