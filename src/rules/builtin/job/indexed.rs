//! Indexed Jobs, and the limits and policies that go by index.
//!
//! Follows `validateJobSpec` and `validateSuccessPolicy` in `pkg/apis/batch/validation`.

use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::scaffolds::JOB;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};

rules! {
    /// An indexed Job needs `completions`, and the limits and policies by index need an indexed Job.
    INDEXED = Error "job/indexed" in JOB,
    bad: "completions: 3\nbackoffLimitPerIndex: 1",
    good: "completions: 3\nbackoffLimitPerIndex: 1\ncompletionMode: Indexed";

    /// A `successPolicy` has rules that name rising indexes below `completions`, or a count that can be reached.
    SUCCESS_POLICY = Error "job/success-policy" in JOB,
    bad: "completionMode: Indexed\ncompletions: 3\nsuccessPolicy:\n  rules: [{succeededIndexes: 1-3}]",
    good: "completionMode: Indexed\ncompletions: 3\nsuccessPolicy:\n  rules: [{succeededIndexes: 0-2}]";
}

/// The status lists the indexes that have ended, so these limits keep it small.
const MOST_INDEXES: i64 = 100_000;
const MOST_INDEXES_OF_HUGE_JOB: i64 = 10_000;

const MOST_SUCCESS_RULES: usize = 20;
const LONGEST_INDEX_LIST: usize = 64 * 1024;

/// The pods get the Job's name and their index as their hostname.
pub(super) fn hostnames(cx: &mut Context, metadata: Node, spec: Node) {
    let (mode, completions) = (spec.get("completionMode"), spec.get("completions").int());
    if mode.str() != "Indexed" || completions <= 0 {
        return;
    }
    let (at_name, name) = metadata::final_name(metadata);
    let hostname = format!("{name}-{}", completions - 1);
    if Format::Subdomain.accepts(&name)
        && let Some(fault) = Format::Label.fault(&hostname)
    {
        let message = format!("a pod of this Job would get the hostname {}, which {fault}", quoted(&hostname));
        cx.report(&INDEXED, at_name, message)
            .related(mode, "pods are named by their index")
            .help("give the Job a shorter name without dots");
    }
}

pub(super) fn check(cx: &mut Context, spec: Node) {
    let [mode, completions, parallelism, per_index, most_failed, success] =
        ["completionMode", "completions", "parallelism", "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"]
            .map(|key| spec.get(key));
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
    let is_huge = completions.int() > MOST_INDEXES && per_index.is_set();
    if is_huge && !most_failed.is_set() {
        cx.needs(&INDEXED, most_failed, completions);
    }
    let most = if is_huge { MOST_INDEXES_OF_HUGE_JOB } else { MOST_INDEXES };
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
    cx.at_most(&SUCCESS_POLICY, rules, MOST_SUCCESS_RULES);
    for rule in rules.items() {
        let (indexes, count) = (rule.get("succeededIndexes"), rule.get("succeededCount"));
        if !indexes.is_set() && !count.is_set() {
            cx.missing(&SUCCESS_POLICY, indexes, "add `succeededIndexes` or `succeededCount`".into());
        }
        let mut reachable = completions;
        match count_indexes(indexes.str(), completions) {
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
    (list.len() <= LONGEST_INDEX_LIST).then_some(count)
}
