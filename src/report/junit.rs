//! `--format junit`: a test case for each file. Errors fail it, and what is unchecked marks it as skipped.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::diagnostic::Diagnostic;
use super::tally::Report;
use super::text::printable;
use crate::finding::Severity;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let name = |path: &std::path::Path| path.to_string_lossy().into_owned();
    let mut cases: BTreeMap<String, Case> =
        report.files.iter().map(|file| (name(file.path_from(&report.root)), Case::default())).collect();
    for diagnostic in &report.diagnostics {
        cases.entry(name(diagnostic.path_from(&report.root, &diagnostic.place))).or_default().findings.push(diagnostic);
    }
    for row in report.notices.rows() {
        for place in &row.places {
            cases.entry(name(place.source.path_from(&report.root))).or_default().unchecked.get_or_insert(row.reason());
        }
    }
    let outcomes: Vec<_> = cases.values().map(Case::outcome).collect();
    let count = |wanted: &str| outcomes.iter().flatten().filter(|(element, _)| *element == wanted).count();
    let (tests, errors) = (cases.len() + report.failures.len(), report.failures.len());
    let totals = format!(r#"name="ksplint" tests="{tests}" failures="{}" errors="{errors}""#, count("failure"));

    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>\n  <testsuite {totals} skipped=\"{}\">", count("skipped"))?;
    for ((file, case), outcome) in cases.iter().zip(&outcomes) {
        write!(out, r#"    <testcase classname="ksplint" name="{0}" file="{0}">"#, escape(file))?;
        let line = |each: &&Diagnostic| {
            escape(&format!(
                "{}:{}:{}: {}[{}]: {}",
                file,
                each.line(),
                each.place.column(),
                each.finding.severity.name(),
                each.finding.rule(),
                each.with_help("; ")
            ))
        };
        let lines = case.findings.iter().map(line).collect::<Vec<_>>().join("\n");
        match outcome {
            Some((element, reason)) => write!(out, r#"<{element} message="{}">{lines}</{element}>"#, escape(reason))?,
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

#[derive(Default)]
struct Case<'a> {
    findings: Vec<&'a Diagnostic>,
    /// The first reason for which some of the file was not judged.
    unchecked: Option<String>,
}

impl Case<'_> {
    /// The element that the case gets, if it did not pass, and the reason.
    fn outcome(&self) -> Option<(&'static str, String)> {
        let error = self.findings.iter().find(|each| each.finding.severity == Severity::Error);
        error.map(|error| ("failure", error.message())).or_else(|| Some(("skipped", self.unchecked.clone()?)))
    }
}

/// XML 1.0 cannot hold most control characters at all, so they become visible escapes first.
fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
