//! What turns files into the objects that a cluster gets.

pub(crate) mod kustomize;
