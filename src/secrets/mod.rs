//! Secrets that are kept encrypted in git.
//!
//! A Secret names an [`Injector`] in its `ksp/inject` annotation. [`Injectors`] finds that injector, has it produce
//! the real values, and marks the Secret `done`. [`Gpg`] is the injector that ksp brings.

mod dotenv;
pub(crate) mod gpg;
mod injector;
pub(crate) mod leftovers;
pub(crate) mod patch;
pub(crate) mod replace;
pub(crate) mod stored;
pub(crate) mod workflow;

pub use gpg::Gpg;
pub use injector::{InjectError, Injector, Injectors};

/// Whether a Secret can have this key.
pub(crate) fn is_key(key: &str) -> bool {
    crate::schema::names::Format::ConfigKey.accepts(key)
}
