//! `--format sarif`: SARIF 2.1.0.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Diagnostic, Place, Report, text};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<_, _> =
        report.diagnostics.iter().map(|each| (each.finding.rule(), each.finding.rule)).collect();
    let rules = rules.into_values().map(|rule| {
        let explanation = rule.text();
        json!({"id": rule.id, "shortDescription": {"text": rule.summary()}, "fullDescription": {"text": explanation}, "help": {"text": explanation}})
    });
    let failures = report.failures.iter().map(|failure| json!({"level": "error", "message": message(failure)}));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "ksplint", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}},
            "invocations": [{"executionSuccessful": report.failures.is_empty(), "toolExecutionNotifications": failures.collect::<Vec<_>>()}],
            "columnKind": "unicodeCodePoints",
            "results": report.diagnostics.iter().map(result).collect::<Vec<_>>(),
            "properties": {"summary": report.summary()},
        }],
    });
    text::write_json(&log, out)
}

fn result(diagnostic: &Diagnostic) -> Value {
    let related = diagnostic.related.iter().enumerate();
    let related = related.map(|(id, (place, label))| json!({"id": id, "physicalLocation": location(diagnostic, place), "message": message(label)}));
    json!({
        "ruleId": diagnostic.finding.rule(),
        "level": diagnostic.finding.severity.name(),
        "message": message(&diagnostic.with_help("\n")),
        "locations": [{"physicalLocation": location(diagnostic, &diagnostic.place)}],
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

/// In a SARIF message, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](")})
}

fn location(diagnostic: &Diagnostic, place: &Place) -> Value {
    let (file, line) = diagnostic.file_and_line_of(place);
    let bytes = if file == place.file() { place.source.name.as_os_str().as_encoded_bytes() } else { file.as_bytes() };
    let encode = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let uri = format!(
        "{}{}",
        if file.starts_with('/') { "file://" } else { "" },
        bytes.iter().map(encode).collect::<String>()
    );
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line, "startColumn": place.column()}})
}
