//! Whether git would ignore a path that no walk has met, such as that of a file which is still to be made.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashMap;

use super::scope::Scope;
use crate::sync::lock;

/// Keeps each folder's scope, so that an ignore file is read once, and git is asked once what it tracks.
#[derive(Default)]
pub(crate) struct Ignored(Mutex<HashMap<PathBuf, Scope>>);

impl Ignored {
    /// Whether git neither tracks the absolute `path` nor would add it, be it a file or a folder.
    pub fn contains(&self, path: &Path) -> bool {
        let Some(root) = super::repository_root(path) else { return false };
        let folders: Vec<&Path> = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).collect();
        let (mut scopes, mut scope) = (lock(&self.0), Scope::heeding_git());
        for folder in folders.into_iter().rev() {
            let enter = || {
                let mut inner = scope.enter(folder);
                let markers = [".git", ".gitignore"].into_iter().filter(|marker| folder.join(marker).exists());
                markers.for_each(|marker| inner.note(folder, marker));
                inner
            };
            scope = scopes.entry(folder.to_owned()).or_insert_with(enter).clone();
        }
        [false, true].into_iter().any(|is_folder| scope.git_leaves_out(path, is_folder))
    }
}
