//! What lasts from one check to the next: the files, the plans and the cluster.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::baseline::{self, Baseline};
use super::gather::{self, State};
use super::head::Head;
use super::list::{self, Unread};
use super::options::{Error, Options};
use super::previous::Previous;
use super::secrets::SecretRules;
use super::selection::Selection;
use super::state;
use crate::builders::{Build, Plan, Plans, Role, Target};
use crate::cluster::Cluster;
use crate::config::{ConfigError, STORE};
use crate::files::{Files, Input, Tree, lies_in, real_path};
use crate::pulled::Sources;

pub(crate) struct Workspace {
    pub(super) options: Options,
    pub(super) tree: Tree,
    pub(super) plans: Plans,
    /// For each input, what it is to the builds that use it, if any does.
    pub(super) roles: Vec<Option<Role>>,
    pub(super) state: State,
    pub(super) previous: Previous,
    /// Only in the hook.
    pub(super) head: Option<Head>,
    pub(super) secrets: SecretRules,
    pub(super) unread: Arc<Unread>,
    /// What the paths of the options select.
    pub(super) opened: Selection,
    /// How many of the tree's inputs a walk has found. The others follow from the plans.
    pub(super) listed: usize,
    pub(super) baseline: Baseline,
    /// The folder that holds `.ksp/`, from which the baseline counts its paths.
    pub(super) baseline_root: PathBuf,
}

impl Workspace {
    /// Lists, plans and gathers the state. Also returns the selection that the paths of `options` make.
    pub fn open(options: Options, files: Files) -> Result<(Workspace, Selection), Error> {
        let (tree, selection, unread) = list::list(&options, files)?;
        Ok((Workspace::assemble(options, tree, selection.clone(), Arc::new(unread))?, selection))
    }

    /// Plans and gathers the state for a tree that has been listed.
    pub(super) fn assemble(
        options: Options,
        mut tree: Tree,
        opened: Selection,
        unread: Arc<Unread>,
    ) -> Result<Workspace, Error> {
        let listed = tree.inputs.len();
        let sources = options.sources.clone().unwrap_or_else(|| Sources::open(&options.config, &tree.root));
        let target = Arc::new(Target::new(options.version, options.namespace.as_deref(), sources));
        let plans = Plans::find(&tree, &target);
        // A few lines can ask for a long build.
        if plans.all.len() > 1 {
            crate::threads::start();
        }
        tree.inputs.append(&mut unlisted_parts(&tree, &plans, &opened, &options));
        let roles = plans.roles(&tree);
        let given = state::read(&options.state, &tree.files)?;
        let previous = Previous::load(&given, &tree, &roles, &options, &target)?;
        let state = gather::gather(&tree, &roles, given, &options)?;
        target.set_cluster(&state.cluster);
        let head = options.pre_commit.then(|| Head::new(target));
        let secrets = SecretRules::new(&options.config, options.pre_commit);
        let mut baseline_root = options.config.store_folder(&tree.root);
        baseline_root.pop();
        let baseline =
            if options.no_baseline { Baseline::default() } else { read_baseline(&baseline_root, &tree.files)? };
        Ok(Workspace {
            options,
            tree,
            plans,
            roles,
            state,
            previous,
            head,
            secrets,
            unread,
            opened,
            listed,
            baseline,
            baseline_root,
        })
    }

    pub fn cluster(&self) -> &Cluster {
        &self.state.cluster
    }

    /// Runs a plan, and those of the HelmReleases that it renders. A chart is rendered for each cluster that gets it.
    pub(super) fn builds_of(&self, plan: &Arc<Plan>) -> Vec<(Arc<Plan>, Build)> {
        let (pulled, config) = (&self.state.pulled, &self.options.config);
        let clusters = if plan.renders_chart() { pulled.of_build(plan, &self.plans, config) } else { Vec::new() };
        if clusters.is_empty() {
            return plan.run_with_nested();
        }
        let for_cluster = |(name, cluster)| plan.for_cluster(name, self.state.cluster.rebased(&pulled.common, cluster));
        clusters.into_iter().map(for_cluster).flat_map(|plan| plan.run_with_nested()).collect()
    }

    pub fn store_folder(&self) -> PathBuf {
        self.baseline_root.join(STORE)
    }

    pub fn has_input(&self, path: &Path) -> bool {
        self.tree.inputs.iter().any(|input| input.origin().as_os_str() == path)
    }

    pub(super) fn is_given_as_state(&self, path: &Path) -> bool {
        self.options.state.iter().any(|state| lies_in(path, &real_path(state)))
    }

    /// The selected inputs, each with its index.
    pub(super) fn inputs_in(&self, selection: &Selection) -> Vec<(usize, &Input)> {
        let inputs = self.tree.inputs.par_iter().with_min_len(1024).enumerate();
        inputs.filter(|(_, input)| selection.contains(input.origin())).collect()
    }
}

pub(super) fn baseline_path(root: &Path) -> PathBuf {
    root.join(STORE).join(baseline::FILE_NAME)
}

fn read_baseline(root: &Path, files: &Files) -> Result<Baseline, ConfigError> {
    let path = baseline_path(root);
    if files.kind(&path).is_none() {
        return Ok(Baseline::default());
    }
    let source = files.read(&path).map_err(|error| error.to_string());
    source.and_then(|source| Baseline::parse(&source.text)).map_err(|problem| ConfigError { path, problem })
}

/// The selected files that no walk takes, since only a build tells that they matter: a generator's, for one.
fn unlisted_parts(tree: &Tree, plans: &Plans, selection: &Selection, options: &Options) -> Vec<Input> {
    if plans.all.is_empty() {
        return Vec::new();
    }
    let mut seen: HashSet<&OsStr> = tree.inputs.iter().map(|input| input.origin().as_os_str()).collect();
    // A chart takes in all that lies in its folder, what the walk has skipped too.
    let is_part = |role: Role| !matches!(role, Role::Template | Role::Setting);
    let parts = plans.all.iter().flat_map(|plan| &plan.files).filter(|(_, role)| is_part(*role));
    let paths = parts.map(|(path, _)| path).filter(|path| selection.contains(path) && seen.insert(path.as_os_str()));
    let sources = paths.filter(|path| !options.config.excludes(path)).filter_map(|path| tree.files.read(path).ok());
    sources.map(|source| Input::new(source, Arc::default())).collect()
}
