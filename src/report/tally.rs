//! All that a run found, and its status.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::notices::Notices;
use super::text::{count, printable};
use crate::config::FailOn;
use crate::files::{Skip, Source};
use crate::finding::Severity;

/// How many findings a report lists. With the rows of what was unchecked, that stays below the 25,000 results that
/// GitHub takes in one SARIF run.
const MOST_FINDINGS: usize = 20_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// How many more there are of each severity, past the limit.
    omitted: BTreeMap<Severity, usize>,
    /// Why objects were not judged.
    pub notices: Notices,
    /// The manifest files that were read.
    pub files: Vec<Arc<Source>>,
    pub objects: usize,
    /// The objects that could not be judged, or not wholly.
    pub unchecked: usize,
    pub skipped: BTreeMap<Skip, usize>,
    /// A sentence for each part of the job that could not be done.
    pub failures: Vec<String>,
    /// The repository's root, from which CI systems count paths. Empty outside a repository.
    pub root: PathBuf,
    /// How many findings the baseline lists. They are in no other count.
    pub baselined: usize,
    /// The entries of the baseline that a whole run has not found, each in a few words.
    pub gone: Vec<String>,
    /// How many findings have an unsafe fix that was not asked for, and so was not tried.
    pub guessable: usize,
    /// How many findings `--fix` has mended before this check.
    pub fixed: usize,
}

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_notice() {
            return self.notices.add(diagnostic);
        }
        self.diagnostics.push(diagnostic);
        self.keep_memory_level();
    }

    pub fn skip(&mut self, why: Skip, files: usize) {
        *self.skipped.entry(why).or_default() += files;
    }

    pub fn append(&mut self, mut other: Report) {
        self.diagnostics.append(&mut other.diagnostics);
        other.omitted.into_iter().for_each(|(severity, more)| *self.omitted.entry(severity).or_default() += more);
        self.keep_memory_level();
        self.notices.append(other.notices);
        self.files.append(&mut other.files);
        self.failures.append(&mut other.failures);
        self.objects += other.objects;
        self.unchecked += other.unchecked;
        other.skipped.into_iter().for_each(|(why, files)| self.skip(why, files));
    }

    /// Puts the findings in their order, and cuts them to the limit.
    pub fn finish(&mut self) {
        self.omit_surplus();
        self.diagnostics.par_sort_by(|a, b| a.order().cmp(&b.order()));
        self.notices.sort();
    }

    fn keep_memory_level(&mut self) {
        if self.diagnostics.len() > 2 * MOST_FINDINGS {
            self.omit_surplus();
        }
    }

    /// Errors are kept before warnings.
    fn omit_surplus(&mut self) {
        if self.diagnostics.len() <= MOST_FINDINGS {
            return;
        }
        let by_weight = |a: &Diagnostic, b: &Diagnostic| {
            (Reverse(a.finding.severity), a.order()).cmp(&(Reverse(b.finding.severity), b.order()))
        };
        self.diagnostics.select_nth_unstable_by(MOST_FINDINGS, by_weight);
        for surplus in self.diagnostics.drain(MOST_FINDINGS..) {
            *self.omitted.entry(surplus.finding.severity).or_default() += 1;
        }
    }

    /// How many findings there are of a severity, listed or not.
    pub fn count(&self, severity: Severity) -> usize {
        let listed = self.diagnostics.iter().filter(|diagnostic| diagnostic.finding.severity == severity).count();
        listed + self.omitted.get(&severity).unwrap_or(&0)
    }

    /// How many findings have a fix that has been tried.
    pub fn fixable(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.fix.is_some()).count()
    }

    /// How many findings are counted and not listed.
    pub fn omitted(&self) -> usize {
        self.omitted.values().sum()
    }

    /// The exit status: 2 if some of the job was not done, 1 for findings at or above `fail_on`, and otherwise 0.
    pub fn status(&self, fail_on: FailOn) -> u8 {
        match fail_on {
            _ if !self.failures.is_empty() => 2,
            FailOn::Error => u8::from(self.count(Severity::Error) > 0),
            FailOn::Warning => u8::from(!self.is_silent()),
        }
    }

    /// Whether there is no finding, and no notice of anything unchecked.
    pub fn is_silent(&self) -> bool {
        self.diagnostics.is_empty() && self.notices.is_empty()
    }

    pub fn checked_nothing(&self) -> bool {
        self.objects == 0 && self.files.is_empty() && self.baselined == 0 && self.is_silent()
    }

    /// What follows the findings in a report for people.
    pub(super) fn write_ending(&self, out: &mut dyn Write) -> io::Result<()> {
        self.notices.write_table(out)?;
        self.write_gone(out)?;
        writeln!(out, "{}", self.summary())
    }

    fn write_gone(&self, out: &mut dyn Write) -> io::Result<()> {
        const LISTED: usize = 10;
        if self.gone.is_empty() {
            return Ok(());
        }
        writeln!(out, "In the baseline, and no longer found:")?;
        self.gone.iter().take(LISTED).try_for_each(|entry| writeln!(out, "  {}", printable(entry)))?;
        if self.gone.len() > LISTED {
            writeln!(out, "  and {} more, which `--format json` lists", self.gone.len() - LISTED)?;
        }
        writeln!(out, "  help: `ksplint baseline --prune` removes them\n")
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
        line += &self.about_fixes();
        if self.baselined > 0 {
            line += &format!("; {} in the baseline", count(self.baselined, "known finding"));
        }
        if !self.gone.is_empty() {
            line += &format!("; {} of the baseline gone", count(self.gone.len(), "finding"));
        }
        if !self.skipped.is_empty() {
            let reasons: Vec<String> =
                self.skipped.iter().map(|(why, files)| format!("{files} {}", why.words())).collect();
            line += &format!("; skipped {} ({})", count(self.skipped.values().sum(), "file"), reasons.join(", "));
        }
        if !self.failures.is_empty() {
            line += &format!("; {} of the job could not be done", count(self.failures.len(), "part"));
        }
        if self.omitted() > 0 {
            line +=
                &format!("; {} not shown, past the limit of {MOST_FINDINGS}", count(self.omitted(), "more finding"));
        }
        line
    }

    fn about_fixes(&self) -> String {
        let has_guesses = self.diagnostics.iter().any(|it| it.fix.as_ref().is_some_and(|fix| !fix.is_safe));
        let clauses = [
            (self.fixed, "fixed"),
            (
                self.fixable(),
                if has_guesses { "can be fixed with --fix --unsafe-fixes" } else { "can be fixed with --fix" },
            ),
            (self.guessable, "may be fixed with --fix --unsafe-fixes"),
        ];
        clauses.iter().filter(|(number, _)| *number > 0).map(|(number, words)| format!("; {number} {words}")).collect()
    }
}
