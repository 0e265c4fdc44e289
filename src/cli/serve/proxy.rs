//! `ksp serve proxy`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::builder::FalseyValueParser;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::options::RuleOptions;
use crate::cli::Outcome;
use crate::client::loading::KubeconfigFiles;
use crate::secrets::Injectors;
use crate::serve::log::{Level, Log};
use crate::serve::proxy::{Mode, Proxy, Settings, child, kubeconfig};

const USUAL_PORT: u16 = 8000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ksp serve proxy -- kubectl apply -f .
  ksp serve proxy --validate deny -- helm upgrade --install shop ./chart
  ksp serve proxy --write-kubeconfig ~/.kube/ksp")]
pub(in crate::cli) struct Arguments {
    /// The port on 127.0.0.1; 0 takes a free one [default: 8000, or with a COMMAND a free one if that is taken]
    #[arg(long, env = "KSP_PROXY_PORT")]
    port: Option<u16>,
    /// The kubeconfig to take clusters and credentials from [default: as kubectl finds it]
    #[arg(long, alias = "config", env = "KSP_PROXY_CONFIG", value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Where to write the kubeconfig that leads to the proxy [default: a temporary file]
    #[arg(long, value_name = "FILE")]
    write_kubeconfig: Option<PathBuf>,
    /// What becomes of the findings in a manifest
    #[arg(long, value_name = "WHAT", default_value = "warn")]
    validate: Mode,
    #[command(flatten)]
    rules: RuleOptions,
    /// Log each request's method, path and status
    #[arg(long, env = "KSP_PROXY_VERBOSE", value_parser = FalseyValueParser::new())]
    verbose: bool,
    /// Has no effect: the GPG injector is always on
    #[arg(long = "injector-gpg", hide = true)]
    _injector_gpg: bool,
    /// Run this with KUBECONFIG set, and exit with its status
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        child::check(&self.command)?;
        let theirs = KubeconfigFiles::find(self.kubeconfig);
        if self.command.is_empty() && theirs.read().is_ok_and(kubeconfig::is_ours) {
            return Err("the kubeconfig is one that a ksp proxy wrote: name your own with --kubeconfig".into());
        }
        // Before there is a file to clean up.
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        let settings = Settings {
            kubeconfig: theirs,
            injectors: Injectors::standard(),
            rulebook: if self.validate == Mode::Off { Arc::default() } else { self.rules.sources()?.load()?.into() },
            mode: self.validate,
            log: Log::new(io::stderr(), if self.verbose { Level::Info } else { Level::Warn }),
        };
        let (kubeconfig, _folder) = match self.write_kubeconfig {
            Some(path) => (std::path::absolute(path)?, None),
            None => {
                let folder = tempfile::Builder::new().prefix("ksp-proxy-").tempdir();
                let folder = folder.map_err(|error| format!("cannot make a folder for the kubeconfig: {error}"))?;
                (folder.path().join("kubeconfig"), Some(folder))
            }
        };
        // kubectl's cache is by port, so even a single command is better off on the usual one.
        let may_move = self.port.is_none() && !self.command.is_empty();
        let is_taken = |error: &io::Error| error.kind() == io::ErrorKind::AddrInUse;
        let proxy = match Proxy::start(settings.clone(), self.port.unwrap_or(USUAL_PORT), &kubeconfig) {
            Err(error) if may_move && error.downcast_ref().is_some_and(is_taken) => {
                Proxy::start(settings, 0, &kubeconfig)
            }
            started => started,
        }?;

        if !self.command.is_empty() {
            return child::run(&self.command, &kubeconfig, signals);
        }
        let notice = "Your kubeconfig is unchanged. Only a shell in which you run this goes through the proxy:";
        let _ = writeln!(io::stderr(), "Listening on {}. {notice}", proxy.address());
        crate::cli::print(|out| writeln!(out, "export KUBECONFIG={}", for_shell(&kubeconfig)))?;
        signals.forever().next();
        Ok(ExitCode::SUCCESS)
    }
}

fn for_shell(path: &Path) -> String {
    let path = path.to_string_lossy();
    let is_plain = path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    if is_plain { path.into_owned() } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
