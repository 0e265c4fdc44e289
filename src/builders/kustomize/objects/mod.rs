//! Objects as kustomize holds them while it builds: their scalars, their ids, and ways to pick objects and fields.

pub(super) mod field_path;
pub(super) mod field_spec;
pub(super) mod inline;
pub(super) mod marshal;
pub(super) mod notes;
pub(super) mod read;
pub(super) mod resource;
pub(super) mod scalar;
pub(super) mod selector;
pub(super) mod set;
mod survey;
