//! Telling whether a sync's source is this repository. A checkout may be a fork or a mirror, or have no remote at all,
//! so its paths count as evidence too.

use std::collections::HashMap;
use std::path::Path;

/// So many of a source's paths do not exist here by chance.
const MANY_PATHS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ownership {
    /// A path that does not exist is an error.
    Certain,
    /// A path that exists is followed.
    Likely,
    Foreign,
}

#[derive(Default)]
pub(super) struct OwnSources {
    /// The names that the repository is known by, as in [`repository_name`].
    names: Vec<String>,
    /// The name of the checkout's folder.
    folder: String,
    paths: HashMap<String, Paths>,
}

/// The paths that syncs want from one source.
#[derive(Clone, Copy, Default)]
struct Paths {
    existing: usize,
    missing: usize,
    is_of_url: bool,
}

impl Paths {
    fn are_proof(self) -> bool {
        self.existing >= MANY_PATHS && self.existing >= 2 * self.missing
    }
}

impl OwnSources {
    pub fn of(root: &Path) -> OwnSources {
        let config = crate::files::git_config(root);
        let urls = config.lines().filter_map(|line| line.trim().strip_prefix("url = "));
        let names = urls.filter(|url| url.contains(':') && !url.starts_with("file:")).map(repository_name).collect();
        let folder = root.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        OwnSources { names, folder, paths: HashMap::new() }
    }

    /// Notes that `source`, a URL or else a name, is asked for `path`. Every repository has a root, so that says nothing.
    pub fn note(&mut self, source: &str, path: &str, exists: bool) {
        if !is_root(path) && !path.contains(['{', '*']) {
            let paths = self.paths.entry(key(source)).or_default();
            *(if exists { &mut paths.existing } else { &mut paths.missing }) += 1;
            paths.is_of_url = source.contains(':');
        }
    }

    /// Notes a URL that is known to be this repository's.
    pub fn add_url(&mut self, url: &str) {
        self.names.push(repository_name(url));
    }

    /// Once all is noted, a URL that its paths have proved to be ours counts as a remote's would.
    pub fn settled(mut self) -> OwnSources {
        let proved = self.paths.iter().filter(|(_, paths)| paths.is_of_url && paths.are_proof());
        self.names.extend(proved.map(|(url, _)| repository_name(url)));
        self
    }

    pub fn judge(&self, source: &str, path: &str, exists: bool) -> Ownership {
        let is_url = source.contains(':');
        let paths @ Paths { existing, missing, .. } = self.paths.get(&key(source)).copied().unwrap_or_default();
        let name = repository_name(source);
        if is_url && (self.names.contains(&name) || self.folder == name) || paths.are_proof() {
            Ownership::Certain
        } else if is_url && !self.names.is_empty() {
            Ownership::Foreign
        } else if existing > 0 && existing >= missing || exists && !is_root(path) && missing == 0 {
            Ownership::Likely
        } else {
            Ownership::Foreign
        }
    }
}

fn is_root(path: &str) -> bool {
    path.trim_matches(['.', '/']).is_empty()
}

/// The same for each spelling of a URL: over HTTPS or SSH, with or without `.git`.
fn key(source: &str) -> String {
    let address = source.rsplit_once("://").map_or(source, |(_, address)| address);
    let address = address.split_once('@').map_or(address, |(_, address)| address);
    address.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase()
}

/// The last part of a URL, which forks and mirrors keep.
fn repository_name(url: &str) -> String {
    key(url).rsplit('/').next().unwrap_or_default().to_owned()
}
