//! `--format json`. Programs rely on these names, so fields are only ever added.

use std::io::{self, Write};

use serde::Serialize;

use super::diagnostic::{Diagnostic, Identity};
use super::notices::Row;
use super::tally::Report;
use super::text::{Streamed, write_json};
use crate::files::from_here;
use crate::finding::Severity;

#[derive(Serialize)]
struct Output<'a, F> {
    findings: F,
    unchecked: Vec<Unchecked<'a>>,
    summary: Summary,
    /// What could not be read, which makes the status 2.
    failures: &'a [String],
    /// The entries of the baseline that a whole run has not found.
    gone_from_baseline: &'a [String],
}

#[derive(Serialize)]
struct Finding<'a> {
    file: String,
    line: usize,
    column: usize,
    severity: &'static str,
    rule: &'static str,
    message: String,
    help: Option<&'a str>,
    field: Option<String>,
    object: Option<&'a Identity>,
    related: Vec<Related<'a>>,
    /// The folders that were built.
    overlays: Vec<String>,
    builds: Vec<String>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
}

/// A row of the table of what was not checked.
#[derive(Serialize)]
struct Unchecked<'a> {
    rule: &'static str,
    group: Option<&'a str>,
    kinds: Vec<&'a str>,
    reason: String,
    help: Option<&'a str>,
    count: usize,
    /// Each as `file:line`.
    places: Vec<String>,
}

#[derive(Serialize)]
struct Related<'a> {
    file: String,
    line: usize,
    column: usize,
    label: &'a str,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    objects: usize,
    errors: usize,
    warnings: usize,
    unchecked: usize,
    skipped_files: usize,
    /// The findings that are counted and not listed.
    omitted: usize,
    /// The findings that the baseline lists.
    baselined: usize,
    fixed: usize,
    fixable: usize,
    /// The findings with a fix that guesses, where those were not asked for.
    fixable_unsafely: usize,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = Summary {
        files: report.files.len(),
        objects: report.objects,
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning) + report.notices.firsts().count(),
        unchecked: report.unchecked,
        skipped_files: report.skipped.values().sum(),
        omitted: report.omitted(),
        baselined: report.baselined,
        fixed: report.fixed,
        fixable: report.fixable(),
        fixable_unsafely: report.guessable,
    };
    // Each row of the table is also one finding, so that a program which reads only those does not miss it.
    let mut findings: Vec<&Diagnostic> = report.diagnostics.iter().chain(report.notices.firsts()).collect();
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    let (findings, unchecked) = (Streamed(findings.into_iter().map(finding)), report.notices.rows());
    let unchecked = unchecked.into_iter().map(row).collect();
    write_json(
        &Output { findings, unchecked, summary, failures: &report.failures, gone_from_baseline: &report.gone },
        out,
    )
}

fn row(row: &Row) -> Unchecked<'_> {
    Unchecked {
        rule: row.rule(),
        group: row.group(),
        kinds: row.kinds.iter().map(String::as_str).collect(),
        reason: row.reason(),
        help: row.first.finding.advice(),
        count: row.places.len(),
        places: row.places.iter().map(ToString::to_string).collect(),
    }
}

fn finding(diagnostic: &Diagnostic) -> Finding<'_> {
    let related = diagnostic.related.iter().map(|(place, label)| {
        let (file, line) = diagnostic.file_and_line_of(place);
        Related { file, line, column: place.column(), label }
    });
    let path = &diagnostic.finding.path;
    let mut overlays: Vec<_> =
        diagnostic.builds.iter().map(|build| from_here(&build.folder).display().to_string()).collect();
    overlays.dedup();
    Finding {
        file: diagnostic.file(),
        line: diagnostic.line(),
        column: diagnostic.place.column(),
        severity: diagnostic.finding.severity.name(),
        rule: diagnostic.finding.rule(),
        message: diagnostic.message(),
        help: diagnostic.finding.advice(),
        field: (!path.is_root()).then(|| path.to_string()),
        object: diagnostic.object.as_deref(),
        related: related.collect(),
        overlays,
        fix: diagnostic.fix.as_ref().map(|fix| Fix { title: &fix.title, safe: fix.is_safe }),
        builds: diagnostic.builds.iter().map(ToString::to_string).collect(),
    }
}
