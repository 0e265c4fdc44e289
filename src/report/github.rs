//! `--format github`: workflow commands, which GitHub Actions shows as annotations on the diff.

use std::io::{self, Write};

use super::tally::Report;
use super::text::printable;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for diagnostic in &report.diagnostics {
        let (severity, title) = (diagnostic.finding.severity.name(), property(diagnostic.finding.rule()));
        let file = property(&diagnostic.path_from(&report.root, &diagnostic.place).to_string_lossy());
        let (line, column, message) = (diagnostic.line(), diagnostic.place.column(), data(&diagnostic.with_help("\n")));
        writeln!(out, "::{severity} file={file},line={line},col={column},title={title}::{message}")?;
    }
    // The table quotes users' text, in which the runner must not look for commands.
    let mut ending = Vec::new();
    report.write_ending(&mut ending)?;
    out.write_all(String::from_utf8_lossy(&ending).replace("##[", "## [").as_bytes())
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
