//! The rules for built-in kinds, against the verdicts of a real API server.

use crate::support::replay;

#[test]
fn creates_get_the_recorded_verdicts() {
    replay("builtin");
}

#[test]
fn updates_get_the_recorded_verdicts() {
    replay("update");
}

#[test]
fn pod_security_gets_the_recorded_verdicts() {
    replay("podsecurity");
}
