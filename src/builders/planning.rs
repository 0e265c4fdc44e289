//! Asking every builder for its plans.

use std::ffi::OsStr;
use std::sync::Arc;

use foldhash::HashMap;

use super::build::Role;
use super::gitops::{Syncs, has_substitution, may_hold_releases, may_hold_syncs, release_plans};
use super::helm::{self, Charts, Helm, Target};
use super::kustomize::Kustomize;
use super::overlays::Overlays;
use super::plan::{Builder, Plan};
use crate::files::{Input, Tree};

/// The builds that a tree's files take part in.
pub(crate) struct Plans {
    /// Sorted by name.
    pub all: Vec<Arc<Plan>>,
    pub kustomize: Arc<Kustomize>,
    /// Flux fills in variables somewhere, so a `${...}` that no sync is known to reach may be meant for that.
    pub has_substitution: bool,
}

impl Plans {
    pub fn find(tree: &Tree, target: &Arc<Target>) -> Plans {
        let helm = Arc::new(Helm { files: tree.files.clone(), target: target.clone() });
        let kustomize = Arc::new(Kustomize::new(tree.files.clone()).with_supplier(helm.clone()));
        let has_pulled = target.sources.is_in_use();
        let mut plans = Vec::new();
        let may_be_built = |input: &Input| {
            input.folder.kustomization.is_some()
                || input.folder.chart.is_some()
                || may_hold_syncs(input)
                || may_hold_releases(input, has_pulled)
        };
        let has_builds = tree.inputs.iter().any(may_be_built);
        if has_builds {
            tree.files.keep(tree.inputs.iter().map(|input| &input.source));
            let builders: [&dyn Builder; 3] =
                [&Overlays(kustomize.clone()), &Charts(helm.clone()), &Syncs(kustomize.clone(), helm.clone())];
            builders.iter().for_each(|builder| builder.plan(tree, &mut plans));
        }
        if tree.inputs.iter().any(|input| input.folder.chart.is_some()) {
            plans.iter_mut().for_each(|plan| helm::add_inflated_files(plan, &tree.files));
        }
        let mut all: Vec<Arc<Plan>> = plans.into_iter().map(Arc::new).collect();
        if has_builds {
            all.extend(release_plans(tree, &all, &kustomize, &helm).into_iter().map(Arc::new));
        }
        helm::drop_deployed_defaults(&mut all);
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Plans { all, kustomize, has_substitution: has_builds && has_substitution(tree) }
    }

    /// The plan that stands for `other`, which is of another revision: its namesake, or the only one for its folder.
    pub fn like(&self, other: &Plan) -> Option<&Arc<Plan>> {
        let folder = &other.name.folder;
        let from_folder = &self.all[self.all.partition_point(|plan| plan.name.folder < *folder)..];
        match &from_folder[..from_folder.partition_point(|plan| plan.name.folder == *folder)] {
            [only] if only.name.noun != other.name.noun => Some(only),
            several => several.iter().find(|plan| plan.name == other.name),
        }
    }

    /// For each of the tree's inputs, what it is to the builds that use it, if any does.
    pub fn roles(&self, tree: &Tree) -> Vec<Option<Role>> {
        let mut by_path: HashMap<&OsStr, Role> = HashMap::default();
        for (path, role) in self.all.iter().flat_map(|plan| &plan.files).filter(|(_, role)| *role != Role::Setting) {
            by_path.entry(path.as_os_str()).and_modify(|known| *known = (*known).min(*role)).or_insert(*role);
        }
        tree.inputs.iter().map(|input| by_path.get(input.origin().as_os_str()).copied()).collect()
    }
}
