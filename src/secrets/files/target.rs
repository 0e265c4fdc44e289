//! One file with values to work on.

use std::path::{Path, PathBuf};

use crate::check::secrets::Policy;
use crate::files::Replacement;
use crate::files::{ReadError, Source};
use crate::sealed::format::Format;
use crate::secrets::names::{full_name, is_named};
use crate::secrets::run::Failure;
use crate::secrets::stored::{Problem, Secret, Stored};
use crate::secrets::workflow::{Planned, Rewritten};

pub(crate) struct Target {
    /// As the user would type it, or `-`.
    pub path: PathBuf,
    pub file: Stored,
    pub policy: Policy,
    /// What the disk has, if the file exists. `file` differs from it in an import.
    pub on_disk: Option<Vec<u8>>,
}

/// A file, and what it is to become.
pub(crate) struct Change {
    pub target: Target,
    pub result: Rewritten,
}

impl Target {
    pub fn new(path: &Path, file: Stored, policy: Policy) -> Target {
        Target { path: path.to_owned(), on_disk: Some(file.bytes.clone()), file, policy }
    }

    pub fn is_stdin(&self) -> bool {
        is_stdin(&self.path)
    }

    /// A problem with its place.
    pub fn blame(&self, problem: &Problem) -> String {
        blame(&self.path, problem)
    }

    /// The Secret that `--secret` names, or else the only one.
    pub fn secret(&self, name: Option<&str>) -> Result<&Secret, Failure> {
        let secrets = &self.file.secrets;
        let meant: Vec<_> = secrets.iter().filter(|secret| is_named(name, &secret.namespace, &secret.name)).collect();
        let message = match (&meant[..], self.file.format) {
            ([secret], _) => match &secret.managed_by {
                None => return Ok(secret),
                Some(manager) => format!("this Secret's values are managed by {manager}"),
            },
            (_, Format::Manifests | Format::Generators) => {
                let names: Vec<_> = secrets.iter().map(|secret| full_name(&secret.namespace, &secret.name)).collect();
                format!("name one of its Secrets with --secret: {}", names.join(", "))
            }
            _ if name.is_some() => "this file holds no Secret, so leave out --secret".into(),
            _ => "this file has several documents, so use `ksp edit` or `ksp decrypt`".into(),
        };
        Err(self.blame(&Problem::new(None, message)).into())
    }

    pub fn change(self, planned: Planned) -> Result<Change, Failure> {
        let result = planned.carry_out(&self.file).map_err(|problem| self.blame(&problem))?;
        Ok(Change { target: self, result })
    }
}

impl Change {
    pub fn is_needed(&self) -> bool {
        self.target.on_disk.as_ref() != Some(&self.result.file.bytes)
    }

    pub(in crate::secrets) fn replacement(&self, is_plain: bool) -> Replacement<'_> {
        Replacement {
            path: &self.target.path,
            old: self.target.on_disk.as_deref(),
            new: &self.result.file.bytes,
            is_plain,
        }
    }
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path == "-"
}

pub(in crate::secrets) fn blame(path: &Path, problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {problem}", path.display())
}

pub(in crate::secrets) fn unreadable(path: &Path, error: impl std::fmt::Display) -> String {
    format!("cannot read {}: {error}", path.display())
}

/// Only a regular file can be replaced, and opening a pipe would wait for a writer.
pub(in crate::secrets) fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    if !is_stdin(path) && !path.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a regular file").into());
    }
    Source::bytes(path)
}
