//! `--format short`: a line for each finding, as editors and `grep` like it.

use std::io::{self, Write};

use super::diagnostic::Diagnostic;
use super::tally::Report;
use super::text::{heading, printable};

pub(super) fn write(report: &Report, color: bool, out: &mut dyn Write) -> io::Result<()> {
    for diagnostic in &report.diagnostics {
        let heading = heading(diagnostic.finding.severity, diagnostic.finding.rule(), color);
        writeln!(out, "{}: {heading}: {}", position(diagnostic), diagnostic.with_help("; "))?;
    }
    report.write_ending(out)
}

pub(super) fn position(diagnostic: &Diagnostic) -> String {
    format!("{}:{}:{}", printable(&diagnostic.file()), diagnostic.line(), diagnostic.place.column())
}
