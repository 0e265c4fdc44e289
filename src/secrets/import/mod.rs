//! Converting a sops repository in place.

mod config;
mod convert;
mod entries;
mod flux;
mod globs;
mod holders;
mod run;
mod sops_file;

pub(crate) use run::run;
