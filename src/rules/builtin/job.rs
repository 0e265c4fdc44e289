//! Jobs, and the template of a CronJob.

use super::expect::{Expect, Filled, Lookup, NOT_NEGATIVE};
use super::scaffolds::{JOB, JOB_POD};
use super::syntax::DOMAIN_AND_PATH;
use super::{pod, selector, workload};
use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::rules::{Context, metadata};
use crate::schema::names::Format;

/// The labels that tie pods to their Job, by their present and their old names.
pub(super) const UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];
pub(super) const NAME_LABELS: [&str; 2] = ["batch.kubernetes.io/job-name", "job-name"];

const MANY: i64 = 100_000;

rules! {
    /// The pods of a Job need a `restartPolicy` of `Never` or `OnFailure`, since the default is `Always`. With a
    /// `podFailurePolicy` it is `Never`.
    RESTART = Error "job/restart-policy" in JOB_POD,
    bad: "containers: [{name: sweep, image: busybox}]",
    good: "containers: [{name: sweep, image: busybox}]\nrestartPolicy: Never";

    /// A Job's counts and times are not negative, and its modes take only the values that Kubernetes defines.
    SETTING = Error "job/setting" in JOB,
    bad: "backoffLimit: -1",
    good: "backoffLimit: 0";

    /// The server generates a Job's selector and the labels for it. To write your own, set `manualSelector`, which
    /// a CronJob cannot.
    SELECTOR = Error "job/selector" in JOB,
    bad: "selector:\n  matchLabels: {app: sweep}",
    good: "parallelism: 2";

    /// An indexed Job needs `completions`, and the limits and policies by index need an indexed Job.
    INDEXED = Error "job/indexed" in JOB,
    bad: "completions: 3\nbackoffLimitPerIndex: 1",
    good: "completions: 3\nbackoffLimitPerIndex: 1\ncompletionMode: Indexed";

    /// A rule of a `podFailurePolicy` has an action, and either exit codes or pod conditions. Exit codes are listed
    /// once each, in rising order.
    FAILURE_POLICY = Error "job/failure-policy" in JOB,
    bad: "podFailurePolicy:\n  rules:\n  - action: FailJob\n    onExitCodes: {operator: In, values: [42, 1]}",
    good: "podFailurePolicy:\n  rules:\n  - action: FailJob\n    onExitCodes: {operator: In, values: [1, 42]}";

    /// A `successPolicy` has rules that name rising indexes below `completions`, or a count that can be reached.
    SUCCESS_POLICY = Error "job/success-policy" in JOB,
    bad: "completionMode: Indexed\ncompletions: 3\nsuccessPolicy:\n  rules: [{succeededIndexes: 1-3}]",
    good: "completionMode: Indexed\ncompletions: 3\nsuccessPolicy:\n  rules: [{succeededIndexes: 0-2}]";
}

/// The uid that the Job has, or a stand-in for the one that it will get.
pub(super) fn uid<'a>(cx: &Context<'a>) -> &'a str {
    let stored = cx.request.old_object.and_then(|old| old.root().dig("metadata.uid").as_str());
    stored.unwrap_or("00000000-0000-0000-0000-000000000000")
}

pub(super) fn check(cx: &mut Context, object: Node) {
    let (name, spec) = (object.get("metadata").get("name"), object.get("spec"));
    let (selector, manual) = (spec.get("selector"), spec.get("manualSelector"));
    check_spec(cx, spec);
    if !manual.bool() {
        generated_selector(cx, name, spec);
    } else if !selector.is_set() {
        cx.needs(&SELECTOR, selector, manual);
    } else if selector::check(cx, selector) {
        workload::selects_own_pods(
            cx,
            selector.get("matchLabels"),
            selector.get("matchExpressions"),
            spec.get("template"),
        );
    }
    let (mode, completions) = (spec.get("completionMode"), spec.get("completions").int());
    if mode.str() == "Indexed" && completions > 0 && Format::Subdomain.accepts(name.str()) {
        let hostname = format!("{}-{}", name.str(), completions - 1);
        if let Some(fault) = Format::Label.fault(&hostname) {
            cx.report(
                &INDEXED,
                name,
                format!("a pod of this Job would get the hostname {}, which {fault}", quoted(&hostname)),
            )
            .related(mode, "pods are named by their index")
            .help("give the Job a shorter name without dots");
        }
    }
}

