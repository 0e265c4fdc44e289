//! From one file's text to its objects.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{Input, Object, fission, malformed};
use crate::document::Document;
use crate::files::Skip;
use crate::files::classify::{self, Class};
use crate::report::{Diagnostic, Report};
use crate::yaml::{self, Parsed, Piece};

/// A file with more documents than this is shared among the threads.
const PIECES_PER_TASK: usize = 32;

/// What reading and judging some documents gave. `T` is what the caller collects.
pub(super) struct Reading<T> {
    pub report: Report,
    pub collected: Vec<T>,
    /// Findings that count only if the file turns out to be a manifest.
    strays: Vec<Diagnostic>,
    is_manifest: bool,
}

impl<T> Default for Reading<T> {
    fn default() -> Self {
        Reading { report: Report::default(), collected: Vec::new(), strays: Vec::new(), is_manifest: false }
    }
}

impl<T> From<Report> for Reading<T> {
    fn from(report: Report) -> Self {
        Reading { report, ..Reading::default() }
    }
}

impl<T> Reading<T> {
    pub fn skipped(why: Skip) -> Reading<T> {
        Report { skipped: [(why, 1)].into(), ..Report::default() }.into()
    }

    /// All of `parts`, in order, with each item moved only once.
    pub fn join(parts: Vec<Reading<T>>) -> Reading<T> {
        let collected = Vec::with_capacity(parts.iter().map(|part| part.collected.len()).sum());
        parts.into_iter().fold(Reading { collected, ..Reading::default() }, Reading::merge)
    }

    pub fn merge(mut self, mut other: Reading<T>) -> Reading<T> {
        self.report.append(other.report);
        self.collected.append(&mut other.collected);
        self.strays.append(&mut other.strays);
        self.is_manifest |= other.is_manifest;
        self
    }
}

/// Reads one file.
pub(super) struct Reader<'a> {
    pub input: &'a Input,
    pub allow_placeholders: bool,
    /// If given, only the documents that hold one of these offsets are read.
    pub only_at: Option<BTreeSet<u32>>,
}

impl Reader<'_> {
    /// Hands each object to `visit`, and counts the file as a manifest or as skipped.
    pub fn read<T: Send>(&self, visit: impl Fn(Object, &mut Reading<T>) + Sync) -> Reading<T> {
        let source = &self.input.source;
        let mentions = |word: &str| source.text.contains(word);
        if !source.is_stdin() && !mentions("kind") && !mentions("piVersion") {
            let Some(diagnostic) = malformed::wide_text(source) else { return Reading::skipped(Skip::NotManifest) };
            return Report { diagnostics: vec![diagnostic], files: vec![source.clone()], ..Report::default() }.into();
        }
        if classify::is_ytt_template(&source.text) {
            return Reading::skipped(Skip::Template);
        }
        let read_piece = |mut reading: Reading<T>, piece| {
            self.read_piece(piece, &mut reading, &visit);
            reading
        };
        let mut pieces = yaml::split(&source.text);
        if let Some(offsets) = &self.only_at {
            pieces.retain(|piece| offsets.range(piece.span.start..piece.span.end).next().is_some());
        }
        let mut reading = if pieces.len() <= PIECES_PER_TASK {
            pieces.into_iter().fold(Reading::default(), read_piece)
        } else {
            pieces
                .into_par_iter()
                .with_min_len(PIECES_PER_TASK)
                .fold(Reading::default, read_piece)
                .reduce(Reading::default, Reading::merge)
        };
        // A chart may keep templates outside `templates`, and pull them in with `tpl`.
        if self.input.site.in_chart && !reading.strays.is_empty() && mentions("{{") {
            return Reading::skipped(Skip::Template);
        }
        if !reading.is_manifest && !source.is_stdin() {
            return Reading::skipped(Skip::NotManifest);
        }
        let unchecked = reading.strays.iter().filter(|stray| stray.finding.is_unchecked()).count();
        reading.report.objects += unchecked;
        reading.report.unchecked += unchecked;
        reading.report.diagnostics.append(&mut reading.strays);
        reading.report.files.push(source.clone());
        reading.is_manifest = false;
        reading
    }

    fn read_piece<T: Send>(
        &self,
        piece: Piece,
        reading: &mut Reading<T>,
        visit: &(impl Fn(Object, &mut Reading<T>) + Sync),
    ) {
        let (source, span) = (&self.input.source, piece.span);
        let Parsed { mut document, span, duplicates, ignored } = match piece.parse(&source.text) {
            Ok(Some(parsed)) => parsed,
            Ok(None) => return,
            Err(error) => {
                reading.is_manifest |= classify::looks_like_manifest(&source.text[span.range()]);
                return reading.strays.push(malformed::unreadable(source, span, error, self.allow_placeholders));
            }
        };
        // Two objects that ran together, or one that ended early, may have a Secret's text under another's kind.
        if (ignored.is_some() || duplicates.iter().any(|duplicate| document.node(duplicate.node).key() == "kind"))
            && yaml::mentions_secret_kind(&source.text[span.range()])
        {
            document.taint();
        }
        let in_specs = self.input.site.fission_specs.is_some();
        let class = if in_specs { fission::classify_spec(&document) } else { classify::classify(document.root()) };
        reading.is_manifest |= matches!(class, Class::Object | Class::List | Class::Broken | Class::Local);
        let whole = Object::new(document, source, span);
        if class != Class::ToolConfig {
            reading.strays.extend(malformed::repeated_keys(&whole, &duplicates));
            reading.strays.extend(ignored.map(|at| malformed::ignored_text(source, at)));
            reading.strays.extend(malformed::damaged(&whole));
        }
        match class {
            Class::ToolConfig => reading.strays.push(malformed::tool_config(&whole)),
            Class::Local => {}
            Class::Object => visit(whole, reading),
            Class::List => unpack(&whole, reading, visit),
            Class::Broken | Class::Other if !whole.document.root().is_set() => {}
            Class::Broken | Class::Other => reading.strays.push(malformed::not_an_object(&whole)),
        }
    }
}

/// Hands the items of a list to `visit`.
fn unpack<T: Send>(list: &Object, reading: &mut Reading<T>, visit: &(impl Fn(Object, &mut Reading<T>) + Sync)) {
    if !list.document.root().get("items").is_list() {
        return reading.strays.push(malformed::list_without_items(list));
    }
    let read_item = |mut reading: Reading<T>, document: Document| {
        let span = document.root().span().unwrap_or(list.span);
        let item = Object { in_list: true, ..Object::new(document, &list.source, span) };
        match classify::classify(item.document.root()) {
            Class::Object => visit(item, &mut reading),
            Class::ToolConfig | Class::Local => reading.strays.push(malformed::tool_config(&item)),
            Class::List => reading.strays.push(malformed::nested_list(&item)),
            Class::Broken | Class::Other => reading.strays.push(malformed::not_an_object(&item)),
        }
        reading
    };
    let items = classify::items(&list.document).fold(Reading::default, read_item);
    *reading = std::mem::take(reading).merge(items.reduce(Reading::default, Reading::merge));
}
