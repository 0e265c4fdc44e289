//! A fix as changes to the bytes of a file.

use std::ops::Range;

/// A range of a text, and what takes its place.
pub(crate) type Splice = (Range<usize>, String);

#[derive(Clone, Debug)]
pub(crate) struct TextFix {
    pub title: String,
    pub is_safe: bool,
    /// In the finding's file. They are sorted, and do not overlap.
    pub splices: Vec<Splice>,
    /// Whether the new text may be printed. It may not if it moves a part of a Secret.
    pub is_printable: bool,
}

/// `text` with `splices`, which are sorted and do not overlap.
pub(crate) fn spliced<'a>(text: &str, splices: impl IntoIterator<Item = &'a Splice>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in splices {
        result.extend([&text[copied..range.start], replacement]);
        copied = range.end;
    }
    result + &text[copied..]
}
