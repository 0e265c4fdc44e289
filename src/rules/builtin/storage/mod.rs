//! The kinds for storage.

pub(super) mod claim;
pub(super) mod class;
mod common;
pub(super) mod csi;
pub(super) mod source;
pub(super) mod volume;

pub(crate) use common::{CLASS_ANNOTATION, TOKEN_SECONDS};

use crate::finding::Rule;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [claim::RULES, class::RULES, common::RULES, csi::RULES, source::RULES].concat()
}
