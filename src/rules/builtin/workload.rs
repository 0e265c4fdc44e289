//! Deployments, StatefulSets, DaemonSets, ReplicaSets and ReplicationControllers, and the budgets that guard them.

use super::expect::{Expect, NOT_NEGATIVE, subject};
use super::scaffolds::{BUDGET, DEPLOYMENT, DEPLOYMENT_POD, SELECTING, STATEFUL_SET};
use super::syntax::percent;
use super::{pod, selector, storage};
use crate::document::{Node, Value, quoted};
use crate::finding::{Rule, Severity, rules};
use crate::rules::Context;
use crate::schema::names::Format;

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

    /// An update strategy has a known type, and `rollingUpdate` only if that is its type. A rolling update must be
    /// able to move, so its surge and its unavailability are not both zero. A DaemonSet uses just one of the two.
    STRATEGY = Error "workload/strategy" in DEPLOYMENT,
    bad: "strategy:\n  rollingUpdate: {maxSurge: 0, maxUnavailable: 0}",
    good: "strategy:\n  rollingUpdate: {maxSurge: 1, maxUnavailable: 0}";

    /// A StatefulSet's service and claim templates have names that are DNS labels, and its policies take only the
    /// values that Kubernetes defines.
    STATEFUL = Error "workload/stateful-set" in STATEFUL_SET,
    bad: "serviceName: web.shop",
    good: "serviceName: web";

    /// A PodDisruptionBudget has either `minAvailable` or `maxUnavailable`, as a count or a percentage up to 100.
    DISRUPTION = Error "workload/disruption-budget" in BUDGET,
    bad: "minAvailable: 1\nmaxUnavailable: 1",
    good: "maxUnavailable: 1";
}

pub(super) fn check(cx: &mut Context, spec: Node) {
    let (kind, selector, template) = (cx.request.kind, spec.get("selector"), spec.get("template"));
    for key in ["replicas", "minReadySeconds"] {
        cx.number(&COUNT, spec.get(key), NOT_NEGATIVE);
    }
    if kind != "StatefulSet" {
        cx.number(&COUNT, spec.get("revisionHistoryLimit"), NOT_NEGATIVE);
    }
    if !cx.required(&SELECTOR, template) {
        return;
    }
    let is_plain = kind == "ReplicationController";
    if if is_plain { selector.is_empty() } else { selector::is_empty(selector) } {
        let message = format!("this {kind} has no selector, or one that asks for no label");
        let place = if is_plain { "`selector`" } else { "`selector.matchLabels`" };
        cx.report(&SELECTOR, selector, message)
            .related(selector.get("matchLabels"), "no labels")
            .help(format!("repeat the labels of the pod template under {place}"));
    } else if is_plain {
        selects_own_pods(cx, selector, selector.get(""), template);
    } else if selector::check(cx, selector) {
        selects_own_pods(cx, selector.get("matchLabels"), selector.get("matchExpressions"), template);
    }
    runs_forever(cx, template.get("spec"));
    match kind {
        "Deployment" => deployment(cx, spec),
        "DaemonSet" => daemon_set(cx, spec.get("updateStrategy")),
        "StatefulSet" => return stateful_set(cx, spec),
        _ => {}
    }
    pod::check_template(cx, template);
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

/// Checks a count or a percentage. Returns its number, if it is set and valid.
fn portion(cx: &mut Context, rule: &'static Rule, node: Node, most_percent: u64) -> Option<u64> {
    let Some(text) = node.if_set()?.as_str() else {
        return cx.number(rule, node, NOT_NEGATIVE).then(|| node.int().unsigned_abs());
    };
    let (fault, help) = match percent(text) {
        // The server reads a percentage that overflows as 0.
        Some(number) if number > i64::MAX.unsigned_abs() => return None,
        Some(number) if number <= most_percent => return Some(number),
        Some(_) => ("is over 100%", "write at most `100%`"),
        None => (
            "is neither a count nor a percentage",
            "write a number without quotes, or a whole percentage such as `25%`",
        ),
    };
    cx.report(rule, node, format!("{} is {}, which {fault}", subject(node), node.shown())).help(help);
    None
}

/// Checks a strategy whose type is `RollingUpdate` or `other`. Returns the settings of a rolling update.
fn strategy<'a>(cx: &mut Context, strategy: Node<'a>, other: &str) -> Option<Node<'a>> {
    let (kind, rolling) = (strategy.get("type"), strategy.get("rollingUpdate"));
    cx.choice(&STRATEGY, kind, &["RollingUpdate", other]);
    if kind.str() == other && rolling.is_set() && cx.request.kind != "DaemonSet" {
        let is_left_over = cx.request.object.is_some_and(|written| !written.root().nearest(&rolling.path()).1);
        let finding = cx.conflict(&STRATEGY, rolling, kind);
        if is_left_over {
            finding.help("write `rollingUpdate: null`, or `kubectl apply` keeps the one that the server filled in");
        }
    }
    rolling.if_set().filter(|_| kind.str() == "RollingUpdate")
}

