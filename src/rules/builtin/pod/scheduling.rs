//! Where a pod may run: affinity, tolerations and spreading.

use super::super::expect::{Expect, Filled, Lookup, POSITIVE, each};
use super::super::gates::Gate;
use super::super::selector;
use super::{PREFERRED, Pod, REQUIRED};
use crate::document::Node;
use crate::finding::{Rule, Scaffold, rules};
use crate::rules::{Context, metadata};
use crate::schema::names::Format;

rules! {
    /// Node affinity needs at least one term, and operators that fit their values. A preference has a weight from 1
    /// to 100. The only field of a node that can be matched is `metadata.name`.
    NODE_AFFINITY = Error "scheduling/node-affinity" in Scaffold::POD_SPEC,
    bad: "affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n      \
          nodeSelectorTerms:\n      - matchExpressions: [{key: disk, operator: In}]",
    good: "affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n      \
           nodeSelectorTerms:\n      - matchExpressions: [{key: disk, operator: In, values: [ssd]}]";

    /// A term of pod affinity needs a `topologyKey`, and a preference has a weight from 1 to 100. `matchLabelKeys`
    /// adds to a `labelSelector`, so it needs one that does not use those keys.
    POD_AFFINITY = Error "scheduling/pod-affinity" in Scaffold::POD_SPEC,
    bad: "affinity:\n  podAntiAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n    \
          - labelSelector: {matchLabels: {app: web}}",
    good: "affinity:\n  podAntiAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n    \
           - labelSelector: {matchLabels: {app: web}}\n      topologyKey: kubernetes.io/hostname";

    /// A toleration's operator has to fit its key and value. `Exists` takes no value, and is the only operator that
    /// needs no key. `tolerationSeconds` is for the effect `NoExecute`.
    TOLERATION = Error "scheduling/toleration" in Scaffold::POD_SPEC,
    bad: "tolerations:\n- {key: dedicated, operator: Exists, value: web}",
    good: "tolerations:\n- {key: dedicated, operator: Equal, value: web}";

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

    /// Nodes are selected by a label that is deprecated, and that newer nodes may not have.
    OLD_LABEL = Warning "scheduling/deprecated-label" in Scaffold::POD_SPEC,
    bad: "nodeSelector:\n  beta.kubernetes.io/os: linux",
    good: "nodeSelector:\n  kubernetes.io/os: linux";
}

pub(in crate::rules::builtin) const TAINT_EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// The label that has taken the place of a deprecated one.
pub(in crate::rules::builtin) fn successor(label: &str) -> Option<&'static str> {
    match label {
        "beta.kubernetes.io/arch" => Some("kubernetes.io/arch"),
        "beta.kubernetes.io/os" => Some("kubernetes.io/os"),
        "beta.kubernetes.io/instance-type" => Some("node.kubernetes.io/instance-type"),
        "failure-domain.beta.kubernetes.io/region" => Some("topology.kubernetes.io/region"),
        "failure-domain.beta.kubernetes.io/zone" => Some("topology.kubernetes.io/zone"),
        _ => None,
    }
}

pub(in crate::rules::builtin) fn node_label(cx: &mut Context, node: Node, label: &str) {
    let renamed_role = (label == "node-role.kubernetes.io/master").then_some("node-role.kubernetes.io/control-plane");
    if let Some(successor) = successor(label).or(renamed_role) {
        let finding = cx.report(&OLD_LABEL, node, format!("the node label `{label}` is deprecated"));
        finding.help(format!("write `{successor}`")).on_key = node.key() == label;
    }
}

pub(in crate::rules::builtin) fn node_labels(cx: &mut Context, labels: Node) {
    metadata::labels(cx, labels);
    labels.entries().for_each(|(label, value)| node_label(cx, value, label));
}

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    node_labels(cx, pod.spec.get("nodeSelector"));
    tolerations(cx, pod.spec.get("tolerations"));
    if let Some(constraints) = pod.spec.find("topologySpreadConstraints") {
        spread(cx, pod, constraints);
    }
    let Some(affinity) = pod.spec.find("affinity") else { return };
    let nodes = affinity.get("nodeAffinity");
    if let Some(required) = nodes.find(REQUIRED) {
        node_selector(cx, required);
    }
    for preferred in nodes.get(PREFERRED).items() {
        cx.number(&NODE_AFFINITY, preferred.get("weight"), 1..=100);
        node_term(cx, preferred.get("preference"), false);
    }
    for side in [affinity.get("podAffinity"), affinity.get("podAntiAffinity")] {
        side.get(REQUIRED).items().for_each(|term| pod_term(cx, pod, term));
        for preferred in side.get(PREFERRED).items() {
            cx.number(&POD_AFFINITY, preferred.get("weight"), 1..=100);
            pod_term(cx, pod, preferred.get("podAffinityTerm"));
        }
    }
}

