//! The server's steps for a built-in kind.

use std::collections::HashSet;

use super::merge::{self, Managers};
use crate::document::{Document, FieldPath};
use crate::finding::Finding;
use crate::merge::Shape;
use crate::request::Request;
use crate::rules::builtin::defaults::{self, Edit};
use crate::rules::builtin::{self as rules, pod_security, update};
use crate::rules::common::{api, apply, decode};
use crate::rules::crd::definition;
use crate::rules::kit::Context;
use crate::rules::{policy, secret};
use crate::schema::builtin::Kind;

pub(super) fn judge(cx: &mut Context, kind: &'static Kind, manifest: &Document) {
    if cx.request.from_server {
        check_secret(cx, manifest);
        return policy::apply_policies(cx, kind.resource, kind.namespaced, manifest, cx.request.old_object);
    }
    let mut object = manifest.working_copy();
    api::check_served(cx, object.root(), kind);
    decode::object(cx, &mut object, kind.shape);
    check_secret(cx, &object);
    match cx.request.old_object.map(|given| stored_form(cx, kind, given)) {
        None => create(cx, kind, object),
        Some(Some(old)) => update(cx, kind, object, old),
        // A manifest that the cluster refuses was never applied, so the commit that mends it changes nothing immutable.
        Some(None) => cx.with_request(&cx.request.as_create(), |cx| create(cx, kind, object)),
    }
    if cx.request.manner.is_server_side() {
        apply::check_server_side(cx, manifest.root(), Shape::of_struct(kind.shape));
    }
    // Several rules can miss the same field, when what is absent is the struct around it.
    if cx.findings.len() > 1 {
        let mut seen = HashSet::new();
        cx.findings.retain(|finding| seen.insert(identity(finding)));
    }
}

fn check_secret(cx: &mut Context, object: &Document) {
    if object.is_secret() {
        secret::check(cx, object);
    }
}

fn create(cx: &mut Context, kind: &'static Kind, mut object: Document) {
    default(cx, kind, &mut object, None);
    validate(cx, kind, &object, None);
    defaults::generate(&mut Edit::new(cx, &mut object), kind.kind);
    admit(cx, kind, &object, None);
}

fn update(cx: &mut Context, kind: &'static Kind, mut object: Document, mut old: Document) {
    let start = cx.findings.len();
    let shape = Shape::of_struct(kind.shape);
    if let Some(managers) = Managers::of(cx) {
        match cx.request.object.filter(|_| cx.request.manner.is_server_side()) {
            Some(manifest) => {
                object = merge::server_side(cx, manifest, &old, &managers, shape);
                decode::object(&mut cx.scratch(), &mut object, kind.shape);
            }
            None => merge::client_side(cx, kind, &mut object, &mut old, Some(&managers)),
        }
        default(cx, kind, &mut object, Some(&old));
        validate(cx, kind, &object, Some(&old));
    } else {
        // Nothing says which stored fields an earlier manifest wrote and this one removes. So the manifest has to
        // be valid by itself, and whatever it leaves out counts as unchanged.
        let mut alone = object.clone();
        default(cx, kind, &mut alone, Some(&old));
        validate(cx, kind, &alone, Some(&old));
        merge::client_side(cx, kind, &mut object, &mut old, None);
        default(&mut cx.scratch(), kind, &mut object, Some(&old));
    }
    excuse_stored_faults(cx, kind, &old, start);
    // A Job gets its selector once, when it is created.
    if kind.kind != "Job" {
        defaults::generate(&mut Edit::new(cx, &mut object), kind.kind);
    }
    update::check(cx, kind, object.root(), old.root());
    admit(cx, kind, &object, Some(&old));
    if cx.request.manner.is_server_side() {
        apply::explain_kept_fields(cx, object.root(), old.root(), start);
    }
    cx.trace_back(shape);
}

/// The old object as the cluster holds it, unless it is a manifest that the cluster would have refused.
fn stored_form(cx: &Context, kind: &'static Kind, given: &Document) -> Option<Document> {
    let mut old = given.working_copy();
    // What is wrong with the old object is not this manifest's fault.
    decode::object(&mut cx.scratch(), &mut old, kind.shape);
    if update::is_stored(given) {
        let mut scratch = cx.scratch();
        let edit = &mut Edit::new(&mut scratch, &mut old);
        defaults::apply(edit, kind.kind);
        defaults::generate(edit, kind.kind);
        return Some(old);
    }
    let request = Request { object: Some(given), ..cx.request.as_create() };
    let trial = &mut Context::new(&request, cx.cluster);
    default(trial, kind, &mut old, None);
    rules::validate(trial, kind, old.root());
    defaults::generate(&mut Edit::new(trial, &mut old), kind.kind);
    (!trial.findings.iter().any(Finding::is_error)).then_some(old)
}

fn default(cx: &mut Context, kind: &Kind, object: &mut Document, old: Option<&Document>) {
    let edit = &mut Edit::new(cx, object);
    defaults::apply(edit, kind.kind);
    if let Some(old) = old {
        update::prepare(edit, kind.kind, old.root());
    }
}

fn validate(cx: &mut Context, kind: &Kind, object: &Document, old: Option<&Document>) {
    rules::validate(cx, kind, object.root());
    match kind.kind {
        "CustomResourceDefinition" => definition::check(cx, object.root(), old.map(Document::root)),
        "ValidatingAdmissionPolicy" => policy::check_policy(cx, object.root().get("spec")),
        "ValidatingAdmissionPolicyBinding" => policy::check_binding(cx, object.root().get("spec")),
        _ => {}
    }
}

/// The server lets a stored object keep many a value that it would refuse in a new one.
fn excuse_stored_faults(cx: &mut Context, kind: &Kind, old: &Document, start: usize) {
    if !update::is_stored(old) || !cx.findings[start..].iter().any(Finding::is_error) {
        return;
    }
    let mut trial = cx.scratch();
    rules::validate(&mut trial, kind, old.root());
    let kept: HashSet<_> = trial.findings.iter().map(identity).collect();
    for finding in cx.findings[start..].iter_mut().filter(|finding| kept.contains(&identity(finding))) {
        finding.warning();
    }
}

fn admit(cx: &mut Context, kind: &Kind, object: &Document, old: Option<&Document>) {
    pod_security::check(cx, object.root(), old.map(Document::root));
    policy::apply_policies(cx, kind.resource, kind.namespaced, object, old);
}

fn identity(finding: &Finding) -> (FieldPath, String) {
    (finding.path.clone(), finding.message.clone())
}
