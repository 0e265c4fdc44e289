//! From the paths on a command line to the files that are read, and those that are left out.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::paths::{has_manifest_extension, is_shell_pipe};
use super::scope::{FolderTraits, MARKERS, Scope, Skip};
use crate::config::Config;

/// An ignored folder's files are counted only if it has no more entries than this. A larger one counts as one file.
const COUNTED_ENTRIES: usize = 2000;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The path as the user would type it, or `-`.
    pub name: PathBuf,
    /// The absolute path, with the links among its folders resolved.
    pub origin: PathBuf,
    /// The user named this file itself, and not a folder above it.
    pub is_named: bool,
    pub folder: Arc<FolderTraits>,
}

/// A file, or a folder with `files` in it, that is not read.
#[derive(Debug)]
pub(crate) struct Skipped {
    pub entry: Entry,
    pub why: Skip,
    pub files: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// In the order of the paths, and by name below each.
    pub entries: Vec<Entry>,
    pub skipped: Vec<Skipped>,
    /// A sentence for each path that could not be read.
    pub failures: Vec<String>,
    /// The absolute paths of the folders that were walked.
    pub folders: Vec<PathBuf>,
    /// Some folder has a `.tf` file.
    pub has_terraform: bool,
    /// The absolute paths of the `.gotmpl` files, which is what a helmfile with template code is called.
    pub go_templates: Vec<PathBuf>,
}

impl Listing {
    /// Whether the absolute `path` lies in a folder that was walked.
    pub fn covers(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }
}

/// Which files a walk takes. A file that is named is taken whatever it is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Take {
    /// `.yaml`, `.yml` and `.json` files, and those that `secrets` in `.ksp.yaml` names.
    Manifests,
    /// The same, with what git ignores or Go has vendored: a dump of a cluster is good state, and nothing to commit.
    IgnoredManifestsToo,
    #[cfg(feature = "ksp")]
    EveryFile,
}

impl Take {
    pub fn wants(self, origin: &Path, config: &Config) -> bool {
        match self {
            #[cfg(feature = "ksp")]
            Take::EveryFile => true,
            _ => {
                has_manifest_extension(origin.as_os_str())
                    || origin.as_os_str().as_encoded_bytes().ends_with(b"/Kustomization")
                    || !config.secrets.is_empty() && config.names_secret_file(origin)
            }
        }
    }
}

/// Lists the files at and below `paths`.
pub(crate) fn walk(paths: &[PathBuf], take: Take, config: &Config) -> Listing {
    let mut entries = Vec::new();
    let listing = walk_into(paths, take, config, &mut |entry| entries.push(entry));
    Listing { entries, ..listing }
}

#[cfg(feature = "ksp")]
pub(crate) fn walk_every_file(paths: &[PathBuf], config: &Config) -> Listing {
    walk(paths, Take::EveryFile, config)
}

/// Like [`walk`], but hands over each entry as it is found, so that reading need not wait for the end.
pub(super) fn walk_into(paths: &[PathBuf], take: Take, config: &Config, found: &mut dyn FnMut(Entry)) -> Listing {
    let top = if take == Take::IgnoredManifestsToo { Scope::default() } else { Scope::heeding_git() };
    let seen = (paths.len() > 1).then(HashSet::default);
    let (listing, links, scopes) = Default::default();
    let mut walker = Walker { take, config, top, found, listing, seen, links, scopes };
    for path in paths {
        if let Err(error) = walker.add_path(path) {
            walker.fail(path, &error);
        }
    }
    // A link into what is walked anyway adds nothing, and one to a folder above it would never end.
    while let Some((name, target)) = walker.links.pop() {
        if !walker.listing.folders.iter().any(|folder| target.starts_with(folder) || folder.starts_with(&target)) {
            walker.descend(name, target);
        }
    }
    walker.listing
}

struct Walker<'a> {
    take: Take,
    config: &'a Config,
    top: Scope,
    found: &'a mut dyn FnMut(Entry),
    listing: Listing,
    /// The files so far, where several paths may lead to one.
    seen: Option<HashSet<OsString>>,
    /// Links to folders, which are followed last: each with its name and its target.
    links: Vec<(PathBuf, PathBuf)>,
    /// The scopes of the folders of named files.
    scopes: HashMap<PathBuf, Scope>,
}

/// A folder that is being walked.
struct Level {
    name: PathBuf,
    origin: PathBuf,
    scope: Scope,
}

