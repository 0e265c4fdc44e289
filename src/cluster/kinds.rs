//! The kinds whose objects bear on the verdict for other objects.

use super::keys::GroupKind;
use crate::document::{Document, Node, split_api_version};

pub(crate) const CRD: &str = "CustomResourceDefinition";
pub(crate) const POLICY_GROUP: &str = "admissionregistration.k8s.io";

/// Whether a cluster has to hold the objects of this kind. It also has to hold those of each [`parameter_kind`].
pub(crate) fn bears_on_verdicts(group: &str, kind: &str) -> bool {
    match kind {
        "Namespace" | "LimitRange" | "ResourceQuota" => group.is_empty(),
        CRD => group == "apiextensions.k8s.io",
        "PriorityClass" => group == "scheduling.k8s.io",
        "StorageClass" => group == "storage.k8s.io",
        "IngressClass" => group == "networking.k8s.io",
        "RuntimeClass" => group == "node.k8s.io",
        _ => is_policy(group, kind.strip_suffix("Binding").unwrap_or(kind)),
    }
}

/// The field by which a StorageClass, an IngressClass or a PriorityClass is the default of its kind, if it is.
pub(crate) fn default_mark(class: &Document) -> Option<Node<'_>> {
    let keys: &[&str] = match class.kind() {
        "PriorityClass" => return Some(class.root().get("globalDefault")).filter(|mark| mark.bool()),
        "StorageClass" => {
            &["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"]
        }
        "IngressClass" => &["ingressclass.kubernetes.io/is-default-class"],
        _ => return None,
    };
    keys.iter().map(|key| class.root().dig("metadata.annotations").get(key)).find(|mark| mark.str() == "true")
}

fn is_policy(group: &str, kind: &str) -> bool {
    matches!(kind, "ValidatingAdmissionPolicy" | "MutatingAdmissionPolicy") && group == POLICY_GROUP
}

/// The kind of an admission policy's parameters, if `object` is a policy that has some.
pub(crate) fn parameter_kind(object: &Document) -> Option<GroupKind> {
    let named = object.root().dig("spec.paramKind").if_set().filter(|_| is_policy(object.group(), object.kind()))?;
    Some(GroupKind::new(split_api_version(named.get("apiVersion").str()).0, named.get("kind").str()))
}
