//! Running the validators on a manifest that passes through.

use std::sync::Arc;

use http::StatusCode;

use super::blocking::blocking;
use super::forward::BufferedWrite;
use super::resource::ResourcePath;
use super::status::Refusal;
use crate::document::Document;
use crate::finding::{Finding, Severity};
use crate::request::Request;
use crate::serve::rulebook::{Rulebook, describe};

/// What becomes of findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Mode {
    /// Show them as warnings, and forward the write
    Warn,
    /// Refuse a write that has errors
    Deny,
    /// Do not look for any
    Off,
}

pub(super) async fn validate(
    rulebook: &Arc<Rulebook>,
    mode: Mode,
    manifest: Document,
    resource: &ResourcePath,
    write: &BufferedWrite<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), Refusal> {
    if manifest.kind().is_empty() || manifest.api_version().is_empty() {
        return Ok(());
    }
    let subject = format!("{} {}", manifest.kind(), manifest.name()).trim_end().to_owned();
    let mut findings = judge(rulebook, manifest, resource, false).await?;
    let is_error = |finding: &Finding| finding.severity() == Severity::Error;

    // That judged a create. But an apply may be a part of an object, and an update may keep what a create must not
    // have. So of a write to an object that exists, only what is also wrong with the result counts.
    if resource.name.is_some() && findings.iter().any(is_error) {
        let answer = write.dry_run().await?;
        if answer.status == StatusCode::OK {
            let of_result = judge(rulebook, Document::from_json(&answer.json), resource, true).await?;
            findings.retain(|finding| !is_error(finding) || of_result.iter().any(|also| also.rule() == finding.rule()));
        }
    }
    let (errors, others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| mode == Mode::Deny && is_error(finding));
    warnings.extend(describe(&others).into_iter().map(|finding| format!("{subject}: {finding}")));
    if errors.is_empty() {
        return Ok(());
    }
    Err(Refusal::bad_request(format!("{subject} is not valid:\n* {}", describe(&errors).join("\n* "))))
}

async fn judge(
    rulebook: &Arc<Rulebook>,
    object: Document,
    resource: &ResourcePath,
    is_stored: bool,
) -> Result<Vec<Finding>, Refusal> {
    let (rulebook, namespace) = (rulebook.clone(), resource.namespace.clone());
    blocking(move || {
        let mut request = if is_stored { Request::update(&object, &object) } else { Request::create(&object) };
        request.namespace = namespace.as_deref();
        // What we cannot judge, the server is about to.
        rulebook.judge(&request).into_iter().filter(|finding| !finding.is_unchecked()).collect()
    })
    .await
}
