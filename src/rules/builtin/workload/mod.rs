//! Deployments, StatefulSets, DaemonSets, ReplicaSets and ReplicationControllers.
//!
//! Follows `ValidateDeployment`, `ValidateStatefulSet` and `ValidateDaemonSet` in `pkg/apis/apps/validation`.

pub(super) mod disruption;
mod portion;
pub(super) mod revision;
mod strategy;

use super::scaffolds::{DEPLOYMENT, DEPLOYMENT_POD, SELECTING, STATEFUL_SET};
use super::storage::claim;
use super::{pod, selector};
use crate::document::{Node, Value, quoted};
use crate::finding::{Finding, Rule, Severity, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};

rules! {
    /// A workload needs a selector that asks for at least one label.
    SELECTOR = Error "workload/selector" in SELECTING,
    bad: "selector: {}",
    good: "selector:\n  matchLabels: {app: web}";

    /// A workload's selector must match the labels of its own pod template. Otherwise it would never find the pods
    /// that it makes.
    MISMATCH = Error "workload/selector-mismatch" in SELECTING,
    bad: "selector:\n  matchLabels: {app: wbe}",
    good: "selector:\n  matchLabels: {app: web}";

    /// A workload's counts and times are not negative. A Deployment's progress deadline is longer than its
    /// `minReadySeconds`.
    COUNT = Error "workload/count" in DEPLOYMENT,
    bad: "replicas: -1",
    good: "replicas: 0";

    /// The pods of a long-running workload restart always, and have no deadline. A Job is for pods that end.
    RESTART = Error "workload/restart-policy" in DEPLOYMENT_POD,
    bad: "restartPolicy: Never",
    good: "restartPolicy: Always";

    /// A StatefulSet's service and claim templates have names that are DNS labels, and its policies take only the
    /// values that Kubernetes defines.
    STATEFUL = Error "workload/stateful-set" in STATEFUL_SET,
    bad: "serviceName: web.shop",
    good: "serviceName: web";
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [RULES, disruption::RULES, revision::RULES, strategy::RULES].concat()
}

pub(super) fn check(cx: &mut Context, spec: Node) {
    let (kind, template) = (cx.request.kind, spec.get("template"));
    for key in ["replicas", "minReadySeconds"] {
        cx.number(&COUNT, spec.get(key), NOT_NEGATIVE);
    }
    if kind != "StatefulSet" {
        cx.number(&COUNT, spec.get("revisionHistoryLimit"), NOT_NEGATIVE);
    }
    if !cx.required(&SELECTOR, template) {
        return;
    }
    check_selector(cx, spec.get("selector"), template);
    runs_forever(cx, template.get("spec"));
    match kind {
        "Deployment" => deployment(cx, spec),
        "DaemonSet" => strategy::daemon_set(cx, spec.get("updateStrategy")),
        "StatefulSet" => return stateful_set(cx, spec),
        _ => {}
    }
    pod::check_template(cx, template);
}

fn check_selector(cx: &mut Context, selector: Node, template: Node) {
    // A ReplicationController's selector is a plain map of labels.
    let is_plain = cx.request.kind == "ReplicationController";
    let pairs = if is_plain { selector } else { selector.get("matchLabels") };
    let expressions = selector.get("matchExpressions");
    if pairs.is_empty() && expressions.is_empty() {
        let message = format!("this {} has no selector, or one that asks for no label", cx.request.kind);
        let place = if is_plain { "`selector`" } else { "`selector.matchLabels`" };
        cx.report(&SELECTOR, selector, message)
            .related(selector.get("matchLabels"), "no labels")
            .help(format!("repeat the labels of the pod template under {place}"));
    } else if is_plain || selector::check(cx, selector) {
        selects_own_pods(cx, pairs, expressions, template);
    }
}

pub(super) fn selects_own_pods(cx: &mut Context, pairs: Node, expressions: Node, template: Node) {
    let labels = template.get("metadata").get("labels");
    let Some(unmet) = selector::unmet(pairs, expressions, |key| labels.find(key).map(Node::str)) else { return };
    let (key, label) = (unmet.key, labels.get(unmet.key));
    let pair = |value: Node| quoted(&format!("{key}={}", value.str()));
    let wanted = match unmet.part.value() {
        Value::Map => format!("the selector has this condition on {}", quoted(key)),
        _ => format!("the selector wants {}", pair(unmet.part)),
    };
    let given = if label.exists() {
        format!("the pods get {}", pair(label))
    } else {
        format!("the pods get no {}", quoted(key))
    };
    cx.report(&MISMATCH, label, format!("this {}'s selector does not match its pods", cx.request.kind))
        .label(given)
        .related(unmet.part, wanted)
        .help("give the pod template every label that the selector names");
}

fn runs_forever(cx: &mut Context, pod: Node) {
    let (policy, deadline) = (pod.get("restartPolicy"), pod.get("activeDeadlineSeconds"));
    if policy.str() != "Always" {
        let message = format!("the pods of a {} restart `Always`, not {}", cx.request.kind, policy.shown());
        cx.report(&RESTART, policy, message).help("remove `restartPolicy`, or use a Job for pods that end");
    }
    if deadline.is_set() {
        cx.forbid(&RESTART, deadline, &format!("on the pods of a {}", cx.request.kind));
    }
}

fn deployment(cx: &mut Context, spec: Node) {
    strategy::deployment(cx, spec.get("strategy"));
    let (deadline, ready) = (spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds"));
    if cx.number(&COUNT, deadline, NOT_NEGATIVE) && deadline.int() <= ready.int() {
        let message =
            format!("the progress deadline of {} seconds must be longer than `minReadySeconds`", deadline.int());
        cx.report(&COUNT, deadline, message)
            .related(ready, format!("a pod is available after {} seconds", ready.int()))
            .help("raise `progressDeadlineSeconds`");
    }
}

fn stateful_set(cx: &mut Context, spec: Node) {
    cx.choice(&STATEFUL, spec.get("podManagementPolicy"), &["OrderedReady", "Parallel"]);
    for when in spec.get("persistentVolumeClaimRetentionPolicy").children() {
        cx.choice(&STATEFUL, when, &["Retain", "Delete"]);
    }
    cx.number(&COUNT, spec.get("ordinals").get("start"), NOT_NEGATIVE);
    strategy::stateful_set(cx, spec.get("updateStrategy"));
    if cx.since(33) {
        cx.text_if_filled(&STATEFUL, spec.get("serviceName"), Format::Label);
    }
    let before = cx.findings.len();
    for template in spec.get("volumeClaimTemplates").items() {
        cx.text(&STATEFUL, template.get("metadata").get("name"), Format::Label);
        claim::check_spec(cx, template.get("spec"));
    }
    pod::check_template(cx, spec.get("template"));
    if !cx.since(34) {
        cx.findings[before..].iter_mut().for_each(put_off);
    }
}

/// Before 1.34 the server looks only at the metadata of a StatefulSet's pods, and refuses the pods and claims later.
fn put_off(finding: &mut Finding) {
    let is_in_pod_metadata =
        matches!(finding.path.segments(), [_spec, _template, third, ..] if third.key() == Some("metadata"));
    if finding.severity == Severity::Error && !is_in_pod_metadata {
        finding.warning().message.push_str(", so this StatefulSet's pods will never start");
    }
}
