//! Replacing the content of several files, all or none.
//!
//! Every new content is first written and synced beside its file, which is where a full disk shows. Only then are
//! the files renamed into place. So whenever the process dies, each file is whole: the old one or the new one.
//! What was decrypted never gets a temporary name, under which `git add -A` would take it: see [`put_unnamed`].

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use tempfile::{NamedTempFile, TempPath};

use super::paths::real_path;

const ONLY_THE_OWNER: u32 = 0o600;

pub(crate) struct Replacement<'a> {
    pub path: &'a Path,
    /// What the file held when it was read, if it existed. If that is otherwise by now, nothing is replaced.
    pub old: Option<&'a [u8]>,
    pub new: &'a [u8],
    /// The new content is decrypted, so only its owner may read it.
    pub is_plain: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}; {}", path.display(), outcome(stuck))]
struct ReplaceError {
    path: PathBuf,
    cause: io::Error,
    /// Files that were replaced and could not be put back.
    stuck: Vec<PathBuf>,
}

fn outcome(stuck: &[PathBuf]) -> String {
    let names: Vec<_> = stuck.iter().map(|path| path.to_string_lossy()).collect();
    if names.is_empty() { "no file was changed".into() } else { format!("only {} changed", names.join(", ")) }
}

/// Keeps signals from ending the process before it has cleaned up. A write past `ulimit -f` then fails like any other.
pub(crate) fn hold_signals() -> io::Result<Signals> {
    Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ])
}

pub(crate) fn replace_all(replacements: &[Replacement]) -> io::Result<()> {
    // A Ctrl-C waits until no file is half done and no temporary one is left.
    let mut signals = hold_signals()?;
    let result = stage_and_swap(replacements);
    for signal in signals.pending().filter(|&signal| signal != SIGXFSZ) {
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    result.map_err(io::Error::other)
}

fn stage_and_swap(replacements: &[Replacement]) -> Result<(), ReplaceError> {
    let fail = |file: &Replacement, cause, stuck| ReplaceError { path: file.path.to_owned(), cause, stuck };
    let stage = |file| Staged::new(file).map_err(|cause| fail(file, cause, Vec::new()));
    let mut staged: Vec<Staged> = replacements.iter().map(stage).collect::<Result<_, _>>()?;
    for index in 0..staged.len() {
        if let Err(cause) = staged[index].swap() {
            let stuck = staged[..index].iter().filter(|done| done.undo().is_err());
            return Err(fail(&replacements[index], cause, stuck.map(|done| done.file.path.to_owned()).collect()));
        }
    }
    Ok(())
}

struct Staged<'a> {
    file: &'a Replacement<'a>,
    /// The file itself, so that a symbolic link to it stays a link.
    target: PathBuf,
    metadata: Option<fs::Metadata>,
    /// The new content beside its file, which is deleted unless it is swapped in. Plaintext has none.
    temporary: Option<TempPath>,
}

