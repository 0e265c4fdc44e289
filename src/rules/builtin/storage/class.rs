//! StorageClasses and VolumeAttributesClasses.
//!
//! Follows `ValidateStorageClass` and `ValidateVolumeAttributesClass` in `pkg/apis/storage/validation`.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::placement;
use crate::rules::builtin::scaffolds::STORAGE_CLASS;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each};
use crate::rules::kit::syntax::AnyCase;

rules! {
    /// A class of storage needs a provisioner, known policies, and topologies that do not repeat.
    CLASS = Error "storage/class" in STORAGE_CLASS,
    bad: "provisioner: ebs.csi.aws.com\nreclaimPolicy: Recycle",
    good: "provisioner: ebs.csi.aws.com\nreclaimPolicy: Retain";
}

const MOST_PARAMETERS: usize = 512;
const MOST_PARAMETER_BYTES: usize = 256 * 1024;

pub(crate) fn storage_class(cx: &mut Context, object: Node) {
    cx.text(&CLASS, object.get("provisioner"), AnyCase(Format::Qualified));
    parameters(cx, object.get("parameters"));
    if object.get("reclaimPolicy").is_filled() {
        cx.choice(&CLASS, object.get("reclaimPolicy"), &["Delete", "Retain"]);
    }
    cx.choice(&CLASS, object.get("volumeBindingMode"), &["Immediate", "WaitForFirstConsumer"]);
    topologies(cx, object.get("allowedTopologies"));
}

fn topologies(cx: &mut Context, terms: Node) {
    for expressions in each(terms, "matchLabelExpressions") {
        cx.required(&CLASS, expressions);
        for expression in expressions.items() {
            let (key, values) = (expression.get("key"), expression.get("values"));
            cx.text(&CLASS, key, Format::Qualified);
            placement::node_label(cx, key, key.str());
            cx.required(&CLASS, values);
            cx.unique(&CLASS, "the value", values.items().map(|value| (value.str(), value)));
        }
        cx.unique_text(&CLASS, "the key", each(expressions, "key"));
    }
    cx.unique(&CLASS, "this topology", terms.items().map(|term| (unordered(term), term)));
}

/// The values of each key of a term, in which the order does not count.
fn unordered<'a>(term: Node<'a>) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let entry = |it: Node<'a>| (it.get("key").str(), it.get("values").items().map(Node::str).collect());
    term.get("matchLabelExpressions").items().map(entry).collect()
}

pub(crate) fn attributes_class(cx: &mut Context, object: Node) {
    let parameters = object.get("parameters");
    cx.text(&CLASS, object.get("driverName"), AnyCase(Format::Qualified));
    if parameters.is_empty() {
        cx.missing(&CLASS, parameters, "add at least one parameter".into());
    }
    self::parameters(cx, parameters);
}

fn parameters(cx: &mut Context, parameters: Node) {
    cx.at_most(&CLASS, parameters, MOST_PARAMETERS);
    if let Some(nameless) = parameters.find("") {
        cx.report(&CLASS, nameless, "a parameter's key cannot be empty").on_key().help("name the parameter");
    }
    if parameters.entries().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > MOST_PARAMETER_BYTES {
        cx.report(&CLASS, parameters, "the parameters hold over 256 KiB").on_key().help("shorten them");
    }
}
