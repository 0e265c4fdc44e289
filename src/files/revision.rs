//! The files of a git revision, without a checkout. Only those that differ from the work tree are read from git.

use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::Bound;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::git::{Git, GitError, records};
use super::merge_base;
use super::paths::{has_manifest_extension, superproject_root};
use super::source::{ReadError, Source};

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// How a file of the work tree stands to the revision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    /// It is the same, or only the revision's side has changed it, which a merge would not undo.
    None,
    /// The branch or the work tree has added, changed or deleted it.
    Ours,
    /// It differs, and the clone lacks the history to tell which side has changed it.
    EitherSide,
}

struct Blob {
    is_link: bool,
    change: Change,
    content: Content,
}

enum Content {
    OnDisk,
    Read(Vec<u8>),
    /// Read by its id when it is asked for, through the filters that its path has.
    InGit(Arc<Git>, String),
}

/// A commit with its submodules. Paths are absolute, as they would be in the work tree.
pub(crate) struct Revision {
    /// As the user gave it.
    pub name: String,
    root: PathBuf,
    blobs: BTreeMap<PathBuf, Blob>,
}

impl Revision {
    /// The commit called `name` in the repository around the absolute path `inside`.
    pub fn resolve(inside: &Path, name: &str) -> Result<Revision, GitError> {
        let root = superproject_root(inside).ok_or_else(|| GitError::NoRepository(inside.to_owned()))?;
        let git = Arc::new(Git { root: root.to_owned() });
        let Some(commit) = commit_id(&git, name)? else {
            let is_shallow = git.text(&["rev-parse", "--is-shallow-repository"])? == "true";
            return Err(if is_shallow {
                GitError::Shallow(name.into())
            } else {
                GitError::UnknownRevision(name.into())
            });
        };
        let (base, doubt) = match merge_base::find(&git, &commit)? {
            Some(base) => (base, Change::None),
            // Histories that are whole and share no commit have no other side.
            None if git.text(&["rev-parse", "--is-shallow-repository"])? != "true" => (commit.clone(), Change::None),
            None => ("HEAD".into(), Change::EitherSide),
        };
        let differing = changed_since(&git, &commit)?;
        let ours = if base == commit { differing.clone() } else { changed_since(&git, &base)? };
        let mut revision = Revision { name: name.into(), root: root.to_owned(), blobs: BTreeMap::new() };
        revision.add_tree(&git, &commit, &|path| match (differing.contains(path), ours.contains(path)) {
            (false, _) => Change::None,
            (true, true) => Change::Ours,
            (true, false) => doubt,
        })?;
        Ok(revision)
    }

    fn add_tree(&mut self, git: &Arc<Git>, commit: &str, change_of: &dyn Fn(&Path) -> Change) -> Result<(), GitError> {
        let mut wanted = Vec::new();
        for record in records(&git.run(&["ls-tree", "-r", "-z", commit], b"")?) {
            let (head, path) = record.split_at(memchr::memchr(b'\t', record).unwrap_or_default());
            let head = String::from_utf8_lossy(head);
            let [mode, _, id] = head.split(' ').collect::<Vec<_>>()[..] else { continue };
            let path = git.path_of(&path[1..]);
            let (change, is_link) = (change_of(&path), mode == LINK_MODE);
            if mode == SUBMODULE_MODE {
                self.add_submodule(path, id, change)?;
                continue;
            }
            if change != Change::None && (is_link || has_manifest_extension(path.as_os_str())) {
                wanted.push((path.clone(), id.to_owned()));
            }
            let content = if change == Change::None { Content::OnDisk } else { Content::InGit(git.clone(), id.into()) };
            self.blobs.insert(path, Blob { is_link, change, content });
        }
        self.read_at_once(git, &wanted)
    }

    /// A submodule that is not checked out has no files on either side. One that lacks its old commit counts as new.
    fn add_submodule(&mut self, root: PathBuf, commit: &str, change: Change) -> Result<(), GitError> {
        let git = Arc::new(Git { root });
        let commit = if change == Change::None { "HEAD" } else { commit };
        if !git.root.join(".git").exists() || commit_id(&git, commit)?.is_none() {
            return Ok(());
        }
        let differing = changed_since(&git, commit)?;
        self.add_tree(&git, commit, &|path| {
            if differing.contains(path) { change.max(Change::Ours) } else { Change::None }
        })
    }

