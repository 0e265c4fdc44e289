//! The Secrets of a file of Kubernetes objects.

mod read;
mod write;

pub(super) use read::{exposed, read};
pub(super) use write::rewrite;
