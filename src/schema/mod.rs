//! The shapes of objects: tables for the built-in kinds, and schemas read from CRDs.

pub(crate) mod builtin;
pub(crate) mod cache;
mod defaults;
pub(crate) mod formats;
pub(crate) mod go;
pub(crate) mod names;
pub(crate) mod pattern;
mod re2;
mod structural;

pub(crate) use structural::{Additional, Limits, ListType, Schema, SchemaType, Validation};
