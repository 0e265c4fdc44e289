//! `.ksp/pull.lock`: what each source turned out to be when it was pulled.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::files::{self, ReadError};

pub(crate) const LOCK_FILE: &str = "pull.lock";
/// The version of all that `pull` writes into `.ksp/`.
pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Lock {
    format: u32,
    /// By [`Source::id`], then by the version as the repository writes it.
    sources: BTreeMap<String, BTreeMap<String, Pin>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Pin {
    /// The release, which must never change. Empty for a branch, or anything else that is meant to move.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// `sha256:` and the hash of a file, or the id of a commit.
    pub digest: String,
}

impl Default for Lock {
    fn default() -> Lock {
        Lock { format: FORMAT, sources: BTreeMap::new() }
    }
}

impl Lock {
    /// The lock of the folder `store`, which is empty if nothing has been pulled.
    pub fn read(store: &Path) -> Result<Lock, String> {
        Ok(read_versioned(&store.join(LOCK_FILE))?.unwrap_or_default())
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub fn pin(&self, source: &Source) -> Option<&Pin> {
        self.sources.get(&source.id())?.get(&source.version)
    }

    /// Each version of `source` that is locked, as it was written, with its pin.
    pub fn versions(&self, source: &Source) -> impl Iterator<Item = (&String, &Pin)> {
        self.sources.get(&source.id()).into_iter().flatten()
    }

    pub fn insert(&mut self, source: &Source, pin: Pin) {
        self.sources.entry(source.id()).or_default().insert(source.version.clone(), pin);
    }

    /// Adds what `other` has and this lock lacks, of the sources whose id `is_wanted`.
    pub fn fill_from(&mut self, other: &Lock, is_wanted: impl Fn(&str) -> bool) {
        for (id, versions) in other.sources.iter().filter(|(id, _)| is_wanted(id)) {
            for (version, pin) in versions {
                self.sources.entry(id.clone()).or_default().entry(version.clone()).or_insert_with(|| pin.clone());
            }
        }
    }
}

/// Reads a JSON file that states its `format`. Returns nothing if there is no such file.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, String> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    let name = || files::from_here(path).display().to_string();
    let text = match files::Files::default().read(path) {
        Ok(source) => source.text.clone(),
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(format!("cannot read {}: {error}", name())),
    };
    let damaged = |error| format!("{} is damaged ({error}); restore it from git, or delete it and pull again", name());
    match serde_json::from_str::<Head>(&text).map_err(damaged)?.format {
        FORMAT => serde_json::from_str(&text).map(Some).map_err(damaged),
        other => Err(format!("{} has format {other}, and this ksp reads format {FORMAT}; upgrade ksp", name())),
    }
}
