//! `ksplint lsp`.

use std::path::Path;
use std::process::ExitCode;

use super::options::CheckOptions;
use super::output::Outcome;

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.hide(true)), mut_arg("color", |color| color.hide(true)))]
pub(super) struct Lsp {
    #[command(flatten)]
    options: CheckOptions,
    /// Some clients pass this. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(mut self) -> Outcome {
        let was_shut_down = crate::lsp::serve(&mut |path: &Path| {
            self.options.paths = vec![path.to_owned()];
            self.options.resolve().map_err(|error| error.to_string())
        });
        Ok(ExitCode::from(u8::from(!was_shut_down)))
    }
}
