//! What a run is asked to do, and why it may not start.

use std::path::PathBuf;
use std::sync::Arc;

use super::progress::Progress;
use crate::config::{Config, ConfigError, UnknownKinds};
use crate::files::GitError;
use crate::pulled::Sources;
use crate::version::Version;

/// Flags and `.ksp.yaml`, already weighed against each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub paths: Vec<PathBuf>,
    pub version: Version,
    /// A flag or `.ksp.yaml` names the release, which then wins over a pulled cluster's.
    pub is_version_given: bool,
    pub state: Vec<PathBuf>,
    pub since: Option<String>,
    pub namespace: Option<String>,
    pub unknown_kinds: UnknownKinds,
    pub allow_placeholders: bool,
    /// Plain manifests and kustomizations are applied server-side.
    pub server_side: bool,
    /// The paths are all the files of a commit that is being made.
    pub pre_commit: bool,
    /// Findings count whether or not the baseline lists them.
    pub no_baseline: bool,
    pub config: Config,
    /// What `pull` has got so far, in place of what the lock on the disk has.
    pub sources: Option<Arc<Sources>>,
    pub progress: Arc<Progress>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot use the state: {0}")]
    State(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("cannot tell the current folder: {0}")]
    Folder(#[from] std::io::Error),
}
