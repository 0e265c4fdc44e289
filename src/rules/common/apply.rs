//! What server-side apply asks of a manifest, beyond what the server asks of the object.
//!
//! Follows `FieldManager.Apply` in `apimachinery/pkg/util/managedfields`.

use super::metadata;
use crate::document::{Document, Node, PathSet, Segment};
use crate::finding::{Finding, Scaffold, Stage, rules};
use crate::merge::Shape;
use crate::merge::server_side::{ItemFault, faults};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, subject};

const APPLIED: Scaffold = Scaffold {
    place: "a Pod that is applied server-side",
    template: "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}\n$\n",
};

const MERGED: Scaffold = Scaffold {
    place: "the `spec` of a Pod that Flux merges into one that exists",
    template: "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  annotations: {kustomize.toolkit.fluxcd.io/ssa: merge}\nspec:\n  $\n",
};

rules! {
    /// Server-side apply tells the items of some lists apart by a key, such as a variable's name, or a port's number
    /// and protocol. It refuses a manifest in which two items share their key, or one has none.
    LIST_KEY = Error "apply/list-key" at Merge in APPLIED,
    bad: "spec:\n  containers:\n  - name: web\n    image: nginx\n    env: [{name: MODE, value: fast}, {name: MODE, value: safe}]",
    good: "spec:\n  containers:\n  - name: web\n    image: nginx\n    env: [{name: MODE, value: safe}]";

    /// Server-side apply refuses a manifest with `metadata.managedFields`, which the server keeps by itself. An export
    /// from a cluster may have them.
    MANAGED_FIELDS = Error "apply/managed-fields" at Merge in APPLIED,
    bad: "  managedFields: [{manager: kubectl, operation: Apply}]\nspec:\n  containers: [{name: web, image: nginx}]",
    good: "spec:\n  containers: [{name: web, image: nginx}]";

    /// The manifest is merged into an object that something else has made, and is not valid by itself. Only its field
    /// names, types, labels and annotations are judged. With that object under `--state`, all of the result is.
    PARTIAL = Unchecked "unchecked/partial-object" at Merge in MERGED,
    bad: "activeDeadlineSeconds: 600",
    good: "containers: [{name: web, image: nginx}]";
}

/// Checks the manifest as it is written, once all other rules have had their say.
pub(crate) fn check_server_side(cx: &mut Context, manifest: Node, shape: Shape) {
    let managed = manifest.get("metadata").get("managedFields");
    if managed.is_list() {
        cx.forbid(&MANAGED_FIELDS, managed, "in a manifest that is applied server-side");
    }
    for finding in cx.findings.iter_mut().filter(|finding| finding.rule() == metadata::GENERATE_NAME.id) {
        finding.error();
    }
    let faults = faults(manifest, shape);
    if faults.is_empty() {
        return;
    }
    // One mistake should be one finding, and another rule's error says more than this one.
    let refused: PathSet = cx.findings.iter().filter(|it| it.is_error()).map(|it| it.path.clone()).collect();
    let mut own = cx.scratch();
    faults.into_iter().for_each(|fault| report(&mut own, fault));
    own.findings.retain(|finding| !refused.touches(&finding.path));
    let reported: std::collections::HashSet<_> = own.findings.iter().map(|finding| &finding.path).collect();
    cx.findings.retain(|finding| finding.is_unchecked() || !reported.contains(&finding.path));
    cx.findings.append(&mut own.findings);
}

fn report(cx: &mut Context, fault: ItemFault) {
    match fault {
        ItemFault::Repeated { item, first, keys } => {
            let [at, first] = [item, first].map(|item| keys.first().map_or(item, |key| item.get(key)));
            let what = if keys.is_empty() { "value".into() } else { format!("`{}`", keys.join("` and `")) };
            let message =
                format!("{} has the {what} of an earlier one, which server-side apply refuses", subject(item));
            cx.report(&LIST_KEY, at, message).related(first, "first listed here").help("merge the two, or remove one");
        }
        ItemFault::Unnamed { item, keys } => {
            let fault = if item.is_map() { format!("has no `{}`", keys.join("` or `")) } else { "is null".into() };
            cx.report(&LIST_KEY, item, format!("{} {fault}, which server-side apply refuses", subject(item)))
                .help("complete the item, or remove it");
        }
    }
}

/// Drops the errors of a partial manifest that the object it is merged into may mend, and says so.
pub(crate) fn allow_for_the_rest(cx: &mut Context, manifest: Node) {
    let stands = |finding: &Finding| {
        let is_in_metadata = finding.path.segments().first().and_then(Segment::key) == Some("metadata");
        let is_about_an_entry =
            is_in_metadata && finding.rule.stage == Stage::Validate && manifest.nearest(&finding.path).1;
        finding.rule.stage <= Stage::Merge || is_about_an_entry
    };
    if cx.findings.iter().all(|finding| !finding.is_error() || stands(finding)) {
        return;
    }
    cx.findings.retain(stands);
    cx.report(&PARTIAL, manifest.get("kind"), format!("this {} is merged into one that is not known", cx.request.kind))
        .help("to have the result judged, name the output of `kubectl get -o yaml` with `--state`");
}

/// An error from `start` on may be about a field that only the old object has. Advice to remove that would puzzle.
pub(crate) fn explain_kept_fields(cx: &mut Context, merged: Node, old: Node, start: usize) {
    let Some(manifest) = cx.request.object.map(Document::root) else { return };
    for finding in cx.findings[start..].iter_mut().filter(|it| it.is_error() && it.rule.stage == Stage::Validate) {
        let has = |object: Node| object.nearest(&finding.path).1;
        if has(merged) && has(old) && !has(manifest) {
            finding.help("server-side apply keeps this field of the old object; remove it with `kubectl patch` first");
        }
    }
}
