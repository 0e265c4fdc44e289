//! Finding the local copies of charts and remote bases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::cache::Cache;
use super::lock::{LOCK_FILE, Lock};
use super::remote;
use super::source::{Chart, Source};
use crate::config::Config;
use crate::sync::lock;

/// It remembers what it was asked for, which is how `pull` learns what a tree needs.
#[derive(Debug)]
pub(crate) struct Sources {
    /// Nothing while `pull` runs.
    store: Option<PathBuf>,
    locked: OnceLock<Lock>,
    asked: Mutex<BTreeMap<Source, Option<PathBuf>>>,
}

impl Sources {
    /// Reads nothing until it is asked.
    pub fn open(config: &Config, root: &Path) -> Arc<Sources> {
        Arc::new(Sources { store: Some(config.store_folder(root)), locked: OnceLock::new(), asked: Mutex::default() })
    }

    /// With a lock that has not been written yet.
    pub fn with_lock(locked: Lock) -> Arc<Sources> {
        Arc::new(Sources { store: None, locked: locked.into(), asked: Mutex::default() })
    }

    /// Whether anything has been pulled, or is being pulled.
    pub fn is_in_use(&self) -> bool {
        self.store.as_ref().is_none_or(|store| store.join(LOCK_FILE).exists())
    }

    /// The chart's archive or, for one from git, its folder.
    pub fn chart(&self, chart: &Chart) -> Option<PathBuf> {
        let (source, path) = Source::of_chart(chart);
        self.find(source, path)
    }

    /// The file or folder that a remote entry of a kustomization names.
    pub fn remote(&self, url: &str) -> Option<PathBuf> {
        let (source, path) = remote::source_of(url);
        self.find(source, &path)
    }

    /// Why [`chart`](Sources::chart) gives nothing, to follow the chart's name in a sentence.
    pub fn why_no_chart(&self, chart: &Chart) -> String {
        self.why_absent(&Source::of_chart(chart).0)
    }

    /// The same for [`remote`](Sources::remote).
    pub fn why_no_remote(&self, url: &str) -> String {
        self.why_absent(&remote::source_of(url).0)
    }

    /// All that has been asked for, with its copy if there is one.
    pub fn asked(&self) -> BTreeMap<Source, Option<PathBuf>> {
        lock(&self.asked).clone()
    }

    /// A lock that cannot be read stops a check when it gathers the state.
    fn locked(&self) -> &Lock {
        self.locked.get_or_init(|| self.store.as_deref().and_then(|store| Lock::read(store).ok()).unwrap_or_default())
    }

    fn copy_of(&self, source: &Source) -> Option<PathBuf> {
        let look_up = || Cache::of_user()?.find(source.kind, &self.locked().pin(source)?.digest);
        lock(&self.asked).entry(source.clone()).or_insert_with(look_up).clone()
    }

    fn find(&self, source: Source, path: &str) -> Option<PathBuf> {
        let copy = self.copy_of(&source)?;
        if path.is_empty() {
            return Some(copy);
        }
        copy.join(path.trim_start_matches('/')).canonicalize().ok().filter(|inside| inside.starts_with(&copy))
    }

    fn why_absent(&self, source: &Source) -> String {
        let versions: Vec<&str> = self.locked().versions(source).map(|(version, _)| version.as_str()).collect();
        match self.locked().pin(source) {
            Some(_) if self.copy_of(source).is_some() => "is not at that path of its repository".into(),
            Some(_) => "is in the lock, but not in this machine's cache".into(),
            None if versions.is_empty() => "has not been pulled".into(),
            None => format!("has moved past the lock, which has {}", versions.join(" and ")),
        }
    }
}
