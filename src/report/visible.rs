//! Which bytes of a file a snippet may show.

use std::sync::Arc;

use crate::document::{Document, Node, Span, Style};
use crate::go::names::Format;

/// What may be shown of a finding's file.
#[derive(Clone, Debug)]
pub(crate) enum Visible {
    Nothing,
    /// All of one object's text. Its neighbours may be Secrets.
    All(Span),
    /// Of a Secret's text, only these sorted spans. Listing what is safe, not what is
    /// secret, also hides comments, repeated keys, and values in the wrong place.
    Only(Span, Arc<[Span]>),
}

impl Visible {
    /// What may be shown of the `document` that stands in `span`.
    pub fn of(document: &Document, span: Span) -> Visible {
        let root = document.root();
        if !document.is_sensitive() {
            return Visible::All(span);
        }
        // With none of these it may be the rest of a value that has lost its indentation, and even its keys secret.
        if document.is_tainted() || ["apiVersion", "kind", "metadata"].iter().all(|key| !root.get(key).exists()) {
            return Visible::Nothing;
        }
        let mut spans = Vec::new();
        collect_safe(root, &mut spans);
        spans.sort_unstable();
        Visible::Only(span, spans.into())
    }

    /// Whether a key of a Secret may really be a piece of a value, as in `{password:hunter2}`.
    pub fn is_suspect_key(node: Node) -> bool {
        let in_braces = node.parent().is_some_and(|map| map.style() == Style::Flow);
        node.key_span().is_some()
            && (!node.is_set() && in_braces || node.key().contains(['=', ':']) || node.key().len() > 253)
    }

    pub(super) fn bounds(&self) -> Option<Span> {
        match self {
            Visible::Nothing => None,
            Visible::All(bounds) | Visible::Only(bounds, _) => Some(*bounds),
        }
    }

    pub(super) fn allows(&self, at: usize) -> bool {
        let Visible::Only(_, spans) = self else { return true };
        Span::any_holds(spans, at)
    }
}

fn collect_safe(node: Node, spans: &mut Vec<Span>) {
    if let Some((span, written)) = node.span().zip(node.as_written()).filter(|_| node.style() == Style::Flow) {
        spans.extend(written.starts_with(['{', '[']).then_some(Span { end: span.start + 1, ..span }));
        spans.extend(written.ends_with(['}', ']']).then(|| Span { start: span.end - 1, ..span }));
    }
    for child in node.children().filter(|child| !child.is_aliased()) {
        let is_plain_key = Format::Qualified.accepts(child.key()) || Format::ConfigKey.accepts(child.key());
        if let Some(key) = child.key_span().filter(|_| is_plain_key && !Visible::is_suspect_key(child)) {
            let has_colon = node.document().source().as_bytes().get(key.end as usize) == Some(&b':');
            spans.push(Span { end: key.end + u32::from(has_colon), ..key });
        }
        // An anchor's value may be a secret's too. Below a key of `data`, even the keys are part of the value.
        let is_data = ["data", "stringData"].contains(&node.key());
        match child.is_empty() {
            _ if child.is_anchored() || child.is_empty() && child.is_hidden() => {}
            true => spans.extend(child.span()),
            false if is_data => {}
            false => collect_safe(child, spans),
        }
    }
}
