//! The pool of threads that a command works in.
//!
//! Starting a thread takes a quarter of the time that checking one file does. So a check begins on its own thread, and
//! the others join it once there is enough to do.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::sync::lock;

/// Threads get this much, since a document is walked by recursion.
pub(crate) const STACK_BYTES: usize = 16 << 20;
const MOST_THREADS: usize = 512;
/// So much text takes longer to check than a thread takes to start.
const BYTES_WORTH_SHARING: usize = 48 << 10;

/// The threads of the pool that have not started.
static WAITING: Mutex<Vec<ThreadBuilder>> = Mutex::new(Vec::new());
static BYTES_READ: AtomicUsize = AtomicUsize::new(0);

/// When the threads of a pool start.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Now,
    /// At [`start`] or after enough [reading](note_reading). Only the calling thread can give such a pool work.
    WhenNeeded,
}

/// Makes the calling thread the first of a pool of `jobs`, or else of one for each core. A second call does nothing.
pub(crate) fn set_up(jobs: Option<NonZeroUsize>, start: Start) {
    let count = jobs.map_or(0, |jobs| jobs.get().min(MOST_THREADS));
    let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).use_current_thread();
    match start {
        Start::Now => drop(builder.build_global()),
        Start::WhenNeeded => {
            let hold_back = |thread| {
                lock(&WAITING).push(thread);
                Ok(())
            };
            // The pool lasts as long as the process.
            std::mem::forget(builder.spawn_handler(hold_back).build());
        }
    }
}

/// Starts the threads that are still held back. If the system has none to give, the others do the work.
pub(crate) fn start() {
    for thread in std::mem::take(&mut *lock(&WAITING)) {
        let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| thread.run());
    }
}

/// Starts them once the texts that were read add up to enough work.
pub(crate) fn note_reading(bytes: usize) {
    let is_little = BYTES_READ.load(Ordering::Relaxed) < BYTES_WORTH_SHARING;
    if is_little && BYTES_READ.fetch_add(bytes, Ordering::Relaxed) + bytes >= BYTES_WORTH_SHARING {
        start();
    }
}
