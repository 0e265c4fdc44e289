//! One view of the files: the disk, perhaps under an editor's buffers, or a git revision.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use foldhash::{HashMap, HashSet};

use super::batch::Batch;
use super::input::Input;
use super::paths::{from_here, lies_in};
use super::revision::Revision;
use super::source::{Place, ReadError, Source};
use super::walk::Entry;
use crate::document::{FileId, Span};
use crate::process::PrivateFolder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// A regular file. Pipes and devices count as absent, since reading one could wait for ever.
    File,
    Folder,
}

/// Every read of a check goes through this. Paths are absolute, and have no `.` or `..` in them.
#[derive(Default)]
pub(crate) struct Files {
    revision: Option<Arc<Revision>>,
    /// What an editor holds and has not saved.
    buffers: RwLock<HashMap<OsString, Arc<Source>>>,
    known: RwLock<Known>,
}

/// What has been read so far. Keyed by bytes, which hash far faster than a path's components.
#[derive(Default)]
struct Known {
    by_path: HashMap<OsString, Arc<Source>>,
    by_id: HashMap<FileId, Arc<Source>>,
    /// Folders whose paths have no link in them.
    real_folders: HashSet<OsString>,
    terraform: HashMap<OsString, Arc<[Arc<Source>]>>,
    /// Folders that have no `.tf` file anywhere below.
    without_terraform: Vec<PathBuf>,
    go_templates: Vec<PathBuf>,
}

impl Files {
    /// The disk, with `buffers` in place of the files of their paths.
    pub fn with_buffers(buffers: impl IntoIterator<Item = Arc<Source>>) -> Files {
        let buffers = buffers.into_iter().map(|source| (source.origin.clone().into_os_string(), source)).collect();
        Files { buffers: RwLock::new(buffers), ..Files::default() }
    }

    /// Puts `source` in place of the file of its path, and lets go of the text that stood there.
    pub fn set_buffer(&self, source: Arc<Source>) {
        let path = source.origin.clone().into_os_string();
        self.buffers.write().unwrap_or_else(PoisonError::into_inner).insert(path.clone(), source.clone());
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(old) = known.by_path.insert(path, source.clone()) {
            known.by_id.remove(&old.id);
        }
        known.by_id.insert(source.id, source);
    }

    pub fn buffers(&self) -> Vec<Arc<Source>> {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    fn buffer(&self, path: &Path) -> Option<Arc<Source>> {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner).get(path.as_os_str()).cloned()
    }

    /// The files as a checkout of `revision` would give them.
    pub fn at_revision(revision: Arc<Revision>) -> Files {
        Files { revision: Some(revision), ..Files::default() }
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The text of a file. Each is read once, so that all who ask share one [`Source`].
    pub fn read(&self, path: &Path) -> Result<Arc<Source>, ReadError> {
        if let Some(source) = self.known().by_path.get(path.as_os_str()) {
            return Ok(source.clone());
        }
        let source = match self.buffer(path) {
            Some(buffer) => buffer,
            None => Arc::new(Source::new(from_here(path), path.to_owned(), self.bytes(path)?)),
        };
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        let source = known.by_path.entry(path.into()).or_insert(source).clone();
        known.by_id.insert(source.id, source.clone());
        Ok(source)
    }

    /// Reads a file that a walk has found or the user has named, which may be a pipe. It is not kept: see [`Self::keep`].
    pub fn read_listed(&self, entry: Entry, batch: &mut Batch) -> Result<Input, Box<(Entry, ReadError)>> {
        if let Some(buffer) = self.buffer(&entry.origin) {
            return Ok(Input::new(buffer, entry.folder));
        }
        match batch.read(&entry.name) {
            Ok(bytes) => Ok(Input::new(Arc::new(Source::new(entry.name, entry.origin, bytes)), entry.folder)),
            Err(error) => Err(Box::new((entry, error))),
        }
    }

    /// Has later reads answered with `sources`, whose folders' paths have no link in them.
    pub fn keep<'a>(&self, sources: impl IntoIterator<Item = &'a Arc<Source>>) {
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        for source in sources {
            known.by_path.entry(source.origin.clone().into()).or_insert_with(|| source.clone());
            known.by_id.insert(source.id, source.clone());
            for folder in source.origin.ancestors().skip(1) {
                if known.real_folders.contains(folder.as_os_str()) {
                    break;
                }
                known.real_folders.insert(folder.into());
            }
        }
    }

