//! Why a text could not be read.

use std::borrow::Cow;
use std::fmt;

use super::limits::{MAX_BYTES, MAX_DEPTH, MAX_DOCUMENTS, MAX_NODES};

/// A text is not YAML or JSON that kubectl would read. The error quotes none of the text, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The byte at which reading stopped.
    pub(crate) offset: usize,
    pub(crate) message: Cow<'static, str>,
    pub(crate) help: &'static str,
    /// The text may be well-formed, but is past one of our limits.
    pub(crate) is_limit: bool,
    /// The text is YAML, and only kubectl's reading of it fails. Another program may take it.
    pub(crate) is_well_formed: bool,
    line: Option<usize>,
}

impl SyntaxError {
    pub(super) fn new(offset: usize, message: impl Into<Cow<'static, str>>, help: &'static str) -> SyntaxError {
        SyntaxError { offset, message: message.into(), help, is_limit: false, is_well_formed: false, line: None }
    }

    pub(super) fn well_formed(self) -> SyntaxError {
        SyntaxError { is_well_formed: true, ..self }
    }

    pub(super) fn limit(offset: usize, message: String, help: &'static str) -> SyntaxError {
        SyntaxError { is_limit: true, ..SyntaxError::new(offset, message, help) }
    }

    pub(crate) fn too_large() -> SyntaxError {
        SyntaxError::limit(0, format!("this file is larger than the limit of {} MiB", MAX_BYTES >> 20), "split it")
    }

    pub(super) fn too_deep(offset: usize) -> SyntaxError {
        SyntaxError::limit(offset, format!("this nests deeper than the limit of {MAX_DEPTH} levels"), "flatten it")
    }

    pub(super) fn too_many_nodes(offset: usize) -> SyntaxError {
        let message = format!("this document has more than the limit of {MAX_NODES} values");
        SyntaxError::limit(offset, message, "split it into several documents")
    }

    pub(super) fn too_many_documents(offset: usize) -> SyntaxError {
        SyntaxError::limit(
            offset,
            format!("this file has more than the limit of {MAX_DOCUMENTS} documents"),
            "split it",
        )
    }

    pub(crate) fn located(self, text: &str) -> SyntaxError {
        let before = &text.as_bytes()[..self.offset.min(text.len())];
        SyntaxError { line: Some(1 + memchr::memchr_iter(b'\n', before).count()), ..self }
    }

    /// The line at which reading stopped, counted from 1.
    pub fn line(&self) -> usize {
        self.line.unwrap_or(1)
    }

    /// Puts libyaml's complaint into the user's terms. `next` is the character that it stopped at.
    pub(super) fn from_libyaml(problem: &'static str, offset: usize, next: Option<char>) -> SyntaxError {
        const QUOTE: &str = "put the value in quotes";
        const ALIGN: &str = "line it up with its siblings, and look for a stray quote before it";
        let (message, help) = match problem {
            _ if next == Some('\t') || problem.contains("tab character") => {
                ("a tab cannot indent YAML", "indent with spaces")
            }
            "found character that cannot start any token" => ("a value without quotes cannot start like this", QUOTE),
            "mapping values are not allowed in this context" => {
                ("this `:` cannot start a map here", "put the value in quotes, or fix the line's indentation")
            }
            "block sequence entries are not allowed in this context" => {
                ("a list cannot start on the line of its key", "start it on the next line, or put the value in quotes")
            }
            "did not find expected key" => ("this does not fit into the map around it", ALIGN),
            "did not find expected '-' indicator" => ("this does not fit into the list around it", ALIGN),
            "could not find expected ':'" => ("this line has no `key: value`", "add the `: `, or fix the indentation"),
            "did not find expected ',' or ']'" => (
                "this `[` list is not closed, or lacks a comma",
                "add the `]` or `,`; quote items that hold `?`, `{` or `[`",
            ),
            "did not find expected ',' or '}'" => (
                "this `{` map is not closed, or lacks a comma",
                "add the `}` or `,`; quote values that hold `?`, `{` or `[`",
            ),
            "did not find expected node content" => ("a value is missing here", "add it, or put the text in quotes"),
            "found unexpected end of stream" | "found unexpected document indicator" => {
                ("this quote is never closed", "add the closing quote")
            }
            "found unknown escape character"
            | "did not find expected hexdecimal number"
            | "found invalid Unicode character escape code" => {
                ("this backslash starts no escape that kubectl knows", "double the backslash, or use single quotes")
            }
            "did not find expected alphabetic or numeric character" => {
                ("a value that starts with `*` or `&` is read as an alias or an anchor", QUOTE)
            }
            "did not find expected comment or line break" => {
                ("the text of a `|` or `>` block starts on the next line", "move it there, or put the value in quotes")
            }
            _ if problem.contains("document start") || problem.contains("directive") => {
                ("kubectl cannot read a `%` directive", "remove the line")
            }
            _ if problem.contains("tag") || problem.contains("URI") || problem.contains("whitespace or line break") => {
                ("a value that starts with `!` is read as a tag", QUOTE)
            }
            other => (other, "fix the YAML here"),
        };
        SyntaxError::new(offset, message, help)
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(formatter, "line {line}: ")?;
        }
        write!(formatter, "{}: {}", self.message, self.help)
    }
}

impl std::error::Error for SyntaxError {}
