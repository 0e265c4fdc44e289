//! `ksplint`.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::options::{CheckOptions, ReportOptions};
use super::{Outcome, explain, heap};
use crate::check::{Options, Session, Shard};
use crate::report::Format;

const EXAMPLES: &str = "\
Examples:
  ksplint check ./manifests                     Check a folder
  ksplint check --since origin/main             Also catch changes to immutable fields
  ksplint check --state crds/ apps/             Use CRDs and policies that lie elsewhere
  helm template ./chart | ksplint check -       Check what a chart renders
  ksplint explain workload/selector-mismatch    Read about a rule

Exit status: 0 if all is fine, 1 for findings, 2 if the job could not be done.";

/// The Kubernetes API server's verdict on your manifests, offline
#[derive(Parser)]
#[command(name = "ksplint", version, after_help = EXAMPLES)]
enum Command {
    /// Check manifests as the API server would
    #[command(after_help = EXAMPLES)]
    Check(Box<Check>),
    /// Explain a rule, or list them all
    Explain {
        /// A rule's id, such as pod/port-range
        rule: Option<String>,
        /// Print every rule in full, as a Markdown page
        #[arg(long, conflicts_with = "rule")]
        markdown: bool,
    },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
struct Check {
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    options: CheckOptions,
    /// Report only the I-th of N parts, counted from 1; the parts together give the whole run's findings
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let parse = || {
        let (number, of) = text.split_once('/')?;
        Some(Shard { index: number.parse::<usize>().ok()?.checked_sub(1)?, of: of.parse().ok()? })
    };
    parse().filter(|shard| shard.index < shard.of.get()).ok_or("write I/N, with I from 1 to N, such as 2/4")
}

/// Runs `ksplint` with the process's arguments.
pub fn ksplint() -> ExitCode {
    super::run("ksplint", || match Command::parse() {
        Command::Check(arguments) => check(&arguments),
        Command::Explain { rule, markdown } => explain::run(rule.as_deref(), markdown),
        Command::Completions { shell } => super::completions(shell, Command::command()),
    })
}

fn check(arguments: &Check) -> Outcome {
    heap::grow_in_large_steps();
    let options = Options { shard: arguments.shard, ..arguments.options.resolve()? };
    let (format, fail_on) = (arguments.report.format, arguments.report.fail_on(&options.config));
    let mut session = Session::open(options)?;
    let report = session.check();
    super::print(|out| report.write(format, arguments.options.use_color(&std::io::stdout()), out))?;
    report.failures.iter().for_each(|failure| super::complain("ksplint", &crate::report::printable(failure)));
    if report.checked_nothing() && matches!(format, Format::Json | Format::Sarif | Format::Junit) {
        super::complain("ksplint", &report.summary());
    }
    let status = report.status(fail_on);
    // Freeing a large tree piece by piece takes longer than the exit that frees it anyway.
    std::mem::forget((report, session.into_memory()));
    Ok(ExitCode::from(status))
}
