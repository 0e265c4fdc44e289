//! `--format github`: workflow commands, which GitHub Actions shows as annotations on the diff.

use std::io::{self, Write};

use super::Report;
use super::short::and_more;
use super::text::printable;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for (diagnostic, more) in report.condensed() {
        let (severity, title) = (diagnostic.finding.severity.name(), property(diagnostic.finding.rule()));
        let (file, line, column) = (property(&diagnostic.file()), diagnostic.line(), diagnostic.place.column());
        let message = data(&(diagnostic.with_help("\n") + &and_more(more)));
        writeln!(out, "::{severity} file={file},line={line},col={column},title={title}::{message}")?;
    }
    writeln!(out, "{}", report.summary())
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
