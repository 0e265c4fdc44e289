//! `ksp render`, `ksp diff` and the commands that change values.

mod diff;
mod import;
mod render;
mod terminal;
mod values;
mod verbs;

use std::process::ExitCode;

use self::terminal::Terminal;
use super::Outcome;
use crate::report::printable;
use crate::secrets::Problems;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print manifests with their Secrets decrypted, to pipe into kubectl
    Render(Box<render::Render>),
    /// Show which keys of which Secrets an apply would add, change or remove
    Diff(Box<diff::Diff>),
    #[command(flatten)]
    Values(verbs::Command),
    /// Convert the files that sops has encrypted, in place, and turn .sops.yaml into .ksp.yaml
    Import(import::Import),
    /// The same commands, under the names that the Go ksp has for them
    #[command(subcommand, visible_alias = "g")]
    Gpg(verbs::Command),
}

impl Command {
    pub fn run(self) -> Outcome {
        let terminal = Terminal::default();
        let outcome = match self {
            Command::Render(render) => render.run(&terminal),
            Command::Diff(diff) => diff.run(&terminal),
            Command::Import(import) => import.run(&terminal),
            Command::Values(command) | Command::Gpg(command) => command.run(&terminal),
        };
        drop(terminal);
        outcome.or_else(|failure| {
            // A line for each, whatever line breaks the names in them have.
            let problems = failure.downcast::<Problems>().map_or_else(|one| vec![one.to_string()], |all| all.0);
            problems.iter().for_each(|problem| super::complain("ksp", &printable(problem)));
            Ok(ExitCode::from(2))
        })
    }
}
