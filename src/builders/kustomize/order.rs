//! The order of types that kustomize calls `legacy`, in which it prints objects and goes through field specs.

pub(super) const FIRST: &[&str] = &[
    "Namespace",
    "ResourceQuota",
    "StorageClass",
    "CustomResourceDefinition",
    "ServiceAccount",
    "PodSecurityPolicy",
    "Role",
    "ClusterRole",
    "RoleBinding",
    "ClusterRoleBinding",
    "ConfigMap",
    "Secret",
    "Endpoints",
    "Service",
    "LimitRange",
    "PriorityClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Deployment",
    "StatefulSet",
    "CronJob",
    "PodDisruptionBudget",
];
pub(super) const LAST: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// Negative for a kind among `first`, positive for one among `last`, and else 0.
pub(super) fn rank(kind: &str, first: &[&str], last: &[&str]) -> isize {
    let position = |kinds: &[&str]| kinds.iter().rposition(|known| *known == kind).map(|at| at as isize);
    position(last).map(|at| at + 1).or(position(first).map(|at| at - first.len() as isize)).unwrap_or(0)
}

/// What types of one rank are sorted by. A part that is empty comes last.
pub(super) fn type_key(group: &str, version: &str, kind: &str) -> String {
    [or(group, "~G"), or(version, "~V"), or(kind, "~K")].join("_")
}

pub(super) fn or<'a>(part: &'a str, if_empty: &'a str) -> &'a str {
    if part.is_empty() { if_empty } else { part }
}
