//! The admission plugins that every cluster has, and whose verdict rests on objects that it holds.

pub(crate) mod controllers;
pub(crate) mod default_class;
mod held;
pub(crate) mod limit_range;
pub(crate) mod quota;
pub(crate) mod references;
mod usage;

pub(crate) use held::in_namespace;

use crate::finding::Rule;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [controllers::RULES, limit_range::RULES, quota::RULES, references::RULES].concat()
}