pub(in crate::rules::builtin) fn node_selector(cx: &mut Context, selector: Node) {
    let terms = selector.get("nodeSelectorTerms");
    cx.required(&NODE_AFFINITY, terms);
    terms.items().for_each(|term| node_term(cx, term, true));
}

fn node_term(cx: &mut Context, term: Node, is_required: bool) {
    for expression in term.get("matchExpressions").items() {
        let key = expression.get("key");
        cx.text(&NODE_AFFINITY, key, Format::Qualified);
        node_label(cx, key, key.str());
        selector::operator(cx, &NODE_AFFINITY, expression, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
        if is_required && cx.since(33) {
            for value in expression.get("values").items() {
                cx.text(&NODE_AFFINITY, value, Format::LabelValue);
            }
        }
    }
    for expression in term.get("matchFields").items() {
        cx.choice(&NODE_AFFINITY, expression.get("key"), &["metadata.name"]);
        selector::operator(cx, &NODE_AFFINITY, expression, &["In", "NotIn"]);
        cx.at_most(&NODE_AFFINITY, expression.get("values"), 1);
        for name in expression.get("values").items() {
            cx.text(&NODE_AFFINITY, name, Format::Subdomain);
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

/// Checks a `labelSelector` with the keys that add to it. Where the server `merges`, it adds an expression for each
/// of those keys that a new Pod has a label for, and only then looks for keys that are used twice.
fn selected_pods(cx: &mut Context, rule: &'static Rule, pod: &Pod, term: Node, merges: bool) {
    let labels = term.get("labelSelector");
    let (matching, mismatching) = (term.get("matchLabelKeys"), term.get("mismatchLabelKeys"));
    selector::check(cx, labels);
    if !labels.is_set() {
        match [matching, mismatching].into_iter().find(Node::is_filled) {
            Some(keys) => cx.needs(rule, labels, keys),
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
    if matching.is_empty() {
        return;
    }
    let opposite = Lookup::of(mismatching.items());
    let (mut used, mut repeated) = (Lookup::default(), Lookup::default());
    let expressions = each(labels.get("matchExpressions"), "key").map(|key| (key.str(), key));
    let is_merged = merges && pod.is_real && cx.request.old_object.is_none();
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
        node_label(cx, key, key.str());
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

pub(in crate::rules::builtin) fn tolerations(cx: &mut Context, tolerations: Node) {
    for toleration in tolerations.items() {
        let [key, operator, value, effect, seconds] =
            ["key", "operator", "value", "effect", "tolerationSeconds"].map(|key| toleration.get(key));
        cx.text_if_filled(&TOLERATION, key, Format::Qualified);
        match operator.str() {
            "Exists" if value.is_filled() => {
                cx.report(&TOLERATION, operator, "a toleration with `operator: Exists` cannot have a `value`")
                    .related(value, "the value")
                    .help("write `Equal`, or remove `value`");
            }
            "Exists" => {}
            "Equal" | "" if !key.is_filled() => {
                cx.report(&TOLERATION, operator, "a toleration without a `key` needs `operator: Exists`")
                    .related(key, "no key")
                    .help("name the taint's `key`, or write `operator: Exists` to tolerate every taint");
            }
            "Equal" | "" => _ = cx.text(&TOLERATION, value, Format::LabelValue),
            _ => _ = cx.choice(&TOLERATION, operator, &["Equal", "Exists"]),
        }
        let is_known = !effect.is_filled() || cx.choice(&TOLERATION, effect, TAINT_EFFECTS);
        if is_known && seconds.is_set() && effect.str() != "NoExecute" {
            cx.report(&TOLERATION, effect, "a toleration with `tolerationSeconds` needs the effect `NoExecute`")
                .related(seconds, "only an eviction can be put off")
                .help("write `effect: NoExecute`, or remove `tolerationSeconds`");
        }
    }
}
