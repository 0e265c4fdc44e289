//! Admission policies: applying those of the cluster, and validating one that is itself applied.

mod bindings;
mod encoding;
mod inputs;
mod invocation;
mod matching;
mod mutation;
mod objects;
mod outcomes;
mod parameters;
mod patch;
mod run;
mod validation;
mod view;

pub(crate) use bindings::{any_mutating_names, any_names};
pub(crate) use matching::Resource;
pub(crate) use mutation::{Mutations, allow_for_untried_orders, refused_in_one_order};
pub(crate) use objects::{check_binding, check_policy};
pub(crate) use validation::validate;

use crate::finding::Rule;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [outcomes::RULES, objects::RULES].concat()
}
