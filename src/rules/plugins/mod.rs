//! The admission plugins that every cluster has, and whose verdict rests on objects that it holds.

pub(crate) mod controllers;
mod held;
pub(crate) mod limit_range;
pub(crate) mod quota;
pub(crate) mod references;
mod usage;

use crate::finding::Rule;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [controllers::RULES, limit_range::RULES, quota::RULES, references::RULES].concat()
}
