//! Doing many slow things at once, and telling the user how each went.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::sync::lock;
use crate::threads::STACK_BYTES;

/// They mostly wait for the network, so their number does not follow the cores.
const THREADS: usize = 8;

/// What a pull has come to.
pub(crate) struct Summary {
    /// What has been stored, and what is still lacking.
    pub lines: Vec<String>,
    /// A sentence for each source that could not be had.
    pub failures: Vec<String>,
}

pub(crate) struct Journal {
    show: fn(&str),
    pool: rayon::ThreadPool,
    failures: Mutex<Vec<String>>,
}

impl Journal {
    /// `show` gets a line whenever a step has ended.
    pub fn new(show: fn(&str)) -> Result<Journal, String> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).stack_size(STACK_BYTES).build();
        Ok(Journal { show, pool: pool.map_err(|error| error.to_string())?, failures: Mutex::default() })
    }

    /// Does `work` for all the items in parallel. One that fails is noted under its `name`, and gives nothing.
    pub(super) fn each<'a, I: Sync, T: Send>(
        &self,
        items: &'a [I],
        name: impl Fn(&I) -> String + Sync,
        work: impl Fn(&'a I) -> Result<T, String> + Sync,
    ) -> Vec<Option<T>> {
        let ended = AtomicUsize::new(0);
        let step = |item: &'a I| {
            let outcome = work(item);
            let word = if outcome.is_ok() { "got" } else { "could not get" };
            (self.show)(&format!("[{}/{}] {word} {}", ended.fetch_add(1, Relaxed) + 1, items.len(), name(item)));
            outcome.map_err(|why| self.fail(format!("{}: {why}", name(item)))).ok()
        };
        self.pool.install(|| items.par_iter().with_max_len(1).map(step).collect())
    }

    pub(super) fn fail(&self, failure: String) {
        lock(&self.failures).push(failure);
    }

    pub(super) fn has_failures(&self) -> bool {
        !lock(&self.failures).is_empty()
    }

    pub(super) fn summary(&self, lines: Vec<String>) -> Summary {
        let mut failures = lock(&self.failures).clone();
        failures.sort();
        failures.dedup();
        Summary { lines, failures }
    }
}
