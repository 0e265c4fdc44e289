//! Making the next baseline from today's findings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::baseline::{Allowance, Baseline, Subject};
use super::selection::Selection;
use super::shard::Shard;
use super::suppress::Keeping;
use super::workspace::{Workspace, baseline_path};
use crate::report::Report;

/// The next baseline, which is not written yet.
pub(crate) struct Recording {
    pub path: PathBuf,
    pub text: String,
    pub entries: usize,
    pub added: usize,
    pub removed: usize,
    /// If it has failures, some findings may be missing.
    pub report: Report,
}

impl Workspace {
    /// Replaces the entries for `selection` with its findings. With `prune_only`, it only takes entries away.
    pub fn record_baseline(&self, selection: &Selection, prune_only: bool) -> Recording {
        let outcome = self.judge_against(&Baseline::default(), selection, Shard::WHOLE, Keeping::Apart);
        let today = Baseline::of(&outcome.kept_apart, &self.baseline_root);
        let unlisted = today.subjects.keys().filter(|subject| !self.baseline.subjects.contains_key(subject));
        let before = self.baseline.moved(&self.moves_to(&unlisted.cloned().collect()));
        let judged = self.judged_subjects(before.subjects.keys(), selection, &outcome.incomplete);

        let mut next = if prune_only { Baseline::default() } else { today.clone() };
        for (subject, fault, allowance) in before.entries() {
            let kept: Option<Allowance> = match judged.contains(subject) {
                true => today.get(subject, fault).map(|now| now.narrowed(allowance)),
                false => Some(allowance),
            };
            kept.into_iter().for_each(|kept| next.add(subject.clone(), fault.clone(), kept));
        }
        for namesake in self.namesakes(&next) {
            if !prune_only || before.subjects.contains_key(&namesake) {
                next.subjects.entry(namesake).or_default();
            }
        }
        let only_in =
            |a: &Baseline, b: &Baseline| a.entries().filter(|(it, fault, _)| b.get(it, fault).is_none()).count();
        Recording {
            path: baseline_path(&self.baseline_root),
            text: next.text(),
            entries: next.entries().count(),
            added: only_in(&next, &before),
            removed: only_in(&before, &next),
            report: outcome.report,
        }
    }

    /// The other files with an object that has faults in a file, and the other builds with one that has some in a build.
    fn namesakes(&self, baseline: &Baseline) -> Vec<Subject> {
        let named = baseline.subjects.keys().filter(|subject| !subject.object.is_empty());
        let wanted: BTreeSet<(&str, bool)> = named.map(|it| (it.object.as_str(), it.home.is_build())).collect();
        let objects = wanted.iter().map(|&(object, _)| object).collect();
        let all = self.subjects_called(&objects, wanted.iter().any(|&(_, is_build)| is_build));
        all.into_iter().filter(|it| wanted.contains(&(it.object.as_str(), it.home.is_build()))).collect()
    }
}