fn generated_selector(cx: &mut Context, name: Node, spec: Node) {
    if name.str().len() > 63 {
        cx.report(&metadata::NAME, name, "a Job's name has at most 63 characters, since its pods get it as a label")
            .help("shorten the name");
    }
    let uid = uid(cx);
    let generated = |key: &str| match () {
        () if UID_LABELS.contains(&key) => Some(uid),
        () if NAME_LABELS.contains(&key) => Some(name.str()),
        () => None,
    };
    for (key, label) in spec.dig("template.metadata.labels").entries() {
        if generated(key).is_some_and(|value| value != label.str()) {
            cx.report(&SELECTOR, label, format!("the server sets the label {} to another value", quoted(key)))
                .help("remove the label");
        }
    }
    let selector = spec.get("selector");
    let (pairs, expressions) = (selector.get("matchLabels"), selector.get("matchExpressions"));
    let labels = spec.dig("template.metadata.labels");
    let of_pods = |key: &str| generated(key).or(labels.find(key).map(Node::str));
    if selector::check(cx, selector)
        && let Some(unmet) =
            selector::unmet(pairs, expressions, generated).or(selector::unmet(pairs, expressions, of_pods))
    {
        cx.report(&SELECTOR, unmet.part, "this selector is not the one that the server generates for a Job")
            .related(spec.get("manualSelector"), "not a manual selector")
            .help("remove `selector`, or set `manualSelector: true`");
    }
}

pub(super) fn check_spec(cx: &mut Context, spec: Node) {
    for key in ["parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"] {
        cx.number(&SETTING, spec.get(key), NOT_NEGATIVE);
    }
    if let Some(manager) = spec.find("managedBy")
        && cx.text(&SETTING, manager, DOMAIN_AND_PATH)
        && manager.str().len() > 63
    {
        cx.report(&SETTING, manager, "`managedBy` is over 63 characters").help("shorten it");
    }
    let (template, failure_policy) = (spec.get("template"), spec.get("podFailurePolicy"));
    let (restart, replacement) = (template.get("spec").get("restartPolicy"), spec.get("podReplacementPolicy"));
    match restart.str() {
        "Never" => {}
        "OnFailure" if failure_policy.is_set() => {
            _ = cx.conflict(&RESTART, restart, failure_policy).help("write `Never`")
        }
        "OnFailure" => {}
        "Always" if restart.span().is_none() => {
            cx.report(&RESTART, restart, "`restartPolicy` is required for a Job's pods: `OnFailure` or `Never`")
                .help("write `restartPolicy: Never` or `OnFailure` in the pod's spec, at the depth of `containers`");
        }
        _ => _ = cx.choice(&RESTART, restart, &["OnFailure", "Never"]),
    }
    cx.choice_if_set(&SETTING, replacement, &["TerminatingOrFailed", "Failed"]);
    if failure_policy.is_set() {
        if replacement.str() == "TerminatingOrFailed" {
            cx.conflict(&FAILURE_POLICY, replacement, failure_policy).help("write `Failed`");
        }
        failure_rules(cx, spec, failure_policy.get("rules"));
    }
    indexes(cx, spec);
    pod::check_template(cx, template);
}

fn indexes(cx: &mut Context, spec: Node) {
    let [mode, completions, parallelism, per_index, most_failed, success] =
        ["completionMode", "completions", "parallelism", "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"]
            .map(|key| spec.get(key));
    cx.choice_if_set(&SETTING, mode, &["NonIndexed", "Indexed"]);
    if mode.str() != "Indexed" {
        for field in [per_index, most_failed, success].into_iter().filter(|field| field.is_set()) {
            cx.conflict(&INDEXED, field, mode).help("set `completionMode: Indexed`");
        }
        return;
    }
    if !completions.is_set() {
        cx.needs(&INDEXED, completions, mode);
        return;
    }
    cx.number(&INDEXED, per_index, NOT_NEGATIVE);
    if most_failed.is_set() && !per_index.is_set() {
        cx.needs(&INDEXED, per_index, most_failed);
    }
    // The status lists the failed indexes, so it is kept small.
    let is_huge = completions.int() > MANY && per_index.is_set();
    if is_huge && !most_failed.is_set() {
        cx.needs(&INDEXED, most_failed, completions);
    }
    let most = if is_huge { MANY / 10 } else { MANY };
    if parallelism.int() > most {
        cx.number(&INDEXED, parallelism, 0..=most);
    }
    cx.number_if_set(&INDEXED, most_failed, 0..=most.min(completions.int()));
    if success.is_set() {
        success_rules(cx, success.get("rules"), completions.int());
    }
}

