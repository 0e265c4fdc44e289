//! Reading an earlier revision through the user's `git`.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("--since needs a git repository, and {} is in none", .0.display())]
    NoRepository(PathBuf),
    #[error("--since needs git, which could not be run: {0}")]
    NoGit(#[from] std::io::Error),
    #[error("git knows no commit {0:?}; if it is on a remote, fetch it first")]
    UnknownRevision(String),
    #[error(
        "git knows no commit {0:?}, and this is a shallow clone: run `git fetch --depth=1 origin BRANCH:refs/remotes/origin/BRANCH`, \
         or clone with the full history (`fetch-depth: 0` in GitHub Actions, `GIT_DEPTH: 0` in GitLab)"
    )]
    Shallow(String),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
}

/// A commit of a repository. Paths go in and come out absolute, as they would be in the working tree.
#[derive(Debug)]
pub(crate) struct Revision {
    pub root: PathBuf,
    commit: String,
}

impl Revision {
    pub fn resolve(inside: &Path, name: &str) -> Result<Revision, GitError> {
        let root = super::repository_root(inside).ok_or_else(|| GitError::NoRepository(inside.to_owned()))?;
        let mut revision = Revision { root: root.to_owned(), commit: String::new() };
        let is_shallow = revision.line(&["rev-parse", "--is-shallow-repository"])? == "true";
        match revision.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]) {
            Ok(commit) => revision.commit = commit,
            Err(_) if is_shallow => return Err(GitError::Shallow(name.to_owned())),
            Err(_) => return Err(GitError::UnknownRevision(name.to_owned())),
        }
        Ok(revision)
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args(arguments).env("GIT_LFS_SKIP_SMUDGE", "1");
        command
    }

    fn line(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&run(&mut self.git(arguments), b"")?).trim().to_owned())
    }

    fn paths(&self, arguments: &[&str]) -> Result<HashSet<PathBuf>, GitError> {
        let output = run(&mut self.git(arguments), b"")?;
        Ok(output
            .split(|&byte| byte == 0)
            .filter(|path| !path.is_empty())
            .map(|path| self.root.join(path_of(path)))
            .collect())
    }

    /// Every file of the commit.
    pub fn files(&self) -> Result<HashSet<PathBuf>, GitError> {
        self.paths(&["ls-tree", "-r", "-z", "--name-only", &self.commit])
    }

    /// The files that the working tree has changed or deleted. What only the other side has changed since the two
    /// parted is left out, since a merge would not undo it.
    pub fn changed_files(&self) -> Result<HashSet<PathBuf>, GitError> {
        let differing =
            |commit: &str| self.paths(&["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", commit, "--"]);
        let mut changed = differing(&self.commit)?;
        let base = self.line(&["merge-base", &self.commit, "HEAD"]).ok();
        if let Some(base) = base.filter(|base| *base != self.commit) {
            let ours = differing(&base)?;
            changed.retain(|path| ours.contains(path));
        }
        Ok(changed)
    }

    /// The content of each of the commit's `paths`.
    pub fn contents(&self, paths: &[&Path]) -> Result<Vec<Vec<u8>>, GitError> {
        let mut request = Vec::new();
        for path in paths {
            let relative = path.strip_prefix(&self.root).unwrap_or(path).as_os_str().as_encoded_bytes();
            // The protocol has one name a line. A name with a line break becomes one that is missing.
            request.extend([self.commit.as_bytes(), b":"].concat());
            request.extend(relative.iter().map(|&byte| if byte == b'\n' { b'?' } else { byte }));
            request.push(b'\n');
        }
        let output = run(&mut self.git(&["cat-file", "--batch=%(objectsize)"]), &request)?;
        let mut rest = &output[..];
        let next = |_| {
            let (header, after) = rest.split_at_checked(memchr::memchr(b'\n', rest)? + 1)?;
            rest = after;
            let (content, after) = after.split_at_checked(String::from_utf8_lossy(header).trim().parse().ok()?)?;
            rest = after.get(1..)?;
            Some(content.to_vec())
        };
        Ok(paths.iter().map(next).map(Option::unwrap_or_default).collect())
    }

    /// Writes the commit's files into a temporary folder, as `tree`. The repository's own index is not touched.
    pub fn export(&self) -> Result<tempfile::TempDir, GitError> {
        let folder = tempfile::tempdir()?;
        let index = folder.path().join("index");
        run(self.git(&["read-tree", &self.commit]).env("GIT_INDEX_FILE", &index), b"")?;
        run(
            self.git(&["checkout-index", "--all", "--prefix"])
                .arg(folder.path().join("tree/"))
                .env("GIT_INDEX_FILE", &index),
            b"",
        )?;
        Ok(folder)
    }
}

fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, GitError> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    // Written from a thread, since git answers while it reads and would otherwise block on a full pipe.
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let command = command.get_args().next().unwrap_or_default().to_string_lossy().into_owned();
    Err(GitError::Failed { command, message: String::from_utf8_lossy(&output.stderr).trim().to_owned() })
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
