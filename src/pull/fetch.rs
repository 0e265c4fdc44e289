//! Bringing a chart, a repository or a file into the cache, unless it is no longer what the lock pins.

use std::io;
use std::path::{Component, Path};

use super::download::download;
use super::git::{File, Remote};
use super::helm::pull_chart;
use super::releases::release_of;
use crate::pulled::{Cache, LOCK_FILE, Lock, Pin, Source, SourceKind, sha256, write_whole};

pub(super) fn fetch(source: &Source, cache: &Cache, locked: &Lock) -> Result<Pin, String> {
    let path_of = |pin: &Pin| {
        check_against_lock(source, pin, locked)?;
        cache.path_of(source.kind, &pin.digest).ok_or("its digest is not valid".to_owned())
    };
    let unwritable = |error: io::Error| format!("cannot write into {}: {error}", cache.folder.display());
    if source.kind == SourceKind::Git {
        let remote = Remote::open(&source.url)?;
        let commit = remote.fetch(&source.version, false)?;
        let pin = Pin { version: commit.tag.clone(), digest: commit.id.clone() };
        let folder = path_of(&pin)?;
        if !folder.is_dir() {
            write_tree(&remote.files(&commit, |_| true)?, &folder).map_err(unwritable)?;
        }
        return Ok(pin);
    }
    let (bytes, version) = match source.kind {
        SourceKind::Chart => pull_chart(source)?,
        _ => (download(&source.url)?, release_in(&source.url).unwrap_or_default().to_owned()),
    };
    let pin = Pin { version, digest: format!("sha256:{}", sha256(&bytes)) };
    write_whole(&path_of(&pin)?, &bytes).map_err(unwritable)?;
    Ok(pin)
}

/// The step of a URL's path that names a whole release. `v1.2` may be a branch.
pub(super) fn release_in(url: &str) -> Option<&str> {
    let mut steps = url.split('?').next()?.split('/').skip(3);
    steps.find(|step| release_of(step, "").is_some() && step.split('.').count() == 3)
}

/// A release that has been published anew may have been tampered with.
pub(super) fn check_against_lock(source: &Source, pin: &Pin, locked: &Lock) -> Result<(), String> {
    let mut pins = locked.versions(source).map(|(_, pin)| pin);
    match pins.find(|old| !old.version.is_empty() && old.version == pin.version && old.digest != pin.digest) {
        None => Ok(()),
        Some(old) => Err(format!(
            "the digest of {} has changed from {} to {}, so it is refused; if you trust the new one, delete the entry \
             from .ksp/{LOCK_FILE}",
            pin.version, old.digest, pin.digest
        )),
    }
}

/// Makes `folder` at once, with the files that stay inside it.
fn write_tree(files: &[File], folder: &Path) -> io::Result<()> {
    let parent = folder.parent().unwrap_or(folder);
    std::fs::create_dir_all(parent)?;
    let staging = tempfile::tempdir_in(parent)?;
    let root = staging.path().canonicalize()?;
    let is_plain = |step: Component| matches!(step, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if !files.iter().all(|file| Path::new(&file.path).components().all(is_plain)) {
        return Err(io::Error::other("the repository has a path that leads out of it"));
    }
    // Every folder is made before the first link, so that nothing is written through one.
    for file in files {
        let path = root.join(&file.path);
        std::fs::create_dir_all(path.parent().unwrap_or(&root))?;
        if !file.is_link {
            std::fs::write(path, &file.bytes)?;
        }
    }
    let links = files.iter().filter(|file| file.is_link && !file.bytes.starts_with(b"/"));
    for link in links.clone() {
        std::os::unix::fs::symlink(&*String::from_utf8_lossy(&link.bytes), root.join(&link.path))?;
    }
    for path in links.map(|link| root.join(&link.path)) {
        if !path.canonicalize().is_ok_and(|target| target.starts_with(&root)) {
            std::fs::remove_file(path)?;
        }
    }
    // Another pull may have been faster.
    std::fs::rename(&root, folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
}
