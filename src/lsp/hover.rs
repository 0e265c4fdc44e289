//! What is said about the place under the pointer: the rules of its findings, and its field.

use serde_json::{Value, json};

use super::cursor::word_at;
use super::documents::OpenDocument;
use super::shape::{Shape, Spot};
use crate::check::find_rule;
use crate::cluster::Cluster;
use crate::document::{Node, Span};
use crate::files::Source;
use crate::finding::Rule;
use crate::yaml;

pub(super) fn hover(document: &OpenDocument, offset: usize, cluster: &Cluster) -> Value {
    let source = &document.source;
    let found = document.own_diagnostics().filter(|it| holds(it.place.span, offset)).map(|it| it.finding.rule);
    // A rule's id may stand in a comment, or in `.ksp.yaml`.
    let mut rules: Vec<&Rule> = found.chain(find_rule(&source.text[word_at(source, offset)]).ok()).collect();
    rules.sort_unstable_by_key(|rule| rule.id);
    rules.dedup_by_key(|rule| rule.id);
    let explanations = rules.iter().map(|rule| format!("**{}**\n\n{}", rule.id, rule.text()));
    let parts: Vec<String> = explanations.chain(describe_field(source, offset, cluster)).collect();
    if parts.is_empty() {
        Value::Null
    } else {
        json!({"contents": {"kind": "markdown", "value": parts.join("\n\n---\n\n")}})
    }
}

fn describe_field(source: &Source, offset: usize, cluster: &Cluster) -> Option<String> {
    let piece = yaml::split(&source.text).into_iter().rfind(|piece| piece.span.start as usize <= offset)?;
    let document = piece.parse(&source.text).ok()??.document;
    let spot = Spot::of(node_at(document.root(), offset)?, cluster, &source.origin);
    let shape = spot.shape()?;
    let mut text = format!("`{}`: {}", spot.path, shape.type_name());
    let choices = spot.choices();
    if !choices.is_empty() {
        text += &format!("\n\nOne of `{}`.", choices.join("`, `"));
    }
    if let Shape::Custom(schema) = shape {
        text.extend(schema.default.iter().map(|default| format!("\n\nThe default is `{}`.", default.root().to_json())));
        text.extend((!schema.pattern.is_empty()).then(|| format!("\n\nIt has to match `{}`.", schema.pattern)));
    }
    Some(text)
}

/// The entry whose key, or the scalar whose text, is at `offset`.
fn node_at(parent: Node<'_>, offset: usize) -> Option<Node<'_>> {
    parent.children().filter(|child| !child.is_aliased()).find_map(|child| {
        let mut spans = child.key_span().into_iter().chain(child.span().filter(|_| child.is_empty()));
        if spans.any(|span| holds(span, offset)) { Some(child) } else { node_at(child, offset) }
    })
}

fn holds(span: Span, offset: usize) -> bool {
    (span.start as usize..=span.end as usize).contains(&offset)
}
