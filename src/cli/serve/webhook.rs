//! `ksp serve webhook`.

use std::net::IpAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::options::RuleOptions;
use crate::cli::Outcome;
use crate::serve::log::{Level, Log};
use crate::serve::webhook::server::{USUAL_PATH, USUAL_PORT};
use crate::serve::webhook::standard::{self, UnknownKinds};
use crate::serve::{Certificate, Registry, Webhook};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ksp serve webhook --cert-dir /etc/ksp/tls
  ksp serve webhook --cert-dir certs --bind 127.0.0.1 --state cluster/ --unknown-kinds allow")]
pub(in crate::cli) struct Arguments {
    /// The folder that holds tls.crt and tls.key; a change is served from the next handshake on
    #[arg(long, value_name = "DIR")]
    cert_dir: PathBuf,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "0.0.0.0")]
    bind: IpAddr,
    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = USUAL_PORT)]
    port: u16,
    /// Where reviews are posted
    #[arg(long, default_value = USUAL_PATH)]
    path: String,
    /// What becomes of a kind that is not built in, Fission's, or defined by a CRD in the state
    #[arg(long, value_name = "WHAT", default_value = "deny")]
    unknown_kinds: UnknownKinds,
    #[command(flatten)]
    rules: RuleOptions,
    /// `info` logs every review, and `warn` only those that are not allowed
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let certificate = Certificate::from_dir(&self.cert_dir)
            .map_err(|error| format!("--cert-dir {}: {error}", self.cert_dir.display()))?;
        let webhook = Webhook::new(certificate, Registry::default());
        let webhook = webhook.address((self.bind, self.port).into()).path(self.path);
        let log = Log::new(std::io::stderr(), self.log_level);
        let for_panics = log.clone();
        // In the log's format, and without the message, which may quote a Secret.
        std::panic::set_hook(Box::new(move |panic| {
            for_panics.warn("panic", json!({ "location": panic.location().map(ToString::to_string) }));
        }));
        standard::run(webhook, self.rules.sources()?, self.unknown_kinds, log)?;
        Ok(ExitCode::SUCCESS)
    }
}
