//! `--format junit`: a test case for each file. Errors fail it, and what is unchecked marks it as skipped.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::short::position;
use super::text::printable;
use super::{Diagnostic, Report};
use crate::finding::Severity;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut cases: BTreeMap<String, Vec<&Diagnostic>> =
        report.files.iter().map(|file| (file.name.to_string_lossy().into(), Vec::new())).collect();
    report.diagnostics.iter().for_each(|diagnostic| cases.entry(diagnostic.file()).or_default().push(diagnostic));
    let outcomes: Vec<_> = cases.values().map(|diagnostics| outcome(diagnostics)).collect();
    let count = |wanted: &str| outcomes.iter().flatten().filter(|(element, _)| *element == wanted).count();
    let (tests, errors) = (cases.len() + report.failures.len(), report.failures.len());
    let totals = format!(r#"name="ksplint" tests="{tests}" failures="{}" errors="{errors}""#, count("failure"));

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>\n  <testsuite {totals} skipped=\"{}\">", count("skipped"))?;
    for ((file, diagnostics), outcome) in cases.iter().zip(&outcomes) {
        write!(out, r#"    <testcase classname="ksplint" name="{0}" file="{0}">"#, escape(file))?;
        let line = |each: &&Diagnostic| {
            escape(&format!(
                "{}: {}[{}]: {}",
                position(each),
                each.finding.severity.name(),
                each.finding.rule(),
                each.with_help("; ")
            ))
        };
        let lines = diagnostics.iter().map(line).collect::<Vec<_>>().join("\n");
        match outcome {
            Some((element, first)) => {
                write!(out, r#"<{element} message="{}">{lines}</{element}>"#, escape(&first.message()))?
            }
            None if lines.is_empty() => {}
            None => write!(out, "<system-out>{lines}</system-out>")?,
        }
        writeln!(out, "</testcase>")?;
    }
    for failure in &report.failures {
        writeln!(
            out,
            r#"    <testcase classname="ksplint" name="{0}"><error message="{0}"/></testcase>"#,
            escape(failure)
        )?;
    }
    writeln!(out, "    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>", escape(&report.summary()))
}

/// The element that a file's case gets, if it did not pass, and the finding that is the reason.
fn outcome<'a>(diagnostics: &[&'a Diagnostic]) -> Option<(&'static str, &'a Diagnostic)> {
    let failure =
        diagnostics.iter().find(|each| each.finding.severity == Severity::Error).map(|&each| ("failure", each));
    failure.or_else(|| diagnostics.iter().find(|each| each.finding.is_unchecked()).map(|&each| ("skipped", each)))
}

/// XML 1.0 cannot hold most control characters at all, so they become visible escapes first.
fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
