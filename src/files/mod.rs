//! Where manifests come from: the disk, an editor's buffers and git revisions.

pub(crate) mod classify;
pub(crate) mod git;
mod merge_base;
pub(crate) mod old_git;
mod paths;
mod revision;
mod scope;
mod source;
mod view;
mod walk;

pub(crate) use paths::{from_here, has_manifest_extension, is_shell_pipe, normalize, repository_root};
pub(crate) use revision::{Change, Revision};
pub(crate) use scope::{KUSTOMIZATIONS, Site};
pub(crate) use source::{Place, ReadError, Source};
pub(crate) use view::{Checkout, FileKind, Files};
#[cfg(feature = "ksp")]
pub(crate) use walk::walk_every_file;
pub(crate) use walk::{Entry, Listing, Skip, walk, walk_all};
