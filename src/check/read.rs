//! From one file's text to its objects.

use rayon::prelude::*;

use super::object::Object;
use super::{fission, malformed};
use crate::document::{Document, Span};
use crate::files::classify::{self, Class};
use crate::files::{self, Files, Input, Skip};
use crate::report::Diagnostic;
use crate::yaml::{self, Parsed, Piece};

/// A file with more documents than this is shared among the threads.
const PIECES_PER_TASK: usize = 32;

/// What a caller collects from the objects of a file. Each thread has its own, and they are joined in order.
pub(super) trait Collect: Default + Send {
    fn append(&mut self, other: Self);
}

impl<T: Send> Collect for Vec<T> {
    fn append(&mut self, mut other: Self) {
        Vec::append(self, &mut other);
    }
}

/// What reading gave besides the objects.
#[derive(Default)]
struct Findings {
    /// They count only if the file turns out to be a manifest.
    pending_diagnostics: Vec<Diagnostic>,
    is_manifest: bool,
}

impl Collect for Findings {
    fn append(&mut self, mut other: Findings) {
        self.pending_diagnostics.append(&mut other.pending_diagnostics);
        self.is_manifest |= other.is_manifest;
    }
}

/// Reads one file.
pub(super) struct Reader<'a> {
    pub input: &'a Input,
    pub files: &'a Files,
    pub allow_placeholders: bool,
}

impl Reader<'_> {
    /// Hands each object to `visit`. Returns what is wrong with the text, or why the file is no manifest.
    pub fn read<T: Collect>(
        &self,
        collected: &mut T,
        visit: impl Fn(Object, &mut T) + Sync,
    ) -> Result<Vec<Diagnostic>, Skip> {
        self.read_some(|_| true, collected, visit)
    }

    /// The same for the documents whose span `is_wanted`.
    pub fn read_some<T: Collect>(
        &self,
        is_wanted: impl Fn(Span) -> bool,
        collected: &mut T,
        visit: impl Fn(Object, &mut T) + Sync,
    ) -> Result<Vec<Diagnostic>, Skip> {
        let source = &self.input.source;
        let has_a_key =
            !self.input.kinds.is_empty() || source.text.contains("kind") || source.text.contains("piVersion");
        if !source.is_stdin() && !has_a_key {
            return malformed::wide_text(source).map(|diagnostic| vec![diagnostic]).ok_or(Skip::NotManifest);
        }
        if files::is_template(self.input, self.files) {
            return Err(Skip::Template);
        }
        let mut pieces = yaml::split(&source.text);
        pieces.retain(|piece| is_wanted(piece.span));
        let mut findings = Findings::default();
        if pieces.len() <= PIECES_PER_TASK {
            pieces.into_iter().for_each(|piece| self.read_piece(piece, collected, &mut findings, &visit));
        } else {
            let read =
                |piece, collected: &mut T, findings: &mut Findings| self.read_piece(piece, collected, findings, &visit);
            in_parallel(pieces.into_par_iter().with_min_len(PIECES_PER_TASK), collected, &mut findings, read);
        }
        if findings.is_manifest || source.is_stdin() {
            Ok(findings.pending_diagnostics)
        } else {
            Err(Skip::NotManifest)
        }
    }

    fn read_piece<T: Collect>(
        &self,
        piece: Piece,
        collected: &mut T,
        findings: &mut Findings,
        visit: &(impl Fn(Object, &mut T) + Sync),
    ) {
        let (source, span) = (&self.input.source, piece.span);
        let Findings { pending_diagnostics: pending, is_manifest } = findings;
        let Parsed { mut document, span, duplicates, ignored } = match piece.parse(&source.text) {
            Ok(Some(parsed)) => parsed,
            Ok(None) => return,
            Err(error) => {
                *is_manifest |= classify::looks_like_manifest(&source.text[span.range()]);
                return pending.push(malformed::unreadable(source, span, error, self.allow_placeholders));
            }
        };
        // Two objects that ran together, or one that ended early, may have a Secret's text under another's kind.
        if (ignored.is_some() || duplicates.iter().any(|duplicate| document.node(duplicate.node).key() == "kind"))
            && yaml::mentions_secret_kind(&source.text[span.range()])
        {
            document.taint();
        }
        let in_specs = self.input.folder.fission_specs.is_some();
        let class = if in_specs { fission::classify_spec(&document) } else { classify::classify(document.root()) };
        *is_manifest |= matches!(class, Class::Object | Class::List | Class::Broken | Class::Local)
            || class == Class::Other && classify::is_json_after_a_comment(&source.text[span.range()]);
        let whole = Object::new(document, source, span);
        if class != Class::ToolConfig {
            pending.extend(malformed::repeated_keys(&whole, &duplicates));
            pending.extend(ignored.map(|at| malformed::ignored_text(source, at)));
            pending.extend(malformed::damaged(&whole));
        }
        match class {
            Class::ToolConfig => pending.push(malformed::tool_config(&whole)),
            Class::Local => {}
            Class::Object => visit(whole, collected),
            Class::List => unpack(&whole, collected, findings, visit),
            Class::Broken | Class::Other if !whole.document.root().is_set() => {}
            Class::Broken | Class::Other => pending.push(malformed::not_an_object(&whole)),
        }
    }
}

/// Hands the items of a list to `visit`.
fn unpack<T: Collect>(
    list: &Object,
    collected: &mut T,
    findings: &mut Findings,
    visit: &(impl Fn(Object, &mut T) + Sync),
) {
    if !list.document.root().get("items").is_list() {
        return findings.pending_diagnostics.push(malformed::list_without_items(list));
    }
    let read_item = |document: Document, collected: &mut T, findings: &mut Findings| {
        let span = document.root().span().unwrap_or(list.span);
        let (item, pending) =
            (Object { in_list: true, ..Object::new(document, &list.source, span) }, &mut findings.pending_diagnostics);
        match classify::classify(item.document.root()) {
            Class::Object => visit(item, collected),
            Class::ToolConfig | Class::Local => pending.push(malformed::tool_config(&item)),
            Class::List => pending.push(malformed::nested_list(&item)),
            Class::Broken | Class::Other => pending.push(malformed::not_an_object(&item)),
        }
    };
    in_parallel(classify::items(&list.document), collected, findings, read_item);
}

fn in_parallel<I: ParallelIterator, T: Collect>(
    items: I,
    collected: &mut T,
    findings: &mut Findings,
    read: impl Fn(I::Item, &mut T, &mut Findings) + Sync,
) {
    let parts = items.fold(<(T, Findings)>::default, |mut part, item| {
        read(item, &mut part.0, &mut part.1);
        part
    });
    for (more, more_findings) in parts.collect::<Vec<_>>() {
        collected.append(more);
        findings.append(more_findings);
    }
}
