//! Choosing how a report is printed.

use std::io::{self, Write};

use super::tally::Report;
use super::{github, json, junit, pretty, sarif, short};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Snippets of the manifest, for people
    #[default]
    Pretty,
    /// One line for each finding
    Short,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, with a test case for each file
    Junit,
}

impl Report {
    /// Writes the findings and what was not checked, for a command that has a summary of its own.
    pub fn write_findings(&self, color: bool, out: &mut dyn Write) -> io::Result<()> {
        pretty::write(self, color, out).and_then(|()| self.notices.write_table(out))
    }

    /// Writes the findings and the summary, but not the `failures`.
    pub fn write(&self, format: Format, color: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Pretty => pretty::write(self, color, out).and_then(|()| self.write_ending(out)),
            Format::Short => short::write(self, color, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Junit => junit::write(self, out),
        }
    }
}
