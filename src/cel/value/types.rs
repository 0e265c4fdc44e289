//! The kinds of value, and how one is made.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use base64::Engine;
use chrono::{DateTime, FixedOffset, NaiveTime};

use super::opaque::Opaque;
use crate::cel::meter::{Meter, VALUE_BYTES};
use crate::cel::stop::Stop;
use crate::cel::syntax::Literal;
use crate::document::{self, Node, NodeId};
use crate::go;
use crate::schema::{ListType, Schema, SchemaType, formats};

const _: () = assert!(size_of::<Value>() <= VALUE_BYTES, "the meter must count all of a value");

pub(crate) type Outcome<'a> = Result<Value<'a>, Stop>;

#[derive(Clone)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(Text<'a>),
    Bytes(Rc<[u8]>),
    Timestamp(DateTime<FixedOffset>),
    /// In nanoseconds.
    Duration(i64),
    List(List<'a>),
    Map(Map<'a>),
    Optional(Option<Rc<Value<'a>>>),
    Type(&'static str),
    Opaque(Rc<Opaque>),
}

#[derive(Clone)]
pub(crate) enum Text<'a> {
    /// It keeps its node, so that a finding can point at it.
    Node(Node<'a>),
    Borrowed(&'a str),
    Owned(Rc<str>),
}

/// How the nodes of a document become values.
#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    /// As a CRD's rule sees them.
    Typed(&'a Schema),
    /// As plain JSON, which is how a policy sees them.
    Dynamic(&'a Gaps),
}

/// The nodes of a document whose values are not known offline, each with the reason.
pub(crate) type Gaps = std::collections::HashMap<NodeId, &'static str>;

#[derive(Clone)]
pub(crate) enum List<'a> {
    Node(Node<'a>, Shape<'a>),
    /// The sum of a set or a keyed list and another list keeps the list type.
    Owned(Rc<Vec<Value<'a>>>, &'a ListType),
}

#[derive(Clone)]
pub(crate) enum Map<'a> {
    Node(Node<'a>, Shape<'a>),
    Owned(Rc<BTreeMap<Key<'a>, Value<'a>>>),
    /// With the name of its type.
    Struct(&'a str, Rc<BTreeMap<Key<'a>, Value<'a>>>),
}

/// A map's key: a boolean, an integer or a string.
#[derive(Clone)]
pub(crate) struct Key<'a>(pub(crate) Value<'a>);

impl<'a> Value<'a> {
    pub fn of(node: Node<'a>, shape: Shape<'a>) -> Outcome<'a> {
        use document::Value as Raw;
        let of = match shape {
            Shape::Typed(schema) => schema.of,
            Shape::Dynamic(gaps) => match node.id().filter(|_| !gaps.is_empty()).and_then(|id| gaps.get(&id)) {
                Some(reason) => return Err(Stop::Unknown(reason)),
                None => SchemaType::Any,
            },
        };
        Ok(match (node.value(), shape) {
            (Raw::Absent | Raw::Null, _) => Value::Null,
            (Raw::Bool(value), _) => Value::Bool(value),
            (Raw::Int(number), _) if of == SchemaType::Number => Value::Double(number as f64),
            (Raw::Int(number), _) => Value::Int(number),
            (Raw::Float(number), _) => Value::Double(number),
            (Raw::Str(text), Shape::Typed(schema)) if of == SchemaType::String && !schema.format.is_empty() => {
                return Value::formatted(text, &schema.format).unwrap_or(Ok(Value::Str(Text::Node(node))));
            }
            (Raw::Str(_), _) => Value::Str(Text::Node(node)),
            (Raw::List, _) => Value::List(List::Node(node, shape)),
            (Raw::Map, _) => Value::Map(Map::Node(node, shape)),
        })
    }

    fn formatted(text: &str, format: &str) -> Option<Outcome<'a>> {
        let value = match format {
            "duration" => formats::duration(text).map(Value::Duration),
            "date" => go::date(text).map(|day| Value::Timestamp(day.and_time(NaiveTime::MIN).and_utc().into())),
            "date-time" => go::timestamp(text).map(Value::Timestamp),
            "byte" => {
                // The schema wants the standard alphabet, and the server then decodes with the one for URLs.
                let lenient = base64::engine::GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
                let engine = base64::engine::GeneralPurpose::new(&base64::alphabet::URL_SAFE, lenient);
                engine.decode(text).ok().map(|bytes| Value::Bytes(bytes.into()))
            }
            _ => return None,
        };
        Some(value.ok_or(Stop::error("CEL cannot read a string in the format that the schema gives it")))
    }

    pub fn optional(value: Option<Value<'a>>) -> Value<'a> {
        Value::Optional(value.map(Rc::new))
    }

    pub(crate) fn string(text: impl AsRef<str>, meter: &Meter) -> Outcome<'a> {
        meter.allocate(text.as_ref().len())?;
        Ok(Value::Str(Text::Owned(text.as_ref().into())))
    }

    /// Collects a list, and stops at the first error.
    pub(crate) fn list(items: impl IntoIterator<Item = Outcome<'a>>, meter: &Meter) -> Outcome<'a> {
        let items = items.into_iter().map(|item| meter.allocate_values(1).and(item)).collect::<Result<_, _>>()?;
        Ok(Value::List(List::Owned(Rc::new(items), &ListType::Atomic)))
    }

    /// The node that the value was read from, if it still knows.
    pub(crate) fn node(&self) -> Option<Node<'a>> {
        match self {
            Value::Str(Text::Node(node)) | Value::List(List::Node(node, _)) | Value::Map(Map::Node(node, _)) => {
                Some(*node)
            }
            _ => None,
        }
    }

    /// Stops at a value that is nested more than `room` deep. Loops and variables could otherwise wrap one so often that
    /// comparing or dropping it would overflow the stack.
    pub(crate) fn within_depth(&self, room: usize, meter: &Meter) -> Result<(), Stop> {
        let inner = |value: &Value| meter.step(1).and_then(|()| value.within_depth(room - 1, meter));
        match self {
            _ if room == 0 => Err(Stop::Exhausted),
            Value::List(List::Owned(items, _)) => items.iter().try_for_each(inner),
            Value::Map(Map::Owned(entries) | Map::Struct(_, entries)) => entries.values().try_for_each(inner),
            Value::Optional(Some(value)) => inner(value),
            _ => Ok(()),
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null_type",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Uint(_) => "uint",
            Value::Double(_) => "double",
            Value::Str(_) => "string",
            Value::Bytes(_) => "bytes",
            Value::Timestamp(_) => "google.protobuf.Timestamp",
            Value::Duration(_) => "google.protobuf.Duration",
            Value::List(_) => "list",
            Value::Map(_) => "map",
            Value::Optional(_) => "optional_type",
            Value::Type(_) => "type",
            Value::Opaque(opaque) => opaque.type_name(),
        }
    }

    /// The bytes that reading all of a string takes.
    pub(crate) fn byte_length(&self) -> usize {
        match self {
            Value::Str(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
    }
}

impl Literal {
    pub(crate) fn value(&self) -> Value<'_> {
        match self {
            Literal::Null => Value::Null,
            Literal::Bool(value) => Value::Bool(*value),
            Literal::Int(number) => Value::Int(*number),
            Literal::Uint(number) => Value::Uint(*number),
            Literal::Double(number) => Value::Double(*number),
            Literal::Str(text) => Value::Str(Text::Borrowed(text)),
            Literal::Bytes(bytes) => Value::Bytes(bytes[..].into()),
        }
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Text::Node(node) => node.str(),
            Text::Borrowed(text) => text,
            Text::Owned(text) => text,
        }
    }
}

impl Opaque {
    pub(crate) fn value<'a>(self) -> Value<'a> {
        Value::Opaque(Rc::new(self))
    }
}
