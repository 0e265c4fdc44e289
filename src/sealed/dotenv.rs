//! `.env` files, as `kubectl create secret --from-env-file` and kustomize's `secretGenerator` read them.
//!
//! That is far plainer than a shell: a line is split at its first `=`, and quotes, blanks, backslashes and `#` after
//! it are all part of the value.

use std::collections::HashMap;
use std::ops::Range;

/// kubectl and kustomize stop reading at a line of this many bytes, and say nothing.
const LINE_LIMIT: usize = 64 << 10;
pub(crate) const OVERLONG: &str =
    "kubectl and kustomize stop reading a `.env` file at a line of 64 KiB, and drop the rest";
pub(crate) const OVERLONG_HELP: &str = "keep this value in a Secret manifest, or under the generator's `files`";

/// The number of the first line that is too long.
pub(crate) fn overlong_line(text: &str) -> Option<usize> {
    text.split('\n').position(|line| line.len() >= LINE_LIMIT).map(|index| index + 1)
}

/// Whether a Secret can have this key.
pub(crate) fn is_key(key: &str) -> bool {
    crate::go::names::Format::ConfigKey.accepts(key)
}

/// The lines that are neither blank nor comments: each one's number, and where it stands without its indentation.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut next = 0;
    (1..).zip(text.split('\n')).filter_map(move |(number, whole)| {
        let content = whole.strip_suffix('\r').unwrap_or(whole);
        let end = next + content.len();
        next += whole.len() + 1;
        let content = content.trim_start();
        (!content.is_empty() && !content.starts_with('#')).then_some((number, end - content.len()..end))
    })
}

/// One `KEY=value` line.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Variable<'a> {
    pub key: &'a str,
    /// Where the value stands in the text.
    pub value: Range<usize>,
    /// Counted from 1.
    pub line: usize,
}

/// A line that the two tools refuse, or read in different ways. It is never quoted, since it may be a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub(crate) struct BadLine {
    pub line: usize,
    pub fault: Fault,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("this line of a `.env` file has no `=`; write `KEY=value`, with the whole value on one line")]
    NoValue,
    #[error("kubectl and kustomize do not understand `export`; write just `KEY=value`")]
    Export,
    #[error("what stands before `=` is not a Secret's key, which has only letters, digits, `-`, `_` and `.`")]
    Key,
    #[error("this key is already set on line {0}")]
    Repeated(usize),
    #[error("lines end with a carriage return alone, which kubectl and kustomize read as one line; save with LF")]
    CarriageReturns,
}

/// Reads a file's text, from which a byte order mark has been taken.
pub(crate) fn read(text: &str) -> Result<Vec<Variable<'_>>, BadLine> {
    if !text.contains('\n') && text.trim_end().contains('\r') {
        return Err(BadLine { line: 1, fault: Fault::CarriageReturns });
    }
    let (mut variables, mut lines_of_keys) = (Vec::new(), HashMap::new());
    for (line, range) in lines(text) {
        let (end, content) = (range.end, &text[range]);
        let bad = |fault| BadLine { line, fault };
        // kubectl would take the value from its own environment, and kustomize would leave it empty.
        let (key, value) = content.split_once('=').ok_or(bad(Fault::NoValue))?;
        if !is_key(key) {
            return Err(bad(if key.starts_with("export ") { Fault::Export } else { Fault::Key }));
        }
        if let Some(first) = lines_of_keys.insert(key, line) {
            return Err(bad(Fault::Repeated(first)));
        }
        variables.push(Variable { key, value: end - value.len()..end, line });
    }
    Ok(variables)
}

/// Whether a line can hold this value, whichever line ends the file has.
pub(crate) fn can_hold(value: &str) -> bool {
    !value.contains('\n') && !value.ends_with('\r')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_after_the_equals_sign_is_the_value() {
        let text = "# c\r\n\u{a0} A= \"b\" # c \r\r\n\n1.b-c==\\n\nEMPTY=\r";
        let found: Vec<_> = read(text).unwrap().into_iter().map(|v| (v.line, v.key, &text[v.value])).collect();
        assert_eq!(found, [(2, "A", " \"b\" # c \r"), (4, "1.b-c", "=\\n"), (5, "EMPTY", "")]);
    }

    #[test]
    fn lines_that_the_tools_disagree_on_are_refused() {
        for (text, line, fault) in [
            ("A=1\nB\n", 2, Fault::NoValue),
            ("export A=1", 1, Fault::Export),
            ("A =1", 1, Fault::Key),
            ("=1", 1, Fault::Key),
            ("A=1\n\nA=2", 3, Fault::Repeated(1)),
            ("A=1\rB=2\r", 1, Fault::CarriageReturns),
        ] {
            assert_eq!(read(text), Err(BadLine { line, fault }), "{text:?}");
        }
    }
}
