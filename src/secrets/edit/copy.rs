//! The temporary plain copy, and the editor that the user changes it with.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use crate::document::quoted;
use crate::secrets::gpg::Plaintext;
use crate::secrets::{Failure, files};

const POLL: Duration = Duration::from_millis(20);
const INTERRUPTED: &str = "interrupted, so the file was not changed";

/// The plaintext, in a folder that only the user can enter. The whole folder is removed when this is dropped, and
/// with it the editor's swap and backup files.
pub(super) struct PrivateCopy {
    path: PathBuf,
    _folder: TempDir,
    /// Caught for as long as the copy exists, so that none of them ends the process before it is removed.
    signals: Signals,
}

impl PrivateCopy {
    pub fn new(original: &Path, text: &str) -> Result<PrivateCopy, Failure> {
        let signals = files::hold_signals()?;
        // The user's choice, and then places that are in memory, so that the plaintext never reaches a disk.
        let named = ["TMPDIR", "XDG_RUNTIME_DIR"].into_iter().filter_map(setting).map(PathBuf::from);
        let mut builder = tempfile::Builder::new();
        builder.prefix("ksp-edit-").permissions(fs::Permissions::from_mode(0o700));
        let folder = named.chain(["/dev/shm".into()]).find_map(|parent| builder.tempdir_in(parent).ok());
        let folder = folder.map_or_else(|| builder.tempdir(), Ok)?;
        let path = folder.path().join(original.file_name().unwrap_or_default());
        let file = fs::OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(PrivateCopy { path, _folder: folder, signals })
    }

    /// Runs the editor, and returns what it has left in the copy.
    pub fn edit(&mut self) -> Result<Plaintext, Failure> {
        // As for git, the setting is a shell command. The file's name is an argument to that, never a part of it.
        let editor = setting("VISUAL").or_else(|| setting("EDITOR")).unwrap_or("vi".into());
        // Where the editor can take the shell's place it does, so that it is the process which we may have to stop.
        let is_one_command = !editor.to_string_lossy().contains([';', '&', '|', '(', '=', '\n']);
        let exec = if is_one_command { "exec " } else { "" };
        let script = OsString::from_iter([exec.as_ref(), editor.as_os_str(), " \"$@\"".as_ref()]);
        let mut child = Command::new("sh").arg("-c").arg(script).arg("ksp").arg(&self.path).spawn()?;
        let status = loop {
            let status = child.try_wait()?;
            // Ctrl-C reaches the editor too, and what it means is the editor's to say.
            if self.signals.pending().any(|signal| [SIGTERM, SIGHUP].contains(&signal)) {
                child.kill().and_then(|()| child.wait())?;
                return Err(INTERRUPTED.into());
            }
            match status {
                Some(status) => break status,
                None => std::thread::sleep(POLL),
            }
        };
        if !status.success() {
            let editor = quoted(&editor.to_string_lossy());
            return Err(format!("the editor {editor} failed ({status}), so the file was not changed").into());
        }
        Ok(fs::read(&self.path).map_err(|error| format!("cannot read what the editor saved: {error}"))?.into())
    }

    /// Waits for a line from the terminal.
    pub fn wait_for_enter(&mut self) -> Result<(), Failure> {
        let answer = std::thread::spawn(|| std::io::stdin().read_line(&mut String::new()).is_ok_and(|read| read > 0));
        while !answer.is_finished() {
            if self.signals.pending().next().is_some() {
                return Err(INTERRUPTED.into());
            }
            std::thread::sleep(POLL);
        }
        if answer.join().unwrap_or(false) { Ok(()) } else { Err(INTERRUPTED.into()) }
    }
}

fn setting(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}
