//! The findings that a repository has accepted for now, which a check counts and does not fail on.

mod entries;
mod file;
mod matching;

pub(super) use entries::{Allowance, Baseline, Home, Subject};
pub(super) use file::FILE_NAME;
pub(super) use matching::{Matcher, Matches};
