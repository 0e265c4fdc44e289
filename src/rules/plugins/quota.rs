//! What a ResourceQuota refuses whatever else the namespace holds.
//!
//! Follows `CheckRequest` in `apiserver/pkg/admission/plugin/resourcequota`.

use super::held::in_namespace;
use super::usage::{self, Usage};
use crate::cluster::StateObject;
use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::Quantity;
use crate::go::amount::canonical;
use crate::rules::builtin::pod::has_own_resources;
use crate::rules::builtin::resources::amount;
use crate::rules::kit::Context;

const UNDER_QUOTA: Scaffold = Scaffold {
    place: "a container, under a quota of `limits.memory: 1Gi`",
    template: "# file: state/quota.yaml\napiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team, namespace: shop}\n\
               spec: {hard: {limits.memory: 1Gi}}\n# file: pod.yaml\napiVersion: v1\nkind: Pod\n\
               metadata: {name: web, namespace: shop}\nspec:\n  containers:\n  - name: web\n    image: nginx:1.27\n    $\n",
};

rules! {
    /// Under a ResourceQuota on `cpu` or `memory`, every container has to say how much of it it requests, or is limited
    /// to. A LimitRange can supply a default.
    UNSPECIFIED = Error "quota/unspecified" at Admit in UNDER_QUOTA,
    bad: "resources: {requests: {memory: 256Mi}}",
    good: "resources: {limits: {memory: 256Mi}}";

    /// One object takes more than all of a ResourceQuota. What other objects take is not known, and is not counted.
    EXCEEDED = Error "quota/exceeded" at Admit in UNDER_QUOTA,
    bad: "resources: {limits: {memory: 2Gi}}",
    good: "resources: {limits: {memory: 1Gi}}";
}

/// Checks `copies` like objects of a namespaced resource. An update answers only for what it takes more of.
pub(crate) fn check(cx: &mut Context, resource: &str, object: Node, old: Option<Node>, copies: i64) {
    if resource == "pods" && old.is_some() {
        return;
    }
    let mut quotas = in_namespace(cx, "ResourceQuota");
    // A quota is not there yet when it is created.
    let is_itself = |quota: &StateObject| resource == "resourcequotas" && quota.name() == cx.request.name;
    quotas.retain(|quota| !is_itself(quota) && usage::is_in_scope(cx, object, quota.spec()));
    for quota in quotas {
        for (name, hard) in quota.spec().get("hard").entries() {
            if object.document().kind() == "Pod" {
                require_amounts(cx, quota, hard, object.get("spec"));
            }
            let before =
                old.and_then(|old| usage::of(cx, old, resource, name)).map_or(Quantity::ZERO, |old| old.amount);
            if let Some(usage) = usage::of(cx, object, resource, name).filter(|usage| usage.amount > before) {
                compare(cx, quota, hard, &usage, copies);
            }
        }
    }
}

fn require_amounts(cx: &mut Context, quota: &StateObject, hard: Node, spec: Node) {
    let (list, name) = hard.key().split_once('.').unwrap_or(("requests", hard.key()));
    if !matches!(name, "cpu" | "memory") || !matches!(list, "requests" | "limits") || has_own_resources(spec) {
        return;
    }
    for container in usage::containers(spec) {
        let entry = container.get("resources").get(list).get(name);
        if !entry.is_set() {
            let message = format!("the quota {} requires `{list}.{name}` of every container", quoted(quota.name()));
            cx.report(&UNSPECIFIED, entry, message)
                .elsewhere(quota.field(hard, format!("the quota {}", quoted(quota.name()))))
                .help(format!("set `resources.{list}.{name}`, or give the namespace a LimitRange with a default"));
        }
    }
}

fn compare(cx: &mut Context, quota: &StateObject, hard: Node, usage: &Usage, copies: i64) {
    let total = Quantity(usage.amount.0.saturating_mul(copies.into()));
    let Some(most) = amount(hard).filter(|most| total > *most) else { return };
    let (kind, name, spelled) = (cx.request.kind, quoted(quota.name()), |amount| canonical(amount, hard.str()));
    let taken = match usage.amount > most {
        true => format!("this {kind} takes {}", spelled(usage.amount)),
        false => format!("{copies} of this {kind} take {}", spelled(total)),
    };
    let message = format!("{taken} of {}, and the quota {name} allows {} in all", quoted(hard.key()), spelled(most));
    cx.report(&EXCEEDED, usage.at, message)
        .elsewhere(quota.field(hard, format!("the quota {name}")))
        .help("ask for less, or raise the quota");
}
