//! Fetching one file that a kustomization names by its URL.

use std::process::Command;

use super::git::Remote;
use super::program::{SIZE_LIMIT, check_address, output_of, too_large};

pub(super) fn download(url: &str) -> Result<Vec<u8>, String> {
    check_address(url, &["https", "http"])?;
    if let Some((repository, reference, path)) = in_github_repository(url) {
        let remote = Remote::open(&repository)?;
        let files = remote.files(&remote.fetch(reference, true)?, |other| other == path)?;
        return files.into_iter().next().map(|file| file.bytes).ok_or("the repository has no such file".into());
    }
    let mut curl = Command::new("curl");
    curl.args("--silent --show-error --fail --location --globoff --proto =http,https --config -".split(' '));
    // On standard input, since other users can read a command line.
    let bytes =
        output_of(curl.args(["--max-filesize", &SIZE_LIMIT.to_string()]), format!("url = \"{url}\"").as_bytes())?;
    if bytes.len() as u64 > SIZE_LIMIT { Err(too_large()) } else { Ok(bytes) }
}

/// A file that GitHub serves from a repository is fetched with git, so that git's credentials and mirrors apply.
fn in_github_repository(url: &str) -> Option<(String, &str, &str)> {
    let mut steps =
        url.strip_prefix("https://raw.githubusercontent.com/").filter(|it| !it.contains('?'))?.splitn(3, '/');
    let (owner, name, rest) = (steps.next()?, steps.next()?, steps.next()?);
    let rest = rest.strip_prefix("refs/heads/").or(rest.strip_prefix("refs/tags/")).unwrap_or(rest);
    let (reference, path) = rest.split_once('/')?;
    Some((format!("https://github.com/{owner}/{name}"), reference, path))
}
