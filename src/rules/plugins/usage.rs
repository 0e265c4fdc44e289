//! How much of each resource an object takes, and which scopes of a quota it lies in.
//!
//! Follows `PodUsageFunc` and the other evaluators in `pkg/quota/v1/evaluator/core`.

use crate::document::Node;
use crate::go::Quantity;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::pod::{self, PREFERRED, REQUIRED};
use crate::rules::builtin::resources::{COUNTED, HUGE_PAGES, amount, is_extended};
use crate::rules::builtin::storage::CLASS_ANNOTATION;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Filled, each, has};

const OF_DEVICE_CLASS: &str = "deviceclass.resource.kubernetes.io/";
const OF_CLASS: &str = ".storageclass.storage.k8s.io/";

pub(super) struct Usage<'a> {
    pub amount: Quantity,
    /// The field that contributes the most.
    pub at: Node<'a>,
}

/// The containers that have resources of their own.
pub(super) fn containers(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    spec.get("containers").items().chain(spec.get("initContainers").items())
}

/// What a pod has under `requests` or `limits` for one resource, without its overhead, unless it names none.
pub(super) fn of_pod<'a>(spec: Node<'a>, list: &'static str, name: &str) -> Option<Usage<'a>> {
    let entry = |holder: Node<'a>| holder.get("resources").get(list).find(name);
    if let Some(at) = entry(spec) {
        return Some(Usage { amount: amount(at)?, at });
    }
    let at = containers(spec).filter_map(entry).max_by_key(|entry| amount(*entry))?;
    Some(Usage { amount: pod::total(spec, list, name), at })
}

/// What `object`, which is served as `resource`, adds to the entry `name` of a quota.
pub(super) fn of<'a>(cx: &Context, object: Node<'a>, resource: &str, name: &str) -> Option<Usage<'a>> {
    let (group, spec) = (object.document().group(), object.get("spec"));
    let count = |number: usize, at| Some(Usage { amount: Quantity::from_units(number as i64), at });
    let counted = name.strip_prefix("count/").map(|rest| rest.split_once('.').unwrap_or((rest, "")));
    let has_short_name = COUNTED.contains(&resource);
    if counted == Some((resource, group)) || group.is_empty() && has_short_name && name == resource {
        return count(1, object.get("kind"));
    }
    match (group, resource, name) {
        ("", "pods", _) => compute(cx, spec, name),
        ("", "persistentvolumeclaims", _) => storage(object, name),
        ("", "services", "services.loadbalancers") if spec.get("type").str() == "LoadBalancer" => {
            count(1, spec.get("type"))
        }
        ("", "services", "services.nodeports") if matches!(spec.get("type").str(), "NodePort" | "LoadBalancer") => {
            let allocates = spec.get("allocateLoadBalancerNodePorts").as_bool() != Some(false);
            count(
                each(spec.get("ports"), "nodePort").filter(|port| allocates || port.is_filled()).count(),
                spec.get("type"),
            )
        }
        _ => None,
    }
}

fn compute<'a>(cx: &Context, spec: Node<'a>, name: &str) -> Option<Usage<'a>> {
    let is_standard = |name: &str| matches!(name, "cpu" | "memory" | "ephemeral-storage");
    let (list, resource) = match name.split_once('.') {
        Some(("limits", resource)) if is_standard(resource) => ("limits", resource),
        Some(("requests", resource))
            if is_standard(resource) || resource.starts_with(HUGE_PAGES) || is_extended(resource) =>
        {
            ("requests", resource)
        }
        Some(("requests", resource)) if resource.starts_with(OF_DEVICE_CLASS) && cx.since(35) => ("requests", resource),
        _ if is_standard(name) || name.starts_with(HUGE_PAGES) => ("requests", name),
        _ => return None,
    };
    let overhead = spec.get("overhead").find(resource).and_then(|at| Some(Usage { amount: amount(at)?, at }));
    match (of_pod(spec, list, resource), overhead) {
        (Some(own), Some(overhead)) => {
            Some(Usage { amount: Quantity(own.amount.0.saturating_add(overhead.amount.0)), ..own })
        }
        (own, overhead) => own.or(overhead.filter(|_| list == "requests")),
    }
}

fn storage<'a>(claim: Node<'a>, name: &str) -> Option<Usage<'a>> {
    let class = claim.dig("metadata.annotations").find(CLASS_ANNOTATION).unwrap_or(claim.dig("spec.storageClassName"));
    let size = claim.dig("spec.resources.requests.storage");
    let name = match name.split_once(OF_CLASS) {
        Some((wanted, name)) if wanted == class.str() => name,
        _ => name,
    };
    match name {
        "requests.storage" => Some(Usage { amount: amount(size)?, at: size }),
        "persistentvolumeclaims" => Some(Usage { amount: Quantity::from_units(1), at: class }),
        _ => None,
    }
}

/// Whether the object lies in every scope of the quota with this `spec`. Only pods and claims lie in any.
pub(super) fn is_in_scope(cx: &Context, object: Node, quota: Node) -> bool {
    let by_name = quota.get("scopes").items().all(|scope| lies_in(cx, object, scope.str(), "Exists", scope));
    by_name
        && quota.dig("scopeSelector.matchExpressions").items().all(|expression| {
            lies_in(
                cx,
                object,
                expression.get("scopeName").str(),
                expression.get("operator").str(),
                expression.get("values"),
            )
        })
}

fn lies_in(cx: &Context, object: Node, scope: &str, operator: &str, values: Node) -> bool {
    let spec = object.get("spec");
    let selects = |class: Node| match operator {
        "Exists" => class.is_filled(),
        "DoesNotExist" => !class.is_filled(),
        "In" => class.is_filled() && has(values, class.str()),
        _ => !class.is_filled() || !has(values, class.str()),
    };
    match (object.get("kind").str(), scope) {
        ("Pod", "Terminating") => spec.get("activeDeadlineSeconds").is_set(),
        ("Pod", "NotTerminating") => !spec.get("activeDeadlineSeconds").is_set(),
        ("Pod", "BestEffort") => is_best_effort(cx, spec),
        ("Pod", "NotBestEffort") => !is_best_effort(cx, spec),
        ("Pod", "PriorityClass") => selects(spec.get("priorityClassName")),
        ("Pod", "CrossNamespacePodAffinity") => looks_at_other_namespaces(spec.get("affinity")),
        ("PersistentVolumeClaim", "VolumeAttributesClass") => selects(spec.get("volumeAttributesClassName")),
        _ => false,
    }
}

fn is_best_effort(cx: &Context, spec: Node) -> bool {
    let asks = |holder: Node| {
        let lists = ["requests", "limits"].map(|list| holder.get("resources").get(list));
        lists.iter().any(|list| ["cpu", "memory"].iter().any(|name| amount(list.get(name)) > Some(Quantity::ZERO)))
    };
    // Before the gate, even an empty `resources` of the pod hides those of its containers.
    let is_of_whole_pod =
        if Gate::EmptyPodResources.is_on(cx) { pod::has_own_resources(spec) } else { spec.get("resources").is_set() };
    !if is_of_whole_pod { asks(spec) } else { containers(spec).any(asks) }
}

fn looks_at_other_namespaces(affinity: Node) -> bool {
    ["podAffinity", "podAntiAffinity"].map(|side| affinity.get(side)).into_iter().any(|side| {
        let mut terms = side.get(REQUIRED).items().chain(each(side.get(PREFERRED), "podAffinityTerm"));
        terms.any(|term| term.get("namespaces").is_filled() || term.get("namespaceSelector").is_set())
    })
}
