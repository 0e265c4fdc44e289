//! The builds that a commit breaks from afar, as by deleting a file that a kustomization lists, or a patch's object.
//!
//! The fault then shows in a file that the hook is not given. Builds are matched with those of `HEAD` by their files
//! too, since a failure can change their names: a sync that is no longer found leaves a bare overlay.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::selection::Selection;
use super::workspace::Workspace;
use crate::builders::{Extent, Plan, Plans};
use crate::files::Change;
use crate::report::Diagnostic;

impl Workspace {
    /// Why those builds fail that have lost a file and have none in `selection`. Outside the hook none has lost one.
    pub(super) fn failures_after_deletions(&self, selection: &Selection) -> Vec<Diagnostic> {
        let Some(head) = self.head.as_ref().filter(|_| !self.plans.all.is_empty()) else { return Vec::new() };
        let deleted = head.deleted_files(&self.tree);
        if deleted.is_empty() {
            return Vec::new();
        }
        let Some((_, earlier)) = head.plans(&self.tree) else { return Vec::new() };
        let losers = earlier.all.iter().filter(|plan| plan.paths().any(|path| deleted.contains(path)));
        let roots: HashSet<&Path> =
            losers.flat_map(|plan| plan.requested_in.as_deref().into_iter().chain([&*plan.root])).collect();
        let is_near = |plan: &Plan| plan.paths().chain([&*plan.root]).any(|path| roots.contains(path));
        let unselected = expanded(&self.plans, is_near).filter(|plan| !selection.has_any_of(plan));
        unselected.flat_map_iter(|plan| self.failures_of(&plan)).collect()
    }

    /// What it takes to tell which of `failures` are this commit's doing. Outside the hook none is.
    pub(super) fn blame<'f>(&self, failures: impl Iterator<Item = &'f Diagnostic>) -> Blame {
        let mut files: HashSet<&Path> = failures.map(|failure| &*failure.place.source.origin).collect();
        let mut blame = Blame::default();
        let head = self.head.as_ref().filter(|_| !files.is_empty());
        let Some((revision, earlier)) = head.and_then(|head| head.plans(&self.tree)) else { return blame };
        // A file that has changed and is not named is no part of the commit.
        files.retain(|file| revision.change(file) == Change::None);
        let readers = expanded(earlier, |plan| plan.paths().any(|it| files.contains(it)));
        let outcomes: Vec<_> = readers.map(|plan| (self.failures_of(&plan).is_empty(), plan)).collect();
        for (works, plan) in outcomes {
            for file in plan.paths().filter(|path| files.contains(path)) {
                *blame.all_worked.entry(file.to_owned()).or_insert(true) &= works;
            }
            blame.worked.extend(works.then(|| plan.name.without_cluster()));
        }
        blame
    }

    fn failures_of(&self, plan: &Arc<Plan>) -> Vec<Diagnostic> {
        let failed = self.builds_of(plan).into_iter().filter(|(_, build)| build.extent == Extent::Failed);
        let causes = failed.filter_map(|(plan, build)| {
            let cause = build.remarks.into_iter().find(|remark| remark.finding.is_error())?;
            Some(Diagnostic::of_build(cause, &plan.name))
        });
        causes.collect()
    }
}

/// How the builds fare at `HEAD` that read the files in which some failures lie.
#[derive(Default)]
pub(super) struct Blame {
    /// The names of those that work.
    worked: HashSet<String>,
    /// For each of the files that the commit leaves alone, whether all that read it work.
    all_worked: HashMap<PathBuf, bool>,
}

impl Blame {
    pub fn is_new(&self, failure: &Diagnostic) -> bool {
        let own_worked = || failure.builds.iter().any(|build| self.worked.contains(&build.without_cluster()));
        self.all_worked.get(&failure.place.source.origin).is_some_and(|&all_worked| all_worked || own_worked())
    }
}

/// The plans that give objects and are wanted.
fn expanded<'a>(
    plans: &'a Plans,
    is_wanted: impl Fn(&Plan) -> bool + Copy + Send + Sync + 'a,
) -> impl ParallelIterator<Item = Arc<Plan>> + 'a {
    plans.all.par_iter().filter(move |plan| is_wanted(plan)).flat_map(Plan::expand).filter(move |plan| is_wanted(plan))
}
