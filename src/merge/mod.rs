//! Putting a patch, or an applied manifest, onto an object.

pub(crate) mod json_patch;
mod replay;
pub(crate) mod server_side;
mod shape;
pub(crate) mod three_way;
mod trace;

pub(crate) use replay::replay;
pub(crate) use shape::Shape;
pub(crate) use trace::trace;
pub(crate) mod strategic;
mod strategic_items;
mod strategic_keys;
