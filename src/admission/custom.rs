//! The server's steps for a custom resource.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::merge::{self, Managers};
use super::plugins;
use crate::cluster::Definition;
use crate::document::Document;
use crate::finding::{Finding, Stage};
use crate::merge::Shape;
use crate::request::Request;
use crate::rules::builtin::update;
use crate::rules::common::{api, apply};
use crate::rules::crd::resource::{self, Served, nulls};
use crate::rules::fission;
use crate::rules::kit::Context;
use crate::rules::policy::{self, Resource};
use crate::schema;

/// What says how the objects of a kind look. There is at least one of the two.
#[derive(Clone, Copy)]
struct Api<'a> {
    crd: Option<&'a Definition>,
    fission: Option<&'static schema::fission::Kind>,
}

impl<'a> Api<'a> {
    fn resource(self) -> Resource<'a> {
        match self.crd {
            Some(crd) => Resource { name: crd.spec().dig("names.plural").str(), namespaced: crd.is_namespaced() },
            None => self.fission.map_or(Resource { name: "", namespaced: true }, |kind| Resource {
                name: kind.plural,
                namespaced: kind.is_namespaced(),
            }),
        }
    }
}

pub(super) fn judge(cx: &mut Context, manifest: &Document) {
    let request = cx.request;
    let crd = cx.cluster.definition(request.group, request.kind, request.origin);
    let api = Api { crd, fission: schema::fission::kind(request.group, request.kind) };
    if api.crd.is_none() && api.fission.is_none() {
        api::report_unknown(cx, manifest.root());
    } else if request.from_server {
        call_fission(cx, api, manifest, request.old_object);
        policy::validate(cx, api.resource(), manifest, request.old_object);
    } else {
        judge_by(cx, api, manifest);
        try_other_definitions(cx, api, manifest);
    }
}

/// Nothing says which of several equally near CRDs the cluster has. So the one that fits the object best counts, and
/// of those the largest, which is most often the newest.
fn try_other_definitions<'a>(cx: &mut Context<'a>, api: Api<'a>, manifest: &Document) {
    let (request, Some(mut best)) = (cx.request, api.crd) else { return };
    let (mut others, mut tried) =
        (cx.cluster.definitions(request.group, request.kind, request.origin).skip(1), HashSet::new());
    while cx.findings.iter().any(Finding::is_error)
        && let Some(crd) = others.next()
    {
        if crd.digest() == best.digest() || !tried.insert(crd.digest()) {
            continue;
        }
        let mut trial = cx.scratch();
        judge_by(&mut trial, Api { crd: Some(crd), ..api }, manifest);
        if (misfit(&trial), Reverse(crd.digest().size)) < (misfit(cx), Reverse(best.digest().size)) {
            (*cx, best) = (trial, crd);
        }
    }
}

/// How many errors there are up to each of the stages. A CRD that knows the version and the fields fits better.
fn misfit(cx: &Context) -> [usize; 3] {
    let errors = |last| cx.findings.iter().filter(|finding| finding.is_error() && finding.rule.stage <= last).count();
    [Stage::Discover, Stage::Decode, Stage::Admit].map(errors)
}

fn judge_by<'a>(cx: &mut Context<'a>, api: Api<'a>, manifest: &Document) {
    let served = match api.crd {
        Some(crd) => resource::served_by(cx, crd, manifest.root()),
        None => api.fission.and_then(|kind| fission::served(cx, kind, manifest.root())),
    };
    if let Some(served) = served {
        take_steps(cx, api, &served, manifest);
    }
    if let Some(crd) = api.crd {
        resource::name_definition(cx, crd);
    }
}

fn take_steps<'a>(cx: &mut Context<'a>, api: Api<'a>, served: &Served<'a>, manifest: &Document) {
    let (shape, is_server_side) = (Shape::Custom(served.schema), cx.request.manner.is_server_side());
    let mut old = cx.request.old_object.map(Document::working_copy);
    let mut object = manifest.working_copy();
    if let Some(old) = &mut old {
        if !is_server_side {
            nulls::drop_as_applied(served.schema, &mut object, old.root());
        }
        resource::decode_old(cx, served, old, manifest.api_version());
        if !update::is_stored(old) {
            let request = Request { object: cx.request.old_object, ..cx.request.as_create() };
            let mutating = &mut Context::new(&request, cx.cluster);
            plugins::mutate(mutating, api.resource(), Some(served.schema), old, None);
            cx.unordered.include(mutating.unordered);
        }
        // What the stored version makes of the fields of another is not known.
        let is_as_stored = served.crd.is_none_or(|(_, version)| version.get("storage").bool());
        if is_server_side
            && is_as_stored
            && old.api_version() == manifest.api_version()
            && let Some(managers) = Managers::of(cx)
        {
            object = merge::server_side(cx, manifest, old, &managers, shape);
        }
    }
    if let Some(kind) = api.fission {
        fission::mutate(cx, kind, &mut object);
    }
    nulls::report(cx, served.schema, object.root());
    if resource::decode(cx, served.schema, &mut object) {
        let mutations = plugins::mutate(cx, api.resource(), Some(served.schema), &mut object, old.as_ref());
        resource::validate(cx, served, &mut object, old.as_ref());
        call_fission(cx, api, &object, old.as_ref());
        plugins::admit(cx, api.resource(), &object, old.as_ref(), 1);
        mutations.allow_for_undecided(cx);
    }
    cx.trace_back(shape);
    if is_server_side {
        apply::check_server_side(cx, manifest.root(), shape);
    }
}

/// Fission's webhook and controllers.
fn call_fission(cx: &mut Context, api: Api, object: &Document, old: Option<&Document>) {
    if let Some(kind) = api.fission {
        let has_crd = api.crd.is_some() && !cx.request.from_server;
        fission::validate(cx, kind, object.root(), old.map(Document::root), has_crd);
    }
}
