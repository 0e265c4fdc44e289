//! The temporary plain copy, and the editor that the user changes it with.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGTERM};
use signal_hook::iterator::Signals;

use crate::document::quoted;
use crate::process::PrivateFolder;
use crate::secrets::files;
use crate::secrets::run::Failure;
use crate::secrets::scheme::Plaintext;

const POLL: Duration = Duration::from_millis(20);
/// Keeps vim from saving registers, searches, undo steps, swap files and backups, all of which would hold the plaintext.
/// The last ones are set as the file is read and written, since a vimrc runs after `--cmd`.
const VIM_ARGUMENTS: [&str; 5] =
    ["-i", "NONE", "-n", "--cmd", "silent! autocmd BufReadPre,BufWritePre * set noundofile nobackup nowritebackup"];
const INTERRUPTED: &str = "interrupted, so the file was not changed";

/// The plaintext, in a folder that only the user can enter. The whole folder is removed when this is dropped, and
/// with it the editor's swap and backup files.
pub(super) struct PrivateCopy {
    path: PathBuf,
    _folder: PrivateFolder,
    /// Caught for as long as the copy exists, so that none of them ends the process before it is removed.
    signals: Signals,
}

impl PrivateCopy {
    pub fn new(original: &Path, content: &[u8]) -> Result<PrivateCopy, Failure> {
        let signals = files::hold_signals()?;
        // Places that are in memory come first, so that the plaintext never reaches a disk.
        let mut in_memory = setting("XDG_RUNTIME_DIR").map(PathBuf::from).into_iter().chain(["/dev/shm".into()]);
        let folder = in_memory.find_map(|parent| PrivateFolder::inside(&parent).ok());
        let folder = folder.map_or_else(|| PrivateFolder::inside(&outside_of_repositories()), Ok)?;
        let path = folder.path().join(original.file_name().unwrap_or_default());
        let file = fs::OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(content))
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
        let arguments = if is_vim(&editor.to_string_lossy()) { &VIM_ARGUMENTS[..] } else { &[] };
        let mut child = Command::new("sh").arg("-c").arg(script).arg("ksp").args(arguments).arg(&self.path).spawn()?;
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

/// The temporary folder, unless `git add` could take files from there.
fn outside_of_repositories() -> PathBuf {
    let usual = std::env::temp_dir();
    if usual.canonicalize().is_ok_and(|real| crate::files::repository_root(&real).is_some()) {
        "/tmp".into()
    } else {
        usual
    }
}

/// Whether a command runs vim or Neovim, perhaps through a link such as `vi` or `editor`.
fn is_vim(command: &str) -> bool {
    let is_prefix = |word: &&str| word.contains('=') || ["env", "exec", "command"].contains(word);
    let program =
        command.split_whitespace().find(|word| !is_prefix(word)).unwrap_or_default().trim_matches(['"', '\'']);
    let folders = setting("PATH").unwrap_or_default();
    let real =
        std::env::split_paths(&folders).chain([".".into()]).find_map(|folder| folder.join(program).canonicalize().ok());
    let is_called_vim = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ["vim", "nvim", "gvim", "mvim", "rvim", "vimx"].contains(&name.split('.').next().unwrap_or_default())
    };
    is_called_vim(Path::new(program)) || real.is_some_and(|path| is_called_vim(&path))
}

fn setting(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}
