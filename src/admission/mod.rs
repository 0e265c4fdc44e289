//! The one pipeline that `check`, `render`, the proxy and the webhook all go through.
//!
//! It takes the server's steps in the server's order: decode, merge with the stored object, default, mutate, validate
//! and admit. `builtin` takes them for a built-in kind, and `custom` for a custom resource. Mutating and admitting
//! are the same for both, in `plugins`.

mod builtin;
mod custom;
#[cfg(test)]
mod facts;
mod manner;
mod merge;
mod order;
mod plugins;

use order::Attempt;

use crate::cluster::Cluster;
use crate::document::{Document, PathSet};
use crate::finding::{Level, Stage, Verdict};
use crate::request::{Manner, Request};
use crate::rules::builtin::update;
use crate::rules::common::{apply, placeholder, size};
use crate::rules::kit::Context;
use crate::schema;

/// Judges a request as the cluster would: it decodes the object, applies defaults, validates it, and runs the
/// cluster's admission policies. It does no I/O. A delete is always admitted.
///
/// ```
/// use ksp::{Cluster, Document, Request, admit};
///
/// let objects = Document::parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: Settings}}")?;
/// let verdict = admit(&Request::create(&objects[0]), &Cluster::default());
/// assert!(verdict.is_denied());
/// assert_eq!(verdict.findings()[0].rule(), "metadata/name");
/// # Ok::<(), ksp::SyntaxError>(())
/// ```
pub fn admit(request: &Request, cluster: &Cluster) -> Verdict {
    let mut verdict = admit_with_every_rule(request, cluster);
    verdict.findings.retain(|finding| finding.rule.level != Level::Off);
    verdict
}

/// Also gives the findings of rules that are off by default, for a caller that has a configuration to apply.
pub(crate) fn admit_with_every_rule(request: &Request, cluster: &Cluster) -> Verdict {
    let Some(manifest) = request.object else { return Verdict::default() };
    let request = &manner::as_annotated(request, manifest);
    let verdict = judge_in_any_order(request, cluster, manifest);
    if request.force && request.old_object.is_some() && verdict.is_denied() {
        return judge_in_any_order(&request.as_create(), cluster, manifest);
    }
    verdict
}

fn judge_in_any_order(request: &Request, cluster: &Cluster, manifest: &Document) -> Verdict {
    Verdict { findings: order::in_any_order(|order| judge(&Request { order, ..*request }, cluster, manifest)) }
}

fn judge(request: &Request, cluster: &Cluster, manifest: &Document) -> Attempt {
    let mut cx = Context::new(request, cluster);
    let kind = schema::builtin::kind(request.group, request.version, request.kind);
    match kind.filter(|kind| request.from_server || kind.releases.contains(cluster.version())) {
        Some(kind) => builtin::judge(&mut cx, kind, manifest),
        None => custom::judge(&mut cx, manifest),
    }
    drop_follow_on_errors(&mut cx);
    if request.manner == Manner::Partial && !request.old_object.is_some_and(update::is_stored) {
        apply::allow_for_the_rest(&mut cx, manifest.root());
    }
    placeholder::skip_placeholder_findings(&mut cx, manifest);
    if !request.from_server {
        size::check(&mut cx, manifest);
    }
    Attempt { findings: cx.findings, unordered: cx.unordered }
}

/// The server stops at a field that it cannot decode. We go on, so that one run finds all that is wrong, and so have
/// to drop what only repeats that fault: a misspelled `containers` is not also a Pod without containers.
fn drop_follow_on_errors(cx: &mut Context) {
    if cx.unreadable.is_empty() {
        return;
    }
    let unreadable: PathSet = cx.unreadable.drain(..).collect();
    cx.findings.retain(|finding| {
        finding.rule.stage == Stage::Decode || !finding.places().any(|place| unreadable.touches(place))
    });
}
