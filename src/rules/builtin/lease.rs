//! Leases.
//!
//! Follows `ValidateLease` in `pkg/apis/coordination/validation`.

use super::scaffolds::LEASE;
use crate::document::Node;
use crate::finding::rules;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE, POSITIVE};

rules! {
    /// A Lease lasts a positive number of seconds, and its count of transitions is not negative.
    DURATION = Error "lease/duration" in LEASE,
    bad: "leaseDurationSeconds: 0",
    good: "leaseDurationSeconds: 15";
}

pub(super) fn check(cx: &mut Context, spec: Node) {
    cx.number_if_set(&DURATION, spec.get("leaseDurationSeconds"), POSITIVE);
    cx.number(&DURATION, spec.get("leaseTransitions"), NOT_NEGATIVE);
}
