//! Noticing that the state or `.ksp.yaml` has changed.
//!
//! It polls. A file watcher would lose track of a mounted ConfigMap, which changes by the swap of a symlink.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ignore::WalkBuilder;

use crate::config::Config;
use crate::serve::rulebook::RuleSources;

const INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Watcher {
    sources: RuleSources,
    loaded: u64,
}

impl Watcher {
    pub fn new(sources: RuleSources) -> Watcher {
        Watcher { loaded: fingerprint(&sources), sources }
    }

    /// Calls `reload` after each change, until the process ends.
    pub fn spawn(mut self, reload: impl Fn() + Send + 'static) -> std::io::Result<()> {
        let watch = move || {
            let mut before = self.loaded;
            loop {
                std::thread::sleep(INTERVAL);
                let now = fingerprint(&self.sources);
                // Only once the files are at rest: half of a YAML file is often valid YAML.
                if now == before && now != self.loaded {
                    self.loaded = now;
                    // A file that makes loading panic must not end the watching.
                    let _ = catch_unwind(AssertUnwindSafe(&reload));
                }
                before = now;
            }
        };
        std::thread::Builder::new().name("reload".into()).spawn(watch).map(drop)
    }
}

fn fingerprint(sources: &RuleSources) -> u64 {
    let mut paths = sources.state(&Config::find(&sources.folder).unwrap_or_default());
    paths.extend(Config::locate(&sources.folder));
    let mut hasher = DefaultHasher::new();
    for path in paths {
        let mut walk = WalkBuilder::new(path);
        walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten() {
            // Unlike the modification time, the change time cannot be set back.
            let file = entry.path().metadata().ok().filter(|metadata| metadata.is_file());
            (entry.path(), file.map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec())))
                .hash(&mut hasher);
        }
    }
    hasher.finish()
}
