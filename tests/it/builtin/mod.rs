//! The rules for built-in kinds.
