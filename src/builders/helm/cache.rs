//! What helm has answered before, by all that it was given.
//!
//! An answer may hold secrets anywhere: in a Secret, in an `env` value, in a checksum or in a message. So it is
//! encrypted, with a key that is derived from the inputs and is stored nowhere. Whoever can open an entry has the chart
//! and the values, and could as well run helm.

use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};
use sha2::{Digest, Sha256};

/// An entry is deleted this long after it was written.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const NONCE_BYTES: usize = 12;

/// The place for the answer to some inputs. A cache that cannot be used costs only time, so nothing here fails.
pub(super) struct Entry {
    path: Option<PathBuf>,
    key: [u8; 32],
}

fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}

impl Entry {
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a [u8]>) -> Entry {
        let inputs = digest(inputs);
        let name = crate::pulled::sha256(inputs);
        let path = crate::pulled::Cache::of_user().map(|cache| cache.folder.join("renders").join(name));
        Entry { path, key: digest([&b"key"[..], &inputs]) }
    }

    fn cipher(&self) -> ChaCha20Poly1305 {
        ChaCha20Poly1305::new(&self.key.into())
    }

    /// Nothing if there is no entry, or a damaged one.
    pub fn read(&self) -> Option<Vec<u8>> {
        let stored = std::fs::read(self.path.as_ref()?).ok()?;
        let (nonce, sealed) = stored.split_first_chunk::<NONCE_BYTES>()?;
        self.cipher().decrypt(&Nonce::from(*nonce), sealed).ok()
    }

    pub fn write(&self, answer: &[u8]) -> Option<()> {
        let (path, folder) = (self.path.as_ref()?, self.path.as_ref()?.parent()?);
        // A chart with random values gives other answers to the same inputs, and those must not share a nonce.
        let nonce = *digest([&self.key[..], answer]).first_chunk::<NONCE_BYTES>()?;
        let sealed = self.cipher().encrypt(&Nonce::from(nonce), answer).ok()?;
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).ok()?;
        static SWEPT: std::sync::Once = std::sync::Once::new();
        SWEPT.call_once(|| delete_old_entries(folder));
        let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
        file.write_all(&[&nonce[..], &sealed].concat()).ok()?;
        file.persist(path).ok().map(drop)
    }
}

fn delete_old_entries(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|written| written.elapsed().ok());
        if age.is_some_and(|age| age > LIFETIME) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}
