//! `ksp import`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::terminal::Terminal;
use crate::cli::Outcome;
use crate::secrets::import;

#[derive(clap::Args)]
#[command(after_help = "\
Each file is decrypted by your sops, in memory. Nothing is written unless every value of every file comes back the same
with your own key.")]
pub(in crate::cli) struct Import {
    /// Files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Who can read the values from now on, in place of the recipients in .sops.yaml
    #[arg(short, long, value_name = "RECIPIENT", value_delimiter = ',')]
    keys: Vec<String>,
}

impl Import {
    pub(super) fn run(self, terminal: &Terminal) -> Outcome {
        import::run(&self.paths, &self.keys, terminal).map(|()| ExitCode::SUCCESS)
    }
}
