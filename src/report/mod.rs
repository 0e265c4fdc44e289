//! Findings with their places in files, and the formats that they are printed in.

mod diagnostic;
mod diff;
mod format;
mod github;
mod json;
mod junit;
mod masked;
mod notices;
mod pretty;
mod sarif;
mod short;
mod snippet;
mod tally;
mod text;
mod text_fix;
mod visible;

pub(crate) use diagnostic::{Diagnostic, Identity};
pub(crate) use diff::{line_diff, write_diff};
pub(crate) use format::Format;
pub(crate) use masked::masked;
pub(crate) use tally::Report;
pub(crate) use text::{count, printable};
pub(crate) use text_fix::{Splice, TextFix, spliced};
pub(crate) use visible::Visible;

#[cfg(feature = "ksp")]
pub(crate) use crate::files::Place;
