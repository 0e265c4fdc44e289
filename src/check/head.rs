//! What the hook asks git about the commit in the making. Each answer is kept, since trying fixes checks many times.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::builders::{Plans, Target};
use crate::files::{Git, Revision, Tree, superproject_root};

pub(super) struct Head {
    target: Arc<Target>,
    deleted_files: OnceLock<HashSet<PathBuf>>,
    plans: OnceLock<Option<(Arc<Revision>, Plans)>>,
}

impl Head {
    pub fn new(target: Arc<Target>) -> Head {
        Head { target, deleted_files: OnceLock::new(), plans: OnceLock::new() }
    }

    /// The files whose deletion is staged.
    pub fn deleted_files(&self, tree: &Tree) -> &HashSet<PathBuf> {
        let ask = || {
            let git = Git { root: superproject_root(&tree.root)?.to_owned() };
            git.paths(&["diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D"]).ok()
        };
        self.deleted_files.get_or_init(|| ask().into_iter().flatten().collect())
    }

    /// `HEAD` and its builds, or nothing before the first commit. Planning uses the pool, so only one task may ask.
    pub fn plans(&self, tree: &Tree) -> Option<&(Arc<Revision>, Plans)> {
        let load = || {
            let revision = Arc::new(Revision::resolve(&tree.root, "HEAD").ok()?);
            let plans = Plans::find(&tree.at_revision(&revision), &self.target);
            Some((revision, plans))
        };
        self.plans.get_or_init(load).as_ref()
    }
}
