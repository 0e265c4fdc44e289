//! CEL's values. Those that come from a document are its nodes, read through a schema when there is one.

mod collections;
mod compare;
mod json;
mod opaque;
mod types;

pub(super) use collections::COMPARISONS_PER_KEY;
pub(super) use opaque::Opaque;
pub(crate) use types::{Gaps, Shape, Value};
pub(super) use types::{Key, List, Map, Outcome, Text};
