//! `ksplint check`.

use std::process::ExitCode;

use super::options::{CheckOptions, ReportOptions};
use super::output::{Outcome, complain, print};
use super::progress::with_progress;
use crate::check::{Options, Shard, Workspace};
use crate::files::Files;
use crate::report::{Format, printable};

#[derive(clap::Args)]
pub(super) struct Check {
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    options: CheckOptions,
    /// Report only the I-th of N parts, counted from 1; the parts together give the whole run's findings
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Take the paths as all the files of a commit: pass over the others, and refuse a plain Secret value that is new
    #[arg(long)]
    pre_commit: bool,
    /// Also report the findings that the baseline lists
    #[arg(long)]
    no_baseline: bool,
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let parse = || {
        let (number, of) = text.split_once('/')?;
        Some(Shard { index: number.parse::<usize>().ok()?.checked_sub(1)?, of: of.parse().ok()? })
    };
    parse().filter(|shard| shard.index < shard.of.get()).ok_or("write I/N, with I from 1 to N, such as 2/4")
}

impl Check {
    pub fn run(&self) -> Outcome {
        let options = Options { pre_commit: self.pre_commit, no_baseline: self.no_baseline, ..self.options.resolve()? };
        let (format, fail_on) = (self.report.format, self.report.fail_on(&options.config));
        let (workspace, report) = with_progress(options.progress.clone(), || {
            let (workspace, selection) = Workspace::open(options, Files::default())?;
            let report = workspace.check(&selection, self.shard.unwrap_or(Shard::WHOLE));
            Ok::<_, crate::check::Error>((workspace, report))
        })?;
        print(|out| report.write(format, self.options.use_color(&std::io::stdout()), out))?;
        report.failures.iter().for_each(|failure| complain("ksplint", &printable(failure)));
        if report.checked_nothing() && matches!(format, Format::Json | Format::Sarif | Format::Junit) {
            complain("ksplint", &report.summary());
        }
        let status = report.status(fail_on);
        // Freeing a large tree piece by piece takes longer than the exit that frees it anyway.
        std::mem::forget((report, workspace));
        Ok(ExitCode::from(status))
    }
}
