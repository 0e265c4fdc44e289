//! The class that a new claim or Ingress gets if it names none.
//!
//! Follows `Admit` in `plugin/pkg/admission/storage/storageclass/setdefault` and in
//! `plugin/pkg/admission/network/defaultingressclass`.

use std::cmp::Reverse;

use crate::document::{Document, Node, quoted};
use crate::rules::builtin::storage::CLASS_ANNOTATION;
use crate::rules::kit::Context;

struct Defaulting {
    /// The field of the `spec` that names the class, and the annotation that did before it.
    field: &'static str,
    annotation: &'static str,
    group: &'static str,
    kind: &'static str,
}

const OF_CLAIMS: Defaulting = Defaulting {
    field: "storageClassName",
    annotation: CLASS_ANNOTATION,
    group: "storage.k8s.io",
    kind: "StorageClass",
};

const OF_INGRESSES: Defaulting = Defaulting {
    field: "ingressClassName",
    annotation: "kubernetes.io/ingress.class",
    group: "networking.k8s.io",
    kind: "IngressClass",
};

/// Gives nothing for an object that names its class, or is of a kind that has none.
fn defaulting(object: &Document) -> Option<&'static Defaulting> {
    let found = match object.kind() {
        "PersistentVolumeClaim" => &OF_CLAIMS,
        "Ingress" => &OF_INGRESSES,
        _ => return None,
    };
    let root = object.root();
    (!root.get("spec").get(found.field).is_set() && !annotation(root, found.annotation).exists()).then_some(found)
}

fn annotation<'a>(object: Node<'a>, key: &'static str) -> Node<'a> {
    object.dig("metadata.annotations").get(key)
}

/// Of several default classes, the newest counts, and of equally new ones the first by name.
pub(crate) fn fill_in(cx: &mut Context, object: &mut Document) {
    let Some(of) = defaulting(object) else { return };
    let marked = cx.cluster.objects(of.group, of.kind, cx.request.origin).default_classes();
    let newest = marked.min_by_key(|(class, _)| Reverse(class.document.root().dig("metadata.creationTimestamp").str()));
    if let Some((class, mark)) = newest
        && let Some(spec) = object.root().get("spec").if_set().and_then(Node::id)
    {
        let before = object.clone();
        object.set(spec, of.field, class.name());
        let label = format!("the {} {} is the default", of.kind, quoted(class.name()));
        cx.note_change(before, object, Some(class.field(mark, label)));
    }
}

/// An object that never named a class has had the default since it was created. If only the new manifest names one,
/// it is not known what the default was then.
pub(crate) fn fill_in_both(cx: &mut Context, object: &mut Document, old: &mut Document) {
    if defaulting(object).is_some() && defaulting(old).is_some() {
        fill_in(cx, object);
        fill_in(&mut cx.scratch(), old);
    }
}
