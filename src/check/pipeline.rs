//! The steps of a check, from top to bottom.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::catalog::find_rule;
use super::run::Run;
use super::selection::Selection;
use super::shard::Shard;
use super::suppress::Suppression;
use super::workspace::Workspace;
use super::{fission, malformed, plain, refs};
use crate::report::{Diagnostic, Report};

impl Workspace {
    /// Builds, judges, suppresses and reports. It changes nothing, so it can be asked again.
    pub fn check(&self, selection: &Selection, shard: Shard) -> Report {
        let run = self.run(selection);
        let mut inputs = self.inputs_in(selection);
        let mut plans = self.plans.all.par_iter().filter(|plan| selection.has_any_of(plan)).collect();
        shard.keep_own(&mut inputs, &mut plans);

        let (plain::Judged { mut report, facts }, built) =
            rayon::join(|| run.judge_files(&inputs), || run.judge_builds(&plans));
        report.append(built.report);
        run.record(refs::across_files(self, &inputs, facts), &mut report);
        run.record(fission::check_folders(&self.tree, &inputs), &mut report);

        // A comment may be meant for an object that an incomplete build did not give.
        let unjudged: HashSet<&Path> = built.incomplete.iter().flat_map(|plan| plan.paths()).collect();
        let complaints: Vec<Diagnostic> = (report.files.par_iter())
            .flat_map_iter(|file| {
                run.suppression.complaints(file, unjudged.is_empty() || !unjudged.contains(&*file.origin))
            })
            .collect();
        run.record(complaints, &mut report);

        report.failures.extend(self.unread.failures.iter().cloned());
        if shard.index == 0 {
            let skipped = self.unread.skipped.iter().filter(|skipped| selection.contains(&skipped.entry.origin));
            skipped.for_each(|skipped| report.skip(skipped.why, skipped.files));
            let too_large = self.unread.too_large.iter().filter(|entry| selection.contains(&entry.origin));
            run.record(too_large.map(malformed::too_large), &mut report);
        }
        self.finish(report)
    }

    pub(super) fn run<'a>(&'a self, selection: &'a Selection) -> Run<'a> {
        Run { workspace: self, selection, suppression: Suppression::new(&self.options.config, find_rule) }
    }

    pub(super) fn finish(&self, mut report: Report) -> Report {
        report.root = crate::files::repository_root(&self.tree.root).map(Path::to_owned).unwrap_or_default();
        report.finish();
        report
    }
}
