//! The ciphertext that `rekey` cannot rewrite, and that a removed teammate can therefore still read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use super::{Target, is_stdin, read};
use crate::config::Config;
use crate::files::ReadError;
use crate::rules::secret::{ciphertexts, is_ciphertext};
use crate::sealed::message::Message;
use crate::sealed::packets::KeyId;
use crate::secrets::Failure;
use crate::secrets::stored::Stored;
use crate::yaml;

/// A file with such ciphertext, or one that cannot be read and so may have some.
pub(crate) struct Unreached {
    path: PathBuf,
    unreadable: Option<String>,
    /// Its readers are not known to be those of any rekeyed value, and `.ksp.yaml` does not exclude it.
    pub is_outdated: bool,
}

impl fmt::Display for Unreached {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        match &self.unreadable {
            Some(error) => write!(formatter, "cannot look for ciphertext in {path}: {error}")?,
            None => write!(formatter, "{path} holds ciphertext that ksp does not rewrite, so it keeps its recipients")?,
        }
        if self.is_outdated {
            formatter.write_str("; encrypt it anew by hand, or name it under `exclude` in .ksp.yaml")?;
        }
        Ok(())
    }
}

/// Looks through `paths` as they will be once `rekeyed` is saved. It looks where the search for files does not, too:
/// into Helm charts and excluded folders.
pub(crate) fn find<'a>(
    paths: &[PathBuf],
    rekeyed: impl IntoIterator<Item = (&'a Target, &'a Stored)>,
) -> Result<Vec<Unreached>, Failure> {
    let (mut new_texts, mut fresh, mut seen) = (HashMap::new(), Fresh::default(), HashSet::new());
    for (target, new) in rekeyed {
        new_texts.extend(target.path.canonicalize().ok().map(|real| (real, &new.text)));
        fresh.add(new);
    }
    let mut found = Vec::new();
    for top in paths.iter().filter(|path| !is_stdin(path)) {
        let config = Config::find(&top.canonicalize()?)?;
        for path in files_below(top) {
            let Some(real) = path.canonicalize().ok().filter(|real| seen.insert(real.clone())) else { continue };
            let content = new_texts.get(&real).map_or_else(|| read(&real), |text| Ok(text.as_bytes().to_vec()));
            let (unreadable, has_other_readers) = match content.map(|bytes| fresh.compare(bytes)) {
                Ok(None) | Err(ReadError::TooLarge) => continue,
                Ok(Some(has_other_readers)) => (None, has_other_readers),
                Err(error) => (Some(error.to_string()), true),
            };
            found.push(Unreached { path, unreadable, is_outdated: has_other_readers && !config.excludes(&real) });
        }
    }
    Ok(found)
}

/// The regular files that git does not ignore.
fn files_below(top: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.hidden(false).ignore(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files.map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned())
}

/// What this run has written.
#[derive(Default)]
struct Fresh<'a> {
    values: HashSet<&'a str>,
    readers: BTreeSet<Vec<KeyId>>,
}

impl<'a> Fresh<'a> {
    fn add(&mut self, file: &'a Stored) {
        for secret in file.own_secrets() {
            self.values.extend(secret.entries.iter().map(|entry| entry.text.as_str()));
            self.readers.extend(secret.readers());
        }
    }

    /// Nothing if a file's content has no older ciphertext, and else whether some of that may have other readers.
    fn compare(&self, content: Vec<u8>) -> Option<bool> {
        let has_other_readers =
            |stored: &[u8]| !Message::read(stored).is_ok_and(|message| self.readers.contains(&message.key_ids()));
        if is_ciphertext(&content) {
            return Some(has_other_readers(&content));
        }
        let text = yaml::decode(content).text;
        let older = ciphertexts(&text).filter(|value| !self.values.contains(value));
        older.map(|value| has_other_readers(value.as_bytes())).max()
    }
}
