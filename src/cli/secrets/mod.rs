//! `ksp render`, `ksp diff` and `ksp gpg`.

mod diff;
mod edit;
mod files;
mod gpg;
mod keys;
mod live;
mod render;
mod terminal;
mod tree;

use super::Outcome;

/// Why a job could not be done.
type Failure = Box<dyn std::error::Error + Send + Sync>;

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
        match self {
            Command::Render(render) => render.run(),
            Command::Diff(diff) => diff.run(),
            Command::Gpg(command) => command.run(),
        }
    }
}

/// `namespace/name`, or the name alone if there is no namespace.
fn full_name(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}

/// Whether `--secret` means this Secret.
fn is_named(given: &str, namespace: &str, name: &str) -> bool {
    given == name || given == full_name(namespace, name)
}
