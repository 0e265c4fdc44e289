//! Where in its object the cursor stands, in text that is half typed.
//!
//! The word at the cursor is replaced by a marker, the line is completed so that it parses, and the marker is then
//! looked up in the tree.

use std::ops::Range;
use std::sync::Arc;

use crate::document::{Document, Node, NodeId};
use crate::files::Source;
use crate::yaml;

const MARKER: &str = "ksplintCursor";

pub(super) struct Cursor {
    /// The word that is being typed, which may be empty.
    pub word: Range<usize>,
    /// A colon follows the word already.
    pub has_colon: bool,
    pub is_quoted: bool,
    document: Document,
    marked: NodeId,
}

impl Cursor {
    pub fn at(source: &Source, offset: usize) -> Option<Cursor> {
        let (text, line) = (&source.text, source.line_range(source.line(offset as u32)));
        let word = word_at(source, offset);
        let (before, after) = (&text[line.start..word.start], &text[word.end..line.end]);
        if before.trim_start().starts_with('#') || before.contains(" #") {
            return None;
        }
        let quote =
            before.chars().next_back().filter(|last| matches!(last, '"' | '\'')).map(String::from).unwrap_or_default();
        let has_colon = after.trim_start_matches(['"', '\'']).starts_with(':');
        let is_value = before.trim_end_matches([' ', '"', '\'']).ends_with(':');
        let closed = after.strip_prefix(&quote).unwrap_or(after);
        let colon = if has_colon || is_value { "" } else { ": " };

        let whole = source.document_at(word.start as u32).range();
        let (above, below) =
            (text.get(whole.start.min(line.start)..word.start)?, text.get(line.end..whole.end).unwrap_or(""));
        // What is wrong further down, or later on the line, does not bear on where the cursor is.
        let closers = closers_for(&format!("{before}{after}"));
        let endings = [format!("{closed}{below}"), format!("{closed}{closers}{below}"), format!("{closed}{closers}")];
        let (document, marked) = endings.iter().find_map(|ending| {
            let document = yaml::documents(&Arc::new(format!("{above}{MARKER}{quote}{colon}{ending}"))).next()?;
            let marked = find_marker(document.root())?;
            Some((document, marked))
        })?;
        Some(Cursor { word, has_colon, is_quoted: !quote.is_empty(), document, marked })
    }

    /// The entry whose key or whose value is being typed.
    pub fn node(&self) -> Node<'_> {
        self.document.node(self.marked)
    }

    pub fn is_on_a_key(&self) -> bool {
        self.node().key() == MARKER
    }
}

/// The name, API version or rule id around `offset`.
pub(super) fn word_at(source: &Source, offset: usize) -> Range<usize> {
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || "-_./".contains(character);
    let start = source.text[..offset].trim_end_matches(is_in_word).len();
    start..source.text.len() - source.text[offset..].trim_start_matches(is_in_word).len()
}

/// The brackets and braces that `line` leaves open, closed.
fn closers_for(line: &str) -> String {
    let mut closers = Vec::new();
    for character in line.chars() {
        match character {
            '[' => closers.push(']'),
            '{' => closers.push('}'),
            ']' | '}' => _ = closers.pop(),
            _ => {}
        }
    }
    closers.into_iter().rev().collect()
}

fn find_marker(node: Node) -> Option<NodeId> {
    let is_marked = node.key() == MARKER || node.str() == MARKER;
    if is_marked { node.id() } else { node.children().find_map(find_marker) }
}
