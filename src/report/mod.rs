//! Findings with their places in files, and the formats that they are printed in.

mod diagnostic;
mod github;
mod json;
mod junit;
mod pretty;
mod sarif;
mod short;
mod snippet;
mod text;
mod visible;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

pub(crate) use crate::files::Place;
pub(crate) use diagnostic::{Diagnostic, Identity};
pub(crate) use text::{count, printable};
pub(crate) use visible::Visible;

use crate::config::FailOn;
use crate::files::{Skip, Source};
use crate::finding::Severity;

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

/// All that a run found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// The manifest files that were read.
    pub files: Vec<Arc<Source>>,
    pub objects: usize,
    /// The objects that could not be judged, or not wholly.
    pub unchecked: usize,
    pub skipped: BTreeMap<Skip, usize>,
    /// A sentence for each part of the job that could not be done.
    pub failures: Vec<String>,
}

impl Report {
    /// The report on some objects that could not be judged.
    pub fn unjudged(objects: usize, why: Diagnostic) -> Report {
        Report { diagnostics: vec![why], objects, unchecked: objects, ..Report::default() }
    }

    pub fn append(&mut self, mut other: Report) {
        self.diagnostics.append(&mut other.diagnostics);
        self.files.append(&mut other.files);
        self.failures.append(&mut other.failures);
        self.objects += other.objects;
        self.unchecked += other.unchecked;
        other.skipped.into_iter().for_each(|(why, files)| *self.skipped.entry(why).or_default() += files);
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.finding.severity == severity).count()
    }

    /// The exit status: 2 if some of the job was not done, 1 for findings at or above `fail_on`, and otherwise 0.
    pub fn status(&self, fail_on: FailOn) -> u8 {
        match fail_on {
            _ if !self.failures.is_empty() => 2,
            FailOn::Error => u8::from(self.count(Severity::Error) > 0),
            FailOn::Warning => u8::from(!self.diagnostics.is_empty()),
        }
    }

    /// Writes the findings and the summary, but not the `failures`.
    pub fn write(&self, format: Format, color: bool, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Pretty => pretty::write(self, color, out),
            Format::Short => short::write(self, color, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Junit => junit::write(self, out),
        }
    }

    pub fn checked_nothing(&self) -> bool {
        self.objects == 0 && self.diagnostics.is_empty()
    }

    /// The one line that ends a report for people.
    pub fn summary(&self) -> String {
        let (errors, warnings) =
            (count(self.count(Severity::Error), "error"), count(self.count(Severity::Warning), "warning"));
        let mut line = match self.checked_nothing() {
            true => "Nothing was checked: found no Kubernetes objects".into(),
            false => {
                let (objects, files) = (count(self.objects, "object"), count(self.files.len(), "file"));
                format!("{objects} in {files}: {errors}, {warnings}, {} unchecked", self.unchecked)
            }
        };
        if !self.skipped.is_empty() {
            let reasons: Vec<String> =
                self.skipped.iter().map(|(why, files)| format!("{files} {}", why.words())).collect();
            line += &format!("; skipped {} ({})", count(self.skipped.values().sum(), "file"), reasons.join(", "));
        }
        if !self.failures.is_empty() {
            line += &format!("; {} could not be read", count(self.failures.len(), "path"));
        }
        line
    }

    /// The diagnostics for people, who need to hear only once of each thing that is unchecked: each with how many
    /// more like it there are.
    fn condensed(&self) -> Vec<(&Diagnostic, usize)> {
        let is_note = |each: &&Diagnostic| each.finding.is_unchecked() && each.finding.severity == Severity::Warning;
        let mut notes = BTreeMap::new();
        for note in self.diagnostics.iter().filter(is_note) {
            notes
                .entry((note.finding.rule(), &note.finding.message))
                .and_modify(|(_, more)| *more += 1)
                .or_insert((note, 0));
        }
        self.diagnostics.iter().filter(|each| !is_note(each)).map(|each| (each, 0)).chain(notes.into_values()).collect()
    }
}
