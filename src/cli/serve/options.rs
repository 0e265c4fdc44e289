//! The flags that both servers have.

use std::path::PathBuf;

use crate::serve::rulebook::RuleSources;
use crate::version::Version;

/// What the validators know of the cluster.
#[derive(clap::Args)]
pub(super) struct RuleOptions {
    /// CRDs, admission policies and Namespaces that the cluster holds; may be repeated
    #[arg(long, value_name = "PATH")]
    state: Vec<PathBuf>,
    /// The cluster's version [default: the newest that is known]
    #[arg(long, value_name = "X.Y")]
    kubernetes_version: Option<Version>,
}

impl RuleOptions {
    pub fn sources(self) -> std::io::Result<RuleSources> {
        Ok(RuleSources { folder: std::env::current_dir()?, state: self.state, version: self.kubernetes_version })
    }
}
