//! Where kubectl's YAML differs from libyaml's.
//!
//! What kubectl refuses and libyaml reads is caught in the scalars. What kubectl reads and libyaml refuses is mended:
//! one byte of a copy is replaced by a harmless one, so that offsets stay, and the copy is parsed again.

use libyaml_safer::Mark;

use super::SyntaxError;
use crate::document::{Span, Style};

/// How many bytes may be parsed over again in all.
const RETRY_BUDGET: usize = 16 << 20;

pub(super) struct Dialect<'a> {
    text: &'a str,
    /// The document's place in `text`, less a byte order mark, which libyaml would not count.
    span: Span,
    input: Vec<u8>,
    mended: usize,
}

impl<'a> Dialect<'a> {
    pub fn new(text: &'a str, span: Span) -> Result<Dialect<'a>, SyntaxError> {
        let piece = text[span.range()].trim_start_matches('\u{FEFF}');
        let span = Span::new(span.end as usize - piece.len(), span.end as usize);
        let is_allowed = |c: char| !c.is_control() && c != '\u{FFFE}' && c != '\u{FFFF}' || "\t\n\r\u{85}".contains(c);
        if let Some(at) = piece.find(|c| !is_allowed(c)) {
            let help = "remove it, or write it as an escape such as `\\e` in double quotes";
            return Err(SyntaxError::new(span.start as usize + at, "YAML cannot hold this control character", help));
        }
        // kubectl reads by lines, and ends each with a line break.
        let input = [piece.as_bytes(), if piece.ends_with('\n') { b"" } else { b"\n" }].concat();
        Ok(Dialect { text, span, input, mended: 0 })
    }

    pub fn input(&self) -> &[u8] {
        &self.input
    }

    pub fn offset(&self, mark: Mark) -> usize {
        self.text.floor_char_boundary((self.span.start as usize + mark.index as usize).min(self.span.end as usize))
    }

    /// Where the first thing after `end` starts that is no blank, comment or `...`.
    pub fn content_after(&self, end: usize) -> Option<usize> {
        let mut at = end;
        for line in self.text[end..self.span.end as usize].split_inclusive('\n') {
            let content = line.strip_prefix("...").unwrap_or(line).trim_start();
            at += line.len();
            if !content.is_empty() && !content.starts_with('#') {
                return Some(at - content.len());
            }
        }
        None
    }

    /// Prepares another try if kubectl would have gone on where libyaml stopped.
    pub fn mend(&mut self, error: &libyaml_safer::Error) -> Result<(), SyntaxError> {
        let (problem, mark) = (error.problem(), error.problem_mark().unwrap_or_default());
        let at = mark.index as usize;
        match (problem, self.input.get(at..at + 2)) {
            ("found unexpected ':'", Some([b':', _])) => self.replace(at, b';'),
            // For kubectl these are part of a tag, as in `!a,b`.
            ("did not find expected whitespace or line break", Some([b',' | b'[' | b']', _])) => self.replace(at, b';'),
            ("found unknown escape character", Some(b"\\'")) => self.replace(at + 1, b'0'),
            _ => {
                // These are noticed far from their cause, which is where the construct began.
                let is_unclosed =
                    ["could not find", "found unexpected end", "found unexpected doc", "did not find expected ','"];
                let cause = error.context_mark().filter(|_| is_unclosed.iter().any(|start| problem.starts_with(start)));
                let last = self.span.start as usize + self.text[self.span.range()].trim_end_matches(['\n', '\r']).len();
                let offset = self.offset(cause.unwrap_or(mark)).min(last);
                Err(SyntaxError::from_libyaml(problem, offset, self.text[offset..].chars().next()))
            }
        }
    }

    /// libyaml-safer panics on a tag that a comma follows, as in `[!a, b]`. For kubectl the comma is part of the tag.
    pub fn mend_panic(&mut self, after: usize) -> Result<(), SyntaxError> {
        let from = after.saturating_sub(self.span.start as usize);
        let mut tags = memchr::memchr_iter(b'!', &self.input[from..]).map(|at| from + at);
        let comma = tags.find_map(|tag| {
            let length = self.input[tag..].iter().position(|byte| b", \t\r\n".contains(byte))?;
            (b"[{,: \t\r\n".contains(&self.input[tag.checked_sub(1)?]) && self.input[tag + length] == b',')
                .then_some(tag + length)
        });
        self.replace(
            comma.ok_or(SyntaxError::new(after, "this cannot be read as YAML", "put the value in quotes"))?,
            b';',
        )
    }

    fn replace(&mut self, at: usize, byte: u8) -> Result<(), SyntaxError> {
        self.mended += 1;
        if self.mended > 1 && self.mended * self.input.len() > RETRY_BUDGET {
            let message = "this document is past the limit on `\\'` and on `:` before a bracket or comma".into();
            return Err(SyntaxError::limit(self.span.start as usize + at, message, "write `'`, and a space after `:`"));
        }
        self.input[at] = byte;
        Ok(())
    }

    /// The value that kubectl reads where libyaml read `value`.
    pub fn scalar(&self, value: String, span: Span, style: Style, in_flow: bool) -> Result<String, SyntaxError> {
        let written = self.text.get(span.range()).unwrap_or_default();
        let refuse =
            |at: usize, message, help| Err(SyntaxError::new(span.start as usize + at, message, help).well_formed());
        match style {
            Style::Plain if in_flow && value.contains('?') => {
                let message = "in `[ ]` and `{ }`, kubectl takes `?` only inside quotes";
                refuse(written.find('?').unwrap_or_default(), message, "put the value in quotes")
            }
            Style::Plain if self.mended > 0 => {
                let mut originals = written.chars().rev().filter(|c| matches!(c, ':' | ';'));
                let restore = |c| if matches!(c, ':' | ';') { originals.next().unwrap_or(c) } else { c };
                Ok(value.chars().rev().map(restore).collect::<Vec<_>>().into_iter().rev().collect())
            }
            Style::DoubleQuoted if written.contains('\\') => {
                if let Some((at, _)) = escapes(written).find(|(_, letter)| *letter == '/') {
                    return refuse(at, "kubectl does not know the escape `\\/` in YAML", "write `/`");
                }
                let mut originals =
                    escapes(written).map(|(_, letter)| letter).filter(|letter| matches!(letter, '0' | '\''));
                Ok(value.chars().map(|c| if c == '\0' && originals.next() == Some('\'') { '\'' } else { c }).collect())
            }
            _ => Ok(value),
        }
    }
}

/// Each backslash's offset, with the character that it escapes.
fn escapes(written: &str) -> impl Iterator<Item = (usize, char)> {
    let mut characters = written.char_indices();
    std::iter::from_fn(move || Some((characters.find(|(_, c)| *c == '\\')?.0, characters.next()?.1)))
}
