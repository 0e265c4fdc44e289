//! `ksp gpg edit`.

use std::ffi::OsString;
use std::fs;
use std::io::{IsTerminal, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

use super::Failure;
use super::files::{self, Target};
use super::keys::Keys;
use super::terminal::{count, note};
use crate::document::quoted;
use crate::secrets::gpg::Plaintext;
use crate::secrets::stored::{Lookalike, Problem, Stored};
use crate::secrets::workflow::{Job, Rewritten, Seen};

const POLL: Duration = Duration::from_millis(20);

pub(super) fn run(target: &Target, mut keys: Keys) -> Result<(), Failure> {
    if files::is_stdin(&target.path) {
        return Err("standard input cannot be edited, so name a file".into());
    }
    // Before the editor opens, so that nobody edits in vain.
    for secret in target.file.own_secrets() {
        let blame = |error| target.blame(&Problem::new(secret.line, format!("a changed value {error}")));
        keys.recipients(target, secret).map_err(blame)?;
    }
    let sealed = keys.work(target, |job| job.encrypt())?;
    let mut seen = Seen::default();
    let shown = Job::new(&sealed.file, &mut keys.cipher(target)).open(&mut seen);
    let shown = shown.map_err(|problem| target.blame(&problem))?.file;

    let mut copy = PrivateCopy::new(&target.path, &shown.text)?;
    let mut refused = None;
    let result = loop {
        let edited = copy.edit()?;
        if *edited == shown.text.as_bytes() {
            break sealed;
        }
        let problem = match close(target, &edited, &seen, &mut keys) {
            Ok(result) => break result,
            Err(problem) => target.blame(&problem),
        };
        if refused.as_ref() == Some(&edited) && !std::io::stdin().is_terminal() {
            return Err(format!("{problem}\nthe editor left that as it was, so the file was not changed").into());
        }
        note(&problem);
        copy.ask_to_go_on()?;
        refused = Some(edited);
    };
    drop(copy);
    save(target, &result)
}

/// Checks what the user wrote, and encrypts it.
fn close(target: &Target, edited: &[u8], seen: &Seen, keys: &mut Keys) -> Result<Rewritten, Problem> {
    if edited.trim_ascii().is_empty() {
        return Err(Problem::new(None, "the text is empty"));
    }
    let mut edited = target.file.reread(edited)?;
    edited.encoding = target.file.encoding;
    refuse_escapes(&target.file, &edited)?;
    edited.obstacles().next().map_or(Ok(()), Err)?;
    Job::new(&edited, &mut keys.cipher(target)).close(seen)
}

/// Only a Secret's values are encrypted. If an edit makes a Secret something else, they would be written in plain.
fn refuse_escapes(before: &Stored, after: &Stored) -> Result<(), Problem> {
    let is_new = |each: &&Lookalike| !before.lookalikes.iter().any(|known| known.identity == each.identity);
    after.lookalikes.iter().find(is_new).map_or(Ok(()), |each| {
        let message = "this is no longer a Secret that ksp encrypts, so it would be saved in plain; \
                       check its `apiVersion`, `kind` and `ksp/inject`";
        Err(Problem::new(each.line, message))
    })
}

fn save(target: &Target, result: &Rewritten) -> Result<(), Failure> {
    match files::save([(target, &result.file)]) {
        Ok(0) => note("nothing changed"),
        Ok(_) => {
            note(format!("saved {}, with {} encrypted anew", target.path.display(), count(result.values, "value")))
        }
        Err(error) => {
            let kept = keep(&target.path, &result.file.bytes()).map_err(|_| error.to_string())?;
            return Err(format!("{error}\nyour version is kept, encrypted, in {}", kept.display()).into());
        }
    }
    super::gpg::warn_of_leftovers(target, result);
    Ok(())
}

/// Saves an edit that could not take its file's place: beside that file, or else among the temporary ones.
fn keep(path: &Path, content: &[u8]) -> std::io::Result<PathBuf> {
    let mut prefix = path.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    let keep_in = |folder: &Path| {
        let mut file = tempfile::Builder::new().prefix(&prefix).suffix(".edit").tempfile_in(folder)?;
        file.write_all(content)?;
        Ok(file.keep()?.1)
    };
    keep_in(path.parent().unwrap_or(path)).or_else(|_: std::io::Error| keep_in(&std::env::temp_dir()))
}

/// The plaintext, in a folder that only the user can enter. The whole folder is removed when this is dropped, and
/// with it the editor's swap and backup files.
struct PrivateCopy {
    path: PathBuf,
    _folder: TempDir,
    /// Caught for as long as the copy exists, so that none of them ends the process before it is removed.
    signals: Signals,
}

impl PrivateCopy {
    fn new(original: &Path, text: &str) -> Result<PrivateCopy, Failure> {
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
    fn edit(&mut self) -> Result<Plaintext, Failure> {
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

    /// On a terminal, leaves the user time to read the error before the editor covers it.
    fn ask_to_go_on(&mut self) -> Result<(), Failure> {
        if !std::io::stdin().is_terminal() {
            return Ok(());
        }
        note("press Enter to go back to your edit, or Ctrl-C to discard it");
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

const INTERRUPTED: &str = "interrupted, so the file was not changed";

fn setting(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}
