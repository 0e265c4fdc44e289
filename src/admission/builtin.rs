//! The server's steps for a built-in kind.

use std::collections::HashSet;

use super::merge::{self, Managers};
use super::order::{self, Attempt};
use super::plugins;
use crate::document::{Document, FieldPath};
use crate::finding::Finding;
use crate::merge::Shape;
use crate::request::{Order, Request};
use crate::rules::builtin::defaults::{self, Edit};
use crate::rules::builtin::{self as rules, update};
use crate::rules::common::{api, apply, decode, placeholder};
use crate::rules::crd::definition;
use crate::rules::kit::Context;
use crate::rules::plugins::{controllers, default_class};
use crate::rules::policy::{self, Mutations, Resource};
use crate::rules::secret;
use crate::schema::builtin::{self, Kind};

pub(super) fn judge(cx: &mut Context, kind: &'static Kind, manifest: &Document) {
    if cx.request.from_server {
        check_secret(cx, manifest);
        return policy::validate(cx, resource(kind), manifest, cx.request.old_object);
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

fn resource(kind: &'static Kind) -> Resource<'static> {
    Resource { name: kind.resource, namespaced: kind.namespaced }
}

fn create(cx: &mut Context, kind: &'static Kind, mut object: Document) {
    let mutations = create_copies(cx, kind, &mut object, 1);
    foresee_controllers(cx, &object);
    mutations.allow_for_undecided(cx);
    cx.trace_back(Shape::of_struct(kind.shape));
}

fn create_copies<'a>(cx: &mut Context<'a>, kind: &'static Kind, object: &mut Document, copies: i64) -> Mutations<'a> {
    default(cx, kind, object, None);
    default_class::fill_in(cx, object);
    let mutations = plugins::mutate(cx, resource(kind), None, object, None);
    validate(cx, kind, object, None);
    defaults::generate(&mut Edit::new(cx, object), kind.kind);
    plugins::admit(cx, resource(kind), object, None, copies);
    placeholder::skip_given(cx, object);
    mutations
}

fn update(cx: &mut Context, kind: &'static Kind, mut object: Document, mut old: Document) {
    let (start, shape, managers) = (cx.findings.len(), Shape::of_struct(kind.shape), Managers::of(cx));
    // If nothing says which stored fields an earlier manifest wrote and this one removes, the manifest has to be valid
    // by itself, and whatever it leaves out counts as unchanged.
    if managers.is_none() {
        let mut alone = object.clone();
        default(cx, kind, &mut alone, Some(&old));
        plugins::mutate(cx, resource(kind), None, &mut alone, Some(&old));
        validate(cx, kind, &alone, Some(&old));
        cx.trace_back(shape);
    }
    let collisions = match (cx.request.object, &managers) {
        (Some(manifest), Some(managers)) if cx.request.manner.is_server_side() => {
            object = merge::server_side(cx, manifest, &old, managers, shape);
            decode::object(&mut cx.scratch(), &mut object, kind.shape);
            Vec::new()
        }
        _ => merge::client_side(cx, kind, &mut object, &mut old, managers.as_ref()),
    };
    default(cx, kind, &mut object, Some(&old));
    if !update::is_stored(&old) {
        default_class::fill_in_both(cx, &mut object, &mut old);
    }
    let mutations = plugins::mutate(cx, resource(kind), None, &mut object, Some(&old));
    if managers.is_some() {
        validate(cx, kind, &object, Some(&old));
    }
    excuse_stored_faults(cx, kind, &old, start);
    // A Job gets its selector once, when it is created.
    if kind.kind != "Job" {
        defaults::generate(&mut Edit::new(cx, &mut object), kind.kind);
    }
    update::check(cx, kind, object.root(), old.root());
    update::excuse_collisions(cx, &collisions);
    plugins::admit(cx, resource(kind), &object, Some(&old), 1);
    placeholder::skip_given(cx, &object);
    if cx.request.manner.is_server_side() {
        apply::explain_kept_fields(cx, object.root(), old.root(), start);
    }
    foresee_controllers(cx, &object);
    mutations.allow_for_undecided(cx);
    cx.trace_back(shape);
}

/// Warns if the server will refuse what controllers make of an object that it admits.
fn foresee_controllers(cx: &mut Context, object: &Document) {
    if controllers::may_be_refused(cx, object.root()) && !cx.findings.iter().any(Finding::is_error) {
        let mut refusals = order::in_any_order(|order| refusals_below(cx, object, order));
        refusals.retain(Finding::is_error);
        controllers::report(cx, refusals);
    }
}

/// The errors of what is made of `owner`, and of what is made of that in turn, each with its path in `owner`.
fn refusals_below(cx: &Context, owner: &Document, order: Order) -> Attempt {
    let mut refusals = Attempt::default();
    for made in controllers::made_of(cx, owner.root()) {
        let Request { namespace, origin, allow_placeholders, .. } = *cx.request;
        let request = Request { namespace, origin, allow_placeholders, order, ..Request::create(&made.document) };
        let Some(kind) = builtin::kind(request.group, request.version, request.kind) else { continue };
        let (mut inner, mut object) = (Context::new(&request, cx.cluster), made.document.working_copy());
        decode::object(&mut inner.scratch(), &mut object, kind.shape);
        let mutations = create_copies(&mut inner, kind, &mut object, made.copies);
        if !inner.findings.iter().any(Finding::is_error) {
            let below = refusals_below(&inner, &object, order);
            inner.findings.extend(below.findings);
            inner.unordered.include(below.unordered);
        }
        refusals.unordered.include(inner.unordered);
        mutations.allow_for_undecided(&mut inner);
        inner.trace_back(Shape::of_struct(kind.shape));
        for mut finding in inner.findings.into_iter().filter(Finding::is_error) {
            made.blame_owner(&mut finding, Shape::of_struct(kind.shape));
            refusals.findings.push(finding);
        }
    }
    refusals
}

/// The old object as the cluster holds it, unless it is a manifest that the cluster would have refused.
fn stored_form(cx: &mut Context, kind: &'static Kind, given: &Document) -> Option<Document> {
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
    // A policy that fails on the old object may be newer than it.
    let mutating = &mut trial.scratch();
    plugins::mutate(mutating, resource(kind), None, &mut old, None);
    cx.unordered.include(mutating.unordered);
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
        "ValidatingAdmissionPolicy" | "MutatingAdmissionPolicy" => policy::check_policy(cx, object.root().get("spec")),
        "ValidatingAdmissionPolicyBinding" | "MutatingAdmissionPolicyBinding" => {
            policy::check_binding(cx, object.root().get("spec"))
        }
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
    // That rule knows itself which addresses may stay.
    let kept: HashSet<_> = trial.findings.iter().filter(|it| it.rule() != rules::AMBIGUOUS.id).map(identity).collect();
    for finding in cx.findings[start..].iter_mut().filter(|finding| kept.contains(&identity(finding))) {
        finding.warning();
    }
}

fn identity(finding: &Finding) -> (FieldPath, String) {
    (finding.path.clone(), finding.message.clone())
}
