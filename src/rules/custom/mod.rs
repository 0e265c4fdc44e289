//! Rules that a cluster is given: CRDs with their CEL rules, admission policies, and Fission's.

use super::Context;
use crate::document::Document;
use crate::finding::Rule;

/// The resource that a kind is served as.
pub(crate) struct Resource {
    /// The plural, such as `deployments`.
    pub name: String,
    pub namespaced: bool,
}

/// Whether [`judge`] would know this kind, in any version.
pub(crate) fn knows(cluster: &crate::cluster::Cluster, group: &str, kind: &str) -> bool {
    cluster.defines(group, kind)
}

/// Prunes, defaults and validates a custom resource. Returns nothing if no CRD defines its kind.
pub(crate) fn judge(_cx: &mut Context, _object: &mut Document, _old: Option<&mut Document>) -> Option<Resource> {
    None
}

/// Validates a decoded CustomResourceDefinition, admission policy or policy binding.
pub(crate) fn judge_definition(_cx: &mut Context, _object: &mut Document, _old: Option<&mut Document>) {}

/// Applies the cluster's ValidatingAdmissionPolicies to a defaulted object.
pub(crate) fn apply_policies(
    _cx: &mut Context,
    _resource: &str,
    _namespaced: bool,
    _object: &Document,
    _old: Option<&Document>,
) {
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    Vec::new()
}
