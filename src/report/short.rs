//! `--format short`: a line for each finding, as editors and `grep` like it.

use std::io::{self, Write};

use super::text::{heading, printable};
use super::{Diagnostic, Report};

pub(super) fn write(report: &Report, color: bool, out: &mut dyn Write) -> io::Result<()> {
    for (diagnostic, more) in report.condensed() {
        let heading = heading(diagnostic.finding.severity, diagnostic.finding.rule(), color);
        writeln!(out, "{}: {heading}: {}{}", position(diagnostic), diagnostic.with_help("; "), and_more(more))?;
    }
    writeln!(out, "{}", report.summary())
}

pub(super) fn and_more(more: usize) -> String {
    if more == 0 { String::new() } else { format!(" (and {more} more like it)") }
}

pub(super) fn position(diagnostic: &Diagnostic) -> String {
    format!("{}:{}:{}", printable(&diagnostic.file()), diagnostic.line(), diagnostic.place.column())
}
