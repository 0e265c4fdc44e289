//! Showing on a terminal how far a slow run has come.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::check::Progress;

const QUIET_FOR: Duration = Duration::from_secs(1);
const REDRAWN_EVERY: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Does `work`, with one line on standard error that is gone again at the end.
pub(super) fn with_progress<T>(progress: Arc<Progress>, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return work();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on_for = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if goes_on_for(QUIET_FOR) {
                while write!(std::io::stderr(), "{CLEAR_LINE}{progress}").is_ok() && goes_on_for(REDRAWN_EVERY) {}
                let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
            }
        });
        work()
    })
}
