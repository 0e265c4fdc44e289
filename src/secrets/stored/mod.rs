//! A file that holds secret values, in any [`Format`](crate::sealed::format::Format).
//!
//! Each is read into a list of [`Secret`]s, and written back by giving each a [`Plan`]. Nothing here knows of keys,
//! and nothing does I/O.

mod file;
mod flat;
mod generator;
mod manifest;
mod nested;
mod secret;
mod whole;

pub(crate) use file::Stored;
pub(crate) use secret::{Entry, Lookalike, Plan, Problem, Secret};
