//! PriorityClasses.
//!
//! Follows `ValidatePriorityClass` in `pkg/apis/scheduling/validation`.

use super::scaffolds::PRIORITY_CLASS;
use crate::document::Node;
use crate::finding::rules;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;

rules! {
    /// A priority is at most one billion. Higher ones, and names that start with `system-`, are kept for the two
    /// classes that every cluster has.
    PRIORITY = Error "scheduling/priority-class" in PRIORITY_CLASS,
    bad: "value: 2000000000",
    good: "value: 1000000000";
}

pub(super) const PREEMPTION_POLICIES: &[&str] = &["PreemptLowerPriority", "Never"];
const HIGHEST: i64 = 1_000_000_000;

/// The priority of one of the two classes that every cluster has.
pub(crate) fn system_priority(class: &str) -> Option<i64> {
    match class {
        "system-cluster-critical" => Some(2_000_000_000),
        "system-node-critical" => Some(2_000_001_000),
        _ => None,
    }
}

pub(super) fn check(cx: &mut Context, object: Node) {
    let ((at_name, name), value) = (metadata::final_name(object.get("metadata")), object.get("value"));
    cx.choice(&PRIORITY, object.get("preemptionPolicy"), PREEMPTION_POLICIES);
    if !name.starts_with("system-") {
        if value.int() > HIGHEST {
            cx.report(&PRIORITY, value, "priorities above one billion are kept for the cluster's own classes")
                .help(format!("write at most {HIGHEST}"));
        }
    } else if system_priority(&name) != Some(value.int()) || object.get("globalDefault").bool() {
        cx.report(&PRIORITY, at_name, "names that start with `system-` are kept for the cluster's own classes")
            .help("choose another name");
    }
}
