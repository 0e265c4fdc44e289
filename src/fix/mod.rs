//! Mending findings in their files.
//!
//! A finding's fix is first placed in the text as a proposal. Proposals are then laid over the workspace and judged,
//! and only those are kept that lose their finding and gain no error. Nothing here writes to the disk but
//! [`Fixed::write`].

mod api;
mod change;
mod comment;
#[cfg(test)]
mod examples;
mod field;
mod proposal;
mod rounds;
mod trial;

pub(crate) use comment::ignore_comment;
pub(crate) use rounds::{Fixed, Safety, annotate, fix_all, fixes_for};
