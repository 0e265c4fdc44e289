//! `ksp`.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::{secrets, serve};

const EXAMPLES: &str = "\
Examples:
  ksp encrypt prod/                             Encrypt the Secrets of a folder in place
  ksp edit prod/database.yaml                   Change values in your editor
  ksp import                                    Move a repository over from sops
  ksp diff prod/                                See which keys an apply would change
  ksp render prod/ | kubectl apply --server-side -f -
  ksp serve proxy -- kubectl apply -f prod/     Decrypt on the way to the cluster

Exit status: 0 if all is fine, 1 for findings or differences, 2 if the job could not be done.";

/// Kubernetes Secrets that are kept in git, encrypted with GPG or age
#[derive(Parser)]
#[command(name = "ksp", version, after_help = EXAMPLES)]
enum Command {
    #[command(flatten)]
    Secrets(secrets::Command),
    #[command(flatten)]
    Serve(serve::Command),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs `ksp` with the process's arguments.
pub fn ksp() -> ExitCode {
    super::run("ksp", || match Command::parse() {
        Command::Secrets(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Completions { shell } => super::completions(shell, Command::command()),
    })
}
