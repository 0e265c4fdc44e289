//! The files that a command works on: finding, reading and saving them.

mod create;
mod search;
mod target;

pub(super) use crate::files::{Replacement, hold_signals, replace_all};
pub(super) use create::open_or_create;
pub(super) use search::{Reach, Search, every_file_below};
pub(crate) use target::{Change, Target, is_stdin};
pub(super) use target::{blame, read, unreadable};
