//! `--format sarif`: SARIF 2.1.0.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::diagnostic::Diagnostic;
use super::tally::Report;
use super::text::{Streamed, write_json};
use super::text_fix::TextFix;
use crate::document::Span;
use crate::files::Place;

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;
const MOST_RELATED: usize = 100;

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<R>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<R> {
    tool: Value,
    invocations: Value,
    column_kind: &'static str,
    results: R,
    properties: Value,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let diagnostics = report.diagnostics.iter().chain(report.notices.firsts()).take(MOST_RESULTS);
    let rules: BTreeMap<_, _> = diagnostics.clone().map(|each| (each.finding.rule(), each.finding.rule)).collect();
    let rules = rules.into_values().map(|rule| {
        let explanation = message(&rule.text());
        json!({"id": rule.id, "shortDescription": message(&rule.summary()), "fullDescription": explanation, "help": explanation})
    });
    // Faults that share a fingerprint, such as two in one value, are told apart by their order.
    let results = diagnostics.scan(HashMap::new(), |seen, diagnostic| {
        let fingerprint = diagnostic.fingerprint(&report.root);
        let number = seen.entry(fingerprint.clone()).and_modify(|number| *number += 1).or_insert(1);
        Some(result(diagnostic, &report.root, &format!("{fingerprint}:{number}")))
    });
    let failures = report.failures.iter().map(|failure| json!({"level": "error", "message": message(failure)}));
    let run = Run {
        tool: json!({"driver": {"name": "ksplint", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}}),
        invocations: json!([{"executionSuccessful": report.failures.is_empty(), "toolExecutionNotifications": failures.collect::<Vec<_>>()}]),
        column_kind: "unicodeCodePoints",
        results: Streamed(results),
        properties: json!({"summary": report.summary()}),
    };
    write_json(&Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, out)
}

fn result(diagnostic: &Diagnostic, root: &Path, fingerprint: &str) -> Value {
    let related = diagnostic.related.iter().take(MOST_RELATED).enumerate().map(|(id, (place, label))| {
        json!({"id": id, "physicalLocation": location(diagnostic, root, place), "message": message(label)})
    });
    let mut result = json!({
        "ruleId": diagnostic.finding.rule(),
        "level": diagnostic.finding.severity.name(),
        "message": message(&diagnostic.with_help("\n")),
        "locations": [{"physicalLocation": location(diagnostic, root, &diagnostic.place)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"ksplint/v1": fingerprint},
    });
    if let Some(fix) = diagnostic.fix.as_ref().filter(|fix| fix.is_printable) {
        result["fixes"] = json!([described(fix, diagnostic, root)]);
    }
    result
}

fn described(fix: &TextFix, diagnostic: &Diagnostic, root: &Path) -> Value {
    let replacements = fix.splices.iter().map(|(range, text)| {
        let place = Place { span: Span::new(range.start, range.end), ..diagnostic.place.clone() };
        json!({"deletedRegion": location(diagnostic, root, &place)["region"], "insertedContent": {"text": text}})
    });
    let file = location(diagnostic, root, &diagnostic.place)["artifactLocation"].take();
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{"artifactLocation": file, "replacements": replacements.collect::<Value>()}],
        "properties": {"safe": fix.is_safe},
    })
}

/// In a SARIF message, `[text](target)` is a link and `{0}` is an argument.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](").replace('{', "{{").replace('}', "}}")})
}

fn location(diagnostic: &Diagnostic, root: &Path, place: &Place) -> Value {
    let path = diagnostic.path_from(root, place);
    let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let encoded: String = path.as_os_str().as_encoded_bytes().iter().map(encode).collect();
    let uri = format!("{}{encoded}", if path.is_absolute() { "file://" } else { "" });
    let end = Place { span: Span { start: place.span.end, ..place.span }, ..place.clone() };
    let [start_line, end_line] = [place, &end].map(|place| diagnostic.file_and_line_of(place).1);
    let region =
        json!({"startLine": start_line, "startColumn": place.column(), "endLine": end_line, "endColumn": end.column()});
    json!({"artifactLocation": {"uri": uri}, "region": region})
}
