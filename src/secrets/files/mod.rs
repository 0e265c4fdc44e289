//! The files that a `ksp gpg` command works on: reading and saving them.

mod replace;
mod search;
pub(crate) mod unreached;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use self::replace::{Replacement, replace_all};
pub(crate) use self::search::{Reach, find, open};
use super::names::{full_name, is_named};
use super::stored::{Format, Problem, Secret, Stored};
use super::workflow::Rewritten;
use super::{Failure, Observer, leftovers};
use crate::config::Config;
use crate::files::{self, ReadError};
use crate::sealed::recipients::Source;

/// A file with values to work on.
pub(crate) struct Target {
    /// As the user would type it, or `-`.
    pub path: PathBuf,
    pub file: Stored,
    /// The recipients that `.ksp.yaml` gives for it.
    pub configured: Vec<Source>,
}

impl Target {
    fn new(path: &Path, file: Stored) -> Result<Target, Failure> {
        // Standard input counts as a file in the current folder.
        let folder = Path::new(".").join(path.parent().unwrap_or(path)).canonicalize();
        let folder = folder.map_err(|error| unreadable(path, error))?;
        let config = Config::find(&folder)?;
        let rule = config.secret_rule(&folder.join(path.file_name().unwrap_or_default()));
        let configured = rule.map(|rule| config.recipients(rule)).unwrap_or_default();
        Ok(Target { path: path.to_owned(), file, configured })
    }

    /// A problem with its place.
    pub fn blame(&self, problem: &Problem) -> String {
        blame(&self.path, problem)
    }

    /// The Secret that `--secret` names, or else the only one.
    pub fn secret(&self, name: Option<&str>) -> Result<&Secret, Failure> {
        let secrets = &self.file.secrets;
        let meant: Vec<_> = secrets.iter().filter(|secret| is_named(name, &secret.namespace, &secret.name)).collect();
        let message = match meant[..] {
            [secret] => match &secret.managed_by {
                None => return Ok(secret),
                Some(manager) => format!("this Secret's values are managed by {manager}"),
            },
            _ if self.file.format != Format::Manifests => "this file holds no Secret, so leave out --secret".into(),
            _ => {
                let names: Vec<_> = secrets.iter().map(|secret| full_name(&secret.namespace, &secret.name)).collect();
                format!("name one of its Secrets with --secret: {}", names.join(", "))
            }
        };
        Err(self.blame(&Problem::new(None, message)).into())
    }

    /// Tells of what encrypting `plain`, a version of this file, could not make safe.
    pub fn warn_of_leftovers(&self, plain: &Stored, result: &Rewritten, observer: &dyn Observer) {
        for problem in leftovers::find(plain, &result.file) {
            observer.warn(&self.blame(&problem));
        }
        let has_hard_links = !is_stdin(&self.path) && self.path.metadata().is_ok_and(|metadata| metadata.nlink() > 1);
        if has_hard_links && result.values > 0 {
            observer.warn(&format!("{} has another hard link, which keeps the old content", self.path.display()));
        }
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == "-"
}

fn blame(path: &Path, problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {problem}", path.display())
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot read {}: {error}", path.display())
}

/// Only a regular file can be replaced, and opening a pipe would wait for a writer.
fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    if !is_stdin(path) && !path.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a regular file").into());
    }
    files::Source::bytes(path)
}

/// Keeps signals from ending the process before it has cleaned up. A write past `ulimit -f` then fails like any other.
pub(super) fn hold_signals() -> std::io::Result<Signals> {
    Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ])
}

/// Gives the files their new content, all or none, and returns how many changed. Standard input is not saved.
pub(crate) fn save<'a>(results: impl IntoIterator<Item = (&'a Target, &'a Stored)>) -> Result<usize, Failure> {
    let changed: Vec<_> = results.into_iter().filter(|(target, new)| target.file.text != new.text).collect();
    let files = changed.iter().filter(|(target, _)| !is_stdin(&target.path));
    let replacements: Vec<Replacement> = files
        .map(|(target, new)| Replacement { path: &target.path, old: target.file.bytes(), new: new.bytes() })
        .collect();
    // A Ctrl-C waits until no file is half done and no temporary one is left.
    let mut signals = hold_signals()?;
    let result = replace_all(&replacements);
    for signal in signals.pending().filter(|&signal| signal != SIGXFSZ) {
        signal_hook::low_level::emulate_default_handler(signal)?;
    }
    result?;
    Ok(changed.len())
}
