//! Asking the user's `git`, which never fetches for us and changes nothing.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{self, ProcessError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("--since needs a git repository, and {} is in none", .0.display())]
    NoRepository(PathBuf),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("git knows no commit {0:?}; if it is on a remote, fetch it first")]
    UnknownRevision(String),
    #[error(
        "git knows no commit {0:?}, and this is a shallow clone: run `git fetch origin BRANCH:refs/remotes/origin/BRANCH`, \
         or clone with the full history (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab)"
    )]
    Shallow(String),
    #[error(
        "this partial clone lacks the earlier version of {0:?}, and a check never fetches; run `git diff {1}` first"
    )]
    NotFetched(PathBuf, String),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
}

/// The repository whose work tree is the absolute `root`.
#[derive(Clone, Debug)]
pub(crate) struct Git {
    pub root: PathBuf,
}

impl Git {
    pub fn run<S: AsRef<OsStr>>(&self, arguments: &[S], input: &[u8]) -> Result<Vec<u8>, GitError> {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args(arguments);
        // A hook gets these for the repository that it runs in, and they would mislead git about any other.
        for variable in ["GIT_DIR", "GIT_WORK_TREE"] {
            command.env_remove(variable);
        }
        if std::env::current_dir().is_ok_and(|here| here != self.root) {
            command.env_remove("GIT_INDEX_FILE");
        }
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_LFS_SKIP_SMUDGE", "1");
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        let output = process::run(&mut command, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let command = command.get_args().next().unwrap_or_default().to_string_lossy().into_owned();
        Err(GitError::Failed { command, message: String::from_utf8_lossy(&output.stderr).trim().to_owned() })
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run(arguments, b"")?).trim().to_owned())
    }

    /// The same, for a question to which git says no by failing.
    pub fn answer(&self, arguments: &[&str]) -> Result<Option<String>, GitError> {
        match self.text(arguments) {
            Err(GitError::Failed { .. }) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// The absolute paths that a command with `-z` lists.
    pub fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>, GitError> {
        Ok(records(&self.run(arguments, b"")?).map(|path| self.path_of(path)).collect())
    }

    pub fn path_of(&self, relative: &[u8]) -> PathBuf {
        self.root.join(OsStr::from_bytes(relative))
    }

    /// The absolute `path` as git names it.
    pub fn name_of<'a>(&self, path: &'a Path) -> &'a OsStr {
        path.strip_prefix(&self.root).unwrap_or(path).as_os_str()
    }

    /// The content of each object, or nothing for one that the clone lacks.
    pub fn objects<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Result<Vec<Option<Vec<u8>>>, GitError> {
        let request: String = ids.flat_map(|id| [id, "\n"]).collect();
        if request.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.run(&["cat-file", "--batch=%(objectsize)"], request.as_bytes())?;
        let mut rest = &output[..];
        let next = |_| {
            let (header, after) = rest.split_at_checked(memchr::memchr(b'\n', rest)? + 1)?;
            rest = after;
            let (content, after) = after.split_at_checked(String::from_utf8_lossy(header).trim().parse().ok()?)?;
            rest = after.get(1..)?;
            Some(content.to_vec())
        };
        Ok(request.lines().map(next).collect())
    }
}

/// The parts of an output that was asked for with `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == 0).map(|record| record.strip_suffix(b"\0").unwrap_or(record))
}
