//! The API server's own rules for built-in kinds.
//!
//! [`judge`] takes the server's steps in the server's order: merge with the old object, fill in defaults, validate,
//! add what is generated, compare with the old object, and apply Pod Security.
//!
//! [`kinds`] says which module checks which kind. [`address`], [`gates`], [`placement`], [`resources`] and
//! [`selector`] hold what several kinds share.

mod address;
mod api_service;
mod autoscaling;
mod certificate;
mod config;
mod cron;
mod defaults;
mod devices;
mod event;
mod flow_control;
mod gates;
mod job;
mod kinds;
mod lease;
mod limit_range;
mod namespace;
mod network;
mod node;
mod object_meta;
mod placement;
mod pod;
mod pod_security;
mod priority;
mod quota;
mod rbac;
mod resources;
mod runtime;
mod scaffolds;
pub(super) mod selector;
mod storage;
pub(super) mod update;
pub(super) mod webhook;
mod workload;

use std::collections::HashSet;

use defaults::Edit;

use super::Context;
use crate::document::{Document, FieldPath};
use crate::finding::{Finding, Rule, Severity};
use crate::request::{Operation, Request};
use crate::schema::builtin::Kind;

/// Defaults a decoded `object` and validates it. On an update, `old` is decoded too and is defaulted here.
pub(crate) fn judge(cx: &mut Context, kind: &'static Kind, object: &mut Document, old: Option<&mut Document>) {
    let start = cx.findings.len();
    match (old, cx.request.old_object) {
        (Some(old), Some(given)) if update::is_stored(given) => over_stored(cx, kind, object, old, given),
        (Some(old), Some(given)) => over_manifest(cx, kind, object, old, given),
        _ => {
            create(cx, kind, object);
            pod_security::check(cx, object.root(), None);
        }
    }
    // Several rules can miss the same field, when what is absent is the struct around it.
    if cx.findings.len() > start + 1 {
        let mut seen = HashSet::new();
        cx.findings.retain(|finding| seen.insert(identity(finding)));
    }
}

fn identity(finding: &Finding) -> (FieldPath, String) {
    (finding.path.clone(), finding.message.clone())
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

fn create(cx: &mut Context, kind: &'static Kind, object: &mut Document) {
    defaults::apply(&mut Edit::new(cx, object), kind.kind);
    kinds::validate(cx, kind, object.root());
    defaults::generate(&mut Edit::new(cx, object), kind.kind);
}

/// The findings of `document` as a new object.
fn findings_as_new(
    cx: &Context,
    kind: &'static Kind,
    written: Option<&Document>,
    document: &mut Document,
) -> Vec<Finding> {
    let request = Request { operation: Operation::Create, object: written, old_object: None, ..*cx.request };
    let mut inner = Context::new(&request, cx.cluster);
    create(&mut inner, kind, document);
    inner.findings
}

/// An update whose old side is a manifest, such as the one in git.
fn over_manifest(cx: &mut Context, kind: &'static Kind, object: &mut Document, old: &mut Document, given: &Document) {
    // A manifest that the cluster refuses was never applied, so the commit that mends it changes nothing immutable.
    if findings_as_new(cx, kind, Some(given), old).iter().any(is_error) {
        let findings = findings_as_new(cx, kind, cx.request.object, object);
        cx.findings.extend(findings);
        return pod_security::check(cx, object.root(), None);
    }
    update::merge(cx, kind, object, old, Some(given));
    validate_update(cx, kind, object, old);
    finish_update(cx, kind, object, old);
}

/// An update whose old side is what a cluster holds.
fn over_stored(cx: &mut Context, kind: &'static Kind, object: &mut Document, old: &mut Document, given: &Document) {
    let start = cx.findings.len();
    defaults::apply(&mut Edit::quiet(cx, old), kind.kind);
    defaults::generate(&mut Edit::quiet(cx, old), kind.kind);
    if let Some(applied) = update::last_applied(given) {
        update::merge(cx, kind, object, old, Some(&applied));
        validate_update(cx, kind, object, old);
    } else {
        // Nothing says which stored fields an earlier manifest wrote and this one removes. So the manifest has to
        // be valid by itself, and whatever it leaves out counts as unchanged.
        validate_update(cx, kind, &mut object.clone(), old);
        update::merge(cx, kind, object, old, None);
        let edit = &mut Edit::quiet(cx, object);
        defaults::apply(edit, kind.kind);
        update::prepare(edit, kind.kind, old.root());
    }
    // The server lets an object keep many a value that it would refuse in a new one.
    if cx.findings[start..].iter().any(is_error) {
        let mut inner = cx.scratch();
        kinds::validate(&mut inner, kind, old.root());
        let kept: HashSet<_> = inner.findings.iter().map(identity).collect();
        for finding in cx.findings[start..].iter_mut().filter(|finding| kept.contains(&identity(finding))) {
            finding.warning();
        }
    }
    finish_update(cx, kind, object, old);
}

fn validate_update(cx: &mut Context, kind: &'static Kind, object: &mut Document, old: &Document) {
    let edit = &mut Edit::new(cx, object);
    defaults::apply(edit, kind.kind);
    update::prepare(edit, kind.kind, old.root());
    kinds::validate(cx, kind, object.root());
}

fn finish_update(cx: &mut Context, kind: &'static Kind, object: &mut Document, old: &Document) {
    // A Job gets its selector once, when it is created.
    if kind.kind != "Job" {
        defaults::generate(&mut Edit::new(cx, object), kind.kind);
    }
    update::check(cx, kind, object.root(), old.root());
    pod_security::check(cx, object.root(), Some(old.root()));
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [
        address::RULES,
        api_service::RULES,
        autoscaling::RULES,
        certificate::RULES,
        config::RULES,
        cron::RULES,
        defaults::RULES,
        devices::RULES,
        event::RULES,
        flow_control::RULES,
        &job::catalog(),
        kinds::RULES,
        lease::RULES,
        limit_range::RULES,
        &network::catalog(),
        node::RULES,
        object_meta::RULES,
        placement::RULES,
        &pod::catalog(),
        pod_security::RULES,
        priority::RULES,
        quota::RULES,
        rbac::RULES,
        resources::RULES,
        runtime::RULES,
        selector::RULES,
        &storage::catalog(),
        update::RULES,
        webhook::RULES,
        &workload::catalog(),
    ]
    .concat()
}