fn success_rules(cx: &mut Context, rules: Node, completions: i64) {
    cx.required(&SUCCESS_POLICY, rules);
    cx.at_most(&SUCCESS_POLICY, rules, 20);
    for rule in rules.items() {
        let (indexes, count) = (rule.get("succeededIndexes"), rule.get("succeededCount"));
        let mut reachable = completions;
        match count_indexes(indexes.str(), completions) {
            _ if !indexes.is_set() && !count.is_set() => {
                cx.missing(&SUCCESS_POLICY, indexes, "add `succeededIndexes` or `succeededCount`".into());
            }
            _ if !indexes.is_set() => {}
            Some(listed) => reachable = listed,
            None => {
                cx.report(&SUCCESS_POLICY, indexes, format!("{} is not a list of this Job's indexes", indexes.shown()))
                    .help(format!("write rising numbers and ranges below {completions}, as in `0,2-3`"));
            }
        }
        cx.number_if_set(&SUCCESS_POLICY, count, 0..=reachable);
    }
}

/// How many indexes a list such as `0,2-4` names, if they rise and stay below `completions`.
fn count_indexes(list: &str, completions: i64) -> Option<i64> {
    let (mut count, mut previous) = (0, -1);
    for range in list.split(',').filter(|_| !list.is_empty()) {
        let index = |text: &str| text.parse().ok().filter(|index| (0..completions).contains(index));
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => index(first).zip(index(last)).filter(|(first, last)| first < last)?,
            None => (index(range)?, index(range)?),
        };
        if first <= previous {
            return None;
        }
        (count, previous) = (count + last - first + 1, last);
    }
    (list.len() <= 64 * 1024).then_some(count)
}

fn failure_rules(cx: &mut Context, spec: Node, rules: Node) {
    cx.at_most(&FAILURE_POLICY, rules, 20);
    let names = Lookup::of(pod::containers(spec.dig("template.spec")).map(|container| container.get("name")));
    for rule in rules.items() {
        let (action, codes, conditions) = (rule.get("action"), rule.get("onExitCodes"), rule.get("onPodConditions"));
        cx.choice(&FAILURE_POLICY, action, &["FailJob", "FailIndex", "Ignore", "Count"]);
        if action.str() == "FailIndex" && !spec.get("backoffLimitPerIndex").is_set() {
            cx.needs(&FAILURE_POLICY, spec.get("backoffLimitPerIndex"), action);
        }
        if cx.exclusive(&FAILURE_POLICY, [codes, conditions].into_iter().filter(Node::is_filled)).is_none() {
            cx.missing(&FAILURE_POLICY, codes, "add `onExitCodes` or `onPodConditions`".into());
        }
        cx.at_most(&FAILURE_POLICY, conditions, 20);
        for condition in conditions.items() {
            cx.text(&FAILURE_POLICY, condition.get("type"), Format::Qualified);
            cx.choice(&FAILURE_POLICY, condition.get("status"), &["True", "False", "Unknown"]);
        }
        if let Some(name) = codes.find("containerName").filter(|name| names.get(&name.str()).is_none()) {
            cx.report(&FAILURE_POLICY, name, format!("the pod has no container named {}", name.shown()))
                .help("name one of the pod's containers, or remove `containerName`");
        }
        if codes.is_set() {
            exit_codes(cx, codes.get("operator"), codes.get("values"));
        }
    }
}

fn exit_codes(cx: &mut Context, operator: Node, codes: Node) {
    cx.choice(&FAILURE_POLICY, operator, &["In", "NotIn"]);
    cx.required(&FAILURE_POLICY, codes);
    cx.at_most(&FAILURE_POLICY, codes, 255);
    if let Some(zero) = codes.items().find(|code| code.int() == 0 && operator.str() == "In") {
        cx.report(&FAILURE_POLICY, zero, "the exit code 0 is no failure").help("remove it");
    }
    if let Some((earlier, later)) = codes.items().zip(codes.items().skip(1)).find(|(a, b)| a.int() >= b.int()) {
        cx.report(&FAILURE_POLICY, later, format!("the exit code {} cannot follow {}", later.int(), earlier.int()))
            .help("list each code once, in rising order");
    }
}
