//! How a workload replaces its pods.
//!
//! Follows `ValidateDeploymentStrategy` and `ValidateDaemonSetUpdateStrategy` in `pkg/apis/apps/validation`.

use super::portion::{self, Percent};
use crate::document::Node;
use crate::finding::rules;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::scaffolds::DEPLOYMENT;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};

rules! {
    /// An update strategy has a known type, and `rollingUpdate` only if that is its type. A rolling update must be
    /// able to move, so its surge and its unavailability are not both zero. A DaemonSet uses just one of the two.
    STRATEGY = Error "workload/strategy" in DEPLOYMENT,
    bad: "strategy:\n  rollingUpdate: {maxSurge: 0, maxUnavailable: 0}",
    good: "strategy:\n  rollingUpdate: {maxSurge: 1, maxUnavailable: 0}";
}

pub(super) fn deployment(cx: &mut Context, strategy: Node) {
    if let Some(rolling) = rolling_update(cx, strategy, "Recreate") {
        must_move(cx, rolling, Percent::Any);
    }
}

pub(super) fn daemon_set(cx: &mut Context, update: Node) {
    if let Some(rolling) = rolling_update(cx, update, "OnDelete")
        && let Some((1.., 1..)) = must_move(cx, rolling, Percent::UpTo100)
    {
        cx.report(&STRATEGY, rolling.get("maxSurge"), "a DaemonSet can surge only if `maxUnavailable` is 0")
            .related(rolling.get("maxUnavailable"), "this is 1 unless it is set")
            .help("write `maxUnavailable: 0`");
    }
}

pub(super) fn stateful_set(cx: &mut Context, strategy: Node) {
    let recreates = strategy.get("type").str() == "Recreate" && Gate::RecreateStatefulSets.is_on(cx);
    let Some(rolling) = rolling_update(cx, strategy, if recreates { "Recreate" } else { "OnDelete" }) else { return };
    cx.number(&STRATEGY, rolling.get("partition"), NOT_NEGATIVE);
    let unavailable = rolling.get("maxUnavailable");
    if portion::check(cx, &STRATEGY, unavailable, Percent::UpTo100) == Some(0) {
        cx.report(&STRATEGY, unavailable, "with `maxUnavailable` 0, an update cannot start").help("write 1 or more");
    }
}

/// Checks a strategy whose type is `RollingUpdate` or `other`. Returns the settings of a rolling update.
fn rolling_update<'a>(cx: &mut Context, strategy: Node<'a>, other: &str) -> Option<Node<'a>> {
    let (kind, rolling) = (strategy.get("type"), strategy.get("rollingUpdate"));
    cx.choice(&STRATEGY, kind, &["RollingUpdate", other]);
    if kind.str() == other && rolling.is_set() && cx.request.kind != "DaemonSet" {
        let is_left_over = !cx.is_written(rolling);
        let finding = cx.conflict(&STRATEGY, rolling, kind);
        if is_left_over {
            finding.help("write `rollingUpdate: null`, or `kubectl apply` keeps the one that the server filled in");
        }
    }
    rolling.if_set().filter(|_| kind.str() == "RollingUpdate")
}

/// Returns the unavailability and the surge, if both are valid.
fn must_move(cx: &mut Context, rolling: Node, surge_percent: Percent) -> Option<(i64, i64)> {
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    let lost = portion::check(cx, &STRATEGY, unavailable, Percent::UpTo100);
    let numbers = lost.zip(portion::check(cx, &STRATEGY, surge, surge_percent));
    if numbers == Some((0, 0)) {
        cx.report(&STRATEGY, unavailable, "with `maxUnavailable` and `maxSurge` both 0, an update cannot start")
            .related(surge, "also 0")
            .help("raise one of them");
    }
    numbers
}
