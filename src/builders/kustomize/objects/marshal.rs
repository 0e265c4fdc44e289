//! What becomes of an object when kustomize writes it out, at the end of a build and around each JSON patch.

use std::sync::Arc;

use super::scalar::{self, Plain};
use crate::builders::kustomize::fault::{Outcome, doubt};
use crate::document::{Document, New, Node, NodeId, Style, Value};
use crate::yaml;

/// Changes the scalars that do not survive being written as YAML and read again.
pub(crate) fn write_out(document: &mut Arc<Document>) {
    let mut changes = Vec::new();
    if document.has_unusual_scalars() {
        find_changes(document.root(), false, &mut changes);
    }
    for (id, text) in changes {
        let document = Arc::make_mut(document);
        scalar::set_string(document, id, &text, None);
        document.set_style(id, Style::DoubleQuoted);
    }
}

fn find_changes(node: Node, is_in_flow: bool, changes: &mut Vec<(NodeId, String)>) {
    let changed = match node.value() {
        Value::Map | Value::List => {
            let is_in_flow = is_in_flow || node.style() == Style::Flow;
            return node.children().for_each(|child| find_changes(child, is_in_flow, changes));
        }
        // Between brackets, these get quotes.
        _ if is_in_flow => node.spelling().filter(|text| text.is_empty() || text.contains(':')).map(str::to_owned),
        Value::Str(text) if node.style() == Style::Folded => refolded(text).filter(|new| new != text),
        _ => None,
    };
    changes.extend(node.id().zip(changed));
}

/// The library decides whether a line break in a folded block needs doubling by the block's first line, where it should
/// look at the next one. Nothing if the text cannot be written as a block.
fn refolded(text: &str) -> Option<String> {
    let is_special = |c: char| c.is_control() && c != '\n' && c != '\t' || c > '\u{ffff}' || c == '\u{feff}';
    if text.ends_with(' ') || text.contains(" \n") || text.contains(is_special) {
        return None;
    }
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let body = text.trim_start_matches('\n');
    let doubles = !is_indented(body);
    let (mut result, mut rest) = (text[..text.len() - body.len()].to_owned(), body);
    while let Some(end) = rest.find('\n') {
        let (line, next) = (&rest[..end], rest[end..].trim_start_matches('\n'));
        let breaks = rest.len() - end - next.len();
        let written = breaks + usize::from(doubles && !is_indented(line));
        let read = match next {
            "" if breaks == 1 => 1,
            _ if next.is_empty() || is_indented(line) || is_indented(next) => written,
            _ => written - 1,
        };
        result.push_str(line);
        result.push_str(&if read == 0 { " ".into() } else { "\n".repeat(read) });
        rest = next;
    }
    Some(result + rest)
}

/// How an object comes back from JSON.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    /// The JSON is read as YAML, as for the items of a List.
    Direct,
    /// Its values are written as YAML first, as after a JSON patch.
    Rewritten,
}

/// Gives every node the style and spelling that it has after a trip through JSON.
pub(crate) fn read_back(document: &mut Document, reading: Reading) -> Outcome {
    let mut pending = vec![document.root_id()];
    while let Some(id) = pending.pop() {
        let node = document.node(id);
        let (mut spelling, origin) = (None, node.origin());
        let style = match (node.value(), reading) {
            (Value::Map | Value::List, _) => {
                pending.extend(node.children().filter_map(Node::id));
                if reading == Reading::Direct || node.is_empty() { Style::Flow } else { Style::Block }
            }
            (Value::Str(_), Reading::Direct) => Style::DoubleQuoted,
            (Value::Str(text), _) if text.starts_with('\t') && text.contains('\n') => {
                return doubt(
                    node,
                    "kustomize cannot patch an object with a text of several lines that starts with a tab",
                );
            }
            (Value::Str(text), _) => style_for(text),
            (Value::Int(number), Reading::Rewritten) if number.unsigned_abs() >= 1_000_000 => {
                spelling = Some(yaml::go_float(number as f64));
                document.replace(id, New::Value(Value::Float(number as f64)));
                document.set_origin(id, origin);
                Style::Plain
            }
            (Value::Float(number), Reading::Rewritten) => {
                spelling = Some(yaml::go_float(number));
                Style::Plain
            }
            _ => Style::Plain,
        };
        document.set_style(id, style);
        document.set_untagged(id, false);
        document.set_spelling(id, spelling.as_deref());
    }
    Ok(())
}

fn style_for(text: &str) -> Style {
    let bytes = text.as_bytes();
    let (Some(first), Some(last)) = (bytes.first(), bytes.last()) else { return Style::DoubleQuoted };
    if memchr::memchr(b'\n', bytes).is_some() {
        return Style::Literal;
    }
    let is_clock =
        first.is_ascii_digit() && bytes.iter().all(|byte| b"0123456789:._".contains(byte)) && text.contains(':');
    if yaml::resolve(text).is_some() || is_clock || scalar::resolve(text) != Plain::Text {
        return Style::DoubleQuoted;
    }
    let needs_quotes = b" #,[]{}&*!|>'\"%@`".contains(first)
        || b" :".contains(last)
        || b"-?".contains(first) && bytes.get(1).is_none_or(|next| *next == b' ')
        || bytes.windows(2).any(|pair| pair == b": " || pair == b" #")
        || text.starts_with("---");
    if needs_quotes { Style::SingleQuoted } else { Style::Plain }
}

/// Turns the labels or annotations, as `field` says, into strings, and drops the field if it has none. kustomize does
/// so whenever it reads and sets them.
pub(crate) fn stringify(document: &mut Arc<Document>, field: &str) -> Outcome {
    let metadata = document.root().get("metadata");
    let (Some(parent), Some(map)) = (metadata.id(), metadata.find(field)) else { return Ok(()) };
    if map.is_empty() {
        Arc::make_mut(document).remove(parent, field);
        return Ok(());
    }
    if map.is_list() {
        return doubt(map, format!("`{field}` is a list, and must be a map"));
    }
    let mut changes = Vec::new();
    for (key, value) in map.entries() {
        scalar::check_key(key, value.origin())?;
        if value.as_str().is_none() || value.spelling().is_some() || value.style() == Style::Folded {
            changes.extend(value.id().map(|id| (id, value.text().into_owned())));
        }
    }
    for (id, text) in changes {
        let document = Arc::make_mut(document);
        scalar::set_string(document, id, &text, None);
        document.set_style(id, Style::DoubleQuoted);
    }
    Ok(())
}
