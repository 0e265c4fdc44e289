//! A kustomization with what Flux or Argo CD adds to it. Each of its nodes keeps the line that it came from.

use std::path::{Path, PathBuf};

use super::repository::Repository;
use crate::builders::build::{Build, Extent, Remark, Role};
use crate::builders::kustomize::Kustomize;
use crate::builders::overlays::files_of;
use crate::document::{Document, New, Node, NodeId};
use crate::files::{FileKind, normalize};
use crate::finding::Severity;
use crate::yaml;

pub(super) struct Composed {
    pub folder: PathBuf,
    pub document: Document,
    /// The folder's own kustomization, if it has one.
    pub root: Option<PathBuf>,
    /// That file does not parse, which kustomize says better than we could.
    is_unreadable: bool,
    /// The files and folders that have been added.
    added: Vec<(PathBuf, Role)>,
    pub remarks: Vec<Remark>,
}

impl Composed {
    pub fn at(folder: &Path, repository: &Repository) -> Composed {
        let (folder, document) = (folder.to_owned(), Document::new(New::MAP));
        let mut composed =
            Composed { folder, document, root: None, is_unreadable: false, added: Vec::new(), remarks: Vec::new() };
        let Some(written) = repository.kustomize.kustomization(&composed.folder) else { return composed };
        let source = &written.source;
        composed.root = Some(source.origin.clone());
        match yaml::split(&source.text).into_iter().find_map(|piece| piece.parse(&source.text).transpose()) {
            Some(Ok(parsed)) if parsed.document.root().is_map() => {
                composed.document = parsed.document;
                composed.document.stamp(source.id);
            }
            Some(_) => composed.is_unreadable = true,
            None => {}
        }
        composed
    }

    pub fn is_written(&self) -> bool {
        self.root.is_some()
    }

    pub fn set<'a>(&mut self, field: &str, value: impl Into<New<'a>>) {
        self.document.set(self.document.root_id(), field, value);
    }

    /// Adds an item to one of the kustomization's lists.
    pub fn push<'a>(&mut self, field: &str, item: impl Into<New<'a>>) -> NodeId {
        let list = self.document.set_default(self.document.root_id(), field, New::LIST);
        self.document.push(list, item)
    }

    /// Adds the absolute `path` to a list. `cause` is the setting that has brought it in.
    pub fn add_path(&mut self, field: &str, path: &Path, role: Role, cause: Node) {
        let entry =
            self.push(field, &*Path::new(".").join(path.strip_prefix(&self.folder).unwrap_or(path)).to_string_lossy());
        self.document.set_origin(entry, cause.origin());
        self.added.push((path.to_owned(), role));
    }

    pub fn add_patch(&mut self, patch: Node) {
        self.push("patches", patch);
        self.added.extend(patch.get("path").as_str().map(|path| (normalize(&self.folder.join(path)), Role::Patch)));
    }

    /// Adds a component, unless there is no such folder.
    pub fn add_component(&mut self, entry: Node, repository: &Repository) -> bool {
        let files = repository.files();
        let folder = files.real_path(&normalize(&self.folder.join(entry.str())));
        let Some(folder) = folder.filter(|folder| files.kind(folder) == Some(FileKind::Folder)) else { return false };
        self.push("components", entry);
        self.added.push((folder, Role::Folder));
        true
    }

    /// Every file that the build reads.
    pub fn files(&self, kustomize: &Kustomize) -> Vec<(PathBuf, Role)> {
        let (folders, files): (Vec<_>, Vec<_>) = self.added.iter().partition(|(_, role)| *role == Role::Folder);
        let folders = folders.into_iter().map(|(path, _)| path.as_path()).chain([self.folder.as_path()]);
        files_of(kustomize, folders).into_iter().chain(files.into_iter().cloned()).collect()
    }

    pub fn build(&self, kustomize: &Kustomize) -> Build {
        let has_content = self.document.root().entries().any(|(key, value)| !value.is_empty() && key != "metadata");
        let mut build = match () {
            _ if self.remarks.iter().any(|remark| remark.finding.severity == Severity::Error) => {
                Build { extent: Extent::Failed, ..Build::default() }
            }
            _ if self.is_unreadable => kustomize.build(&self.folder),
            _ if has_content => kustomize.build_as(&self.folder, &self.document),
            // kustomize refuses an empty kustomization, and Flux does not.
            _ => Build::default(),
        };
        build.remarks.extend(self.remarks.iter().cloned());
        build
    }
}
