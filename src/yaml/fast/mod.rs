//! The subset of YAML that nearly all manifests keep to, read several times as fast as libyaml reads it.
//!
//! Every function gives `None` as soon as it is unsure: at anchors, tags, tabs between tokens, explicit keys, and any
//! error. The full parser then reads the document from its start, so this one never has to explain anything.

mod scalars;

use std::sync::Arc;

use super::limits::{MAX_DEPTH, MAX_NODES};
use super::{Parsed, SyntaxError};
use crate::document::{Builder, NodeId, Raw, Span, Style, Text};

/// The column at the end of the document, left of every other.
const END: isize = -1;

/// The only error is that of too many nodes, which would take the full parser long to find again.
pub(super) fn parse(text: &Arc<String>, span: Span) -> Result<Option<Parsed>, SyntaxError> {
    if !is_ordinary(&text[span.range()]) {
        return Ok(None);
    }
    let start = span.start as usize;
    let mut parser = Parser {
        text: &text[..span.end as usize],
        at: start,
        line_start: start,
        column: 0,
        value_end: start,
        builder: Builder::new(text.clone(), span.range().len()),
        scratch: String::new(),
    };
    let root = parser.document();
    if parser.builder.node_count() >= MAX_NODES {
        return Err(SyntaxError::too_many_nodes(text.floor_char_boundary(parser.at)));
    }
    let read = root.map(|root| parser.builder.finish(root));
    Ok(read.map(|(document, duplicates)| Parsed { document, span, duplicates, ignored: None }))
}

/// Whether the text has no control character, no byte order mark, and no line break but LF and CRLF.
fn is_ordinary(text: &str) -> bool {
    const BLOCK: usize = 256;
    let is_odd = |byte: u8| !(b' '..0x7F).contains(&byte) & (byte != b'\n') & (byte != b'\t');
    let is_fine = |at: usize, c: char| match c {
        '\t' | '\n' => true,
        '\r' => text[at + 1..].starts_with('\n'),
        '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}' => false,
        _ => !c.is_control(),
    };
    text.as_bytes().chunks(BLOCK).enumerate().all(|(index, block)| {
        // No early exit, so that this compiles to vector instructions. Only a block with an odd byte is decoded.
        !block.iter().fold(false, |found, &byte| found | is_odd(byte)) || {
            let start = text.floor_char_boundary(index * BLOCK);
            let end = text.ceil_char_boundary(index * BLOCK + block.len());
            text[start..end].char_indices().all(|(at, c)| is_fine(start + at, c))
        }
    })
}

/// After any block node, the parser stands at the next token, and `column` is that token's.
struct Parser<'a> {
    /// The file up to the document's end.
    text: &'a str,
    at: usize,
    line_start: usize,
    column: isize,
    /// Where the last node that was read ends.
    value_end: usize,
    builder: Builder,
    scratch: String,
}

type Key = (Text, Span);

