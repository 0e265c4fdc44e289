//! How pods, volumes and classes choose nodes: by labels, by selectors and by tolerations.
//!
//! Follows `ValidateNodeSelector` and `ValidateTolerations` in `pkg/apis/core/validation`.

use super::gates::Gate;
use super::selector;
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::rules::kit::syntax::Pattern;

rules! {
    /// Node affinity needs at least one term, and operators that fit their values. A preference has a weight from 1
    /// to 100. The only field of a node that can be matched is `metadata.name`.
    NODE_AFFINITY = Error "scheduling/node-affinity" in Scaffold::POD_SPEC,
    bad: "affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n      \
          nodeSelectorTerms:\n      - matchExpressions: [{key: disk, operator: In}]",
    good: "affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n      \
           nodeSelectorTerms:\n      - matchExpressions: [{key: disk, operator: In, values: [ssd]}]";

    /// A toleration's operator has to fit its key and value. `Exists` takes no value, and is the only operator that
    /// needs no key. `tolerationSeconds` is for the effect `NoExecute`.
    TOLERATION = Error "scheduling/toleration" in Scaffold::POD_SPEC,
    bad: "tolerations:\n- {key: dedicated, operator: Exists, value: web}",
    good: "tolerations:\n- {key: dedicated, operator: Equal, value: web}";

    /// Nodes are selected by a label that is deprecated, and that newer nodes may not have.
    OLD_LABEL = Warning "scheduling/deprecated-label" in Scaffold::POD_SPEC,
    bad: "nodeSelector:\n  beta.kubernetes.io/os: linux",
    good: "nodeSelector:\n  kubernetes.io/os: linux";
}

pub(super) const TAINT_EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// The label that has taken the place of a deprecated one.
pub(super) fn successor(label: &str) -> Option<&'static str> {
    match label {
        "beta.kubernetes.io/arch" => Some("kubernetes.io/arch"),
        "beta.kubernetes.io/os" => Some("kubernetes.io/os"),
        "beta.kubernetes.io/instance-type" => Some("node.kubernetes.io/instance-type"),
        "failure-domain.beta.kubernetes.io/region" => Some("topology.kubernetes.io/region"),
        "failure-domain.beta.kubernetes.io/zone" => Some("topology.kubernetes.io/zone"),
        _ => None,
    }
}

/// Warns about a deprecated `label`, which is the key or the value of `node`.
pub(super) fn node_label(cx: &mut Context, node: Node, label: &str) {
    let renamed_role = (label == "node-role.kubernetes.io/master").then_some("node-role.kubernetes.io/control-plane");
    if let Some(successor) = successor(label).or(renamed_role) {
        let finding = cx.report(&OLD_LABEL, node, format!("the node label `{label}` is deprecated"));
        finding.help(format!("write `{successor}`")).on_key = node.key() == label;
    }
}

/// Checks the map of labels that a node must have.
pub(super) fn node_labels(cx: &mut Context, labels: Node) {
    metadata::labels(cx, labels);
    labels.entries().for_each(|(label, value)| node_label(cx, value, label));
}

pub(super) fn node_selector(cx: &mut Context, selector: Node) {
    let terms = selector.get("nodeSelectorTerms");
    cx.required(&NODE_AFFINITY, terms);
    terms.items().for_each(|term| node_term(cx, term, true));
}

pub(super) fn node_term(cx: &mut Context, term: Node, is_required: bool) {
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

pub(super) fn tolerations(cx: &mut Context, tolerations: Node) {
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
            "Lt" | "Gt" if Gate::TolerationComparisons.is_on(cx) => _ = cx.text(&TOLERATION, value, WHOLE_NUMBER),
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

/// What tells one toleration from another: all but its `tolerationSeconds`.
pub(super) fn toleration_identity(toleration: Node<'_>) -> [&str; 4] {
    ["key", "operator", "value", "effect"].map(|key| toleration.get(key).str())
}

const WHOLE_NUMBER: Pattern = Pattern {
    accepts: |text| text.parse::<i64>().is_ok_and(|number| number.to_string() == text),
    fault: "is not a whole number",
    advice: "write a number without a `+` or leading zeros, in quotes",
};
