//! `ksplint pull`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::options::CheckOptions;
use super::output::{Outcome, complain, print};
use crate::pull::{Journal, Kubectl, pull_cluster, pull_upstream};
use crate::report::printable;

#[derive(clap::Args)]
#[command(mut_arg("since", |arg| arg.hide(true)), mut_arg("unknown_kinds", |arg| arg.hide(true)))]
#[command(mut_arg("allow_placeholders", |arg| arg.hide(true)), mut_arg("server_side", |arg| arg.hide(true)))]
#[command(after_help = "\
This is the only command that reaches the network, with your git, helm, curl and kubectl. CRDs, cluster facts and a lock \
go to .ksp/, which every later check uses: commit it. Charts and bases go to your cache.

Exit status: 0, or 2 if a source could not be had. The others are stored all the same.")]
pub(super) struct Pull {
    #[command(flatten)]
    options: CheckOptions,
    /// Ask a cluster for its release, APIs, CRDs, Namespaces, policies and limits, and never for a Secret
    #[arg(long)]
    cluster: bool,
    /// The kubeconfig file [default: kubectl's]
    #[arg(long, value_name = "FILE", requires = "cluster")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: the current one]
    #[arg(long, value_name = "NAME", requires = "cluster")]
    context: Option<String>,
    /// What to call the cluster in .ksp/ and under `clusters` in .ksp.yaml [default: the context's name]
    #[arg(long, value_name = "NAME", requires = "cluster")]
    name: Option<String>,
}

impl Pull {
    pub fn run(&self) -> Outcome {
        let options = self.options.resolve()?;
        let journal = Journal::new(|line| complain("pull", line))?;
        let summary = if self.cluster {
            let kubectl = Kubectl { kubeconfig: self.kubeconfig.clone(), context: self.context.clone() };
            let start = options.paths.iter().find(|path| path.is_dir()).map_or(".".as_ref(), PathBuf::as_path);
            let start = start.canonicalize()?;
            let store = options.config.store_folder(crate::files::superproject_root(&start).unwrap_or(&start));
            pull_cluster(&kubectl, self.name.as_deref(), &store, &journal)?
        } else {
            pull_upstream(&options, &journal)?
        };
        summary.failures.iter().for_each(|failure| complain("ksplint", &printable(failure)));
        print(|out| summary.lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
        Ok(if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
    }
}
