//! One repository's workspace, kept in step with the editor and the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::documents::Documents;
use crate::check::{Options, Workspace};
use crate::config::{Config, STORE};
use crate::files::{Files, Source, has_manifest_extension, lies_in};

/// Gives the options that the command line would have for a file or folder.
pub(crate) type Resolve<'a> = &'a mut dyn FnMut(&Path) -> Result<Options, String>;

#[derive(Default)]
pub(super) struct Project {
    /// Nothing until it is needed, and after a change that calls for reading all files again.
    workspace: Option<Workspace>,
    /// Its open files.
    pub members: BTreeSet<PathBuf>,
    /// The texts that the workspace does not have yet.
    pending: BTreeMap<PathBuf, String>,
}

/// What names the project of `file`: the folder of its `.ksp.yaml`, its repository, the editor's folder, or else the
/// file itself.
pub(super) fn root_for(file: &Path, editor_folders: &[PathBuf]) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    // An editor that is started in the home folder calls that its project.
    let opened = || editor_folders.iter().find(|it| lies_in(file, it) && std::env::home_dir().as_ref() != Some(it));
    Config::project_around(folder).or_else(|| opened().map(PathBuf::as_path)).unwrap_or(file).to_owned()
}

impl Project {
    pub fn set_text(&mut self, path: &Path, text: &str) {
        self.pending.insert(path.to_owned(), text.to_owned());
    }

    pub fn forget_workspace(&mut self) {
        self.workspace = None;
    }

    /// Takes in that the disk's `path` is another than before. Returns whether that may change any finding.
    pub fn follow_disk(&mut self, path: &Path) -> bool {
        let Some(workspace) = &self.workspace else { return true };
        if workspace.has_input(path) {
            if self.members.contains(path) {
                return false;
            }
            let is_clean = |source: &Source| source.damaged_at.is_none() && !source.is_utf16;
            if let Some(source) = Files::default().read(path).ok().filter(|source| is_clean(source)) {
                self.set_text(path, &source.text);
                return true;
            }
        }
        // A name without an extension may be a folder's, a `Kustomization` or a `.gitignore`.
        let may_matter = has_manifest_extension(path.as_os_str())
            || path.extension().is_none()
            || path.iter().any(|step| step == STORE)
            || workspace.has_input(path)
            || !workspace.uses([path].into_iter()).is_empty();
        if may_matter {
            self.forget_workspace();
        }
        may_matter
    }

    /// The workspace with the editor's present texts, or why there is none.
    pub fn workspace(
        &mut self,
        root: &Path,
        documents: &Documents,
        resolve: Resolve,
    ) -> Result<&mut Workspace, String> {
        let workspace = match self.workspace.take() {
            Some(workspace) => workspace,
            None => {
                let open = self.members.iter().filter_map(|path| documents.get(path));
                self.pending =
                    open.map(|document| (document.path().to_owned(), document.source.text.to_string())).collect();
                let options =
                    Options { paths: Vec::from_iter(root.exists().then(|| root.to_owned())), ..resolve(root)? };
                Workspace::open(options, Files::default()).map_err(|error| error.to_string())?.0
            }
        };
        let workspace = self.workspace.insert(workspace);
        if !self.pending.is_empty() {
            workspace.update(self.pending.clone().into_iter().collect()).map_err(|error| error.to_string())?;
            self.pending.clear();
        }
        Ok(workspace)
    }
}
