//! The rules that apply to every object.

pub(crate) mod api;
pub(crate) mod apply;
pub(crate) mod decode;
pub(crate) mod metadata;
pub(crate) mod placeholder;
pub(crate) mod size;
