//! The fast path's keys and scalars.

use super::{Key, Parser};
use crate::document::{NodeId, Raw, Span, Style, Text};
use crate::yaml::scalar;

/// libyaml looks for a key's colon only so far.
const LONGEST_KEY: usize = 1000;

/// The bytes at which a plain scalar might end.
static MAY_END: [bool; 256] = {
    let (mut table, stops, mut index) = ([false; 256], b" \t\r\n:,?[]{}", 0);
    while index < stops.len() {
        table[stops[index] as usize] = true;
        index += 1;
    }
    table
};

/// Moves on to the first blank or colon, sixteen bytes at a time. It stops short where fewer are left.
#[inline(always)]
fn skip_ordinary(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..at + 16) {
        // This compiles to vector instructions.
        let stops: [u8; 16] = std::array::from_fn(|i| if (block[i] <= b' ') | (block[i] == b':') { 0xFF } else { 0 });
        match u128::from_le_bytes(stops) {
            0 => at += 16,
            stops => return at + stops.trailing_zeros() as usize / 8,
        }
    }
    at
}

impl Parser<'_> {
    /// Reads `key:` if that is what stands here, and otherwise moves nothing.
    #[inline(always)]
    pub(super) fn key(&mut self, in_flow: bool) -> Option<Key> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        // Nearly every key is one word in lower camel case.
        if !in_flow && self.byte(start).is_ascii_lowercase() {
            let end = skip_ordinary(bytes, start);
            let is_key = self.byte(end) == b':' && self.is_blank(end + 1) && end - start < LONGEST_KEY;
            if is_key && (!scalar::may_resolve(&bytes[start..end]) || self.resolved(start, end).is_none()) {
                self.at = end + 1;
                return Some((self.builder.borrowed(start, end), Span::new(start, end)));
            }
        }
        self.unusual_key(in_flow)
    }

    #[inline(never)]
    fn unusual_key(&mut self, in_flow: bool) -> Option<Key> {
        let start = self.at;
        let is_quoted = matches!(self.byte(start), b'"' | b'\'');
        let (text, end) = if is_quoted {
            let quoted = self.quoted(false);
            let end = std::mem::replace(&mut self.at, start);
            (quoted?.0, end)
        } else {
            let end = self.plain_end(start, in_flow).filter(|_| self.starts_plain(start))?;
            (self.builder.borrowed(start, end), end)
        };
        let colon = self.after_spaces(end);
        (self.byte(colon) == b':' && self.is_blank(colon + 1) && colon - start < LONGEST_KEY).then_some(())?;
        let word = &self.text[start..end];
        let is_marker = start == self.line_start && (word.starts_with("...") || word.starts_with("---"));
        // Read as a value instead, such a key runs into its colon, which ends the fast path.
        (is_quoted || !is_marker && word != "<<" && scalar::resolve(word).is_none()).then_some(())?;
        self.at = colon + 1;
        Some((text, Span::new(start, end)))
    }

    #[inline(always)]
    pub(super) fn starts_plain(&self, at: usize) -> bool {
        match self.byte(at) {
            b'a'..=b'z' => true,
            b'-' => !self.is_blank(at + 1),
            b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@'
            | b'`' => false,
            _ => !self.is_blank(at),
        }
    }

    /// Where the plain text that starts at `at` ends on its line, less trailing spaces.
    pub(super) fn plain_end(&self, mut at: usize, in_flow: bool) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mut end = at;
        loop {
            let word = at;
            if !in_flow {
                at = skip_ordinary(bytes, at);
            }
            while at < bytes.len() && !MAY_END[usize::from(bytes[at])] {
                at += 1;
            }
            end = if at > word { at } else { end };
            match self.byte(at) {
                b'\n' | b'\r' => return Some(end),
                b' ' if self.byte(at + 1) == b'#' => return Some(end),
                b' ' => {}
                b':' if self.is_blank(at + 1) => return Some(end),
                b',' | b']' | b'}' if in_flow => return Some(end),
                b':' if in_flow && MAY_END[usize::from(self.byte(at + 1))] => return None,
                b'?' | b'[' | b'{' if in_flow => return None,
                b'\t' => return None,
                _ => end = at + 1,
            }
            at += 1;
        }
    }

    #[inline(always)]
    pub(super) fn plain_on_one_line(&mut self, start: usize, end: usize) -> Option<NodeId> {
        let value =
            match scalar::may_resolve(&self.text.as_bytes()[start..end]).then(|| self.resolved(start, end)).flatten() {
                None => Raw::Str(self.builder.borrowed(start, end)),
                Some(Raw::Float(number)) if !number.is_finite() => return None,
                Some(value) => scalar::as_sent(value),
            };
        Some(self.add(value, start, end, Style::Plain))
    }

    #[inline(never)]
    fn resolved(&self, start: usize, end: usize) -> Option<Raw> {
        scalar::resolve(&self.text[start..end])
    }

    /// A plain scalar goes on for as long as lines are indented more than its `parent`.
    #[inline(always)]
    pub(super) fn plain_scalar(&mut self, parent: isize) -> Option<NodeId> {
        let start = self.at;
        self.starts_plain(start).then_some(())?;
        let word_end = skip_ordinary(self.text.as_bytes(), start);
        let end = if self.byte(word_end) == b'\n' { word_end } else { self.plain_end(start, false)? };
        self.at = end;
        self.finish_line()?;
        if self.column <= parent { self.plain_on_one_line(start, end) } else { self.plain_lines(parent, start, end) }
    }

    /// A plain scalar whose first line, from `start` to `end`, has been read.
    #[inline(never)]
    fn plain_lines(&mut self, parent: isize, start: usize, mut end: usize) -> Option<NodeId> {
        self.scratch.clear();
        self.scratch.push_str(&self.text[start..end]);
        while self.column > parent {
            let (line, gap) = (self.at, &self.text[end..self.at]);
            (!gap.contains('#')).then_some(())?;
            self.fold(gap.matches('\n').count());
            end = self.plain_end(line, false).filter(|&end| end > line)?;
            self.scratch.push_str(&self.text[line..end]);
            self.at = end;
            self.finish_line()?;
        }
        let text = self.builder.owned(&self.scratch);
        Some(self.add(Raw::Str(text), start, end, Style::Plain))
    }

    /// One line break reads as a space, and of several the first is dropped.
    fn fold(&mut self, breaks: usize) {
        match breaks {
            1 => self.scratch.push(' '),
            _ => self.newlines(breaks - 1),
        }
    }

    fn newlines(&mut self, count: usize) {
        self.scratch.extend(std::iter::repeat_n('\n', count));
    }

    pub(super) fn quoted(&mut self, may_span_lines: bool) -> Option<(Text, Style)> {
        let (quote, start) = (self.byte(self.at), self.at + 1);
        let (style, escape) = if quote == b'"' { (Style::DoubleQuoted, b'\\') } else { (Style::SingleQuoted, quote) };
        self.at = start;
        self.scratch.clear();
        loop {
            let from = self.at;
            let stop = from + memchr::memchr3(quote, escape, b'\n', self.text.as_bytes().get(from..)?)?;
            let run = &self.text[from..stop];
            if self.byte(stop) == b'\n' {
                may_span_lines.then_some(())?;
                self.scratch.push_str(run.trim_end_matches([' ', '\t', '\r']));
                let breaks = self.skip_breaks(stop)?;
                self.fold(breaks);
            } else if self.byte(stop) == b'\\' || self.byte(stop + 1) == b'\'' && quote == b'\'' {
                self.scratch.push_str(run);
                self.at = stop + 2;
                match (self.byte(stop + 1), b"\"\\ nrt".iter().position(|&letter| letter == self.byte(stop + 1))) {
                    _ if quote == b'\'' => self.scratch.push('\''),
                    (_, Some(known)) => self.scratch.push(char::from(b"\"\\ \n\r\t"[known])),
                    (b'\n' | b'\r', _) if may_span_lines => {
                        let breaks = self.skip_breaks(stop + 1)?;
                        self.newlines(breaks - 1);
                    }
                    _ => return None,
                }
            } else {
                self.at = stop + 1;
                if from == start {
                    return Some((self.builder.borrowed(start, stop), style));
                }
                self.scratch.push_str(run);
                return Some((self.builder.owned(&self.scratch), style));
            }
        }
    }

    /// Moves from a line's end inside quotes to the next text, and counts the line breaks.
    fn skip_breaks(&mut self, from: usize) -> Option<usize> {
        let rest = self.text.get(from..)?;
        let gap = &rest[..rest.len() - rest.trim_start_matches([' ', '\t', '\r', '\n']).len()];
        self.at = from + gap.len();
        // In the first column, `...` would end the document.
        (gap.ends_with(' ')).then(|| gap.matches('\n').count())
    }

    #[inline(never)]
    pub(super) fn block_scalar(&mut self, parent: isize) -> Option<NodeId> {
        let (start, is_folded) = (self.at, self.byte(self.at) == b'>');
        let chomping = self.byte(start + 1);
        self.at += if matches!(chomping, b'+' | b'-') { 2 } else { 1 };
        self.line_is_done().then_some(())?;
        let mut line = self.next_line(self.at);
        let indent = self.block_indent(line).max(parent as usize + 1);

        self.scratch.clear();
        // The line breaks since the last text, and whether that text started with a blank.
        let (mut breaks, mut previous) = (0, None);
        while line < self.text.len() {
            let content = self.after_spaces(line).min(line + indent);
            if !self.is_line_end(content) {
                if content < line + indent {
                    break;
                }
                let is_indented = self.is_blank(content);
                if is_folded && previous == Some(false) && !is_indented {
                    self.fold(breaks)
                } else {
                    self.newlines(breaks)
                }
                let text = &self.text[content..self.next_line(content) - 1];
                self.scratch.push_str(text.strip_suffix('\r').unwrap_or(text));
                (breaks, previous) = (1, Some(is_indented));
                line = content + text.len() + 1;
            } else {
                breaks += 1;
                line = self.next_line(content);
            }
        }
        match chomping {
            b'+' => self.newlines(breaks),
            b'-' => {}
            _ => self.newlines(usize::from(previous.is_some())),
        }
        let end = self.text[..line.min(self.text.len())].trim_end_matches([' ', '\n', '\r']).len();
        let text = self.builder.owned(&self.scratch);
        self.at = line;
        self.skip_empty_lines()?;
        Some(self.add(Raw::Str(text), start, end, if is_folded { Style::Folded } else { Style::Literal }))
    }

    /// The widest indentation from `line` up to the first line with text.
    fn block_indent(&self, mut line: usize) -> usize {
        let mut widest = 0;
        while line < self.text.len() {
            let content = self.after_spaces(line);
            widest = widest.max(content - line);
            match self.byte(content) {
                b'\n' | b'\r' => line = self.next_line(content),
                // An error, which an indentation that no line has makes the caller run into.
                b'\t' => return widest + 1,
                _ => break,
            }
        }
        widest
    }
}