impl Parser<'_> {
    fn document(&mut self) -> Option<NodeId> {
        self.skip_empty_lines()?;
        let root = if self.column == END { self.null(self.value_end) } else { self.block_collection(0)?? };
        (self.column == END).then_some(root)
    }

    /// The byte at `at`. Past the end there are line breaks, as kubectl adds one.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn is_line_end(&self, at: usize) -> bool {
        matches!(self.byte(at), b'\n' | b'\r')
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n' | b'\r' | b'\t')
    }

    fn after_spaces(&self, mut at: usize) -> usize {
        // Eight bytes at a time, since half of a CRD is indentation.
        while let Some(word) = self.text.as_bytes().get(at..).and_then(<[u8]>::first_chunk::<8>) {
            match u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]) {
                0 => at += 8,
                different => return at + different.trailing_zeros() as usize / 8,
            }
        }
        while self.byte(at) == b' ' {
            at += 1;
        }
        at
    }

    /// The start of the line after the one that `at` is in.
    fn next_line(&self, at: usize) -> usize {
        if self.byte(at) == b'\n' {
            return at + 1;
        }
        memchr::memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |length| at + length) + 1
    }

    /// From the start of a line to the next token.
    fn skip_empty_lines(&mut self) -> Option<()> {
        while self.at < self.text.len() {
            self.line_start = self.at;
            self.at = self.after_spaces(self.at);
            match self.byte(self.at) {
                b'\n' | b'\r' | b'#' => self.at = self.next_line(self.at),
                b'\t' => return None,
                _ => {
                    self.column = (self.at - self.line_start) as isize;
                    return Some(());
                }
            }
        }
        self.column = END;
        Some(())
    }

    /// Skips spaces, and tells whether only a comment is left of the line.
    #[inline(always)]
    fn line_is_done(&mut self) -> bool {
        // The two usual cases are told by a branch, which lets the processor run ahead.
        match (self.byte(self.at), self.byte(self.at + 1)) {
            (b'\n', _) => return true,
            (b' ', b'$'..) => {
                self.at += 1;
                return false;
            }
            _ => self.at = self.after_spaces(self.at),
        }
        self.is_line_end(self.at) || self.byte(self.at) == b'#' && self.byte(self.at - 1) == b' '
    }

    /// From the end of a line's content to the next token.
    #[inline(always)]
    fn finish_line(&mut self) -> Option<()> {
        // Mostly the line ends right here, and the next one has a token.
        if let Some([b'\n', next @ ..]) = self.text.as_bytes().get(self.at..self.at + 17) {
            let others = u128::from_le_bytes(next.try_into().ok()?) ^ u128::from_le_bytes([b' '; 16]);
            let column = others.trailing_zeros() as usize / 8;
            if next.get(column).is_some_and(|&first| first > b'#') {
                (self.line_start, self.at, self.column) = (self.at + 1, self.at + 1 + column, column as isize);
                return Some(());
            }
        }
        self.finish_unusual_line()
    }

    #[inline(never)]
    fn finish_unusual_line(&mut self) -> Option<()> {
        self.line_is_done().then_some(())?;
        self.at = self.next_line(self.at);
        self.skip_empty_lines()
    }

    fn is_at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.is_blank(self.at + 1)
    }

    #[inline(always)]
    fn add(&mut self, value: Raw, start: usize, end: usize, style: Style) -> NodeId {
        self.value_end = end;
        self.builder.scalar(value, Span::new(start, end), style)
    }

    fn null(&mut self, at: usize) -> NodeId {
        self.add(Raw::Null, at, at, Style::Plain)
    }

    fn has_room(&self, depth: usize) -> Option<()> {
        (depth < MAX_DEPTH && self.builder.node_count() < MAX_NODES).then_some(())
    }

    /// The list or map that starts here, if one does.
    fn block_collection(&mut self, depth: usize) -> Option<Option<NodeId>> {
        if self.is_at_dash() {
            return self.block_list(depth).map(Some);
        }
        match self.key(false) {
            Some(key) => self.block_map(key, depth).map(Some),
            None => Some(None),
        }
    }

    fn block_node(&mut self, parent: isize, depth: usize) -> Option<NodeId> {
        self.block_collection(depth)?.or_else(|| self.value(parent, depth))
    }

    fn block_map(&mut self, mut key: Key, depth: usize) -> Option<NodeId> {
        let (indent, start, mut opened) = (self.column, key.1.start as usize, self.builder.open());
        loop {
            self.has_room(depth)?;
            let after_colon = self.at;
            let value = if !self.line_is_done() {
                self.value(indent, depth + 1)?
            } else {
                self.finish_line()?;
                if self.column > indent || self.column == indent && self.is_at_dash() {
                    self.block_node(indent, depth + 1)?
                } else {
                    self.null(after_colon)
                }
            };
            self.builder.entry(&mut opened, key.0, key.1, value);
            if self.column < indent {
                return Some(self.builder.close_map(opened, Span::new(start, self.value_end), Style::Block));
            }
            key = self.key(false).filter(|_| self.column == indent)?;
        }
    }

    fn block_list(&mut self, depth: usize) -> Option<NodeId> {
        let (indent, start, mut opened) = (self.column, self.at, self.builder.open());
        while self.column == indent && self.is_at_dash() {
            self.has_room(depth)?;
            self.at += 1;
            let after_dash = self.at;
            if self.line_is_done() {
                self.finish_line()?;
            } else {
                self.column = (self.at - self.line_start) as isize;
            }
            let item = if self.column > indent { self.block_node(indent, depth + 1)? } else { self.null(after_dash) };
            self.builder.item(&mut opened, item);
        }
        (self.column <= indent).then(|| self.builder.close_list(opened, Span::new(start, self.value_end), Style::Block))
    }

    /// A scalar or a flow collection, inside a block collection at column `parent`.
    #[inline(always)]
    fn value(&mut self, parent: isize, depth: usize) -> Option<NodeId> {
        match self.byte(self.at) {
            b'|' | b'>' => self.block_scalar(parent),
            b'"' | b'\'' | b'[' | b'{' => {
                let node = self.flow_node(depth)?;
                self.finish_line().map(|()| node)
            }
            _ => self.plain_scalar(parent),
        }
    }

    fn flow_node(&mut self, depth: usize) -> Option<NodeId> {
        let start = self.at;
        match self.byte(start) {
            b'[' => self.flow_collection(b']', depth),
            b'{' => self.flow_collection(b'}', depth),
            b'"' | b'\'' => {
                let (text, style) = self.quoted(true)?;
                Some(self.add(Raw::Str(text), start, self.at, style))
            }
            _ => {
                self.at = self.plain_end(start, true).filter(|_| self.starts_plain(start))?;
                self.plain_on_one_line(start, self.at)
            }
        }
    }

    fn flow_collection(&mut self, closing: u8, depth: usize) -> Option<NodeId> {
        let (start, mut opened) = (self.at, self.builder.open());
        self.has_room(depth)?;
        self.at += 1;
        while self.flow_token()? != closing {
            self.has_room(depth)?;
            let key = if closing == b'}' { Some(self.key(true)?) } else { None };
            self.flow_token()?;
            let value = self.flow_node(depth + 1)?;
            match key {
                Some((key, span)) => self.builder.entry(&mut opened, key, span, value),
                None => self.builder.item(&mut opened, value),
            }
            match self.flow_token()? {
                b',' => self.at += 1,
                other => (other == closing).then_some(())?,
            }
        }
        self.at += 1;
        self.value_end = self.at;
        let close = if closing == b'}' { Builder::close_map } else { Builder::close_list };
        Some(close(&mut self.builder, opened, Span::new(start, self.at), Style::Flow))
    }

    /// The first byte of the next token inside brackets.
    fn flow_token(&mut self) -> Option<u8> {
        if self.line_is_done() {
            self.finish_line().filter(|()| self.column > 0)?;
        }
        Some(self.byte(self.at))
    }
}
