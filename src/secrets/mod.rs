//! Secrets that are kept encrypted in git.
//!
//! A Secret names an [`Injector`] in its `ksp/inject` annotation. [`Injectors`] finds that injector, has it produce
//! the real values, and marks the Secret `done`. [`Gpg`] is the injector that ksp brings.

pub(crate) mod diff;
mod dotenv;
pub(crate) mod edit;
pub(crate) mod files;
pub(crate) mod gpg;
mod injector;
pub(crate) mod keys;
mod leftovers;
pub(crate) mod names;
pub(crate) mod patch;
pub(crate) mod render;
mod run;
pub(crate) mod stored;
pub(crate) mod tree;
pub(crate) mod workflow;

pub use gpg::Gpg;
pub use injector::{InjectError, Injector, Injectors};
pub(crate) use run::{Failure, Observer, Problems};
