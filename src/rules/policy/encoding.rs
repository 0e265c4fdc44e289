//! A built-in object as a policy sees it: the server has read it into Go structs and written those out again.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::document::{Document, New, Node, NodeId, Value};
use crate::go::Quantity;
use crate::go::amount::{canonical, keeps_its_text};
use crate::schema::builtin::{Struct, Type};
use crate::version::Version;

/// The steps to which the server rounds a quantity, in billionths.
const NANO: i128 = 1;
const MILLI: i128 = 1_000_000;

/// How a field is written, where that is not the usual way. `encoding.txt` says more.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Always,
    NotWhenZero,
    AlsoWhenEmpty,
}

/// The marked fields of each struct.
static EXCEPTIONS: LazyLock<HashMap<&str, Vec<(Mark, &str)>>> = LazyLock::new(|| {
    let lines = include_str!("encoding.txt").lines().filter(|line| !line.starts_with('#'));
    let marked = |field: &'static str| match field.split_at(1) {
        ("+", name) => (Mark::Always, name),
        ("-", name) => (Mark::NotWhenZero, name),
        (_, name) => (Mark::AlsoWhenEmpty, name),
    };
    let structs = lines.filter_map(|line| line.split_once(' '));
    structs.map(|(name, fields)| (name, fields.split(' ').map(marked).collect())).collect()
});

/// Rewrites the decoded value `id`, which is of type `of`.
pub(super) fn encode(document: &mut Document, id: NodeId, of: Type, version: Version) {
    let node = document.node(id);
    match of {
        Type::Struct(shape) if node.is_map() => encode_struct(document, id, shape, version),
        Type::List(item) | Type::Map(item) if !matches!(item, Type::String) => {
            let children: Vec<NodeId> = node.children().filter_map(Node::id).collect();
            children.into_iter().for_each(|child| encode(document, child, *item, version));
        }
        Type::Quantity => respell(document, id, NANO),
        _ => {}
    }
}

/// Rounds a quantity away from zero to a multiple of `step` billionths, and spells it as the server does.
fn respell(document: &mut Document, id: NodeId, step: i128) {
    let node = document.node(id);
    let Some(Quantity(nanos)) = Quantity::of(node) else { return };
    let written = match node.value() {
        Value::Float(number) => number.to_string(),
        Value::Int(number) => number.to_string(),
        _ => node.str().trim().to_owned(),
    };
    let rest = nanos % step;
    let rounded = if rest == 0 { nanos } else { (nanos - rest).saturating_add(step * nanos.signum()) };
    let is_kept = rest == 0 && keeps_its_text(&written);
    document.replace(id, if is_kept { written } else { canonical(Quantity(rounded), &written) }.as_str());
}

fn encode_struct(document: &mut Document, id: NodeId, shape: &Struct, version: Version) {
    let marks = EXCEPTIONS.get(shape.name()).map_or(&[][..], Vec::as_slice);
    document.retain(id, |field| {
        let mark = marks.iter().find(|(_, name)| *name == field.key()).map(|(mark, _)| *mark);
        match (field.value(), shape.field(field.key()).map(|field| field.of())) {
            (Value::Int(0) | Value::Bool(false), _) => mark != Some(Mark::NotWhenZero),
            (Value::Str(""), Some(Type::String | Type::Bytes)) => {
                mark.is_some() || is_required(shape, field.key(), version)
            }
            (_, Some(Type::List(_) | Type::Map(_))) => {
                !field.is_empty() || mark == Some(Mark::Always) || is_required(shape, field.key(), version)
            }
            _ => true,
        }
    });
    let always = marks.iter().filter(|(mark, _)| *mark == Mark::Always).map(|(_, name)| *name).chain(["metadata"]);
    for field in always.filter_map(|name| shape.field(name)).filter(|field| field.releases.contains(version)) {
        let zero = match field.of() {
            Type::String => Value::Str(""),
            Type::Bool => Value::Bool(false),
            Type::Int32 | Type::Int64 | Type::IntOrString | Type::Quantity => Value::Int(0),
            Type::Struct(_) => Value::Map,
            _ => Value::Null,
        };
        document.set_default(id, field.name(), New::Value(zero));
    }
    let typed = |(key, field): (&str, Node)| Some((field.id()?, shape.field(key)?.of()));
    let fields: Vec<_> = document.node(id).entries().filter_map(typed).collect();
    for (field, of) in fields {
        // The core API's lists of resources are kept in thousandths.
        if matches!(of, Type::Map(Type::Quantity)) && shape.name().starts_with("core.") {
            let amounts: Vec<NodeId> = document.node(field).children().filter_map(Node::id).collect();
            amounts.into_iter().for_each(|amount| respell(document, amount, MILLI));
        } else {
            encode(document, field, of, version);
        }
    }
}

fn is_required(shape: &Struct, name: &str, version: Version) -> bool {
    // A field that became required later is still left out when it is empty.
    shape
        .field(name)
        .is_some_and(|field| field.required.contains(version) && field.required.first == field.releases.first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::builtin;

    #[test]
    fn every_exception_is_a_field_of_the_tables() {
        for (name, marks) in EXCEPTIONS.iter() {
            assert!(
                marks.iter().all(|(_, field)| builtin::shape(name).and_then(|it| it.field(field)).is_some()),
                "{name}"
            );
        }
    }
}
