//! From the paths on a command line to a sorted list of files, and a count of those left out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::paths::has_manifest_extension;
use super::scope::{Scope, Site};
use crate::config::Config;

/// An ignored folder's files are counted only if it has no more entries than this. A larger one counts as one file.
const COUNTED_ENTRIES: usize = 2000;

/// Why a file is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skip {
    NotManifest,
    Template,
    Ignored,
    Excluded,
    NotRegular,
    #[cfg(feature = "ksp")]
    UnusedPart,
}

impl Skip {
    /// Follows a number of files in the summary.
    pub fn words(self) -> &'static str {
        match self {
            Skip::NotManifest => "with no Kubernetes object",
            Skip::Template => "templated",
            Skip::Ignored => "ignored by git",
            Skip::Excluded => "excluded",
            Skip::NotRegular => "not regular",
            #[cfg(feature = "ksp")]
            Skip::UnusedPart => "left out of a kustomization",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The path as the user would type it, or `-`.
    pub name: PathBuf,
    /// The absolute path, with the links among its folders resolved.
    pub origin: PathBuf,
    /// The user named this file itself, and not a folder above it.
    pub is_named: bool,
    pub site: Site,
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// In the order of the paths, and by name below each.
    pub entries: Vec<Entry>,
    pub skipped: BTreeMap<Skip, usize>,
    /// A sentence for each path that could not be read.
    pub failures: Vec<String>,
    /// The absolute paths of the folders that were named.
    pub folders: Vec<PathBuf>,
    /// Links to folders, which are followed last: each with its name and its target.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Listing {
    fn skip(&mut self, why: Skip, files: usize) {
        if files > 0 {
            *self.skipped.entry(why).or_default() += files;
        }
    }

    fn add(&mut self, name: PathBuf, origin: PathBuf, is_named: bool, scope: &Scope, config: &Config) {
        match scope.skips(&origin, config) {
            Some(why) => self.skip(why, 1),
            None => self.entries.push(Entry { name, origin, is_named, site: scope.site.clone() }),
        }
    }

    fn fail(&mut self, name: &Path, error: &io::Error) {
        self.failures.push(format!("cannot read {}: {error}", or_dot(name).display()));
    }

    fn append(&mut self, mut other: Listing) {
        self.entries.append(&mut other.entries);
        self.failures.append(&mut other.failures);
        self.links.append(&mut other.links);
        other.skipped.into_iter().for_each(|(why, files)| self.skip(why, files));
    }

    /// Whether the absolute `path` lies in a folder that was walked.
    pub fn covers(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }
}

/// Lists the `.yaml`, `.yml` and `.json` files below the folders among `paths`, and the other paths whatever their name.
pub(crate) fn walk(paths: &[PathBuf], config: &Config) -> Listing {
    list(paths, config, &Scope::heeding_git())
}

/// The same, with the files of every name.
#[cfg(feature = "ksp")]
pub(crate) fn walk_every_file(paths: &[PathBuf], config: &Config) -> Listing {
    let mut top = Scope::heeding_git();
    top.takes_any_name = true;
    list(paths, config, &top)
}

/// Like [`walk`], with what git ignores: a dump of a cluster is good state, and nothing to commit.
pub(crate) fn walk_all(paths: &[PathBuf]) -> Listing {
    list(paths, &Config::default(), &Scope::default())
}

fn list(paths: &[PathBuf], config: &Config, top: &Scope) -> Listing {
    let (mut listing, mut scopes) = (Listing::default(), HashMap::new());
    for path in paths {
        if let Err(error) = add_path(path, config, top, &mut scopes, &mut listing) {
            listing.fail(path, &error);
        }
    }
    // A link into what is walked anyway adds nothing, and one to a folder above it would never end.
    while let Some((name, target)) = listing.links.pop() {
        if !listing.covers(&target) && !listing.folders.iter().any(|folder| folder.starts_with(&target)) {
            listing.append(descend(&name, &target, top, config));
            listing.folders.push(target);
        }
    }
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        listing.entries.retain(|entry| seen.insert(entry.origin.clone()));
    }
    listing
}

