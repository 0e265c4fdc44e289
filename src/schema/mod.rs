//! The shapes of objects: tables for the built-in kinds, and schemas read from CRDs.

pub(crate) mod builtin;
mod defaults;
mod field_hash;
pub(crate) mod fission;
pub(crate) mod formats;
mod structural;

pub(crate) use structural::{Additional, Limits, ListType, Schema, SchemaType, Validation};
