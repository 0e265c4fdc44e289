//! ControllerRevisions, in which StatefulSets and DaemonSets keep their history.
//!
//! Follows `ValidateControllerRevisionCreate` in `pkg/apis/apps/validation`.

use crate::document::Node;
use crate::finding::rules;
use crate::rules::builtin::scaffolds::REVISION;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};

rules! {
    /// A ControllerRevision holds an object in its `data`, and its `revision` is not negative.
    CONTENT = Error "workload/revision" in REVISION,
    bad: "revision: 1",
    good: "revision: 1\ndata: {}";
}

pub(crate) fn check(cx: &mut Context, object: Node) {
    let data = object.get("data");
    cx.number(&CONTENT, object.get("revision"), NOT_NEGATIVE);
    if !data.is_set() {
        cx.required(&CONTENT, data);
    } else if !data.is_map() && cx.since(31) {
        cx.report(&CONTENT, data, "`data` must be an object").help("write `{}` if there is nothing to keep");
    }
}
