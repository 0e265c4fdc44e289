//! How far a run has come, for whoever wants to show it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Debug, Default)]
pub(crate) struct Progress {
    files: Counter,
    builds: Counter,
}

#[derive(Debug, Default)]
pub(super) struct Counter {
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Counter {
    pub fn start(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub fn advance(&self, by: usize) {
        self.done.fetch_add(by, Relaxed);
    }
}

impl Progress {
    pub(super) fn files(&self) -> &Counter {
        &self.files
    }

    pub(super) fn builds(&self) -> &Counter {
        &self.builds
    }
}

/// One short line.
impl std::fmt::Display for Progress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let counts = [(&self.files, "files"), (&self.builds, "builds")].into_iter();
        let started = counts.filter(|(counter, _)| counter.total.load(Relaxed) > 0);
        let parts: Vec<String> = started
            .map(|(it, noun)| format!("{} of {} {noun}", it.done.load(Relaxed), it.total.load(Relaxed)))
            .collect();
        match parts.is_empty() {
            true => formatter.write_str("reading the repository"),
            false => write!(formatter, "checked {}", parts.join(", ")),
        }
    }
}