fn add_path(
    path: &Path,
    config: &Config,
    top: &Scope,
    scopes: &mut HashMap<PathBuf, Scope>,
    listing: &mut Listing,
) -> io::Result<()> {
    if path == "-" {
        let origin = std::env::current_dir()?.join("-");
        listing.entries.push(Entry { name: path.into(), origin, is_named: true, site: Site::default() });
        return Ok(());
    }
    let name: PathBuf = path.components().filter(|component| component.as_os_str() != ".").collect();
    let kind = path.metadata()?.file_type();
    if kind.is_dir() {
        let origin = path.canonicalize()?;
        let above = origin.parent().filter(|_| !origin.join(".git").exists()).map(|parent| top.down_to(parent));
        listing.append(descend(&name, &origin, above.as_ref().unwrap_or(top), config));
        listing.folders.push(origin);
        return Ok(());
    }
    if !kind.is_file() && !super::is_shell_pipe(path) {
        return Err(io::Error::other("it is not a regular file; to check a stream, pipe it into `-`"));
    }
    let folder = or_dot(path.parent().unwrap_or(path)).canonicalize()?;
    let origin = folder.join(path.file_name().unwrap_or_default());
    // A file that is named is checked even if git ignores it.
    let scope = scopes.entry(folder).or_insert_with_key(|folder| Scope::default().down_to(folder));
    // A file that is called `-` is not standard input.
    listing.add(if name == Path::new("-") { path.into() } else { name }, origin, true, scope, config);
    Ok(())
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

fn children(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let children = folder.read_dir()?.map(|child| child.and_then(|child| Ok((child.file_name(), child.file_type()?))));
    let mut children = children.collect::<io::Result<Vec<_>>>()?;
    children.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(children)
}

fn descend(name: &Path, origin: &Path, above: &Scope, config: &Config) -> Listing {
    let mut listing = Listing::default();
    let children = match children(or_dot(name)) {
        Ok(children) => children,
        Err(error) => {
            listing.fail(name, &error);
            return listing;
        }
    };
    let scope = above.enter(origin, |wanted| children.iter().any(|(child, _)| child == wanted));
    let visit = |listing: &mut Listing, (child, kind): &(OsString, FileType)| {
        let is_wanted = scope.takes_any_name || has_manifest_extension(child) || child == "Kustomization";
        // A mounted volume keeps each file twice: under its name, and in a folder that starts with two dots.
        if kind.is_file() && !is_wanted || child == ".git" || child.as_encoded_bytes().starts_with(b"..") {
            return;
        }
        let (name, origin) = (join(name, child), join(origin, child));
        let target = if kind.is_symlink() { name.metadata().map(|target| target.file_type()) } else { Ok(*kind) };
        match target {
            Ok(target) if target.is_dir() => match scope.leaves_out(&origin, true, config) {
                Some(why) => listing.skip(why, count_files(&name, kind)),
                None if kind.is_symlink() => listing.links.extend(origin.canonicalize().map(|target| (name, target))),
                None => listing.append(descend(&name, &origin, &scope, config)),
            },
            _ if !is_wanted => {}
            Ok(target) if target.is_file() => listing.add(name, origin, false, &scope, config),
            _ if let Some(why) = scope.leaves_out(&origin, false, config) => listing.skip(why, 1),
            Ok(_) => listing.skip(Skip::NotRegular, 1),
            Err(error) => listing.fail(&name, &error),
        }
    };
    if children.iter().filter(|(_, kind)| kind.is_dir()).count() < 2 {
        children.iter().for_each(|child| visit(&mut listing, child));
        return listing;
    }
    let parts = children.par_iter().fold(Listing::default, |mut part, child| {
        visit(&mut part, child);
        part
    });
    parts.collect::<Vec<_>>().into_iter().for_each(|part| listing.append(part));
    listing
}

/// How many files a folder that is left out would have given.
fn count_files(folder: &Path, kind: &FileType) -> usize {
    let (mut pending, mut entries, mut files) = (Vec::from_iter(kind.is_dir().then(|| folder.to_owned())), 0, 0);
    while let Some(folder) = pending.pop() {
        for (child, kind) in children(&folder).unwrap_or_default() {
            entries += 1;
            files += usize::from(!kind.is_dir() && has_manifest_extension(&child));
            pending.extend(kind.is_dir().then(|| folder.join(child)));
        }
        if entries > COUNTED_ENTRIES {
            return 1;
        }
    }
    files
}
