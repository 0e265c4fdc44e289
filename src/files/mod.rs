//! Where manifests come from: files and folders, kustomize builds, and git revisions.

pub(crate) mod classify;
pub(crate) mod git;
mod scope;
mod source;
mod walk;

use std::path::{Component, Path, PathBuf};

pub(crate) use scope::{KUSTOMIZATIONS, Site};
pub(crate) use source::{ReadError, Source};
#[cfg(feature = "ksp")]
pub(crate) use walk::walk_every_file;
pub(crate) use walk::{Entry, Listing, Skip, has_manifest_extension, walk, walk_all};

/// The folder at or above the absolute `start` that holds `.git`.
pub(crate) fn repository_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".git").exists())
}

/// Opening a pipe waits for a writer. Only those that the shell makes for `<(command)` are sure to have one.
pub(crate) fn is_shell_pipe(path: &Path) -> bool {
    ["/dev/fd", "/dev/stdin", "/proc/self/fd"].iter().any(|known| path.starts_with(known))
}

/// `path` with its `.` and `..` worked out, without asking the file system.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// The absolute `path` as it would be typed in the current folder.
pub(crate) fn from_here(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let shared = path.components().zip(here.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return path.to_owned();
    }
    let up = here.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
    if relative.as_os_str().is_empty() { ".".into() } else { relative }
}
