//! Putting a patch, or an applied manifest, onto an object.

pub(crate) mod json_patch;
pub(crate) mod three_way;
