//! Findings with their places in files, and the formats that they are printed in.

mod github;
mod json;
mod junit;
mod pretty;
mod sarif;
mod short;
mod snippet;
mod text;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

pub(crate) use snippet::Visible;
pub(crate) use text::{count, printable};

use crate::config::FailOn;
use crate::document::{Document, Span};
use crate::finding::{Finding, Severity};
use crate::sources::{Skip, Source};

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

/// A stretch of a file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Place {
    pub fn file(&self) -> String {
        self.source.name.to_string_lossy().into_owned()
    }

    pub fn line(&self) -> usize {
        self.source.line(self.span.start)
    }

    pub fn column(&self) -> usize {
        self.source.column(self.span.start)
    }
}

/// `file:line`.
impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file(), self.line())
    }
}

/// Which object a finding is about.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Identity {
    api_version: String,
    kind: String,
    namespace: Option<String>,
    name: Option<String>,
}

impl Identity {
    pub fn of(object: &Document) -> Identity {
        // A name that is too long is itself a finding, and is not worth repeating in every other.
        let cut = |text: &str| text[..text.floor_char_boundary(300)].to_owned();
        let (namespace, name) = (object.namespace().map(cut), Some(cut(object.name())).filter(|name| !name.is_empty()));
        Identity { api_version: cut(object.api_version()), kind: cut(object.kind()), namespace, name }
    }
}

/// A finding, placed.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub finding: Finding,
    pub place: Place,
    /// The places of the finding's related fields, each with its label.
    pub related: Vec<(Place, String)>,
    pub object: Option<Identity>,
    /// What a snippet may show of the file.
    pub visible: Visible,
    /// The kustomizations whose builds have the fault.
    pub overlays: Vec<String>,
    /// The Helm template that the object was rendered from, and the line before its output starts.
    pub template: Option<(String, usize)>,
}

impl Diagnostic {
    /// A finding that is about no object, and shows nothing of its file.
    pub fn bare(finding: Finding, source: &Arc<Source>, span: Span) -> Diagnostic {
        let place = Place { source: source.clone(), span };
        Diagnostic {
            finding,
            place,
            related: Vec::new(),
            object: None,
            visible: Visible::Nothing,
            overlays: Vec::new(),
            template: None,
        }
    }

    /// Standard input is no place that anyone can open, so Helm's output goes by its template's name and counts its
    /// lines from the template's start.
    fn piped_template(&self) -> Option<&(String, usize)> {
        self.template.as_ref().filter(|_| self.place.source.is_stdin())
    }

    fn file(&self) -> String {
        self.piped_template().map_or_else(|| self.place.file(), |(name, _)| name.clone())
    }

    /// The number to show for a line of the finding's own file.
    fn numbered(&self, line: usize) -> usize {
        line.saturating_sub(self.piped_template().map_or(0, |(_, before)| *before)).max(1)
    }

    fn line(&self) -> usize {
        self.numbered(self.place.line())
    }

    fn is_in_own_file(&self, place: &Place) -> bool {
        place.source.origin == self.place.source.origin
    }

    fn file_and_line_of(&self, place: &Place) -> (String, usize) {
        if self.is_in_own_file(place) {
            (self.file(), self.numbered(place.line()))
        } else {
            (place.file(), place.line())
        }
    }

    /// The message, and where the object came from if its file does not tell.
    fn message(&self) -> String {
        const NAMED: usize = 3;
        let message = &self.finding.message;
        match (&self.overlays[..], &self.template) {
            ([], Some((template, _))) if !self.place.source.is_stdin() => {
                format!("{message} (rendered from {template})")
            }
            ([], _) => message.clone(),
            ([overlay], _) => format!("{message} (in overlay {overlay})"),
            (overlays, _) if overlays.len() <= NAMED => format!("{message} (in overlays {})", overlays.join(", ")),
            (overlays, _) => {
                format!("{message} (in overlays {} and {} more)", overlays[..NAMED].join(", "), overlays.len() - NAMED)
            }
        }
    }

    /// The message and the help as one text.
    fn with_help(&self, separator: &str) -> String {
        let help = self.finding.help.as_ref().map(|help| format!("{separator}help: {}", printable(help)));
        format!("{}{}", printable(&self.message()), help.unwrap_or_default())
    }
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
