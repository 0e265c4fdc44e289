//! Putting a patch, or an applied manifest, onto an object.

pub(crate) mod json_patch;
