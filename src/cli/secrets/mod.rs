//! `ksp render`, `ksp diff` and `ksp gpg`.

mod diff;
mod gpg;
mod render;
mod terminal;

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
    /// Encrypt, change and read the values of Secrets
    #[command(subcommand, visible_alias = "g")]
    Gpg(gpg::Command),
}

impl Command {
    pub fn run(self) -> Outcome {
        let terminal = Terminal::default();
        let outcome = match self {
            Command::Render(render) => render.run(&terminal),
            Command::Diff(diff) => diff.run(&terminal),
            Command::Gpg(command) => command.run(&terminal),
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