    /// The content of a file as it is, for where it need not be text.
    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if let Some(buffer) = self.buffer(path) {
            return Ok(buffer.text.as_bytes().to_vec());
        }
        match (self.kind(path), self.revision_of(path)) {
            (Some(FileKind::File), Some(revision)) => revision.bytes(path),
            (Some(FileKind::File), None) => Source::bytes(path),
            (Some(FileKind::Folder), _) => Err(io::Error::from(io::ErrorKind::IsADirectory).into()),
            (None, _) => Err(io::Error::from(io::ErrorKind::NotFound).into()),
        }
    }

    /// The text that [`Self::read`] has given, or [`Self::keep`] has got, under this id.
    pub fn source(&self, id: FileId) -> Option<Arc<Source>> {
        self.known().by_id.get(&id).cloned()
    }

    pub fn place(&self, id: FileId, span: Span) -> Option<Place> {
        Some(Place { source: self.source(id)?, span })
    }

    /// What lies at `path`, with links followed.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        let known = self.known();
        if known.by_path.contains_key(path.as_os_str()) || self.buffer(path).is_some() {
            return Some(FileKind::File);
        }
        if known.real_folders.contains(path.as_os_str()) {
            return Some(FileKind::Folder);
        }
        drop(known);
        let real = match self.revision_of(path) {
            Some(revision) => match revision.real_path(path)? {
                inside if inside.starts_with(revision.root()) => {
                    return Some(if revision.has_file(&inside) { FileKind::File } else { FileKind::Folder });
                }
                outside => outside.metadata(),
            },
            None => path.metadata(),
        };
        let kind = real.ok()?.file_type();
        kind.is_dir().then_some(FileKind::Folder).or(kind.is_file().then_some(FileKind::File))
    }

    /// `path` with its links resolved, if it exists.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        if self.known().real_folders.contains(path.as_os_str()) || self.buffer(path).is_some() {
            return Some(path.to_owned());
        }
        self.revision_of(path).map_or_else(|| path.canonicalize().ok(), |revision| revision.real_path(path))
    }

    /// Every file below `folder`, sorted, whatever its name and whether or not git ignores it.
    pub fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = match self.revision_of(folder) {
            Some(revision) => revision.files_below(folder).map(Path::to_owned).collect(),
            None => {
                let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
                let entries = entries.filter_entry(|entry| entry.file_name() != ".git").flatten();
                entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
            }
        };
        paths.extend(self.buffers().iter().map(|buffer| buffer.origin.clone()).filter(|path| path.starts_with(folder)));
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// Spares looking for `.tf` files below `folders`, where a walk has found none.
    pub(super) fn rule_out_terraform(&self, folders: &[PathBuf]) {
        self.known.write().unwrap_or_else(PoisonError::into_inner).without_terraform.extend_from_slice(folders);
    }

    pub(super) fn note_go_templates(&self, paths: &[PathBuf]) {
        self.known.write().unwrap_or_else(PoisonError::into_inner).go_templates.extend_from_slice(paths);
    }

    /// The `.gotmpl` files that the walks have passed.
    pub fn go_templates(&self) -> Vec<PathBuf> {
        self.known().go_templates.clone()
    }

    /// The `.tf` files that the disk has in `folder`.
    pub(super) fn terraform_in(&self, folder: &Path) -> Arc<[Arc<Source>]> {
        if self.known().without_terraform.iter().any(|walked| lies_in(folder, walked)) {
            return Arc::default();
        }
        if let Some(modules) = self.known().terraform.get(folder.as_os_str()) {
            return modules.clone();
        }
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|child| child.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "tf"));
        let modules: Arc<[_]> = paths.filter_map(|path| self.read(&path).ok()).collect();
        self.known.write().unwrap_or_else(PoisonError::into_inner).terraform.insert(folder.into(), modules.clone());
        modules
    }

    /// Makes `paths` readable by another program. Unless the disk has them as they are here, they are copied.
    pub fn on_disk<'a>(&self, paths: impl Iterator<Item = &'a Path> + Clone) -> io::Result<Checkout> {
        if self.revision.is_none() && paths.clone().all(|path| self.buffer(path).is_none()) {
            return Ok(Checkout(None));
        }
        let checkout = Checkout(Some(PrivateFolder::new()?));
        // What is missing here stays missing there, for the program to complain about.
        for (path, bytes) in paths.filter_map(|path| Some((checkout.path_of(path), self.bytes(path).ok()?))) {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            std::fs::write(path, bytes)?;
        }
        Ok(checkout)
    }

    /// What lies outside the repository has no history, and is read from the disk.
    fn revision_of(&self, path: &Path) -> Option<&Revision> {
        self.revision.as_deref().filter(|revision| path.starts_with(revision.root()))
    }
}

/// Files where another program can read them. A copy is private, and is removed with this.
pub(crate) struct Checkout(Option<PrivateFolder>);

impl Checkout {
    /// Where the program finds the absolute `path`.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        match &self.0 {
            Some(copy) => copy.path().join(path.strip_prefix("/").unwrap_or(path)),
            None => path.to_owned(),
        }
    }
}
