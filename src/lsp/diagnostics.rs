//! Findings in the protocol's form.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::documents::{Documents, uri_of};
use super::positions::Encoding;
use super::transport::notify;
use crate::config::FILE_NAME;
use crate::report::Diagnostic;

const SOURCE: &str = "ksplint";
const ERROR: u8 = 1;
const WARNING: u8 = 2;

/// An open file has its own findings. Any other has those that the open files' builds have found in it.
pub(super) fn publish(path: &Path, documents: &Documents, encoding: Encoding) {
    let convert = |diagnostic| converted(diagnostic, documents, encoding);
    let mut params = json!({"uri": uri_of(documents, path)});
    if let Some(document) = documents.get(path) {
        let failures = document.failures.iter().map(|failure| of_failure(failure, path));
        params["diagnostics"] = document.own_diagnostics().map(convert).chain(failures).collect();
        if document.version.is_i64() {
            params["version"] = document.version.clone();
        }
    } else {
        let (all, mut seen) = (documents.values().flat_map(|document| &document.diagnostics), HashSet::new());
        let here = all.filter(|it| it.place.source.origin == path && seen.insert((it.place.span, &it.finding.message)));
        params["diagnostics"] = here.map(convert).collect();
    }
    notify("textDocument/publishDiagnostics", params);
}

pub(super) fn converted(diagnostic: &Diagnostic, documents: &Documents, encoding: Encoding) -> Value {
    let Diagnostic { finding, place, related, .. } = diagnostic;
    let related = related.iter().map(|(place, label)| {
        let (uri, range) = (uri_of(documents, &place.source.origin), encoding.range(&place.source, place.span.range()));
        json!({"location": {"uri": uri, "range": range}, "message": label})
    });
    json!({
        "range": encoding.range(&place.source, place.span.range()),
        "severity": if finding.is_error() { ERROR } else { WARNING },
        "code": finding.rule(),
        "source": SOURCE,
        "message": diagnostic.with_help("\n"),
        "relatedInformation": related.collect::<Value>(),
    })
}

/// A file that was not checked must not look clean.
fn of_failure(failure: &str, path: &Path) -> Value {
    let own_line = failure.split_once(&format!("{FILE_NAME}: line ")).filter(|_| path.ends_with(FILE_NAME));
    let line = own_line.and_then(|(_, rest)| rest.split(':').next()?.parse::<usize>().ok()).unwrap_or(1).max(1);
    let range = json!({"start": {"line": line - 1, "character": 0}, "end": {"line": line, "character": 0}});
    json!({"range": range, "severity": ERROR, "source": SOURCE, "message": failure})
}
