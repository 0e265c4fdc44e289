//! Where manifests come from: the disk, an editor's buffers and git revisions.

mod batch;
pub(crate) mod classify;
mod clues;
mod git;
mod ignored;
mod input;
mod kinds;
mod merge_base;
mod paths;
mod replace;
mod revision;
mod scope;
mod source;
mod template;
mod tracked;
mod tree;
mod view;
mod walk;

pub(crate) use batch::Batch;
pub(crate) use git::{Git, GitError};
pub(crate) use ignored::Ignored;
pub(crate) use input::Input;
pub(crate) use kinds::{KindFilter, kinds_in};
pub(crate) use paths::{
    from_here, git_config, has_manifest_extension, is_shell_pipe, lies_in, normalize, real_path, relative_to,
    repository_root, shared_steps, superproject_root,
};
#[cfg(feature = "ksp")]
pub(crate) use replace::hold_signals;
pub(crate) use replace::{Replacement, replace_all};
pub(crate) use revision::{Change, Revision};
pub(crate) use scope::{CHART, FISSION_MARKER, FolderTraits, KUSTOMIZATIONS, Skip, is_go_vendor};
pub(crate) use source::{Place, ReadError, Source};
pub(crate) use template::{is_left_to_a_template, is_named_as_template, is_scaffold, is_template};
pub(crate) use tree::{Reading, Tree, read_paths};
pub(crate) use view::{FileKind, Files};
#[cfg(feature = "ksp")]
pub(crate) use walk::walk_every_file;
pub(crate) use walk::{Entry, Skipped, Take, walk};
