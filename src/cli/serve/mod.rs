//! The arguments of the `serve` commands.

use super::Outcome;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub fn run(self) -> Outcome {
        match self {}
    }
}
