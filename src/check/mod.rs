//! One run over a repository: list, plan, gather state, build, judge, suppress, report.
//!
//! [`Workspace::open`] takes the steps whose results last, always over the whole repository. [`Workspace::check`]
//! takes the others for a [`Selection`], which only filters. So a file has one verdict however it is checked.

mod baseline;
mod built;
mod catalog;
mod clusters;
mod commit;
mod crd_head;
#[cfg(feature = "ksp")]
mod deployed;
mod doubt;
#[cfg(test)]
pub(crate) mod examples;
mod exported;
mod fission;
mod gather;
mod head;
mod homes;
mod json_schemas;
mod judged;
mod keyed_path;
mod list;
mod malformed;
mod moves;
mod object;
mod options;
mod pipeline;
mod plain;
mod previous;
mod progress;
mod read;
mod recording;
mod refs;
mod rendered;
mod run;
pub(crate) mod secrets;
mod selection;
#[cfg(feature = "ksp")]
mod served;
mod shard;
mod stand_ins;
mod state;
mod suppress;
mod unused;
mod update;
mod usage;
mod verdict;
mod workspace;
mod xrd;

pub(crate) use catalog::{catalog, check_rule_ids, find_rule};
pub(crate) use doubt::is_contestable;
#[cfg(feature = "ksp")]
pub(crate) use object::Object;
pub(crate) use options::{Error, Options};
pub(crate) use pipeline::Findings;
pub(crate) use progress::Progress;
pub(crate) use recording::Recording;
pub(crate) use selection::Selection;
pub(crate) use shard::Shard;
pub(crate) use usage::Usage;
pub(crate) use workspace::Workspace;
#[cfg(feature = "ksp")]
pub(crate) use {deployed::Deployed, served::ServedState};
