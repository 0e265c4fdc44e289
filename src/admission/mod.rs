//! The one pipeline that `check`, `render`, the proxy and the webhook all go through.

use crate::cluster::Cluster;
use crate::document::{Document, PathSet};
use crate::finding::{Level, Verdict};
use crate::request::Request;
use crate::rules::common::{api, decode, placeholder};
use crate::rules::{self, Context, custom};
use crate::schema::builtin::{self, Kind};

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
    let mut cx = Context::new(request, cluster);
    let (mut object, mut old) = (manifest.working_copy(), request.old_object.map(Document::working_copy));
    let kind = builtin::kind(request.group, request.version, request.kind);
    if let Some(kind) = kind.filter(|kind| request.from_server || kind.releases.contains(cluster.version())) {
        admit_builtin(&mut cx, kind, &mut object, old.as_mut());
    } else if let Some(resource) = custom::judge(&mut cx, &mut object, old.as_mut()) {
        custom::apply_policies(&mut cx, &resource.name, resource.namespaced, &object, old.as_ref());
    } else {
        api::report_unknown(&mut cx, manifest.root());
    }
    drop_echoes(&mut cx);
    placeholder::settle(&mut cx, manifest);
    if !request.from_server {
        rules::common::size::check(&mut cx, manifest);
    }
    Verdict { findings: cx.findings }
}

fn admit_builtin(cx: &mut Context, kind: &'static Kind, object: &mut Document, mut old: Option<&mut Document>) {
    let is_offline = !cx.request.from_server;
    if is_offline {
        api::check_served(cx, object.root(), kind);
        decode::object(cx, object, kind.shape);
        if let Some(old) = &mut old {
            // What is wrong with the old object is not this manifest's fault.
            decode::object(&mut cx.scratch(), old, kind.shape);
        }
    }
    if object.is_secret() {
        rules::secret::check(cx, object);
    }
    if is_offline {
        rules::builtin::judge(cx, kind, object, old.as_deref_mut());
        custom::judge_definition(cx, object, old.as_deref_mut());
    }
    custom::apply_policies(cx, kind.resource, kind.namespaced, object, old.as_deref());
}

/// The server stops at a field that it cannot decode. We go on, so that one run finds all that is wrong, and so have
/// to drop what only repeats that fault: a misspelled `containers` is not also a Pod without containers.
fn drop_echoes(cx: &mut Context) {
    if cx.unreadable.is_empty() {
        return;
    }
    let unreadable: PathSet = cx.unreadable.drain(..).collect();
    cx.findings.retain(|finding| {
        decode::RULES.iter().any(|rule| rule.id == finding.rule())
            || !finding.places().any(|place| unreadable.touches(place))
    });
}
