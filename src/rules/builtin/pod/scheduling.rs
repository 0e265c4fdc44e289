//! Where a pod may run: affinity and spreading.
//!
//! Follows `validateAffinity` and `validateTopologySpreadConstraints` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use super::parts::{PREFERRED, Pod, REQUIRED};
use crate::document::Node;
use crate::finding::{Rule, Scaffold, rules};
use crate::go::names::Format;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::placement::{self, NODE_AFFINITY};
use crate::rules::builtin::selector;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, POSITIVE, each};
use crate::rules::kit::lookup::Lookup;

rules! {
    /// A term of pod affinity needs a `topologyKey`, and a preference has a weight from 1 to 100. `matchLabelKeys`
    /// adds to a `labelSelector`, so it needs one that does not use those keys.
    POD_AFFINITY = Error "scheduling/pod-affinity" in Scaffold::POD_SPEC,
    bad: "affinity:\n  podAntiAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n    \
          - labelSelector: {matchLabels: {app: web}}",
    good: "affinity:\n  podAntiAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n    \
           - labelSelector: {matchLabels: {app: web}}\n      topologyKey: kubernetes.io/hostname";

    /// A spread constraint needs a positive `maxSkew`, a `topologyKey` and `whenUnsatisfiable`. No two have the same
    /// key and action.
    SPREAD = Error "scheduling/spread" in Scaffold::POD_SPEC,
    bad: "topologySpreadConstraints:\n- {maxSkew: 1, topologyKey: zone, labelSelector: {}}",
    good: "topologySpreadConstraints:\n\
           - {maxSkew: 1, topologyKey: zone, labelSelector: {}, whenUnsatisfiable: DoNotSchedule}";

    /// An affinity term or a spread constraint without a `labelSelector` matches no pod.
    NO_SELECTOR = Warning "scheduling/no-selector" in Scaffold::POD_SPEC,
    bad: "topologySpreadConstraints:\n- {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}",
    good: "topologySpreadConstraints:\n- maxSkew: 1\n  topologyKey: zone\n  whenUnsatisfiable: DoNotSchedule\n  \
           labelSelector: {matchLabels: {app: web}}";
}

const WEIGHTS: RangeInclusive<i64> = 1..=100;

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    placement::node_labels(cx, pod.spec.get("nodeSelector"));
    placement::tolerations(cx, pod.spec.get("tolerations"));
    if let Some(constraints) = pod.spec.find("topologySpreadConstraints") {
        spread(cx, pod, constraints);
    }
    let Some(affinity) = pod.spec.find("affinity") else { return };
    let nodes = affinity.get("nodeAffinity");
    if let Some(required) = nodes.find(REQUIRED) {
        placement::node_selector(cx, required);
    }
    for preferred in nodes.get(PREFERRED).items() {
        cx.number(&NODE_AFFINITY, preferred.get("weight"), WEIGHTS);
        placement::node_term(cx, preferred.get("preference"), false);
    }
    for side in [affinity.get("podAffinity"), affinity.get("podAntiAffinity")] {
        side.get(REQUIRED).items().for_each(|term| pod_term(cx, pod, term));
        for preferred in side.get(PREFERRED).items() {
            cx.number(&POD_AFFINITY, preferred.get("weight"), WEIGHTS);
            pod_term(cx, pod, preferred.get("podAffinityTerm"));
        }
    }
}

fn pod_term(cx: &mut Context, pod: &Pod, term: Node) {
    cx.text(&POD_AFFINITY, term.get("topologyKey"), Format::Qualified);
    selector::check(cx, term.get("namespaceSelector"));
    for namespace in term.get("namespaces").items() {
        cx.text(&POD_AFFINITY, namespace, Format::Label);
    }
    selected_pods(cx, &POD_AFFINITY, pod, term, true);
}

/// Checks a `labelSelector` with the keys that add to it.
fn selected_pods(cx: &mut Context, rule: &'static Rule, pod: &Pod, term: Node, merges: bool) {
    let labels = term.get("labelSelector");
    let (matching, mismatching) = (term.get("matchLabelKeys"), term.get("mismatchLabelKeys"));
    selector::check(cx, labels);
    if !labels.is_set() {
        match [matching, mismatching].into_iter().find(Node::is_filled) {
            Some(keys) => cx.conflict(rule, keys, labels),
            None if !term.exists() => return,
            None => cx
                .report(&NO_SELECTOR, term, "without a `labelSelector`, this matches no pod")
                .help("add a `labelSelector`"),
        };
        return;
    }
    for key in matching.items().chain(mismatching.items()) {
        cx.text(rule, key, Format::Qualified);
    }
    if !matching.is_empty() {
        reused_keys(cx, rule, pod, term, merges);
    }
}

/// Reports each of the `matchLabelKeys` that the term has elsewhere too. Where the server `merges`, it adds an
/// expression for each of those keys that a new Pod has a label for, and only then looks for keys that are used twice.
fn reused_keys(cx: &mut Context, rule: &'static Rule, pod: &Pod, term: Node, merges: bool) {
    let [labels, matching, mismatching] =
        ["labelSelector", "matchLabelKeys", "mismatchLabelKeys"].map(|key| term.get(key));
    let opposite = Lookup::of(mismatching.items());
    let (mut used, mut repeated) = (Lookup::default(), Lookup::default());
    let expressions = each(labels.get("matchExpressions"), "key").map(|key| (key.str(), key));
    let is_merged = merges && pod.is_real && !cx.is_update();
    let own_labels = pod.metadata.get("labels");
    let added = matching.items().filter(|key| is_merged && own_labels.find(key.str()).is_some());
    for (key, node) in labels.get("matchLabels").entries().chain(expressions).chain(added.map(|key| (key.str(), key))) {
        if let Some(first) = used.insert(key, node) {
            repeated.insert(key, first);
        }
    }
    for key in matching.items() {
        let taken = if merges { &repeated } else { &used };
        if let Some(other) = opposite.get(&key.str()).or(taken.get(&key.str())) {
            cx.report(rule, key, format!("the label {} is already used to select pods", key.shown()))
                .related(other, "used here")
                .help("remove it from one of the two places");
        }
    }
}

fn spread(cx: &mut Context, pod: &Pod, constraints: Node) {
    for constraint in constraints.items() {
        let (key, action) = (constraint.get("topologyKey"), constraint.get("whenUnsatisfiable"));
        cx.number(&SPREAD, constraint.get("maxSkew"), POSITIVE);
        cx.required(&SPREAD, key);
        placement::node_label(cx, key, key.str());
        cx.choice(&SPREAD, action, &["DoNotSchedule", "ScheduleAnyway"]);
        if let Some(domains) = constraint.find("minDomains")
            && cx.number(&SPREAD, domains, POSITIVE)
            && action.str() == "ScheduleAnyway"
        {
            cx.conflict(&SPREAD, domains, action);
        }
        for policy in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
            cx.choice_if_set(&SPREAD, constraint.get(policy), &["Honor", "Ignore"]);
        }
        selected_pods(cx, &SPREAD, pod, constraint, Gate::SpreadSelectorMerge.is_on(cx));
    }
    let keyed = constraints.items().map(|constraint| {
        let key = constraint.get("topologyKey");
        ((key.str(), constraint.get("whenUnsatisfiable").str()), key)
    });
    cx.unique(&SPREAD, "with this `whenUnsatisfiable`, the key", keyed);
}
