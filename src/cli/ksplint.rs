//! `ksplint`.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::baseline::Baseline;
use super::build::Build;
use super::check::Check;
use super::explain;
use super::lsp::Lsp;
use super::output::{completions, run};
use super::pull::Pull;

const EXAMPLES: &str = "\
Examples:
  ksplint pull                                  Get the CRDs and charts that the repository uses
  ksplint check ./manifests                     Check a folder
  ksplint check --since origin/main             Also catch changes to immutable fields
  ksplint check --state crds/ apps/             Use CRDs and policies that lie elsewhere
  helm template ./chart | ksplint check -       Check what a chart renders
  ksplint check --fix                           Mend what has exactly one right answer
  ksplint baseline                              Accept today's findings, and fail only on new ones
  ksplint build overlays/prod                   See what is judged for an overlay, a chart or a sync
  ksplint explain workload/selector-mismatch    Read about a rule

Exit status: 0 if all is fine, 1 for findings, 2 if the job could not be done.";

/// The Kubernetes API server's verdict on your manifests, offline
#[derive(Parser)]
#[command(name = "ksplint", version, after_help = EXAMPLES, defer = true)]
enum Command {
    /// Check manifests as the API server would
    #[command(after_help = EXAMPLES)]
    Check(Box<Check>),
    /// Record today's findings, which a check then counts and does not fail on
    Baseline(Box<Baseline>),
    /// Print the objects that a check judges for a path, with the values of Secrets masked
    Build(Box<Build>),
    /// Get the CRDs, charts and remote bases that the tree needs, from upstream or from a cluster
    Pull(Box<Pull>),
    /// Serve findings, fixes and completion to an editor, on standard input and output
    Lsp(Box<Lsp>),
    /// Explain a rule, or list them all
    Explain {
        /// A rule's id, such as pod/port-range
        rule: Option<String>,
        /// Print every rule in full, as a Markdown page
        #[arg(long, conflicts_with = "rule")]
        markdown: bool,
    },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs `ksplint` with the process's arguments.
pub fn ksplint() -> ExitCode {
    run("ksplint", || match Command::parse() {
        Command::Check(arguments) => arguments.run(),
        Command::Baseline(arguments) => arguments.run(),
        Command::Build(arguments) => arguments.run(),
        Command::Pull(arguments) => arguments.run(),
        Command::Lsp(arguments) => arguments.run(),
        Command::Explain { rule, markdown } => explain::run(rule.as_deref(), markdown),
        Command::Completions { shell } => completions(shell, Command::command()),
    })
}
