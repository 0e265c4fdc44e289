//! The files that a check reports on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::builders::Plan;
use crate::files::lies_in;

/// Absolute paths. A selection never changes a verdict: it says whose verdicts are wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    files: HashSet<OsString>,
    folders: Vec<PathBuf>,
}

impl Selection {
    pub fn new(files: impl IntoIterator<Item = PathBuf>, folders: Vec<PathBuf>) -> Selection {
        Selection { files: files.into_iter().map(PathBuf::into_os_string).collect(), folders }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.has_folder_around(path) || self.names(path)
    }

    /// Whether the file itself was named.
    pub fn names(&self, path: &Path) -> bool {
        !self.files.is_empty() && self.files.contains(path.as_os_str())
    }

    /// The folders that were named, or that a link in one of them leads to.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    fn has_folder_around(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| lies_in(path, folder))
    }

    /// Whether all of a build is asked for, wherever its files lie: by its own root, or by a folder that holds the
    /// object which requests it.
    pub fn has_all_of(&self, plan: &Plan) -> bool {
        self.contains(&plan.root) || plan.requested_in.as_ref().is_some_and(|file| self.has_folder_around(file))
    }

    pub fn has_any_of(&self, plan: &Plan) -> bool {
        self.has_all_of(plan) || plan.paths().any(|path| self.contains(path))
    }
}
