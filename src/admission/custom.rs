//! The server's steps for a custom resource.

use crate::cluster::Definition;
use crate::document::Document;
use crate::rules::common::api;
use crate::rules::crd::resource::{self, nulls};
use crate::rules::kit::Context;
use crate::rules::{fission, policy};
use crate::schema;

/// What says how the objects of a kind look. There is at least one of the two.
#[derive(Clone, Copy)]
struct Api<'a> {
    crd: Option<&'a Definition>,
    fission: Option<&'static schema::fission::Kind>,
}

pub(super) fn judge(cx: &mut Context, manifest: &Document) {
    let request = cx.request;
    let crd = cx.cluster.definition(request.group, request.kind, request.origin);
    let api = Api { crd, fission: schema::fission::kind(request.group, request.kind) };
    if api.crd.is_none() && api.fission.is_none() {
        api::report_unknown(cx, manifest.root());
    } else if request.from_server {
        admit(cx, api, manifest, request.old_object);
    } else {
        judge_by(cx, api, manifest);
    }
}

fn judge_by(cx: &mut Context, api: Api, manifest: &Document) {
    let served = match api.crd {
        Some(crd) => resource::served_by(cx, crd, manifest.root()),
        None => api.fission.and_then(|kind| fission::served(cx, kind, manifest.root())),
    };
    let Some(served) = served else { return };
    let (mut object, mut old) = (manifest.working_copy(), cx.request.old_object.map(Document::working_copy));
    if let Some(kind) = api.fission {
        fission::mutate(cx, kind, &mut object);
    }
    if let Some(spec) = served.schema.property("spec") {
        nulls::report(cx, spec, object.root().get("spec"));
    }
    if let Some(old) = &mut old {
        nulls::drop_as_applied(served.schema, &mut object, old.root());
        resource::decode_old(cx, &served, old, manifest.api_version());
    }
    if resource::decode(cx, served.schema, &mut object) {
        resource::validate(cx, &served, &mut object, old.as_ref());
        admit(cx, api, &object, old.as_ref());
    }
}

fn admit(cx: &mut Context, api: Api, object: &Document, old: Option<&Document>) {
    if let Some(kind) = api.fission {
        let has_crd = api.crd.is_some() && !cx.request.from_server;
        fission::validate(cx, kind, object.root(), old.map(Document::root), has_crd);
        policy::apply_policies(cx, &kind.plural(), kind.is_namespaced(), object, old);
    } else if let Some(crd) = api.crd {
        policy::apply_policies(cx, crd.spec().dig("names.plural").str(), crd.is_namespaced(), object, old);
    }
}
