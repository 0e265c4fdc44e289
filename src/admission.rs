//! The one pipeline that `check`, `render`, the proxy and the webhook all go through.

use crate::cluster::Cluster;
use crate::finding::Verdict;
use crate::request::Request;
use crate::rules::{self, Context, custom};
use crate::schema::builtin;

/// Judges a request as the cluster would.
pub fn admit(request: &Request, cluster: &Cluster) -> Verdict {
    let Some(object) = request.object else { return Verdict::default() };
    let mut cx = Context::new(request, cluster);
    let (mut object, mut old) = (object.clone(), request.old_object.cloned());
    if let Some(kind) = builtin::kind(request.group, request.version, request.kind) {
        if object.is_secret() {
            rules::secret::check(&mut cx, &object);
        }
        rules::builtin::judge(&mut cx, kind, &mut object, old.as_mut());
        custom::judge_definition(&mut cx, &mut object, old.as_mut());
        custom::apply_policies(&mut cx, kind.resource, kind.namespaced, &object, old.as_ref());
    } else if let Some(resource) = custom::judge(&mut cx, &mut object, old.as_mut()) {
        custom::apply_policies(&mut cx, &resource.name, resource.namespaced, &object, old.as_ref());
    }
    Verdict { findings: cx.findings }
}
