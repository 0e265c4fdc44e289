//! The steps of a check, from top to bottom.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::baseline::{Baseline, Matcher, Matches};
use super::built::fold_shared;
use super::catalog::find_rule;
use super::run::Run;
use super::selection::Selection;
use super::shard::Shard;
use super::suppress::{Keeping, Suppression};
use super::workspace::Workspace;
use super::{fission, malformed, plain, refs};
use crate::builders::Plan;
use crate::files::{Skip, Skipped};
use crate::report::{Diagnostic, Report};

/// All findings of a check, however many, and each notice by itself.
pub(crate) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub failures: Vec<String>,
}

/// What one pass over a selection gave.
pub(super) struct Outcome {
    pub report: Report,
    pub kept_apart: Vec<Diagnostic>,
    pub matches: Matches,
    /// The plans that did not give all their objects.
    pub incomplete: Vec<Arc<Plan>>,
}

impl Workspace {
    /// Builds, judges, suppresses and reports. It changes nothing, so it can be asked again.
    pub fn check(&self, selection: &Selection, shard: Shard) -> Report {
        self.judge_selection(selection, shard, Keeping::InReport).report
    }

    /// The same check, for a caller that works on the findings and prints no report.
    pub fn all_findings(&self, selection: &Selection) -> Findings {
        let Outcome { report, kept_apart, .. } = self.judge_selection(selection, Shard::WHOLE, Keeping::Apart);
        let mut diagnostics = fold_shared(kept_apart);
        diagnostics.sort_by(|a, b| a.order().cmp(&b.order()));
        Findings { diagnostics, failures: report.failures }
    }

    /// A finding that the baseline knows from another file calls for a second pass, if its object has moved.
    pub(super) fn judge_selection(&self, selection: &Selection, shard: Shard, keeping: Keeping) -> Outcome {
        let mut outcome = self.judge_against(&self.baseline, selection, shard, keeping);
        let moves = self.moves_to(&outcome.matches.strays);
        let moved = (!moves.is_empty()).then(|| self.baseline.moved(&moves));
        if let Some(moved) = &moved {
            outcome = self.judge_against(moved, selection, shard, keeping);
        }
        outcome.report.baselined = outcome.matches.hidden();
        if selection.contains(&self.baseline_root) && shard.of.get() == 1 && outcome.report.failures.is_empty() {
            let baseline = moved.as_ref().unwrap_or(&self.baseline);
            let unused = outcome.matches.unused(baseline);
            let judged =
                self.judged_subjects(unused.iter().map(|(subject, _)| *subject), selection, &outcome.incomplete);
            let gone = unused.into_iter().filter(|(subject, _)| judged.contains(subject));
            outcome.report.gone = gone.map(|(subject, fault)| format!("{} on {subject}", fault.rule)).collect();
        }
        outcome
    }

    pub(super) fn judge_against(
        &self,
        baseline: &Baseline,
        selection: &Selection,
        shard: Shard,
        keeping: Keeping,
    ) -> Outcome {
        let suppression =
            Suppression::new(&self.options, Matcher::new(baseline, &self.baseline_root), find_rule, keeping);
        let run = Run { workspace: self, selection, suppression };
        let mut inputs = self.inputs_in(selection);
        let mut plans = self.plans.all.par_iter().filter(|plan| selection.has_any_of(plan)).collect();
        shard.keep_own(&mut inputs, &mut plans);

        let ((plain::Judged { mut report, commented, .. }, facts), built) =
            rayon::join(|| run.judge_files(&inputs), || run.judge_builds(&plans, shard));
        report.append(built.report);
        run.record(refs::across_files(self, &inputs, facts), &mut report);
        run.record(fission::check_folders(&self.tree, &inputs), &mut report);

        // A comment may be meant for an object that an incomplete build did not give.
        let unjudged: HashSet<&Path> = built.incomplete.iter().flat_map(|plan| plan.paths()).collect();
        let complaints: Vec<Diagnostic> = (commented.par_iter())
            .flat_map_iter(|file| {
                run.suppression.complaints(file, unjudged.is_empty() || !unjudged.contains(&*file.origin))
            })
            .collect();
        run.record(complaints, &mut report);

        report.failures.extend(self.unread.failures.iter().cloned());
        if shard.index == 0 {
            self.count_skipped(selection, &mut report);
            let too_large = self.unread.too_large.iter().filter(|entry| selection.contains(&entry.origin));
            run.record(too_large.map(malformed::too_large), &mut report);
        }
        let (matches, kept_apart) = run.suppression.finish();
        Outcome { report: self.finish(report), kept_apart, matches, incomplete: built.incomplete }
    }

    /// A walk leaves out a chart's templates and values. Those that a build uses have been judged through it.
    fn count_skipped(&self, selection: &Selection, report: &mut Report) {
        let is_of_chart =
            |it: &Skipped| it.entry.folder.chart.is_some() && matches!(it.why, Skip::Template | Skip::NotManifest);
        let skipped: Vec<&Skipped> =
            self.unread.skipped.iter().filter(|it| selection.contains(&it.entry.origin)).collect();
        let plans = if skipped.iter().any(|it| is_of_chart(it)) { &self.plans.all[..] } else { &[] };
        let used: HashSet<&Path> = plans.iter().flat_map(|plan| plan.paths()).collect();
        for skipped in skipped {
            match skipped.why {
                why if !is_of_chart(skipped) || !used.contains(&*skipped.entry.origin) => {
                    report.skip(why, skipped.files)
                }
                Skip::Template => report.files.extend(self.tree.files.read(&skipped.entry.origin)),
                // Values are among the inputs by now.
                _ => {}
            }
        }
    }

    /// For a command that reports in its own way.
    #[cfg(feature = "ksp")]
    pub(super) fn run<'a>(&'a self, selection: &'a Selection) -> Run<'a> {
        let baseline = Matcher::new(&self.baseline, &self.baseline_root);
        Run {
            workspace: self,
            selection,
            suppression: Suppression::new(&self.options, baseline, find_rule, Keeping::InReport),
        }
    }

    pub(super) fn finish(&self, mut report: Report) -> Report {
        report.root = crate::files::repository_root(&self.tree.root).map(Path::to_owned).unwrap_or_default();
        report.finish();
        report
    }
}
