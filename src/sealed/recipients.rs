//! Recipients as `--keys` and `.ksp.yaml` name them.

use std::fmt;
use std::path::{Path, PathBuf};

use super::age;

/// Where a recipient's public key comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// OpenPGP public keys, or a list of age recipients.
    File(PathBuf),
    /// An age recipient or an ssh public key, spelled out.
    Age(String),
    /// Anything that GnuPG finds a key by: a fingerprint, a key id, an address or a part of a name.
    Keyring(String),
}

impl Source {
    /// Tells them apart. A name that looks like a path is a file even if that is missing, so that a typo is never
    /// looked up in the keyring. Paths count from `folder`.
    pub fn new(name: &str, folder: &Path, is_file: impl Fn(&Path) -> bool) -> Source {
        let path = folder.join(name);
        let has_key_ending = [".asc", ".gpg", ".pgp", ".pub", ".key", ".txt"].iter().any(|end| name.ends_with(end));
        if age::is_recipient(name) || age::has_identity(name) {
            Source::Age(name.into())
        } else if is_file(&path) || name.contains('/') || has_key_ending {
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
            Source::Age(text) if age::has_identity(text) => formatter.write_str("a private key"),
            Source::Age(text) => formatter.write_str(&age::short_name(text)),
            Source::Keyring(id) => formatter.write_str(id),
        }
    }
}
