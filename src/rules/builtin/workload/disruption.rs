//! PodDisruptionBudgets.
//!
//! Follows `ValidatePodDisruptionBudget` in `pkg/apis/policy/validation`.

use super::portion::{self, Percent};
use crate::document::Node;
use crate::finding::rules;
use crate::rules::builtin::scaffolds::BUDGET;
use crate::rules::builtin::selector;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;

rules! {
    /// A PodDisruptionBudget has either `minAvailable` or `maxUnavailable`, as a count or a percentage up to 100.
    DISRUPTION = Error "workload/disruption-budget" in BUDGET,
    bad: "minAvailable: 1\nmaxUnavailable: 1",
    good: "maxUnavailable: 1";
}

pub(crate) fn check(cx: &mut Context, spec: Node) {
    let bounds = ["minAvailable", "maxUnavailable"].into_iter().filter_map(|key| spec.find(key));
    if let Some(bound) = cx.exclusive(&DISRUPTION, bounds) {
        portion::check(cx, &DISRUPTION, bound, Percent::UpTo100);
    }
    selector::check(cx, spec.get("selector"));
    cx.choice_if_set(&DISRUPTION, spec.get("unhealthyPodEvictionPolicy"), &["IfHealthyBudget", "AlwaysAllow"]);
}
