//! The arguments of the `serve` commands.

mod options;
mod proxy;
mod webhook;

use super::Outcome;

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
