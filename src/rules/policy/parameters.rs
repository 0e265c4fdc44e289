//! Finding the parameters that a binding gives its policy.
//!
//! Follows `CollectParams` in `apiserver/pkg/admission/plugin/policy/generic`.

use std::collections::HashSet;

use super::matching::{Attributes, selects};
use crate::document::{Document, Node, quoted, split_api_version};
use crate::rules::kit::Context;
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
    attributes: &Attributes,
    kind: Node<'a>,
    reference: Node<'a>,
) -> Result<Vec<&'a Document>, NoParameters> {
    let ((group, version), kind) = (split_api_version(kind.get("apiVersion").str()), kind.get("kind").str());
    let (cluster, origin, name) = (cx.cluster, cx.request.origin, reference.get("name").str());
    let is_namespaced = builtin::kind(group, version, kind).map(|kind| kind.namespaced);
    let is_namespaced = is_namespaced.or_else(|| Some(cluster.definition(group, kind, origin)?.is_namespaced()));
    let namespace = namespace_to_search(attributes, kind, is_namespaced, reference)?;
    let objects = cluster.objects(group, kind, origin);
    // A manifest without a namespace is taken to go where the object goes, unless its kind may have none at all.
    let places: Vec<&str> = match namespace {
        None => objects.namespaces().into_iter().collect(),
        Some(wanted) if is_namespaced.is_none() || wanted == attributes.namespace.unwrap_or("default") => {
            vec![wanted, ""]
        }
        Some(wanted) => vec![wanted],
    };
    let meant_in = |place: &str| match name {
        "" => objects
            .all_in(place)
            .into_iter()
            .filter(|it| selects(reference.get("selector"), &it.document, None))
            .collect(),
        name => Vec::from_iter(objects.get(place, name)),
    };
    let mut names = HashSet::new();
    let found: Vec<_> = places.iter().flat_map(|place| meant_in(place)).filter(|it| names.insert(it.name())).collect();
    if !found.is_empty() {
        return Ok(found.into_iter().map(|it| &*it.document).collect());
    }
    // The files show that a parameter is missing only if they hold its Namespace, and others like it.
    let has_others = places.iter().any(|place| objects.has_any_in(place))
        || objects.namespaces().into_iter().any(|place| !meant_in(place).is_empty());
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
    attributes: &Attributes<'a>,
    kind: &str,
    is_namespaced: Option<bool>,
    reference: Node<'a>,
) -> Result<Option<&'a str>, NoParameters> {
    let written = reference.get("namespace").as_str().filter(|namespace| !namespace.is_empty());
    let fault = match (is_namespaced, written.or(attributes.namespace)) {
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
