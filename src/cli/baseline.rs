//! `ksplint baseline`.

use std::process::ExitCode;

use super::options::CheckOptions;
use super::output::{Outcome, complain, print};
use super::progress::with_progress;
use crate::check::{Recording, Workspace};
use crate::files::{Files, from_here};
use crate::report::{count, printable};

#[derive(clap::Args)]
pub(super) struct Baseline {
    #[command(flatten)]
    options: CheckOptions,
    /// Only remove the entries whose findings are gone, and add none
    #[arg(long)]
    prune: bool,
}

impl Baseline {
    pub fn run(&self) -> Outcome {
        let options = self.options.resolve()?;
        let Recording { path, text, entries, added, removed, report } =
            with_progress(options.progress.clone(), || {
                let (workspace, selection) = Workspace::open(options, Files::default())?;
                Ok::<_, crate::check::Error>(workspace.record_baseline(&selection, self.prune))
            })?;
        let name = from_here(&path).display().to_string();
        if !report.failures.is_empty() {
            report.failures.iter().for_each(|failure| complain("ksplint", &printable(failure)));
            return Err(format!("{name} is left as it was, since not everything could be checked").into());
        }
        if entries == 0 && !path.exists() {
            print(|out| writeln!(out, "Nothing to record: {}", report.summary()))?;
            return Ok(ExitCode::SUCCESS);
        }
        crate::pulled::write_whole(&path, text.as_bytes()).map_err(|error| format!("cannot write {name}: {error}"))?;
        let (name, findings) = (printable(&name), count(entries, "finding"));
        print(|out| writeln!(out, "{name} lists {findings}: {added} added, {removed} removed"))?;
        Ok(ExitCode::SUCCESS)
    }
}
