//! The shapes of objects: tables for the built-in kinds, and schemas read from CRDs.

pub(crate) mod builtin;
