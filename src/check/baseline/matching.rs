//! Holding the findings of one check against the baseline.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::entries::{Baseline, Fault, Subject};
use crate::document::{FileId, Span};
use crate::report::Diagnostic;
use crate::sync::lock;

pub(crate) struct Matcher<'a> {
    baseline: &'a Baseline,
    /// The folder that holds `.ksp/`.
    root: &'a Path,
    /// The object and the fault of each entry, whatever its home.
    anywhere: HashSet<(&'a str, &'a Fault)>,
    matches: Mutex<Matches>,
}

#[derive(Default)]
pub(crate) struct Matches {
    /// How many findings have counted against each entry.
    used: HashMap<(Subject, Fault), usize>,
    /// The hidden findings. Builds that share one count it once, as a report does.
    hidden: HashSet<(FileId, Span, &'static str, Option<String>, usize)>,
    /// The subjects of new findings that the baseline knows in another home, so that they may have moved.
    pub strays: BTreeSet<Subject>,
}

impl<'a> Matcher<'a> {
    pub fn new(baseline: &'a Baseline, root: &'a Path) -> Matcher<'a> {
        let anywhere = baseline.entries().map(|(subject, fault, _)| (subject.object.as_str(), fault)).collect();
        Matcher { baseline, root, anywhere, matches: Mutex::default() }
    }

    /// Whether an entry stands for `diagnostic`, which then counts against that entry.
    pub fn hides(&self, diagnostic: &Diagnostic) -> bool {
        if self.anywhere.is_empty() || diagnostic.is_notice() {
            return false;
        }
        let (subject, fault) = (Subject::of(diagnostic, self.root), Fault::of(diagnostic));
        let (Diagnostic { finding, place, .. }, mut matches) = (diagnostic, lock(&self.matches));
        let Some(allowance) = self.baseline.get(&subject, &fault) else {
            if !self.baseline.subjects.contains_key(&subject) && self.anywhere.contains(&(&subject.object, &fault)) {
                matches.strays.insert(subject);
            }
            return false;
        };
        let used = matches.used.entry((subject, fault)).or_default();
        if finding.severity > allowance.severity {
            return false;
        }
        *used += finding.count as usize;
        if *used > allowance.count {
            return false;
        }
        let (number, key) = (*used, finding.path.segments().last().and_then(|it| it.key()).map(str::to_owned));
        matches.hidden.insert((place.source.id, place.span, finding.rule(), key, number));
        true
    }

    pub fn into_matches(self) -> Matches {
        std::mem::take(&mut lock(&self.matches))
    }
}

impl Matches {
    pub fn hidden(&self) -> usize {
        self.hidden.len()
    }

    /// The entries of `baseline` that allow for more findings than there were.
    pub fn unused<'a>(&self, baseline: &'a Baseline) -> Vec<(&'a Subject, &'a Fault)> {
        let used = |subject: &Subject, fault: &Fault| self.used.get(&(subject.clone(), fault.clone())).copied();
        let unused = baseline.entries().filter(|(subject, fault, it)| used(subject, fault).unwrap_or(0) < it.count);
        unused.map(|(subject, fault, _)| (subject, fault)).collect()
    }
}
