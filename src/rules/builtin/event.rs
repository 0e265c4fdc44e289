//! Events, in the core group and in `events.k8s.io`.
//!
//! Follows `ValidateEventCreate` in `pkg/apis/core/validation`.

use std::ops::RangeInclusive;

use super::scaffolds::EVENT;
use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};

rules! {
    /// An Event stands in the namespace of the object that it is about. One with an `eventTime` says who reports it,
    /// what was done and why. In `events.k8s.io` a new Event needs that time and a type, and has no deprecated field.
    CONTENT = Error "event/content" in EVENT,
    bad: "involvedObject: {kind: Node, name: node-1}\neventTime: 2031-03-09T12:00:00.000000Z",
    good: "involvedObject: {kind: Node, name: node-1}\nlastTimestamp: 2031-03-09T12:00:00Z";
}

const LONGEST_WORD: usize = 128;
const LONGEST_NOTE: usize = 1024;
const SERIES_COUNTS: RangeInclusive<i64> = 2..=i64::MAX;

pub(super) fn check(cx: &mut Context, object: Node) {
    let is_core = cx.request.group.is_empty();
    let [about, reporter, note] = match is_core {
        true => ["involvedObject", "reportingComponent", "message"],
        false => ["regarding", "reportingController", "note"],
    };
    let has_time = object.get("eventTime").is_set();
    namespace(cx, object.get(about).get("namespace"), has_time);
    if has_time {
        cx.text(&CONTENT, object.get(reporter), Format::Qualified);
        for word in ["reportingInstance", "action", "reason"].map(|key| object.get(key)) {
            cx.required(&CONTENT, word);
            cx.at_most_bytes(&CONTENT, word, LONGEST_WORD);
        }
        cx.at_most_bytes(&CONTENT, object.get(note), LONGEST_NOTE);
    }
    if !is_core {
        newer_api(cx, object);
    }
}

/// Checks the namespace of what the Event is about, if the Event's own is known.
fn namespace(cx: &mut Context, theirs: Node, has_time: bool) {
    let Some(own) = cx.request.namespace else { return };
    let fits = match theirs.str() {
        "" => own == "default" || has_time && own == "kube-system",
        theirs => has_time || theirs == own,
    };
    if !fits {
        cx.report(&CONTENT, theirs, format!("an Event in {} must be about an object in that namespace", quoted(own)))
            .help("name the same namespace, or put an Event about a cluster-wide object into `default`");
    }
}

fn newer_api(cx: &mut Context, object: Node) {
    if let Some(series) = object.find("series") {
        cx.number(&CONTENT, series.get("count"), SERIES_COUNTS);
        cx.required(&CONTENT, series.get("lastObservedTime"));
    }
    if cx.is_update() {
        return;
    }
    cx.required(&CONTENT, object.get("eventTime"));
    cx.choice(&CONTENT, object.get("type"), &["Normal", "Warning"]);
    let deprecated =
        ["deprecatedFirstTimestamp", "deprecatedLastTimestamp", "deprecatedCount"].map(|key| object.get(key));
    for field in deprecated.into_iter().chain(object.get("deprecatedSource").children()).filter(Node::is_filled) {
        cx.forbid(&CONTENT, field, "on a new Event");
    }
}
