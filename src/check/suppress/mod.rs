//! Dropping the findings that the user does not want: by a comment, a rule's level, `exclude` or the baseline.

mod comments;
mod ignores;

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use self::comments::FindRule;
pub(super) use self::comments::may_have_comments;
use self::ignores::Ignores;
pub(super) use self::ignores::RULES;
use super::baseline::{Matcher, Matches};
use super::options::Options;
use crate::document::FileId;
use crate::files::Source;
use crate::report::Diagnostic;
use crate::sync::lock;

/// Where the wanted findings go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    InReport,
    /// Into a list of their own, which has no limit, and has a finding once for each of its builds.
    Apart,
}

/// Lasts for one check, since it notes which comments and entries have silenced something.
pub(super) struct Suppression<'a> {
    options: &'a Options,
    baseline: Matcher<'a>,
    find_rule: FindRule,
    keeping: Keeping,
    kept_apart: Mutex<Vec<Diagnostic>>,
    /// The comments of each file that has had a finding.
    files: Mutex<HashMap<FileId, Arc<OnceLock<Ignores>>>>,
}

impl<'a> Suppression<'a> {
    pub fn new(options: &'a Options, baseline: Matcher<'a>, find_rule: FindRule, keeping: Keeping) -> Suppression<'a> {
        Suppression { options, baseline, find_rule, keeping, kept_apart: Mutex::default(), files: Mutex::default() }
    }

    /// What the baseline has hidden, and the findings that were kept apart.
    pub fn finish(self) -> (Matches, Vec<Diagnostic>) {
        let kept_apart = std::mem::take(&mut *lock(&self.kept_apart));
        (self.baseline.into_matches(), kept_apart)
    }

    fn with_ignores<T>(&self, source: &Source, look: impl FnOnce(&Ignores) -> T) -> T {
        let ignores = lock(&self.files).entry(source.id).or_default().clone();
        look(ignores.get_or_init(|| Ignores::of(source, self.find_rule)))
    }

    /// The diagnostic at its configured level, if it is to go into the report.
    pub fn apply(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        let (place, rule) = (&diagnostic.place, diagnostic.finding.rule());
        let is_silenced = self.with_ignores(&place.source, |ignores| ignores.silence(rule, place));
        // The baseline knows no values, so it cannot tell a plain one that a commit adds from the one that stood there.
        let may_be_a_new_secret =
            self.options.pre_commit && rule == "secret/plaintext" && diagnostic.finding.is_error();
        let (config, file) = (&self.options.config, place.source.origin.as_path());
        let paths = [file, diagnostic.builds.first().map_or(file, |build| &build.folder)];
        if is_silenced || config.excludes(file) || !config.adjust_at(&paths, &mut diagnostic.finding) {
            return None;
        }
        if !may_be_a_new_secret && self.baseline.hides(&diagnostic) {
            return None;
        }
        if self.keeping == Keeping::Apart {
            lock(&self.kept_apart).push(diagnostic);
            return None;
        }
        Some(diagnostic)
    }

    /// What is wrong with the comments of a file. One counts as unused only if the file `was_judged_wholly`.
    pub fn complaints(&self, source: &Arc<Source>, was_judged_wholly: bool) -> Vec<Diagnostic> {
        self.with_ignores(source, |ignores| ignores.complaints(source, was_judged_wholly))
    }
}
