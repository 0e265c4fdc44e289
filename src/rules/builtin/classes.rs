//! PriorityClasses, RuntimeClasses, Leases and Nodes: small kinds with a few rules each.

use super::address;
use super::expect::{Expect, NOT_NEGATIVE, POSITIVE};
use super::pod::{PREEMPTION_POLICIES, resources, scheduling};
use super::scaffolds::{LEASE, NODE, PRIORITY_CLASS, RUNTIME_CLASS};
use crate::document::Node;
use crate::finding::rules;
use crate::rules::Context;
use crate::schema::names::Format;

rules! {
    /// A priority is at most one billion. Higher ones, and names that start with `system-`, are kept for the two
    /// classes that every cluster has.
    PRIORITY = Error "scheduling/priority-class" in PRIORITY_CLASS,
    bad: "value: 2000000000",
    good: "value: 1000000000";

    /// A RuntimeClass names its handler with one DNS label, and lists each toleration once.
    RUNTIME = Error "scheduling/runtime-class" in RUNTIME_CLASS,
    bad: "handler: io.containerd.runsc.v1",
    good: "handler: runsc";

    /// A Lease lasts a positive number of seconds, and its count of transitions is not negative.
    DURATION = Error "lease/duration" in LEASE,
    bad: "leaseDurationSeconds: 0",
    good: "leaseDurationSeconds: 15";

    /// A Node's taints have a label's key and value and a known effect, once each. Its pod ranges are CIDR ranges.
    NODE_SPEC = Error "node/spec" in NODE,
    bad: "taints:\n- {key: dedicated, value: web}",
    good: "taints:\n- {key: dedicated, value: web, effect: NoSchedule}";
}

pub(super) fn system_priority(class: &str) -> Option<i64> {
    match class {
        "system-cluster-critical" => Some(2_000_000_000),
        "system-node-critical" => Some(2_000_001_000),
        _ => None,
    }
}

pub(super) fn priority(cx: &mut Context, object: Node) {
    let (name, value) = (object.dig("metadata.name"), object.get("value"));
    cx.choice(&PRIORITY, object.get("preemptionPolicy"), PREEMPTION_POLICIES);
    if !name.str().starts_with("system-") {
        if value.int() > 1_000_000_000 {
            cx.report(&PRIORITY, value, "priorities above one billion are kept for the cluster's own classes")
                .help("write at most 1000000000");
        }
    } else if system_priority(name.str()) != Some(value.int()) || object.get("globalDefault").bool() {
        cx.report(&PRIORITY, name, "names that start with `system-` are kept for the cluster's own classes")
            .help("choose another name");
    }
}

pub(super) fn runtime(cx: &mut Context, object: Node) {
    cx.text(&RUNTIME, object.get("handler"), Format::Label);
    resources::overhead(cx, object.dig("overhead.podFixed"));
    scheduling::node_labels(cx, object.dig("scheduling.nodeSelector"));
    let tolerations = object.dig("scheduling.tolerations");
    scheduling::tolerations(cx, tolerations);
    let keyed = tolerations.items().map(|it| (["key", "operator", "value", "effect"].map(|key| it.get(key).str()), it));
    cx.unique(&RUNTIME, "this toleration", keyed);
}

pub(super) fn lease(cx: &mut Context, spec: Node) {
    cx.number_if_set(&DURATION, spec.get("leaseDurationSeconds"), POSITIVE);
    cx.number(&DURATION, spec.get("leaseTransitions"), NOT_NEGATIVE);
}

pub(super) fn node(cx: &mut Context, spec: Node) {
    let taints = spec.get("taints");
    for taint in taints.items() {
        cx.text(&NODE_SPEC, taint.get("key"), Format::Qualified);
        cx.text(&NODE_SPEC, taint.get("value"), Format::LabelValue);
        cx.choice(&NODE_SPEC, taint.get("effect"), scheduling::TAINT_EFFECTS);
    }
    let keyed = taints.items().map(|taint| ((taint.get("key").str(), taint.get("effect").str()), taint.get("key")));
    cx.unique(&NODE_SPEC, "with this effect, the taint", keyed);
    for range in pod_ranges(spec) {
        address::cidr(cx, &NODE_SPEC, range, range.str());
    }
    cx.unique(&NODE_SPEC, "the IP family of", pod_ranges(spec).map(|range| (range.str().contains(':'), range)));
}

/// A Node's ranges for pods. The server forgets the list if the older, single field does not start it.
pub(super) fn pod_ranges(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let (single, ranges) = (spec.find("podCIDR").filter(|single| !single.str().is_empty()), spec.get("podCIDRs"));
    let is_listed = single.is_none_or(|single| ranges.item(0).is_some_and(|first| first.same(single)));
    ranges.items().filter(move |_| is_listed).chain(single.filter(|_| !is_listed))
}