    /// Reads the blobs that are sure to be needed with one process. Those that a filter changes take one each, later.
    fn read_at_once(&mut self, git: &Git, wanted: &[(PathBuf, String)]) -> Result<(), GitError> {
        if wanted.is_empty() {
            return Ok(());
        }
        let names: Vec<u8> =
            wanted.iter().flat_map(|(path, _)| [git.name_of(path).as_bytes(), b"\0"].concat()).collect();
        let attributes = git.run(&["check-attr", "-z", "--stdin", "filter", "working-tree-encoding"], &names)?;
        let attributes: Vec<&[u8]> = records(&attributes).collect();
        let set = attributes.chunks_exact(3).filter(|row| !matches!(row[2], b"unspecified" | b"unset"));
        let filtered: HashSet<PathBuf> = set.map(|row| git.path_of(row[0])).collect();
        let contents = git.objects(wanted.iter().map(|(_, id)| id.as_str()));
        // Asked for what a partial clone lacks, some releases of git answer "missing" and others stop.
        let not_fetched = |path: &Path| GitError::NotFetched(git.name_of(path).into(), self.name.clone());
        let contents = contents.map_err(|error| match &error {
            GitError::Failed { message, .. } if message.contains("promisor") => not_fetched(&wanted[0].0),
            _ => error,
        })?;
        let contents = wanted.iter().zip(contents).map(|((path, _), bytes)| bytes.ok_or_else(|| not_fetched(path)));
        for ((path, id), bytes) in wanted.iter().zip(contents.collect::<Result<Vec<_>, _>>()?) {
            let Some(blob) = self.blobs.get_mut(path) else { continue };
            let is_filtered = !blob.is_link && filtered.contains(path);
            blob.content = Content::Read(if is_filtered { smudged(git, path, id)? } else { bytes });
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// How the work tree's file at `path` stands to the revision. For a link, what it leads to counts too.
    pub fn change(&self, path: &Path) -> Change {
        let of = |path: &Path| self.blobs.get(path).map_or(Change::Ours, |blob| blob.change);
        match self.blobs.get(path) {
            Some(blob) if !blob.is_link => blob.change,
            _ if !path.starts_with(&self.root) => Change::None,
            _ => match self.real_path(path) {
                Some(real) if path.canonicalize().is_ok_and(|now| now == real) => {
                    if real.starts_with(&self.root) {
                        of(&real)
                    } else {
                        Change::None
                    }
                }
                _ => Change::Ours,
            },
        }
    }

    /// The revision's files that the work tree has changed or deleted, sorted.
    pub fn changed_files(&self) -> impl Iterator<Item = &Path> {
        self.blobs.keys().map(PathBuf::as_path).filter(|path| self.change(path) != Change::None)
    }

    pub(super) fn has_file(&self, real_path: &Path) -> bool {
        self.blobs.contains_key(real_path)
    }

    pub(super) fn files_below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let after = self.blobs.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.map(|(path, _)| path.as_path()).take_while(move |path| path.starts_with(folder))
    }

    pub(super) fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let real = self.real_path(path).ok_or(io::Error::from(io::ErrorKind::NotFound))?;
        match self.blobs.get(&real).map(|blob| &blob.content) {
            None | Some(Content::OnDisk) => Source::bytes(&real),
            Some(Content::Read(bytes)) if bytes.len() > crate::yaml::MAX_BYTES => Err(ReadError::TooLarge),
            Some(Content::Read(bytes)) => Ok(bytes.clone()),
            Some(Content::InGit(git, id)) => Ok(smudged(git, &real, id).map_err(io::Error::other)?),
        }
    }

    /// `path` with the revision's links resolved, if it is there.
    pub(super) fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
        while let Some(step) = rest.components().next() {
            if step == Component::ParentDir {
                real.pop();
            } else {
                real.extend((step != Component::CurDir).then_some(step));
            }
            rest = rest.components().skip(1).collect();
            if let Some(blob) = self.blobs.get(&real).filter(|blob| blob.is_link) {
                let target = match &blob.content {
                    Content::Read(bytes) => OsString::from_vec(bytes.clone()).into(),
                    _ => real.read_link().ok()?,
                };
                links += 1;
                real.pop();
                rest = (links <= MOST_LINKS).then(|| target.join(&rest))?;
            }
        }
        match real.starts_with(&self.root) {
            true => (self.has_file(&real) || self.files_below(&real).next().is_some()).then_some(real),
            false => real.canonicalize().ok(),
        }
    }
}

fn commit_id(git: &Git, name: &str) -> Result<Option<String>, GitError> {
    git.answer(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
}

/// The files in which the work tree differs from `commit`. A submodule is one of them if it is at another commit.
fn changed_since(git: &Git, commit: &str) -> Result<HashSet<PathBuf>, GitError> {
    let options = ["--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
    Ok(git.paths(&[&["diff"], &options[..], &[commit, "--"]].concat())?.into_iter().collect())
}

/// A blob as a checkout would write it to `path`.
fn smudged(git: &Git, path: &Path, id: &str) -> Result<Vec<u8>, GitError> {
    let mut option = OsString::from("--path=");
    option.push(git.name_of(path));
    git.run(&[OsStr::new("cat-file"), OsStr::new("--filters"), &option, OsStr::new(id)], b"")
}
