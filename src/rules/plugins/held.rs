//! The LimitRanges and quotas that an object falls under.

use std::path::Path;

use crate::cluster::StateObject;
use crate::rules::kit::Context;

/// The objects of a core kind in the request's namespace. One without a namespace goes wherever the manifests beside
/// it go, so it counts only for those of its own folder or build that name none either.
pub(crate) fn in_namespace<'a>(cx: &Context<'a>, kind: &'static str) -> Vec<&'a StateObject> {
    let objects = cx.cluster.objects("", kind, cx.request.origin);
    if objects.is_empty() {
        return Vec::new();
    }
    let mut found = objects.in_force(cx.request.namespace.unwrap_or("default"));
    if cx.request.object.is_some_and(|manifest| manifest.namespace().is_none()) {
        let folder = cx.request.origin.and_then(Path::parent);
        found.extend(objects.all_in("").into_iter().filter(|object| object.origin.parent() == folder));
    }
    found
}
