//! The integration tests: one binary, with a module per subject.

mod architecture;
mod argocd;
mod baseline;
mod builtin;
mod children;
mod config;
mod custom;
mod files;
mod fix;
mod flux;
mod formats;
mod generated;
mod helm;
mod helm_releases;
mod hook;
mod kustomize;
mod lsp;
mod mistakes;
mod one_verdict;
mod pull;
mod reading;
mod refs;
mod secrecy;
#[cfg(feature = "ksp")]
mod secrets;
#[cfg(feature = "ksp")]
mod serve;
mod since;
mod support;
mod templates;
