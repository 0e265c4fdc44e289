//! What follows from Fission's webhooks reading an object into Go structs, and writing a Package out again.

use super::scaffolds::QUEUE;
use super::sent;
use crate::document::{Document, New, Node};
use crate::finding::rules;
use crate::go;
use crate::go::Quantity;
use crate::rules::common::decode;
use crate::rules::kit::Context;
use crate::rules::kit::expect::subject;
use crate::schema::{Schema, SchemaType};

rules! {
    /// A value passes Fission's schema, and its webhook cannot read it. That is a number beyond 32 bits, a quantity
    /// with a fraction in its exponent, or a Package's `status` of the wrong type.
    UNREADABLE = Error "fission/unreadable" in QUEUE,
    bad: "messageQueueType: kafka\ntopic: orders\npollingInterval: 3000000000",
    good: "messageQueueType: kafka\ntopic: orders\npollingInterval: 30";
}

/// What Go's decoder asks beyond the schema.
pub(super) fn readable(cx: &mut Context, schema: Option<&Schema>, node: Node) {
    let Some(schema) = schema else { return };
    let fault = match &*schema.format {
        "go-int32" if i32::try_from(node.int()).is_err() => "does not fit 32 bits",
        "go-quantity" if is_fractional_exponent(node.str()) && Quantity::of(node).is_none() => "is not a quantity",
        _ => {
            node.items().for_each(|item| readable(cx, schema.items(), item));
            return node.entries().for_each(|(key, field)| readable(cx, schema.field(key), field));
        }
    };
    cx.report(&UNREADABLE, node, format!("{} is {}, which {fault}", subject(node), node.shown()))
        .help("the schema lets it pass, but Fission's webhook cannot read it");
}

fn is_fractional_exponent(text: &str) -> bool {
    text.split_once(['e', 'E']).is_some_and(|(_, exponent)| exponent.contains('.'))
}

/// The mutating webhook sees a Package before the schema does, with its status. If it sets a build status, its patch
/// also holds whatever Go writes differently.
pub(super) fn mutate_package(cx: &mut Context, schema: &Schema, object: &mut Document) {
    let (spec, status) = (object.root().get("spec"), object.root().get("status"));
    readable_status(cx, schema.property("status"), status);
    // Where there is a `status` without the key, the schema has already defaulted it.
    let is_patched = !status.is_set() || status.get("buildstatus").as_str() == Some("");
    let Some(spec_id) = spec.id().filter(|_| is_patched && spec.is_map()) else { return };
    sent::join_literals(object);
    let environment = object.set_default(spec_id, "environment", New::MAP);
    object.set_default(environment, "namespace", "");
}

fn readable_status(cx: &mut Context, schema: Option<&Schema>, node: Node) {
    let Some(schema) = schema.filter(|_| node.is_set()) else { return };
    match schema.of {
        SchemaType::Object if !node.is_map() => decode::wrong_type(cx, node, "a map"),
        SchemaType::Array if !node.is_list() => decode::wrong_type(cx, node, "a list"),
        SchemaType::Integer if node.as_int().is_none() => decode::wrong_type(cx, node, "an integer"),
        SchemaType::String if node.as_str().is_none() => decode::wrong_type(cx, node, "a string"),
        _ if matches!(node.key(), "lastUpdateTimestamp" | "lastTransitionTime")
            && go::timestamp(node.str()).is_none() =>
        {
            cx.report(&UNREADABLE, node, format!("{} is {}, which is not a time", subject(node), node.shown()))
                .help("write a time such as `2024-05-01T12:00:00Z`, or remove the `status`");
        }
        _ => node.children().for_each(|child| readable_status(cx, schema.items().or(schema.field(child.key())), child)),
    }
}
