//! Which findings on a chart's objects are sure, and are the user's to mend.

use crate::builders::{Plan, Rendering};
use crate::document::Document;
use crate::report::Diagnostic;
use crate::request::Manner;
use crate::rules::common::decode::UNKNOWN_FIELD;

/// The diagnostic as far as it holds for the real release.
pub(super) fn weigh(
    mut diagnostic: Diagnostic,
    object: &Document,
    plan: &Plan,
    rendering: &Rendering,
) -> Option<Diagnostic> {
    if diagnostic.finding.is_unchecked() {
        return Some(diagnostic);
    }
    let place = &diagnostic.place;
    let is_foreign =
        rendering.pulled_at.as_ref().is_some_and(|it| it.source.id == place.source.id && it.span == place.span);
    let is_unknown_field = diagnostic.finding.rule() == UNKNOWN_FIELD.id;
    if let Some(known) = &rendering.only_known_values {
        // Other values could fill any gap, and replace any default.
        let is_own_value = known.contains(&place.source.id) && object.root().nearest(&diagnostic.finding.path).1;
        if is_foreign || !is_own_value && !is_unknown_field {
            return None;
        }
    }
    // Helm 3 lets the server drop a field that it does not know. A Flux that is built on it does the same.
    if is_unknown_field && (plan.applying.manner == Some(Manner::Whole) || is_foreign) {
        diagnostic.finding.warning();
    }
    (!is_foreign || diagnostic.finding.is_error()).then_some(diagnostic)
}
