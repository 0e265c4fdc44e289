//! The integration tests: one binary, with a module per subject.

mod builtin;
mod custom;
#[cfg(feature = "ksp")]
mod secrets;
#[cfg(feature = "ksp")]
mod serve;
mod support;
