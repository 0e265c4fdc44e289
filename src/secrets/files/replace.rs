//! Replacing the content of several files, all or none.
//!
//! Every new content is first written and synced beside its file, which is where a full disk shows. Only then are
//! the files renamed into place. So whenever the process dies, each file is whole: the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub(super) struct Replacement<'a> {
    pub path: &'a Path,
    /// What the file held when it was read. If it holds something else by now, nothing is replaced.
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}; {}", path.display(), outcome(stuck))]
pub(super) struct ReplaceError {
    path: PathBuf,
    cause: io::Error,
    /// Files that were replaced and could not be put back.
    stuck: Vec<PathBuf>,
}

fn outcome(stuck: &[PathBuf]) -> String {
    let names: Vec<_> = stuck.iter().map(|path| path.to_string_lossy()).collect();
    if names.is_empty() { "no file was changed".into() } else { format!("only {} changed", names.join(", ")) }
}

pub(super) fn replace_all(replacements: &[Replacement]) -> Result<(), ReplaceError> {
    let fail = |file: &Replacement, cause, stuck| ReplaceError { path: file.path.to_owned(), cause, stuck };
    let stage = |file| Staged::new(file, &file.new).map_err(|cause| fail(file, cause, Vec::new()));
    let staged: Vec<Staged> = replacements.iter().map(stage).collect::<Result<_, _>>()?;
    for (done, (file, staged)) in replacements.iter().zip(staged).enumerate() {
        if let Err(cause) = staged.swap(&file.old) {
            let undo = |file: &Replacement| Staged::new(file, &file.old)?.swap(&file.new);
            let stuck = replacements[..done].iter().filter(|file| undo(file).is_err());
            return Err(fail(file, cause, stuck.map(|file| file.path.to_owned()).collect()));
        }
    }
    Ok(())
}

/// New content beside its file, which is deleted unless it is swapped in.
struct Staged {
    temporary: TempPath,
    /// The file itself, so that a symbolic link to it stays a link.
    target: PathBuf,
}

impl Staged {
    fn new(file: &Replacement, content: &[u8]) -> io::Result<Staged> {
        let target = file.path.canonicalize()?;
        let metadata = fs::metadata(&target)?;
        let temporary = tempfile::Builder::new().prefix(".ksp-").suffix(".tmp").tempfile_in(folder_of(&target))?;
        let (mut handle, temporary) = temporary.into_parts();
        handle.write_all(content)?;
        // Only root can give a file away. For anyone else it becomes theirs, as it would in an editor.
        std::os::unix::fs::fchown(&handle, Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| std::os::unix::fs::fchown(&handle, None, Some(metadata.gid())))
            .ok();
        handle.set_permissions(metadata.permissions())?;
        handle.sync_all()?;
        Ok(Staged { temporary, target })
    }

    fn swap(self, expected: &[u8]) -> io::Result<()> {
        // Keeps another ksp out between the comparison and the rename, on file systems that have locks.
        let _lock = File::open(folder_of(&self.target)).inspect(|folder| drop(folder.lock()));
        if fs::read(&self.target)? != expected {
            return Err(io::Error::other("something else changed it in the meantime"));
        }
        Ok(self.temporary.persist(&self.target)?)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_undoes_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b"].map(|name| folder.path().join(name));
        fs::write(&paths[0], "old").unwrap();
        fs::write(&paths[1], "theirs").unwrap();
        let replacements =
            paths.each_ref().map(|path| Replacement { path, old: b"old".to_vec(), new: b"new".to_vec() });
        let error = replace_all(&replacements).unwrap_err().to_string();
        assert!(error.ends_with("changed it in the meantime; no file was changed"), "{error}");
        assert_eq!(paths.map(|path| fs::read_to_string(path).unwrap()), ["old", "theirs"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
