//! The integration tests: one binary, with a module per subject.

mod architecture;
mod builtin;
mod config;
mod custom;
mod files;
mod formats;
mod generated;
mod kustomize;
mod reading;
mod refs;
mod secrecy;
#[cfg(feature = "ksp")]
mod secrets;
#[cfg(feature = "ksp")]
mod serve;
mod since;
mod support;
