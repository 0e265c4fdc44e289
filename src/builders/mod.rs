//! What turns files into the objects that a cluster gets.

mod build;
pub(crate) mod kustomize;

pub(crate) use build::{Build, Built, Extent, Remark, Role};
