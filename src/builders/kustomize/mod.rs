//! kustomize's build, on our own documents, with the user's own program as the judge and the fall-back.

mod accumulate;
mod accumulation;
mod config;
mod default_config;
mod engine;
mod fault;
mod kustomization;
mod loader;
mod objects;
mod order;
mod paths;
mod program;
mod rules;
mod shape;
#[cfg(any(test, fuzzing))]
pub(crate) mod soundness;
mod steps;
mod supplier;
#[cfg(test)]
mod tests;

pub(crate) use engine::Kustomize;
pub(crate) use kustomization::Kustomization;
pub(crate) use objects::inline::text_in;
pub(crate) use rules::{NOT_BUILT, RULES};
pub(crate) use supplier::{ChartRequest, Supplier};
