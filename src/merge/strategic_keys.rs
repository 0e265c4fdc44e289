//! Which lists kustomize merges, and by which keys.
//!
//! kustomize carries the schema of Kubernetes 1.21. The keys are those of the built-in table, so this only says which
//! kinds and lists that release had. Every other list is replaced whole.

use crate::schema::builtin::{self, Type};

/// The API versions of 1.21 by group, with the kinds that came to those versions later.
const VERSIONS: &[(&str, &[&str], &[&str])] = &[
    ("", &["v1"], &[]),
    ("apps", &["v1"], &[]),
    ("admissionregistration.k8s.io", BOTH, &["ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"]),
    ("apiextensions.k8s.io", BOTH, &[]),
    ("apiregistration.k8s.io", BOTH, &[]),
    ("autoscaling", &["v1", "v2beta1", "v2beta2"], &[]),
    ("batch", BOTH, &[]),
    ("certificates.k8s.io", BOTH, &["ClusterTrustBundle", "PodCertificateRequest"]),
    ("coordination.k8s.io", BOTH, &["LeaseCandidate"]),
    ("discovery.k8s.io", BOTH, &[]),
    ("events.k8s.io", BOTH, &[]),
    ("flowcontrol.apiserver.k8s.io", &["v1beta1"], &[]),
    ("networking.k8s.io", BOTH, &["IPAddress", "ServiceCIDR"]),
    ("node.k8s.io", BOTH, &[]),
    ("policy", BOTH, &[]),
    ("rbac.authorization.k8s.io", BOTH, &[]),
    ("scheduling.k8s.io", BOTH, &[]),
    ("storage.k8s.io", BOTH, &["VolumeAttributesClass"]),
];
const BOTH: &[&str] = &["v1", "v1beta1"];

/// The lists that 1.21 merges, by the last part of their struct's name.
const MERGED: &[(&str, &[&str])] = &[
    ("Container", &["env", "ports", "volumeDevices", "volumeMounts"]),
    ("CSINodeSpec", &["drivers"]),
    ("EphemeralContainer", &["env", "volumeDevices", "volumeMounts"]),
    ("MutatingWebhookConfiguration", &["webhooks"]),
    ("NodeSpec", &["podCIDRs"]),
    ("NodeStatus", &["addresses", "conditions"]),
    ("ObjectMeta", &["finalizers", "ownerReferences"]),
    ("PodSpec", &["containers", "ephemeralContainers", "initContainers", "volumes"]),
    ("PodSpec", &["hostAliases", "imagePullSecrets", "topologySpreadConstraints"]),
    ("PodStatus", &["conditions", "podIPs"]),
    ("ServiceAccount", &["secrets"]),
    ("ServiceSpec", &["ports"]),
    ("ValidatingWebhookConfiguration", &["webhooks"]),
];
/// Of the other statuses, those whose `conditions` are not merged.
const REPLACED_CONDITIONS: &[&str] = &["CertificateSigningRequest", "CustomResourceDefinition", "Flow", "Priority"];

/// What kustomize knows about a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Schema {
    of: Option<Type>,
    /// For a list that is merged, the keys of its items. A list of scalars has none.
    pub merge_keys: Option<&'static [&'static str]>,
}

impl Schema {
    pub fn of_object(api_version: &str, kind: &str) -> Schema {
        let (group, version) = crate::document::split_api_version(api_version);
        // Of a kind that has since been removed or moved, only the metadata holds lists that are merged.
        let (group, version, kind) = match (group, version, kind) {
            ("extensions", "v1beta1", "Ingress") | ("policy", "v1beta1", "PodSecurityPolicy") => ("", "v1", "Secret"),
            ("batch", "v1beta1", "Job") | ("networking.k8s.io", "v1beta1", "NetworkPolicy") => {
                return Schema::default();
            }
            ("storage.k8s.io", "v1", "CSIStorageCapacity") => return Schema::default(),
            known => known,
        };
        let is_known = VERSIONS.iter().any(|(known, versions, later)| {
            *known == group && versions.contains(&version) && !later.iter().any(|later| kind.starts_with(later))
        });
        let found = builtin::kind(group, "v1", kind).filter(|_| is_known);
        Schema { of: found.map(|kind| Type::Struct(kind.shape)), merge_keys: None }
    }

    pub fn is_known(self) -> bool {
        self.of.is_some()
    }

    pub fn field(self, name: &str) -> Schema {
        let Some(Type::Struct(shape)) = self.of else { return Schema::default() };
        let Some(field) = shape.field(name) else { return Schema::default() };
        let is_merged = (field.is_set || !field.list_keys().is_empty()) && is_merged(shape.name(), name);
        Schema { of: Some(field.of()), merge_keys: is_merged.then_some(field.list_keys()) }
    }

    pub fn item(self) -> Schema {
        Schema { of: if let Some(Type::List(item)) = self.of { Some(*item) } else { None }, merge_keys: None }
    }
}

fn is_merged(shape: &str, field: &str) -> bool {
    let shape = shape.rsplit('.').next().unwrap_or(shape);
    MERGED.iter().any(|(known, fields)| *known == shape && fields.contains(&field))
        || field == "conditions" && !REPLACED_CONDITIONS.iter().any(|other| shape.starts_with(other))
}
