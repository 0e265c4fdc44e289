//! Reading an object into its kind's shape, which the API server does before it looks at any value.

mod faults;
mod misindented;
mod suggest;
mod time;
mod values;

use std::collections::HashSet;

use crate::document::{Document, New, Node, NodeId, Value, encode_base64};
use crate::finding::Finding;
use crate::request::Manner;
use crate::rules::kit::Context;
use crate::schema::builtin::{self, Struct, Type};
use faults::INTEGER_RANGE;
pub(crate) use faults::{LIST_ITEM, RULES, TYPE, UNKNOWN_FIELD};
pub(crate) use suggest::{closest, unknown_field};
pub(crate) use values::wrong_type;

/// Reports what does not fit `shape`, and leaves `object` as the server would hold it: with only known fields of the
/// right type, no null field, and a zero value for each null item or map value.
pub(crate) fn object(cx: &mut Context, object: &mut Document, shape: &'static Struct) {
    let root = object.root_id();
    decode(cx, object, root, Type::Struct(shape), cx.request.in_list);
}

/// Does what [`object`] does for the `metadata` of a custom resource, or of a resource embedded in one.
pub(crate) fn object_meta(cx: &mut Context, object: &mut Document, metadata: NodeId) {
    if let Some(shape) = builtin::shape("meta.v1.ObjectMeta").filter(|_| object.node(metadata).is_set()) {
        // Server-side apply takes any text for a time, and the server then drops one that it cannot read.
        if cx.request.manner.is_server_side() && object.root().get("metadata").id() == Some(metadata) {
            let is_no_time = |field: Node| field.as_str().is_some_and(|text| !time::is_valid(text));
            object.retain(metadata, |field| {
                !(matches!(field.key(), "creationTimestamp" | "deletionTimestamp") && is_no_time(field))
            });
        }
        decode(cx, object, metadata, Type::Struct(shape), false);
    }
}

fn decode(cx: &mut Context, object: &mut Document, start: NodeId, of: Type, as_list_item: bool) {
    let mut decoder = Decoder { cx, as_list_item, ancestors: Vec::with_capacity(12), repairs: Vec::new() };
    decoder.item(object.node(start), of);
    for repair in decoder.repairs {
        match repair {
            Repair::Drop { map, fields } => {
                object.retain(map, |field| field.id().is_none_or(|id| !fields.contains(&id)))
            }
            Repair::Zero(node, of) => object.replace(node, New::Value(zero(of))),
            Repair::Text(node, text) => object.replace(node, text.as_str()),
            Repair::Number(node, number) => object.replace(node, number),
        }
    }
}

/// A change that has to wait until the walk no longer borrows the document.
enum Repair {
    Drop { map: NodeId, fields: HashSet<NodeId> },
    Zero(NodeId, Type),
    Text(NodeId, String),
    Number(NodeId, i64),
}

fn zero(of: Type) -> Value<'static> {
    match of {
        Type::String | Type::Bytes | Type::Time | Type::MicroTime => Value::Str(""),
        Type::Bool => Value::Bool(false),
        Type::Int32 | Type::Int64 | Type::Float | Type::IntOrString => Value::Int(0),
        Type::Quantity => Value::Str("0"),
        Type::Any => Value::Null,
        Type::List(_) => Value::List,
        Type::Map(_) | Type::Struct(_) | Type::StructOr(..) => Value::Map,
    }
}

struct Decoder<'a, 'cx, 'doc> {
    cx: &'a mut Context<'cx>,
    as_list_item: bool,
    /// The structs from the root down to the one being read, where a misplaced field may belong.
    ancestors: Vec<(Node<'doc>, &'static Struct)>,
    repairs: Vec<Repair>,
}

impl<'doc> Decoder<'_, '_, 'doc> {
    /// Returns whether the value, which is not null, could be read.
    #[inline(always)]
    fn value(&mut self, node: Node<'doc>, of: Type) -> bool {
        // Most values are strings or structs.
        match of {
            Type::String if node.is_str() => {}
            Type::Struct(shape) if node.is_map() => self.fields(node, shape),
            _ => return self.other_value(node, of),
        }
        true
    }

