//! The few lines that are shown around a finding: masked, made printable, and cut to size.
//!
//! miette never sees the file itself, so it cannot show more than this allows.

use std::collections::BTreeMap;
use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::diagnostic::Diagnostic;
use super::text::{is_unprintable, printable};
use super::visible::Visible;
use crate::document::Span;
use crate::files::Place;

/// How many bytes of a line are shown.
const WIDEST: usize = 140;
/// Up to this many lines between two marks are shown.
const NEAR: usize = 6;
const MASK: &str = "•••";

impl Diagnostic {
    /// Whether `place` is one that the snippet can point at.
    pub(super) fn is_drawn(&self, place: &Place) -> bool {
        self.is_in_own_file(place)
            && self.visible.bounds().is_some_and(|bounds| (bounds.start..=bounds.end).contains(&place.span.start))
    }
}

pub(super) struct Snippet {
    name: String,
    /// The lines that are shown, one after the other, with no trace of those between them.
    text: String,
    /// For each, its number and its start in `text`.
    lines: Vec<(usize, usize)>,
    /// Each label's true column, which masking and cutting may have moved.
    columns: Vec<usize>,
    pub labels: Vec<LabeledSpan>,
}

impl Snippet {
    pub fn of(diagnostic: &Diagnostic) -> Option<Snippet> {
        let bounds = diagnostic.visible.bounds().filter(|_| diagnostic.is_drawn(&diagnostic.place))?;
        let source = &diagnostic.place.source;
        let related = diagnostic.related.iter().filter(|(place, _)| diagnostic.is_drawn(place));
        let marks: Vec<(&Place, Option<&String>)> =
            std::iter::once((&diagnostic.place, diagnostic.finding.label.as_ref()))
                .chain(related.map(|(place, label)| (place, Some(label))))
                .collect();

        // Each line with the byte that it is cut around, if it is long. The finding's own mark comes last, and wins.
        let mut wanted: BTreeMap<usize, Option<usize>> = BTreeMap::new();
        let (first, last) = (source.line(bounds.start), source.line(bounds.end.saturating_sub(1)));
        for (place, _) in marks.iter().rev() {
            let line = place.line();
            // Marks that are near each other share one frame.
            let near = marks.iter().map(|(other, _)| other.line()).filter(|other| (line..=line + NEAR).contains(other));
            for context in
                (line - 1..=near.max().unwrap_or(line) + 1).filter(|context| (first..=last).contains(context))
            {
                wanted.entry(context).or_default();
            }
            wanted.insert(line, Some(place.span.start as usize));
        }

        let name = printable(&diagnostic.file()).into_owned();
        let mut snippet =
            Snippet { name, text: String::new(), lines: Vec::new(), columns: Vec::new(), labels: Vec::new() };
        for (line, focus) in wanted {
            snippet.lines.push((diagnostic.numbered(line), snippet.text.len()));
            let offsets = snippet.push_line(&source.text, source.line_range(line), bounds, focus, &diagnostic.visible);
            let shown_at =
                |at: u32| offsets[offsets.partition_point(|&(from, _)| from < at as usize).min(offsets.len() - 1)].1;
            for (index, (place, label)) in marks.iter().enumerate().filter(|(_, (place, _))| place.line() == line) {
                let (start, end) = (shown_at(place.span.start), shown_at(place.span.end));
                let new = if index == 0 { LabeledSpan::new_primary_with_span } else { LabeledSpan::new_with_span };
                snippet.columns.push(place.column());
                snippet.labels.push(new(label.map(|label| printable(label).into_owned()), start..end));
            }
        }
        Some(snippet)
    }

    /// Adds a line, and returns where each of its characters, and its end, came to stand.
    fn push_line(
        &mut self,
        text: &str,
        line: Range<usize>,
        bounds: Span,
        focus: Option<usize>,
        visible: &Visible,
    ) -> Vec<(usize, usize)> {
        // An item of a list starts after its dash, and in JSON it may share its line with other objects.
        let is_margin = |before: &str| before.len() < WIDEST && before.chars().all(|c| c == ' ' || c == '-');
        let own_start = (bounds.start as usize).clamp(line.start, line.end);
        let own_start = if is_margin(&text[line.start..own_start]) { line.start } else { own_start };
        let own_end = (bounds.end as usize).clamp(own_start, line.end);
        let start = match focus {
            Some(focus) if own_end - own_start > WIDEST => focus.saturating_sub(WIDEST / 3).clamp(own_start, own_end),
            _ => own_start,
        };
        let (start, end) = (text.floor_char_boundary(start), text.floor_char_boundary((start + WIDEST).min(own_end)));

        let mut offsets = Vec::with_capacity(end - start + 1);
        self.text.push_str(if start > line.start { "…" } else { "" });
        let mut is_masking = false;
        for (at, c) in text[start..end].char_indices().map(|(at, c)| (start + at, c)) {
            let is_allowed = visible.allows(at);
            // A mask swallows the blanks inside a value, but not the one before the next key.
            let is_gap = c == ' ' && (!is_masking || visible.allows(at + 1));
            offsets.push((at, self.text.len()));
            match c {
                _ if !is_allowed && !is_gap => self.text.push_str(if is_masking { "" } else { MASK }),
                '\t' => self.text.push(c),
                _ => self.text.push(if is_unprintable(c) { char::REPLACEMENT_CHARACTER } else { c }),
            }
            is_masking = !is_allowed && !is_gap;
        }
        offsets.push((end, self.text.len()));
        self.text.push_str(if end < line.end && !is_masking { "…\n" } else { "\n" });
        offsets
    }
}

impl SourceCode for Snippet {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let index_of = |offset: usize| self.lines.partition_point(|&(_, start)| start <= offset) - 1;
        let is_next = |index: usize| self.lines.get(index + 1).is_some_and(|next| next.0 == self.lines[index].0 + 1);
        let (mut first, mut last) = (index_of(span.offset()), index_of(span.offset() + span.len()));
        // The context is every line that was kept around the span, so marks that are near each other share a frame.
        while before > 0 && first > 0 && is_next(first - 1) {
            first -= 1;
        }
        while after > 0 && is_next(last) {
            last += 1;
        }
        let range = self.lines[first].1..self.lines.get(last + 1).map_or(self.text.len(), |&(_, start)| start);
        // miette asks without context only for the position in a frame's head.
        let label = self.labels.iter().position(|label| before == 0 && label.inner() == span);
        let column = label.map_or(0, |label| self.columns[label] - 1);
        let (data, line) = (self.text[range.clone()].as_bytes(), self.lines[first].0 - 1);
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            data,
            range.into(),
            line,
            column,
            last - first + 1,
        )))
    }
}
