//! What applying makes of a manifest and the object that is there.

use crate::document::{Document, Node};
use crate::merge::three_way;
use crate::rules::builtin::update;
use crate::rules::kit::Context;
use crate::schema::builtin::Kind;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The manifest that the old object was applied from, if that is known.
pub(super) fn last_applied(old: &Document) -> Option<Document> {
    if !update::is_stored(old) {
        return Some(old.clone());
    }
    let text = old.root().dig("metadata.annotations").get(LAST_APPLIED).as_str()?;
    Some(Document::from_json(&serde_json::from_str(text).ok()?))
}

/// Turns the decoded manifest `object` into what the server is asked to store over the defaulted `old`.
pub(super) fn builtin(
    cx: &mut Context,
    kind: &Kind,
    object: &mut Document,
    old: &mut Document,
    applied: Option<&Document>,
) {
    let Some(written) = cx.request.object else { return };
    for collision in three_way::apply(object, written, old, applied, kind.shape) {
        update::report_collision(cx, collision);
    }
    // No stored Secret has `stringData`, so a null there removes nothing and sets nothing.
    if let Some(text) = object.root().find("stringData").and_then(Node::id) {
        object.retain(text, |entry| written.root().get("stringData").find(entry.key()).is_some_and(Node::is_set));
    }
}
