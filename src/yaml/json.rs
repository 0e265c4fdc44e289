//! JSON, read into a document with spans. serde_json gives none.

use std::sync::Arc;

use super::limits::{MAX_DEPTH, MAX_NODES};
use super::{Parsed, SyntaxError};
use crate::document::{Builder, NodeId, Raw, Span, Style, Text};

/// Reads the one value that starts at or after `start`.
pub(super) fn parse(text: &Arc<String>, start: usize) -> Result<Parsed, SyntaxError> {
    // Where the value ends is not known yet, and a stream may hold many small ones.
    let builder = Builder::new(text.clone(), if start == 0 { text.len().min(4096) } else { 0 });
    let mut parser = Parser { text, at: start, builder };
    let root = parser.value(0)?;
    let (document, duplicates) = parser.builder.finish(root);
    Ok(Parsed { document, span: Span::new(skip_blanks(text, start), parser.at), duplicates, ignored: None })
}

pub(super) fn skip_blanks(text: &str, at: usize) -> usize {
    at + text.as_bytes()[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r')).count()
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    builder: Builder,
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn next_token(&mut self) -> Option<u8> {
        self.at = skip_blanks(self.text, self.at);
        self.peek()
    }

    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.next_token() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> SyntaxError {
        match self.peek() {
            None => SyntaxError::new(
                self.text.trim_end().len(),
                "this JSON ends too early",
                "look for a missing `}`, `]` or quote",
            ),
            Some(_) => SyntaxError::new(self.at, format!("JSON needs {what} here"), "fix the JSON here"),
        }
    }

    fn value(&mut self, depth: usize) -> Result<NodeId, SyntaxError> {
        let first = self.next_token();
        let start = self.at;
        if self.builder.node_count() > MAX_NODES {
            return Err(SyntaxError::too_many_nodes(start));
        }
        let (value, style) = match first {
            Some(b'{' | b'[') if depth >= MAX_DEPTH => return Err(SyntaxError::too_deep(start)),
            Some(b'{') => return self.object(depth),
            Some(b'[') => return self.array(depth),
            Some(b'"') => (Raw::Str(self.string()?), Style::DoubleQuoted),
            Some(b'-' | b'0'..=b'9') => (self.number()?, Style::Plain),
            _ => {
                let words = [("true", Raw::Bool(true)), ("false", Raw::Bool(false)), ("null", Raw::Null)];
                let found = words.into_iter().find(|(word, _)| self.text[start..].starts_with(word));
                let (word, value) = found.ok_or_else(|| self.expected("a value"))?;
                self.at += word.len();
                (value, Style::Plain)
            }
        };
        Ok(self.builder.scalar(value, Span::new(start, self.at), style))
    }

    /// Reads from an opening bracket to its `closing` one, with `member` for what stands between the commas.
    fn members(
        &mut self,
        closing: u8,
        mut member: impl FnMut(&mut Self) -> Result<(), SyntaxError>,
    ) -> Result<Span, SyntaxError> {
        let start = self.at;
        self.at += 1;
        if !self.eat(closing) {
            member(self)?;
            while self.eat(b',') {
                member(self)?;
            }
            if !self.eat(closing) {
                return Err(self.expected(&format!("a `,` or a `{}`", char::from(closing))));
            }
        }
        Ok(Span::new(start, self.at))
    }

    fn object(&mut self, depth: usize) -> Result<NodeId, SyntaxError> {
        let mut opened = self.builder.open();
        let span = self.members(b'}', |parser| {
            if parser.next_token() != Some(b'"') {
                return Err(parser.expected("a key in double quotes"));
            }
            let start = parser.at;
            let (key, key_span) = (parser.string()?, Span::new(start, parser.at));
            if !parser.eat(b':') {
                return Err(parser.expected("a `:`"));
            }
            parser.value(depth + 1).map(|value| parser.builder.entry(&mut opened, key, key_span, value))
        })?;
        Ok(self.builder.close_map(opened, span, Style::Flow))
    }

    fn array(&mut self, depth: usize) -> Result<NodeId, SyntaxError> {
        let mut opened = self.builder.open();
        let span =
            self.members(b']', |parser| parser.value(depth + 1).map(|item| parser.builder.item(&mut opened, item)))?;
        Ok(self.builder.close_list(opened, span, Style::Flow))
    }

    fn number(&mut self) -> Result<Raw, SyntaxError> {
        let rest = &self.text[self.at..];
        let digits = &rest[..rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count()];
        serde_json::from_str::<serde_json::Number>(digits).map_err(|_| self.expected("a number in its range"))?;
        self.at += digits.len();
        Ok(digits.parse().map_or_else(|_| Raw::number(digits.parse().unwrap_or_default()), Raw::Int))
    }

    fn string(&mut self) -> Result<Text, SyntaxError> {
        self.at += 1;
        let (start, mut unescaped) = (self.at, String::new());
        loop {
            let rest = &self.text[self.at..];
            let run = &rest[..rest.bytes().take_while(|&byte| byte != b'"' && byte != b'\\' && byte >= b' ').count()];
            self.at += run.len();
            match self.peek() {
                Some(b'"') if self.at - start == run.len() => {
                    self.at += 1;
                    return Ok(self.builder.borrowed(start, self.at - 1));
                }
                Some(b'"') => {
                    self.at += 1;
                    return Ok(self.builder.owned(&(unescaped + run)));
                }
                Some(b'\\') => {
                    unescaped.push_str(run);
                    unescaped.push(self.escape().ok_or_else(|| self.expected("a valid escape"))?);
                }
                _ => return Err(self.expected("a closing quote or an escape")),
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let letter = *self.text.as_bytes().get(self.at + 1)?;
        if let Some(known) = b"\"\\/bfnrt".iter().position(|&known| known == letter) {
            self.at += 2;
            return Some(char::from(b"\"\\/\x08\x0C\n\r\t"[known]));
        }
        let first = self.code_unit(self.at)?;
        let units = std::iter::once(first).chain(self.code_unit(self.at + 6));
        // As in Go, half of a surrogate pair becomes U+FFFD.
        let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.at += 6 * character.len_utf16();
        Some(character)
    }

    fn code_unit(&self, at: usize) -> Option<u16> {
        let digits = self.text.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    }
}
