//! Checks of secrets as they lie in files, which need `.ksp.yaml` but no private key.

mod checks;
mod committed;
mod context;
mod manifests;
mod other_files;
mod policy;
mod public;
mod reference;
mod rules;
mod values;

pub(crate) use checks::SecretRules;
#[cfg(feature = "ksp")]
pub(crate) use policy::{GeneratorInput, Policies, Policy, read_found, read_team};
pub(super) use reference::is_reference;
pub(crate) use rules::RULES;
#[cfg(feature = "ksp")]
pub(crate) use rules::{NO_VALUE, PLAINTEXT, is_plaintext};
#[cfg(feature = "ksp")]
pub(crate) use values::exposed_by;
