//! The tree that a manifest is read into, with the byte span of every node.
//!
//! A [`Document`] is an arena. Its strings are ranges of the file's text, so reading copies almost nothing. It is
//! read through [`Node`], a `Copy` cursor that may also stand for a field that is absent.

mod arena;
mod build;
mod bytes;
mod change;
mod json;
mod key_filter;
mod node;
mod object;
mod origin;
mod path;
mod shown;
mod span;
mod spare;
mod spelling;

pub use arena::Document;
pub(crate) use arena::{NodeId, Raw, Style, Text, same_key};
pub(crate) use build::{Builder, Duplicate, Opened};
pub(crate) use bytes::{decode_base64, encode_base64};
pub(crate) use change::New;
pub use node::{Node, Value};
pub(crate) use object::split_api_version;
pub use path::FieldPath;
pub(crate) use path::{PathSet, Segment};
pub(crate) use shown::quoted;
pub(crate) use span::{FileId, Origin, Span};