    fn other_value(&mut self, node: Node<'doc>, of: Type) -> bool {
        match of {
            Type::StructOr(shape, _) if node.is_map() => self.leniently(|decoder| decoder.fields(node, shape)),
            // Where a schema or a list may stand, the server passes over anything else.
            Type::StructOr(_, Type::List(_)) if !node.is_list() => return false,
            Type::StructOr(_, other) => return self.leniently(|decoder| decoder.value(node, *other)),
            Type::List(item) if node.is_list() => node.children().for_each(|child| self.item(child, *item)),
            Type::Map(value) if node.is_map() => node.children().for_each(|child| self.item(child, *value)),
            // Go takes a list of small numbers for bytes too.
            Type::Bytes if let Some(bytes) = byte_list(node) => {
                self.repairs.extend(node.id().map(|id| Repair::Text(id, encode_base64(&bytes))));
            }
            Type::Int32 if let Some(wrapped) = self.wrapped(node) => {
                let message = format!("{} is out of range, and the server silently makes it {wrapped}", node.shown());
                self.cx.report(&INTEGER_RANGE, node, message).warning().help("write a number that fits in 32 bits");
                self.repairs.extend(node.id().map(|id| Repair::Number(id, wrapped.into())));
            }
            _ => return values::check(self.cx, node, of),
        }
        true
    }

    /// A field that takes a schema or something else has a decoder of its own, which drops unknown fields in silence.
    fn leniently<T>(&mut self, decode: impl FnOnce(&mut Self) -> T) -> T {
        let (start, unreadable) = (self.cx.findings.len(), self.cx.unreadable.len());
        let outcome = decode(self);
        for finding in self.cx.findings[start..].iter_mut().filter(|finding| finding.rule() == UNKNOWN_FIELD.id) {
            finding.warning();
        }
        // The server goes on to validate what is left.
        if !self.cx.findings[start..].iter().any(Finding::is_error) {
            self.cx.unreadable.truncate(unreadable);
        }
        outcome
    }

    /// What becomes of a number that is too large for 32 bits, where it is sent in a patch.
    fn wrapped(&self, node: Node) -> Option<i32> {
        let number = node.as_int().filter(|number| i32::try_from(*number).is_err())?;
        let manner = self.cx.request.manner;
        let is_patch = manner.is_server_side() || manner == Manner::ClientSide && self.cx.is_update();
        (is_patch && !node.is_hidden()).then_some(number as i32)
    }

    #[inline(always)]
    fn item(&mut self, node: Node<'doc>, of: Type) {
        if !node.is_set() && self.as_list_item && !matches!(of, Type::Any) {
            self.cx
                .report(&LIST_ITEM, node, "inside a `List`, kubectl takes no null here")
                .help("give it a value, or remove it");
        }
        if !node.is_set() || !self.value(node, of) {
            self.repairs.extend(node.id().map(|id| Repair::Zero(id, of)));
        }
    }

    fn fields(&mut self, map: Node<'doc>, shape: &'static Struct) {
        let version = self.cx.cluster.version();
        let mut dropped = Vec::new();
        self.ancestors.push((map, shape));
        for (key, value) in map.entries() {
            let is_kept = match shape.field(key).filter(|field| field.releases.contains(version)) {
                Some(field) => value.is_set() && self.value(value, field.of()),
                None => {
                    suggest::unknown_builtin_field(self.cx, value, &self.ancestors);
                    false
                }
            };
            if !is_kept {
                dropped.extend(value.id());
            }
        }
        self.ancestors.pop();
        if let Some(map) = map.id().filter(|_| !dropped.is_empty()) {
            self.repairs.push(Repair::Drop { map, fields: dropped.into_iter().collect() });
        }
        if self.as_list_item {
            self.require_fields(map, shape);
        }
    }

    #[inline(never)]
    fn require_fields(&mut self, map: Node, shape: &Struct) {
        let version = self.cx.cluster.version();
        for field in shape.fields().iter().filter(|field| field.required.contains(version)) {
            let value = map.get(field.name());
            if !value.is_set() {
                let message = format!("inside a `List`, kubectl requires `{}`", field.name());
                self.cx
                    .report(&LIST_ITEM, value, message)
                    .help("set the field, or make the object a document of its own");
            }
        }
    }
}

#[inline(never)]
fn byte_list(node: Node) -> Option<Vec<u8>> {
    node.is_list().then(|| node.items().map(|item| u8::try_from(item.as_int()?).ok()).collect())?
}
