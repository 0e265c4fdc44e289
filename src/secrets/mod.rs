//! Secrets that are kept encrypted in git.
//!
//! A Secret names an [`Injector`] in its `ksp/inject` annotation. [`Injectors`] finds that injector, has it produce
//! the real values, and marks the Secret `done`. [`Gpg`] is the injector that ksp brings.

pub(crate) mod gpg;
mod injector;
pub(crate) mod patch;

pub use gpg::Gpg;
pub use injector::{InjectError, Injector, Injectors};
