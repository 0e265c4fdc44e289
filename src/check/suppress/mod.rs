//! Dropping the findings that the user does not want: by a comment, a rule's level or `exclude`.

mod comments;
mod ignores;

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use self::comments::{FindRule, MARK};
use self::ignores::Ignores;
pub(super) use self::ignores::RULES;
use crate::config::Config;
use crate::document::FileId;
use crate::files::Source;
use crate::report::Diagnostic;
use crate::sync::lock;

/// Lasts for one check, since it notes which comments have silenced something.
pub(super) struct Suppression<'a> {
    config: &'a Config,
    find_rule: FindRule,
    /// The comments of each file that has had a finding.
    files: Mutex<HashMap<FileId, Arc<OnceLock<Ignores>>>>,
}

impl<'a> Suppression<'a> {
    pub fn new(config: &'a Config, find_rule: FindRule) -> Suppression<'a> {
        Suppression { config, find_rule, files: Mutex::default() }
    }

    fn with_ignores<T>(&self, source: &Source, look: impl FnOnce(&Ignores) -> T) -> T {
        let ignores = lock(&self.files).entry(source.id).or_default().clone();
        look(ignores.get_or_init(|| Ignores::of(source, self.find_rule)))
    }

    /// The diagnostic at its configured level, unless it is not wanted.
    pub fn apply(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        let (place, rule) = (&diagnostic.place, diagnostic.finding.rule());
        let is_silenced = self.with_ignores(&place.source, |ignores| ignores.silence(rule, place));
        let is_wanted = !is_silenced && !self.config.excludes(&place.source.origin);
        (is_wanted && self.config.adjust(&mut diagnostic.finding)).then_some(diagnostic)
    }

    /// What is wrong with the comments of a file. One counts as unused only if the file `was_judged_wholly`.
    pub fn complaints(&self, source: &Arc<Source>, was_judged_wholly: bool) -> Vec<Diagnostic> {
        static FINDER: std::sync::LazyLock<memchr::memmem::Finder> =
            std::sync::LazyLock::new(|| memchr::memmem::Finder::new(MARK));
        if FINDER.find(source.text.as_bytes()).is_none() {
            return Vec::new();
        }
        self.with_ignores(source, |ignores| ignores.complaints(source, was_judged_wholly))
    }
}
