//! `ksplint explain`, and the page `docs/rules.md` that is made of the same text.

use std::io::{self, Write};
use std::process::ExitCode;

use super::output::{Outcome, print};
use crate::check::{catalog, find_rule};
use crate::finding::{Level, Rule};

const INTRODUCTION: &str = "\
# Rules

<!-- Written by `ksplint explain --markdown`. -->

`ksplint explain RULE` prints one of these. An *error* means that the cluster would refuse the object, or that a secret
would leak or not render. An *unchecked* finding is a warning that something could not be judged.
[Configuration](configuration.md) tells how to change a rule's severity and how to ignore one finding.
";

pub(super) fn run(id: Option<&str>, as_page: bool) -> Outcome {
    let rule = id.map(|id| find_rule(id).map_err(|help| format!("there is no rule `{id}`; {help}"))).transpose()?;
    print(|out| match rule {
        Some(rule) => write_rule(rule, "#", out),
        None if as_page => write_page(out),
        None => write_list(out),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn level(rule: &Rule) -> &'static str {
    match rule.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Unchecked => "unchecked",
        Level::Off => "off",
    }
}

fn write_list(out: &mut dyn Write) -> io::Result<()> {
    let rules = catalog();
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    rules.iter().try_for_each(|rule| writeln!(out, "{:width$}  {:9}  {}", rule.id, level(rule), rule.summary()))
}

fn write_page(out: &mut dyn Write) -> io::Result<()> {
    out.write_all(INTRODUCTION.as_bytes())?;
    catalog().iter().try_for_each(|rule| writeln!(out).and_then(|()| write_rule(rule, "##", out)))
}

fn write_rule(rule: &Rule, heading: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{heading} {} ({})\n\n{}", rule.id, level(rule), rule.text())?;
    let place = if rule.scaffold.place.is_empty() { String::new() } else { format!(", in {}", rule.scaffold.place) };
    for (title, example) in [(format!("Bad{place}"), rule.bad), ("Good".into(), rule.good)] {
        if !example.is_empty() {
            writeln!(out, "\n{title}:\n\n```yaml\n{}\n```", example.trim_end())?;
        }
    }
    Ok(())
}