impl Walker<'_> {
    fn fail(&mut self, name: &Path, error: &io::Error) {
        self.listing.failures.push(format!("cannot read {}: {error}", or_dot(name).display()));
    }

    fn add(&mut self, entry: Entry, skip: Option<Skip>, files: usize) {
        if self.seen.as_mut().is_some_and(|seen| !seen.insert(entry.origin.clone().into())) {
            return;
        }
        match skip {
            Some(why) => self.listing.skipped.extend((files > 0).then_some(Skipped { entry, why, files })),
            None => (self.found)(entry),
        }
    }

    fn add_path(&mut self, path: &Path) -> io::Result<()> {
        if path == "-" {
            let origin = std::env::current_dir()?.join("-");
            self.add(Entry { name: path.into(), origin, is_named: true, folder: Arc::default() }, None, 1);
            return Ok(());
        }
        let name: PathBuf = path.components().filter(|component| component.as_os_str() != ".").collect();
        let kind = path.metadata()?.file_type();
        if kind.is_dir() {
            self.descend(name, path.canonicalize()?);
            return Ok(());
        }
        if !kind.is_file() && !is_shell_pipe(path) {
            return Err(io::Error::other("it is not a regular file; to check a stream, pipe it into `-`"));
        }
        let folder = or_dot(path.parent().unwrap_or(path)).canonicalize()?;
        let origin = folder.join(path.file_name().unwrap_or_default());
        // A file that is named is checked even if git ignores it.
        let scope = self.scopes.entry(folder).or_insert_with_key(|folder| Scope::default().down_to(folder));
        // A hook is given the files of `.ksp` too.
        let is_state = scope.is_own_folder() && self.take != Take::IgnoredManifestsToo;
        let (skip, folder) =
            (scope.skips(&origin, self.config).or(is_state.then_some(Skip::NotManifest)), scope.traits.clone());
        // A file that is called `-` is not standard input.
        let name = if name == Path::new("-") { path.into() } else { name };
        self.add(Entry { name, origin, is_named: true, folder }, skip, 1);
        Ok(())
    }

    fn descend(&mut self, name: PathBuf, origin: PathBuf) {
        let above = origin.parent().filter(|_| !origin.join(".git").exists()).map(|parent| self.top.down_to(parent));
        let scope = above.as_ref().unwrap_or(&self.top).start_walk(&origin);
        // Markers come first, since they bear on their neighbours.
        let mut children = WalkDir::new(or_dot(&name)).min_depth(1).sort_by(|a, b| order(a).cmp(&order(b))).into_iter();
        self.listing.folders.push(origin.clone());
        let mut levels = vec![Level { name, origin, scope }];
        while let Some(child) = children.next() {
            let child = match child {
                Ok(child) => child,
                Err(error) => {
                    let path = error.path().map(|path| path.strip_prefix(".").unwrap_or(path).to_owned());
                    let cause = error.into_io_error().unwrap_or(io::ErrorKind::Other.into());
                    self.fail(&path.unwrap_or_default(), &cause);
                    continue;
                }
            };
            levels.truncate(child.depth());
            let Some(level) = levels.last_mut() else { continue };
            match self.visit(&child, level) {
                Some(below) => levels.push(below),
                None if child.file_type().is_dir() => children.skip_current_dir(),
                None => {}
            }
        }
    }

    /// Returns the next level if `child` is a folder to go into.
    fn visit(&mut self, child: &DirEntry, Level { name, origin, scope }: &mut Level) -> Option<Level> {
        let (rank, own_name) = order(child);
        if let Some(marker) = MARKERS.get(rank) {
            scope.note(origin, marker);
        }
        // What `.ksp` holds is state, and is never deployed. A mounted volume keeps each file twice: under its name,
        // and in a folder that starts with two dots.
        if own_name == ".git" || own_name == ".ksp" || own_name.as_encoded_bytes().starts_with(b"..") {
            return None;
        }
        self.listing.has_terraform |= own_name.as_encoded_bytes().ends_with(b".tf");
        let (kind, origin) = (child.file_type(), join(origin, own_name));
        if own_name.as_encoded_bytes().ends_with(b".gotmpl") {
            self.listing.go_templates.push(origin.clone());
        }
        let is_wanted = self.take.wants(&origin, self.config);
        if kind.is_file() && !is_wanted {
            return None;
        }
        let mut entry = Entry { name: join(name, own_name), origin, is_named: false, folder: scope.traits.clone() };
        if kind.is_symlink() {
            Arc::make_mut(&mut entry.folder).same_settings_as = None;
        }
        let target = if kind.is_symlink() { entry.name.metadata().map(|target| target.file_type()) } else { Ok(kind) };
        match target {
            Ok(target) if target.is_dir() => match scope.leaves_out(&entry.origin, true, self.config) {
                Some(why) => self.add(entry, Some(why), if kind.is_dir() { count_files(child.path()) } else { 0 }),
                None if kind.is_symlink() => self.links.extend(entry.origin.canonicalize().map(|to| (entry.name, to))),
                None => {
                    return Some(Level { scope: scope.enter(&entry.origin), name: entry.name, origin: entry.origin });
                }
            },
            _ if !is_wanted => {}
            Ok(target) if target.is_file() => {
                let skip = scope.skips(&entry.origin, self.config);
                self.add(entry, skip, 1);
            }
            _ if let Some(why) = scope.leaves_out(&entry.origin, false, self.config) => self.add(entry, Some(why), 1),
            Ok(_) => self.add(entry, Some(Skip::NotRegular), 1),
            Err(error) => self.fail(&entry.name, &error),
        }
        None
    }
}

/// An entry's place among the markers, or after them, and its name.
fn order(entry: &DirEntry) -> (usize, &OsStr) {
    // `file_name` would parse the path, for each of a sort's comparisons.
    let path = entry.path().as_os_str().as_encoded_bytes();
    let name = &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..];
    let rank = MARKERS.iter().position(|marker| marker.as_bytes() == name).unwrap_or(MARKERS.len());
    (rank, std::os::unix::ffi::OsStrExt::from_bytes(name))
}

fn or_dot(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// `Path::join` would leave as much room again, which counts over many files.
fn join(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
    path.extend([folder.as_os_str(), name]);
    path
}

/// How many files a folder that is left out would have given.
fn count_files(folder: &Path) -> usize {
    let entries: Vec<DirEntry> =
        WalkDir::new(folder).min_depth(1).into_iter().flatten().take(COUNTED_ENTRIES + 1).collect();
    let is_manifest = |entry: &&DirEntry| !entry.file_type().is_dir() && has_manifest_extension(entry.file_name());
    if entries.len() > COUNTED_ENTRIES { 1 } else { entries.iter().filter(is_manifest).count() }
}
