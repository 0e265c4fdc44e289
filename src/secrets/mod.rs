//! Secrets that are kept encrypted in git.
//!
//! A Secret names an [`Injector`] in its `ksp/inject` annotation. [`Injectors`] finds that injector, has it produce
//! the real values, and marks the Secret `done`. [`Injectors::standard`] has those that ksp brings, for GPG and age.

mod age;
pub(crate) mod diff;
pub(crate) mod edit;
pub(crate) mod files;
mod generators;
mod gpg;
pub(crate) mod import;
mod injector;
mod keyring;
mod keys;
mod leftovers;
pub(crate) mod names;
mod overlays;
pub(crate) mod patch;
mod recipients;
pub(crate) mod rekey;
mod removals;
mod render;
mod run;
mod scheme;
pub(crate) mod session;
pub(crate) mod stored;
pub(crate) mod tree;
mod workflow;

pub use gpg::Gpg;
pub use injector::{InjectError, Injector, Injectors};
pub(crate) use run::{Failure, Observer, Problems};
pub(crate) use scheme::{PLAINTEXT_LIMIT, Plaintext};
