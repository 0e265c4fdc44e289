//! `ksplint check`.

use std::process::ExitCode;

use super::options::{CheckOptions, ReportOptions};
use super::output::{Outcome, complain, print};
use super::progress::with_progress;
use crate::check::{Error, Options, Shard, Workspace};
use crate::config::FailOn;
use crate::files::Files;
use crate::fix::{self, Fixed, Safety};
use crate::report::{Format, Report, count, printable, write_diff};
use crate::threads::Start;

#[derive(clap::Args)]
pub(super) struct Check {
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    options: CheckOptions,
    /// Report only the I-th of N parts, counted from 1; the parts together give the whole run's findings
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Take the paths as all the files of a commit: pass over the others, and refuse a new plain Secret value or a newly broken build
    #[arg(long)]
    pre_commit: bool,
    /// Also report the findings that the baseline lists
    #[arg(long)]
    no_baseline: bool,
    /// Mend the findings that have exactly one right answer, and report the others
    #[arg(long, conflicts_with = "shard")]
    fix: bool,
    /// Also use the fixes that guess, such as for a misspelled field
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print what --fix would change, with the values of Secrets masked, and change nothing
    #[arg(long, conflicts_with_all = ["shard", "format"])]
    diff: bool,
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
        let common = self.options.resolve_with(Start::WhenNeeded)?;
        let options = Options { pre_commit: self.pre_commit, no_baseline: self.no_baseline, ..common };
        let (format, fail_on) = (self.report.format, self.report.fail_on(&options.config));
        if (self.fix || self.diff) && options.paths.iter().any(|path| path == "-") {
            return Err("standard input cannot be fixed; name its files".into());
        }
        let (workspace, mut report, fixed) = with_progress(options.progress.clone(), || self.check(options))?;
        if self.diff {
            return self.show_diff(&fixed, &report, fail_on);
        }
        fixed.write()?;
        report.fixed = fixed.findings;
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

    /// The report is on the files as they would be with the fixes, which are not written yet.
    fn check(&self, options: Options) -> Result<(Workspace, Report, Fixed), Error> {
        let (mut workspace, selection) = Workspace::open(options, Files::default())?;
        let safety = if self.unsafe_fixes { Safety::GuessesToo } else { Safety::SafeOnly };
        let fixed =
            if self.fix || self.diff { fix::fix_all(&mut workspace, &selection, safety)? } else { Fixed::default() };
        let mut report = workspace.check(&selection, self.shard.unwrap_or(Shard::WHOLE));
        fix::annotate(&mut workspace, &selection, safety, &mut report);
        Ok((workspace, report, fixed))
    }

    fn show_diff(&self, fixed: &Fixed, rest: &Report, fail_on: FailOn) -> Outcome {
        let color = self.options.use_color(&std::io::stdout());
        print(|out| {
            fixed
                .files
                .values()
                .try_for_each(|(old, new)| write_diff(&old.name.to_string_lossy(), &old.text, new, color, out))
        })?;
        rest.failures.iter().for_each(|failure| complain("ksplint", &printable(failure)));
        let (findings, files) = (count(fixed.findings, "finding"), count(fixed.files.len(), "file"));
        complain("ksplint", &format!("would fix {findings} in {files}, which leaves {}", rest.summary()));
        Ok(ExitCode::from(rest.status(fail_on).max(u8::from(fixed.findings > 0))))
    }
}
