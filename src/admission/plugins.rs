//! The two steps of admission control, each with its plugins in the server's order.

use crate::document::Document;
use crate::rules::builtin::defaults::{self, Edit};
use crate::rules::builtin::pod_security;
use crate::rules::kit::Context;
use crate::rules::plugins::{in_namespace, limit_range, quota, references};
use crate::rules::policy::{self, Mutations, Resource};
use crate::schema::Schema;

/// Changes a defaulted object. `schema` is that of a custom resource.
pub(super) fn mutate<'a>(
    cx: &mut Context<'a>,
    resource: Resource<'a>,
    schema: Option<&'a Schema>,
    object: &mut Document,
    old: Option<&Document>,
) -> Mutations<'a> {
    let is_new_pod = schema.is_none() && resource.name == "pods" && old.is_none();
    let mut mutations = Mutations::new(cx, resource, schema);
    if is_new_pod {
        // Otherwise validation goes first, so that its findings are about what the manifest says.
        if !mutations.is_empty() || !in_namespace(cx, "LimitRange").is_empty() {
            defaults::early_pod_requests(&mut Edit::new(cx, object));
        }
        limit_range::fill_in(cx, object);
        references::apply_classes(cx, object);
    }
    if mutations.round(cx, object, old) {
        if is_new_pod {
            limit_range::fill_in(cx, object);
            references::apply_classes(cx, object);
        }
        mutations.round(cx, object, old);
    }
    cx.unordered.note_outcome(object.root());
    mutations
}

/// Judges an object as it would be stored. A controller may send several `copies` of it.
pub(super) fn admit(cx: &mut Context, resource: Resource, object: &Document, old: Option<&Document>, copies: i64) {
    let (root, old_root) = (object.root(), old.map(Document::root));
    if resource.namespaced && old.is_none() {
        references::check_namespace(cx, root);
    }
    if matches!(cx.request.group, "" | "apps" | "batch") {
        limit_range::check(cx, root);
        pod_security::check(cx, root, old_root, |cx| policy::any_mutating_names(cx, &["pods"]));
    }
    policy::validate(cx, resource, object, old);
    if resource.namespaced {
        quota::check(cx, resource.name, root, old_root, copies);
    }
}
