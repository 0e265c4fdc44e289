//! `ksplint pull`, the one command that fetches. It does so with the user's git, helm, curl and kubectl.

mod catalog;
mod cluster;
mod download;
mod fetch;
mod git;
mod helm;
mod index;
mod journal;
mod kubectl;
mod pins;
mod program;
mod project;
mod releases;
mod store;
mod upstream;

pub(crate) use cluster::pull_cluster;
pub(crate) use journal::Journal;
pub(crate) use kubectl::Kubectl;
pub(crate) use upstream::pull_upstream;
