//! Rules that a cluster is given: CRDs with their CEL rules, admission policies, and Fission's.

use super::crd::{definition, resource};
pub(crate) use super::policy::apply_policies;
use super::{Context, fission, policy};
use crate::cluster::Cluster;
use crate::document::Document;
use crate::finding::Rule;

/// The resource that a kind is served as.
pub(crate) struct Resource {
    /// The plural, such as `deployments`.
    pub name: String,
    pub namespaced: bool,
}

/// Whether [`judge`] would know this kind, in any version.
pub(crate) fn knows(cluster: &Cluster, group: &str, kind: &str) -> bool {
    cluster.definition(group, kind, None).is_some() || fission::kind(group, kind).is_some()
}

/// The group, version and kind of every custom resource that [`judge`] knows, sorted.
#[cfg(feature = "ksp")]
pub(crate) fn kinds(cluster: &Cluster) -> Vec<(String, String, String)> {
    let defined = cluster
        .all_definitions()
        .flat_map(|(group, crd)| crd.served_versions().map(move |served| (group, served, crd.kind())));
    let built_in = fission::KINDS.iter().map(|kind| (fission::GROUP, fission::VERSION, kind.name));
    let all: std::collections::BTreeSet<_> = defined.chain(built_in).collect();
    all.into_iter().map(|(group, version, kind)| (group.into(), version.into(), kind.into())).collect()
}

/// Prunes, defaults and validates a custom resource. Returns nothing if no CRD defines its kind.
pub(crate) fn judge(cx: &mut Context, object: &mut Document, old: Option<&mut Document>) -> Option<Resource> {
    let (request, cluster) = (cx.request, cx.cluster);
    let definition = cluster.definition(request.group, request.kind, request.origin);
    if let Some(kind) = fission::kind(request.group, request.kind) {
        fission::judge(cx, kind, definition, object, old);
        return Some(Resource { name: kind.plural(), namespaced: kind.is_namespaced() });
    }
    let definition = definition?;
    if !request.from_server {
        resource::judge_by_definition(cx, definition, object, old);
    }
    Some(Resource { name: definition.spec().dig("names.plural").str().into(), namespaced: definition.is_namespaced() })
}

/// Validates a decoded CustomResourceDefinition, admission policy or policy binding.
pub(crate) fn judge_definition(cx: &mut Context, object: &mut Document, old: Option<&mut Document>) {
    let old = old.as_deref().map(Document::root);
    match cx.request.kind {
        "CustomResourceDefinition" => definition::check(cx, object.root(), old),
        "ValidatingAdmissionPolicy" => policy::check_policy(cx, object.root().get("spec")),
        "ValidatingAdmissionPolicyBinding" => policy::check_binding(cx, object.root().get("spec")),
        _ => {}
    }
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [resource::catalog(), definition::catalog(), policy::catalog(), fission::catalog()].concat()
}
