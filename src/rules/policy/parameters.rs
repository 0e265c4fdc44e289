//! Finding the parameters that a binding gives its policy.

use super::matching::{Target, selects};
use crate::document::{Document, Node, quoted, split_api_version};
use crate::rules::Context;
use crate::schema::builtin;

/// Why a policy cannot be run with a binding. Each text completes "because ...".
pub(super) enum NoParameters {
    /// The server fails in the same way, and applies the policy's `failurePolicy`.
    Misconfigured(String),
    /// The cluster may hold them.
    Unknown(String),
}

/// The objects that a `paramRef` names, of a policy's `paramKind`.
pub(super) fn find<'a>(
    cx: &Context<'a>,
    target: &Target<'a>,
    kind: Node<'a>,
    reference: Node<'a>,
) -> Result<Vec<&'a Document>, NoParameters> {
    let ((group, version), kind) = (split_api_version(kind.get("apiVersion").str()), kind.get("kind").str());
    let (cluster, origin, name) = (cx.cluster, cx.request.origin, reference.get("name").str());
    let is_namespaced = builtin::kind(group, version, kind).map(|kind| kind.namespaced);
    let is_namespaced = is_namespaced.or_else(|| Some(cluster.definition(group, kind, origin)?.is_namespaced()));
    let namespace = namespace_to_search(target, kind, is_namespaced, reference)?;
    // A manifest without a namespace is taken to go where the object goes, unless its kind may have none at all.
    let own = target.namespace.unwrap_or("default");
    let is_there = move |object: &Document| match (object.namespace(), namespace) {
        (_, None) => true,
        (None, Some(wanted)) => is_namespaced.is_none() || wanted == own,
        (there, wanted) => there == wanted,
    };
    let is_meant = move |object: &Document| {
        if name.is_empty() { selects(reference.get("selector"), object, None) } else { object.name() == name }
    };
    let found: Vec<_> = cluster.objects_of(group, kind, origin, is_there).filter(|object| is_meant(object)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    // The files show that a parameter is missing only if they hold its Namespace, and others like it.
    let has_others =
        cluster.objects_of(group, kind, origin, move |object| is_there(object) || is_meant(object)).next().is_some();
    let lack = describe_lack(kind, name, namespace);
    if !has_others || namespace.is_some_and(|namespace| cluster.namespace(namespace, origin).is_none()) {
        return Err(NoParameters::Unknown(format!("the files and the state have {lack}")));
    }
    match reference.get("parameterNotFoundAction").str() {
        "Deny" => Err(NoParameters::Misconfigured(format!("there is {lack}"))),
        _ => Ok(Vec::new()),
    }
}

/// That of the reference, or else the object's. `is_namespaced` is `None` for a kind that is not known.
fn namespace_to_search<'a>(
    target: &Target<'a>,
    kind: &str,
    is_namespaced: Option<bool>,
    reference: Node<'a>,
) -> Result<Option<&'a str>, NoParameters> {
    let written = reference.get("namespace").as_str().filter(|namespace| !namespace.is_empty());
    let fault = match (is_namespaced, written.or(target.namespace)) {
        (Some(false), _) if written.is_some() => format!("its `paramRef` has a namespace, and a {kind} has none"),
        (Some(true), None) => "its `paramRef` has no namespace, and this object has none to lend".into(),
        (Some(false), _) => return Ok(None),
        (_, namespace) => return Ok(namespace),
    };
    Err(NoParameters::Misconfigured(fault))
}

fn describe_lack(kind: &str, name: &str, namespace: Option<&str>) -> String {
    let which = if name.is_empty() { "that it selects".into() } else { quoted(name) };
    let place = namespace.map(|namespace| format!(" in the namespace {}", quoted(namespace))).unwrap_or_default();
    format!("no {kind} {which}{place}")
}