fn must_move(cx: &mut Context, rolling: Node, most_surge: u64) -> Option<(u64, u64)> {
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    let numbers = portion(cx, &STRATEGY, unavailable, 100).zip(portion(cx, &STRATEGY, surge, most_surge));
    if numbers == Some((0, 0)) {
        cx.report(&STRATEGY, unavailable, "with `maxUnavailable` and `maxSurge` both 0, an update cannot start")
            .related(surge, "also 0")
            .help("raise one of them");
    }
    numbers
}

fn deployment(cx: &mut Context, spec: Node) {
    if let Some(rolling) = strategy(cx, spec.get("strategy"), "Recreate") {
        must_move(cx, rolling, u64::MAX);
    }
    let (deadline, ready) = (spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds"));
    if cx.number(&COUNT, deadline, NOT_NEGATIVE) && deadline.int() <= ready.int() {
        let message =
            format!("the progress deadline of {} seconds must be longer than `minReadySeconds`", deadline.int());
        cx.report(&COUNT, deadline, message)
            .related(ready, format!("a pod is available after {} seconds", ready.int()))
            .help("raise `progressDeadlineSeconds`");
    }
}

fn daemon_set(cx: &mut Context, update: Node) {
    if let Some(rolling) = strategy(cx, update, "OnDelete")
        && let Some((1.., 1..)) = must_move(cx, rolling, 100)
    {
        cx.report(&STRATEGY, rolling.get("maxSurge"), "a DaemonSet can surge only if `maxUnavailable` is 0")
            .related(rolling.get("maxUnavailable"), "this is 1 unless it is set")
            .help("write `maxUnavailable: 0`");
    }
}

fn stateful_set(cx: &mut Context, spec: Node) {
    cx.choice(&STATEFUL, spec.get("podManagementPolicy"), &["OrderedReady", "Parallel"]);
    for when in spec.get("persistentVolumeClaimRetentionPolicy").children() {
        cx.choice(&STATEFUL, when, &["Retain", "Delete"]);
    }
    cx.number(&COUNT, spec.get("ordinals").get("start"), NOT_NEGATIVE);
    if let Some(rolling) = strategy(cx, spec.get("updateStrategy"), "OnDelete") {
        cx.number(&STRATEGY, rolling.get("partition"), NOT_NEGATIVE);
        let unavailable = rolling.get("maxUnavailable");
        if portion(cx, &STRATEGY, unavailable, 100) == Some(0) {
            cx.report(&STRATEGY, unavailable, "with `maxUnavailable` 0, an update cannot start")
                .help("write 1 or more");
        }
    }
    if cx.since(33) {
        cx.text_if_filled(&STATEFUL, spec.get("serviceName"), Format::Label);
    }
    let before = cx.findings.len();
    for claim in spec.get("volumeClaimTemplates").items() {
        cx.text(&STATEFUL, claim.get("metadata").get("name"), Format::Label);
        storage::claim_spec(cx, claim.get("spec"));
    }
    pod::check_template(cx, spec.get("template"));
    // Earlier releases admit the set whatever its specs say, and refuse its pods and claims later.
    if !cx.since(34) {
        let in_spec = |path: &crate::document::FieldPath| {
            let key = |index: usize| path.segments().get(index).and_then(|segment| segment.key());
            key(2) != Some("metadata")
        };
        for finding in cx.findings[before..].iter_mut().filter(|it| it.severity == Severity::Error && in_spec(&it.path))
        {
            finding.warning().message.push_str(", so this StatefulSet's pods will never start");
        }
    }
}

pub(super) fn disruption_budget(cx: &mut Context, spec: Node) {
    let bounds = ["minAvailable", "maxUnavailable"].into_iter().filter_map(|key| spec.find(key));
    if let Some(bound) = cx.exclusive(&DISRUPTION, bounds) {
        portion(cx, &DISRUPTION, bound, 100);
    }
    selector::check(cx, spec.get("selector"));
    cx.choice_if_set(&DISRUPTION, spec.get("unhealthyPodEvictionPolicy"), &["IfHealthyBudget", "AlwaysAllow"]);
}
