//! Which findings on a chart's objects are sure, and are the user's to mend.

use crate::builders::helm::{GIVE_VALUES, NOT_RENDERED, UNNAMED, is_blank, printed_values};
use crate::builders::{Plan, Rendering};
use crate::document::{Document, Node};
use crate::files::Files;
use crate::finding::Finding;
use crate::report::Diagnostic;
use crate::request::Manner;
use crate::rules::common::decode::UNKNOWN_FIELD;

/// The diagnostic as far as it holds for the real release.
pub(super) fn weigh(
    mut diagnostic: Diagnostic,
    object: &Document,
    plan: &Plan,
    rendering: &Rendering,
    files: &Files,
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
    if diagnostic.finding.is_error()
        && !is_unknown_field
        && let Some(cause) = left_to_installer(&diagnostic, object, rendering, files)
    {
        let finding = Finding { path: diagnostic.finding.path, ..Finding::whole(&NOT_RENDERED, cause, GIVE_VALUES) };
        return Some(Diagnostic { finding, ..diagnostic });
    }
    // Helm 3 lets the server drop a field that it does not know. A Flux that is built on it does the same.
    if is_unknown_field && (plan.applying.manner == Some(Manner::Whole) || is_foreign) {
        diagnostic.finding.warning();
    }
    (!is_foreign || diagnostic.finding.is_error()).then_some(diagnostic)
}

/// The shortest of the limits on a name's length, which is a CronJob's.
const SHORTEST_LIMIT: usize = 52;

/// Why an error in a chart by itself would go away with what any real install gives, if it would.
fn left_to_installer(
    diagnostic: &Diagnostic,
    object: &Document,
    rendering: &Rendering,
    files: &Files,
) -> Option<&'static str> {
    let (alone, place) = (rendering.alone?, &diagnostic.place);
    let (node, is_there) = object.root().nearest(&diagnostic.finding.path);
    if node.str().contains(UNNAMED) && node.str().len() > SHORTEST_LIMIT {
        return Some("a name is too long unless the release has a short one");
    }
    // A blank that the defaults do not declare is as likely a misspelled `.Values`.
    let is_declared = |node: Node| {
        let source = node.origin().and_then(|origin| files.source(origin.file));
        source.is_some_and(|source| source.origin.ends_with("values.yaml"))
    };
    let is_gap = |node: Node| is_blank(node) && (alone.needs_values || is_declared(node));
    let is_whole_wrong = is_there && node.is_map();
    let line = &place.source.text[place.source.line_range(place.line())];
    let has_gap_in_it = node.as_str().is_some() && printed_values(line).any(|path| rendering.left_blank.contains(path));
    (is_gap(node) || has_gap_in_it || is_whole_wrong && node.children().any(is_gap))
        .then_some("a chart's defaults leave a value blank that an object needs")
}
