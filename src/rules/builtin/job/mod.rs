//! Jobs, and the template of a CronJob.
//!
//! Follows `ValidateJob` in `pkg/apis/batch/validation`.

mod failure;
mod indexed;

use super::scaffolds::{JOB, JOB_POD};
use super::{pod, selector, workload};
use crate::document::{Node, quoted};
use crate::finding::{Rule, rules};
use crate::go::names::LONGEST_LABEL;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};
use crate::rules::kit::syntax::DOMAIN_AND_PATH;

/// The labels that tie pods to their Job, by their present and their old names.
pub(super) const UID_LABELS: [&str; 2] = ["batch.kubernetes.io/controller-uid", "controller-uid"];
pub(super) const NAME_LABELS: [&str; 2] = ["batch.kubernetes.io/job-name", "job-name"];

/// In 1.37, an update need not keep the generated labels that the selector does not use. In 1.34 it must. It is not
/// known which release between them made the change, so this is the lenient guess.
pub(super) const FREE_LABELS_SINCE: u8 = 35;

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
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [RULES, failure::RULES, indexed::RULES].concat()
}

/// The uid that the Job has, or a stand-in for the one that it will get.
pub(super) fn uid<'a>(cx: &Context<'a>) -> &'a str {
    let stored = cx.old().and_then(|old| old.dig("metadata.uid").as_str());
    stored.unwrap_or("00000000-0000-0000-0000-000000000000")
}

pub(super) fn check(cx: &mut Context, object: Node) {
    let (metadata, spec) = (object.get("metadata"), object.get("spec"));
    let (selector, manual) = (spec.get("selector"), spec.get("manualSelector"));
    check_spec(cx, spec);
    if !manual.bool() {
        if !cx.is_update() || !cx.since(FREE_LABELS_SINCE) {
            generated_selector(cx, metadata.get("name"), spec);
        }
    } else if !selector.is_set() {
        cx.needs(&SELECTOR, selector, manual);
    } else if selector::check(cx, selector) {
        let (pairs, expressions) = (selector.get("matchLabels"), selector.get("matchExpressions"));
        workload::selects_own_pods(cx, pairs, expressions, spec.get("template"));
    }
    indexed::hostnames(cx, metadata, spec);
}

fn generated_selector(cx: &mut Context, name: Node, spec: Node) {
    if name.str().len() > LONGEST_LABEL {
        cx.report(&metadata::NAME, name, "a Job's name has at most 63 characters, since its pods get it as a label")
            .help("shorten the name");
    }
    let uid = uid(cx);
    let generated = |key: &str| {
        if UID_LABELS.contains(&key) { Some(uid) } else { NAME_LABELS.contains(&key).then(|| name.str()) }
    };
    let labels = spec.dig("template.metadata.labels");
    for (key, label) in labels.entries() {
        if generated(key).is_some_and(|value| value != label.str()) {
            cx.report(&SELECTOR, label, format!("the server sets the label {} to another value", quoted(key)))
                .help("remove the label");
        }
    }
    let selector = spec.get("selector");
    let (pairs, expressions) = (selector.get("matchLabels"), selector.get("matchExpressions"));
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

/// What a Job and a CronJob's template have in common.
pub(super) fn check_spec(cx: &mut Context, spec: Node) {
    for key in ["parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"] {
        cx.number(&SETTING, spec.get(key), NOT_NEGATIVE);
    }
    cx.text_if_set(&SETTING, spec.get("managedBy"), DOMAIN_AND_PATH);
    cx.at_most_bytes(&SETTING, spec.get("managedBy"), LONGEST_LABEL);
    cx.choice_if_set(&SETTING, spec.get("podReplacementPolicy"), &["TerminatingOrFailed", "Failed"]);
    cx.choice_if_set(&SETTING, spec.get("completionMode"), &["NonIndexed", "Indexed"]);
    let (template, failure_policy) = (spec.get("template"), spec.get("podFailurePolicy"));
    restart_policy(cx, template.get("spec").get("restartPolicy"), failure_policy);
    if failure_policy.is_set() {
        failure::check(cx, spec, failure_policy);
    }
    indexed::check(cx, spec);
    pod::check_template(cx, template);
}

fn restart_policy(cx: &mut Context, restart: Node, failure_policy: Node) {
    let is_defaulted = restart.span().is_none();
    match restart.str() {
        "OnFailure" if failure_policy.is_set() => {
            cx.conflict(&RESTART, restart, failure_policy).help("write `Never`");
        }
        "Always" if is_defaulted => {
            cx.report(&RESTART, restart, "`restartPolicy` is required for a Job's pods: `OnFailure` or `Never`")
                .help("write `restartPolicy: Never` or `OnFailure` in the pod's spec, at the depth of `containers`");
        }
        _ => _ = cx.choice(&RESTART, restart, &["OnFailure", "Never"]),
    }
}
