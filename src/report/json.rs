//! `--format json`. Programs rely on these names, so fields are only ever added.

use std::io::{self, Write};

use serde::Serialize;

use super::{Diagnostic, Identity, Report, text};
use crate::finding::Severity;

#[derive(Serialize)]
struct Output<'a> {
    findings: Vec<Finding<'a>>,
    summary: Summary,
    /// What could not be read, which makes the status 2.
    failures: &'a [String],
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
    overlays: &'a [String],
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
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = Summary {
        files: report.files.len(),
        objects: report.objects,
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning),
        unchecked: report.unchecked,
        skipped_files: report.skipped.values().sum(),
    };
    text::write_json(
        &Output { findings: report.diagnostics.iter().map(finding).collect(), summary, failures: &report.failures },
        out,
    )
}

fn finding(diagnostic: &Diagnostic) -> Finding<'_> {
    let related = diagnostic.related.iter().map(|(place, label)| {
        let (file, line) = diagnostic.file_and_line_of(place);
        Related { file, line, column: place.column(), label }
    });
    let path = &diagnostic.finding.path;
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
        overlays: &diagnostic.overlays,
    }
}
