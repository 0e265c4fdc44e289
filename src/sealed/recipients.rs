//! Recipients as `--keys` and `.ksp.yaml` name them.

use std::fmt;
use std::path::{Path, PathBuf};

/// Where a recipient's public key comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    File(PathBuf),
    /// Anything that GnuPG finds a key by: a fingerprint, a key id, an address or a part of a name.
    Keyring(String),
}

impl Source {
    /// Tells the two apart. A name that looks like a path is a file even if that is missing, so that a typo is never
    /// looked up in the keyring. Paths count from `folder`.
    pub fn new(name: &str, folder: &Path, is_file: impl Fn(&Path) -> bool) -> Source {
        let path = folder.join(name);
        let has_key_ending = [".asc", ".gpg", ".pgp", ".pub", ".key"].iter().any(|ending| name.ends_with(ending));
        if is_file(&path) || name.contains('/') || has_key_ending {
            Source::File(path)
        } else {
            Source::Keyring(name.into())
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::File(path) => path.display().fmt(formatter),
            Source::Keyring(id) => formatter.write_str(id),
        }
    }
}
