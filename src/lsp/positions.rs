//! Between bytes and the client's lines and columns.

use std::ops::Range;

use serde_json::{Value, json};

use crate::files::Source;
use crate::report::Splice;

/// What a column counts.
#[derive(Clone, Copy, Default)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first of the client's that is known.
    pub fn chosen_from(offered: &Value) -> Encoding {
        let known = |name: &Value| [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| name == it.name());
        offered.as_array().into_iter().flatten().find_map(known).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "utf-8",
            Encoding::Utf16 => "utf-16",
            Encoding::Utf32 => "utf-32",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Encoding::Utf8 => character.len_utf8(),
            Encoding::Utf16 => character.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }

    fn position(self, source: &Source, offset: usize) -> Value {
        let offset = source.text.floor_char_boundary(offset);
        let line = source.line(offset as u32);
        let before = &source.text[source.line_range(line).start..offset];
        let column = if before.is_ascii() { before.len() } else { before.chars().map(|it| self.width(it)).sum() };
        json!({"line": line - 1, "character": column})
    }

    pub fn range(self, source: &Source, range: Range<usize>) -> Value {
        json!({"start": self.position(source, range.start), "end": self.position(source, range.end)})
    }

    pub fn text_edits(self, source: &Source, splices: &[Splice]) -> Value {
        splices
            .iter()
            .map(|(range, text)| json!({"range": self.range(source, range.clone()), "newText": text}))
            .collect()
    }

    /// A position past the end of its line or of the text counts as that end.
    pub fn offset(self, source: &Source, position: &Value) -> Option<usize> {
        let number = |name: &str| Some(position[name].as_u64()?.min(u32::MAX.into()) as usize);
        let (line, column) = (source.line_range(number("line")? + 1), number("character")?);
        let mut counted = 0;
        let mut characters = source.text[line.clone()].char_indices();
        let found = characters.find(|&(_, character)| {
            counted += self.width(character);
            counted > column
        });
        Some(found.map_or(line.end, |(at, _)| line.start + at))
    }

    pub fn offsets(self, source: &Source, range: &Value) -> Option<Range<usize>> {
        Some(self.offset(source, &range["start"])?..self.offset(source, &range["end"])?).filter(|it| it.start <= it.end)
    }
}
