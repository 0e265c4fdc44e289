//! A Job's `podFailurePolicy`.
//!
//! Follows `validatePodFailurePolicy` in `pkg/apis/batch/validation`.

use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::pod;
use crate::rules::builtin::scaffolds::JOB;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;
use crate::rules::kit::lookup::Lookup;

rules! {
    /// A rule of a `podFailurePolicy` has an action, and either exit codes or pod conditions. Exit codes are listed
    /// once each, in rising order.
    FAILURE_POLICY = Error "job/failure-policy" in JOB,
    bad: "podFailurePolicy:\n  rules:\n  - action: FailJob\n    onExitCodes: {operator: In, values: [42, 1]}",
    good: "podFailurePolicy:\n  rules:\n  - action: FailJob\n    onExitCodes: {operator: In, values: [1, 42]}";
}

/// The limit on the rules of a policy, and on the conditions of a rule.
const MOST: usize = 20;
const MOST_EXIT_CODES: usize = 255;

pub(super) fn check(cx: &mut Context, spec: Node, policy: Node) {
    let (rules, replacement) = (policy.get("rules"), spec.get("podReplacementPolicy"));
    if replacement.str() == "TerminatingOrFailed" {
        cx.conflict(&FAILURE_POLICY, replacement, policy).help("write `Failed`");
    }
    cx.at_most(&FAILURE_POLICY, rules, MOST);
    let names = Lookup::of(pod::containers(spec.dig("template.spec")).map(|container| container.get("name")));
    for rule in rules.items() {
        let (action, codes, conditions) = (rule.get("action"), rule.get("onExitCodes"), rule.get("onPodConditions"));
        cx.choice(&FAILURE_POLICY, action, &["FailJob", "FailIndex", "Ignore", "Count"]);
        if action.str() == "FailIndex" && !spec.get("backoffLimitPerIndex").is_set() {
            cx.report(&FAILURE_POLICY, action, "the action `FailIndex` needs a `backoffLimitPerIndex`")
                .related(spec.get("backoffLimitPerIndex"), "no limit for each index")
                .help("set `backoffLimitPerIndex` on an indexed Job, or write `FailJob`");
        }
        cx.one_filled(&FAILURE_POLICY, [codes, conditions], "add `onExitCodes` or `onPodConditions`");
        cx.at_most(&FAILURE_POLICY, conditions, MOST);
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
    cx.at_most(&FAILURE_POLICY, codes, MOST_EXIT_CODES);
    if let Some(zero) = codes.items().find(|code| code.int() == 0 && operator.str() == "In") {
        cx.report(&FAILURE_POLICY, zero, "the exit code 0 is no failure").help("remove it");
    }
    if let Some((earlier, later)) = codes.items().zip(codes.items().skip(1)).find(|(a, b)| a.int() >= b.int()) {
        cx.report(&FAILURE_POLICY, later, format!("the exit code {} cannot follow {}", later.int(), earlier.int()))
            .help("list each code once, in rising order");
    }
}