impl<'a> Staged<'a> {
    fn new(file: &'a Replacement) -> io::Result<Staged<'a>> {
        let target = real_path(file.path);
        let metadata = file.old.map(|_| fs::metadata(&target)).transpose()?;
        let mut staged = Staged { file, target, metadata, temporary: None };
        if !file.is_plain {
            fs::create_dir_all(folder_of(&staged.target))?;
            let (mut handle, temporary) = temporary_beside(&staged.target)?.into_parts();
            staged.fill(&mut handle, file.new, false)?;
            staged.temporary = Some(temporary);
        }
        Ok(staged)
    }

    /// Writes `content`, and gives it the owner and the mode of the file that it is for.
    fn fill(&self, handle: &mut File, content: &[u8], is_private: bool) -> io::Result<()> {
        if let Some(metadata) = &self.metadata {
            // Only root can give a file away. For anyone else it becomes theirs, as it would in an editor.
            std::os::unix::fs::fchown(&*handle, Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| std::os::unix::fs::fchown(&*handle, None, Some(metadata.gid())))
                .ok();
            handle.set_permissions(if is_private {
                Permissions::from_mode(ONLY_THE_OWNER)
            } else {
                metadata.permissions()
            })?;
        }
        handle.write_all(content)?;
        handle.sync_all()
    }

    fn swap(&mut self) -> io::Result<()> {
        let _lock = self.lock_if_it_holds(self.file.old)?;
        match self.temporary.take() {
            Some(temporary) => Ok(temporary.persist(&self.target)?),
            None => put_unnamed(&self.target, |handle| self.fill(handle, self.file.new, true)),
        }
    }

    /// Of the old content and the new, one may be plaintext. It is the one that must get no temporary name.
    fn undo(&self) -> io::Result<()> {
        let _lock = self.lock_if_it_holds(Some(self.file.new))?;
        let Some(old) = self.file.old else { return fs::remove_file(&self.target) };
        if !self.file.is_plain {
            return put_unnamed(&self.target, |handle| self.fill(handle, old, false));
        }
        let (mut handle, temporary) = temporary_beside(&self.target)?.into_parts();
        self.fill(&mut handle, old, false)?;
        Ok(temporary.persist(&self.target)?)
    }

    /// Keeps another ksp out between the comparison and the rename, on file systems that have locks.
    fn lock_if_it_holds(&self, expected: Option<&[u8]>) -> io::Result<Option<File>> {
        let lock = File::open(folder_of(&self.target)).ok().inspect(|folder| drop(folder.lock()));
        if fs::read(&self.target).ok().as_deref() != expected {
            return Err(io::Error::other("something else changed it in the meantime"));
        }
        Ok(lock)
    }
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    // The mode of a new file. The umask narrows it.
    let permissions = Permissions::from_mode(0o666);
    tempfile::Builder::new().prefix(".ksp-").suffix(".tmp").permissions(permissions).tempfile_in(folder_of(target))
}

/// Replaces `target`, which holds ciphertext, with content that never has another name.
///
/// No system call puts a nameless file in another's place. So the old file steps aside for a moment, and if the
/// process dies just then, that is what it leaves under a temporary name.
fn put_unnamed(target: &Path, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<()> {
    let unnamed =
        unnamed::create(folder_of(target)).map(|mut handle| fill(&mut handle).map(|()| handle)).transpose()?;
    let aside = temporary_beside(target)?.into_temp_path();
    fs::rename(target, &aside)?;
    if unnamed.is_some_and(|handle| unnamed::link(&handle, target)) {
        return Ok(());
    }
    let created = File::options().write(true).create_new(true).mode(ONLY_THE_OWNER).open(target);
    let written = created.and_then(|mut handle| fill(&mut handle));
    if written.is_err() {
        fs::rename(aside.keep()?, target)?;
    }
    written
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::ffi::CString;
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    /// A file without a name, if the folder's file system has such.
    pub fn create(folder: &Path) -> Option<File> {
        File::options().write(true).custom_flags(libc::O_TMPFILE).mode(super::ONLY_THE_OWNER).open(folder).ok()
    }

    pub fn link(file: &File, name: &Path) -> bool {
        let from = CString::new(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let (Ok(from), Ok(to)) = (from, CString::new(name.as_os_str().as_bytes())) else { return false };
        // SAFETY: both pointers are to C strings that outlive the call. The standard library's link does not follow.
        #[allow(unsafe_code)]
        let status = unsafe {
            libc::linkat(libc::AT_FDCWD, from.as_ptr(), libc::AT_FDCWD, to.as_ptr(), libc::AT_SYMLINK_FOLLOW)
        };
        status == 0
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    pub fn create(_: &std::path::Path) -> Option<std::fs::File> {
        None
    }

    pub fn link(_: &std::fs::File, _: &std::path::Path) -> bool {
        false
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
        for is_plain in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let paths = ["a", "b"].map(|name| folder.path().join(name));
            fs::write(&paths[0], "old").unwrap();
            fs::write(&paths[1], "theirs").unwrap();
            let created = folder.path().join("new");
            let mut replacements = vec![Replacement { path: &created, old: None, new: b"new", is_plain: false }];
            replacements.extend(paths.iter().map(|path| Replacement {
                path,
                old: Some(b"old"),
                new: b"new",
                is_plain,
            }));
            let error = replace_all(&replacements).unwrap_err().to_string();
            assert!(error.ends_with("changed it in the meantime; no file was changed"), "{error}");
            assert_eq!(paths.each_ref().map(|path| fs::read_to_string(path).unwrap()), ["old", "theirs"]);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        }
    }
}
