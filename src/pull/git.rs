//! Reading files of a remote repository. Nothing is checked out, so no hook, filter or submodule of its own runs.

use std::collections::{BTreeSet, HashSet};
use std::process::Command;

use super::program::{SIZE_LIMIT, check_address, output_of, too_large};
use super::releases::{is_within, releases};
use crate::process::PrivateFolder;

pub(super) struct Remote {
    /// An empty bare repository that has it as `origin`.
    folder: PrivateFolder,
    pub tags: BTreeSet<String>,
    pub branches: BTreeSet<String>,
}

pub(super) struct Commit {
    pub id: String,
    /// The tag that names it. Empty if it was asked for in another way.
    pub tag: String,
}

pub(super) struct File {
    pub path: String,
    pub is_link: bool,
    pub bytes: Vec<u8>,
}

impl Remote {
    /// Lists the repository's tags and branches.
    pub fn open(url: &str) -> Result<Remote, String> {
        let is_like_scp = !url.contains("://") && !url.contains("::") && url.contains('@') && url.contains(':');
        let as_url = if is_like_scp { format!("ssh://{url}") } else { url.to_owned() };
        check_address(&as_url, &["https", "http", "ssh", "git", "file"])?;
        let folder = PrivateFolder::new().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let mut remote = Remote { folder, tags: BTreeSet::new(), branches: BTreeSet::new() };
        remote.git(&["init", "--quiet", "--bare", "--template="], b"")?;
        // In a file, since other users can read a command line.
        let config = remote.folder.path().join("config");
        std::fs::read_to_string(&config)
            .and_then(|text| std::fs::write(&config, format!("{text}[remote \"origin\"]\nurl = \"{url}\"\n")))
            .map_err(|error| format!("cannot write to a temporary folder: {error}"))?;
        let listed = remote.text(&["ls-remote", "--refs", "--tags", "--heads", "origin"])?;
        for (_, name) in listed.lines().filter_map(|line| line.split_once('\t')) {
            remote.tags.extend(name.strip_prefix("refs/tags/").map(Into::into));
            remote.branches.extend(name.strip_prefix("refs/heads/").map(Into::into));
        }
        Ok(remote)
    }

    /// Fetches one commit without its history and, if it `is_sparse`, without the content of its files.
    /// The reference is a tag, a branch, a commit, a range of tags, or empty.
    pub fn fetch(&self, reference: &str, is_sparse: bool) -> Result<Commit, String> {
        let name = self.resolve(reference)?;
        let filter = if is_sparse { "--filter=blob:none" } else { "--no-filter" };
        self.git(&["fetch", "--quiet", "--no-tags", "--depth=1", filter, "origin", &name], b"")?;
        let id = self.text(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?.trim().to_owned();
        Ok(Commit { id, tag: name.strip_prefix("refs/tags/").unwrap_or_default().to_owned() })
    }

    /// Only a name that the remote has listed, or an id, goes on to a command line.
    fn resolve(&self, reference: &str) -> Result<String, String> {
        let tag = reference.strip_prefix("refs/tags/").unwrap_or(reference);
        let branch = reference.strip_prefix("refs/heads/").unwrap_or(reference);
        if ["", "HEAD"].contains(&reference) {
            Ok("HEAD".into())
        } else if self.tags.contains(tag) {
            Ok(format!("refs/tags/{tag}"))
        } else if self.branches.contains(branch) {
            Ok(format!("refs/heads/{branch}"))
        } else if reference.len() == 40 && reference.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(reference.into())
        } else {
            let mut tags = releases(self.tags.iter().map(String::as_str), "").into_iter();
            let newest = tags.find(|(version, _)| is_within(version, reference));
            newest.map(|(_, tag)| format!("refs/tags/{tag}")).ok_or(format!("it has no tag or branch {reference:?}"))
        }
    }

    /// The files of a fetched commit whose path `is_wanted`, sorted.
    pub fn files(&self, commit: &Commit, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<File>, String> {
        let listing = self.text(&["ls-tree", "-r", "-z", &commit.id])?;
        let entries: Vec<_> = listing.split('\0').filter_map(blob_entry).filter(|(path, ..)| is_wanted(path)).collect();
        let ids: Vec<&str> = entries.iter().map(|&(_, id, _)| id).collect();
        self.fetch_blobs(commit, &ids)?;
        let request = lines(&ids);
        let sizes = self.git(&["cat-file", "--batch-check=%(objectsize)"], request.as_bytes())?;
        let sizes: Result<Vec<usize>, _> = String::from_utf8_lossy(&sizes).lines().map(str::parse).collect();
        let sizes = sizes.map_err(|_| "the server did not send all the files")?;
        if sizes.iter().sum::<usize>() as u64 > SIZE_LIMIT {
            return Err(too_large());
        }
        // With an empty format, each content stands between two line breaks.
        let contents = self.git(&["cat-file", "--batch="], request.as_bytes())?;
        let mut start = 1;
        let file = |((path, _, is_link), size): ((&str, &str, bool), usize)| {
            let bytes = contents.get(start..start + size).ok_or("git's answer is cut short")?.to_vec();
            start += size + 2;
            Ok(File { path: path.to_owned(), is_link, bytes })
        };
        entries.into_iter().zip(sizes).map(file).collect()
    }

    /// In one request. Left to itself, git would make one for each.
    fn fetch_blobs(&self, commit: &Commit, ids: &[&str]) -> Result<(), String> {
        let objects = self.text(&["rev-list", "--objects", "--no-object-names", "--missing=print", &commit.id])?;
        let absent: HashSet<&str> = objects.lines().filter_map(|line| line.strip_prefix('?')).collect();
        let needed: Vec<&str> = ids.iter().copied().filter(|id| absent.contains(id)).collect();
        if !needed.is_empty() {
            let fetch = "-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --filter=blob:none --stdin origin";
            self.git(&fetch.split(' ').collect::<Vec<_>>(), lines(&needed).as_bytes())?;
        }
        Ok(())
    }

    fn text(&self, arguments: &[&str]) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.git(arguments, b"")?).into_owned())
    }

    fn git(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        let mut command = Command::new("git");
        // A hook gets these for the repository that it runs in.
        for variable in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
            command.env_remove(variable);
        }
        // Several run at once, so none may ask on the terminal.
        command.env("GIT_DIR", self.folder.path()).env("GIT_TERMINAL_PROMPT", "0").current_dir(self.folder.path());
        // Kept as one pack, a download is subject to the limit on a file's size.
        command.args(["-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false", "-c", "gc.auto=0"]);
        output_of(command.args(arguments), input)
    }
}

/// The path and id of a file that `ls-tree` lists, and whether it is a link.
fn blob_entry(record: &str) -> Option<(&str, &str, bool)> {
    let (head, path) = record.split_once('\t')?;
    let (mode, id) = head.split_once(" blob ")?;
    Some((path, id, mode == "120000"))
}

fn lines(words: &[&str]) -> String {
    words.iter().flat_map(|word| [word, "\n"]).collect()
}
