//! Checks across objects. They warn only on positive evidence: an object that is not in the tree may be anywhere.

mod facts;
mod fault;
mod near_miss;
mod plain;
mod pods;
mod search;

pub(super) use facts::Facts;
pub(super) use plain::across_files;

use super::object::Object;
use crate::finding::Rule;
use crate::report::Diagnostic;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [fault::RULES, near_miss::RULES].concat()
}

/// The faults among the objects of one build. Only one that `is_whole` can show that something is absent.
pub(super) fn within_build(objects: &[Object], default_namespace: Option<&str>, is_whole: bool) -> Vec<Diagnostic> {
    let facts: Vec<Facts> =
        objects.iter().enumerate().map(|(index, it)| Facts::of(it, index, default_namespace)).collect();
    let faults = search::faults(facts.iter(), |facts| objects[facts.owner].origin()).into_iter();
    let diagnostics = faults.map(|it| it.diagnostic(&objects[it.subject.owner], objects[it.other.owner].place()));
    let near_misses = if is_whole { near_miss::find(objects, default_namespace) } else { Vec::new() };
    diagnostics.chain(near_misses).collect()
}
