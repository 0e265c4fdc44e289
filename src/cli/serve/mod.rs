//! The arguments of the `serve` commands.

mod proxy;
mod webhook;

use std::path::PathBuf;

use super::Outcome;
use crate::serve::rulebook::Origin;
use crate::version::Version;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run the validators as an admission webhook, or as a proxy for kubectl
    #[command(subcommand)]
    Serve(Server),
    /// The same as `serve proxy`
    #[command(alias = "p", hide = true)]
    Proxy(proxy::Arguments),
}

#[derive(clap::Subcommand)]
pub(super) enum Server {
    /// Answer the API server's admission reviews over HTTPS
    Webhook(webhook::Arguments),
    /// Decrypt Secrets and validate manifests on their way from kubectl or helm to the cluster
    Proxy(proxy::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Serve(Server::Webhook(arguments)) => arguments.run(),
            Command::Serve(Server::Proxy(arguments)) | Command::Proxy(arguments) => arguments.run(),
        }
    }
}

/// What the validators know of the cluster.
#[derive(clap::Args)]
struct RuleOptions {
    /// CRDs, admission policies and Namespaces that the cluster holds; may be repeated
    #[arg(long, value_name = "PATH")]
    state: Vec<PathBuf>,
    /// The cluster's version [default: the newest that is known]
    #[arg(long, value_name = "X.Y")]
    kubernetes_version: Option<Version>,
}

impl RuleOptions {
    fn origin(self) -> std::io::Result<Origin> {
        Ok(Origin { folder: std::env::current_dir()?, state: self.state, version: self.kubernetes_version })
    }
}
