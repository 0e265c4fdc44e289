//! CEL's values. Those that come from a document are its nodes, read through a schema when there is one.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use base64::Engine;
use chrono::{DateTime, FixedOffset, NaiveTime};

use super::library::Opaque;
use super::meter::{Meter, Stop};
use super::syntax::unescaped;
use crate::document::{self, Node, NodeId};
use crate::schema::{ListType, Schema, SchemaType, formats, go};

pub(super) type Outcome<'a> = Result<Value<'a>, Stop>;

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
}

/// A map's key: a boolean, an integer or a string.
#[derive(Clone)]
pub(crate) struct Key<'a>(pub(super) Value<'a>);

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

    pub(super) fn string(text: impl AsRef<str>, meter: &Meter) -> Outcome<'a> {
        meter.allocate(text.as_ref().len())?;
        Ok(Value::Str(Text::Owned(text.as_ref().into())))
    }

    /// Collects a list, and stops at the first error.
    pub(super) fn list(items: impl IntoIterator<Item = Outcome<'a>>, meter: &Meter) -> Outcome<'a> {
        let items = items.into_iter().map(|item| meter.allocate_values(1).and(item)).collect::<Result<_, _>>()?;
        Ok(Value::List(List::Owned(Rc::new(items), &ListType::Atomic)))
    }

    /// The node that the value was read from, if it still knows.
    pub(super) fn node(&self) -> Option<Node<'a>> {
        match self {
            Value::Str(Text::Node(node)) | Value::List(List::Node(node, _)) | Value::Map(Map::Node(node, _)) => {
                Some(*node)
            }
            _ => None,
        }
    }

    /// Stops at a value that is nested more than `room` deep. Loops and variables could otherwise wrap one so often that
    /// comparing or dropping it would overflow the stack.
    pub(super) fn within_depth(&self, room: usize, meter: &Meter) -> Result<(), Stop> {
        let inner = |value: &Value| meter.step(1).and_then(|()| value.within_depth(room - 1, meter));
        match self {
            _ if room == 0 => Err(Stop::Exhausted),
            Value::List(List::Owned(items, _)) => items.iter().try_for_each(inner),
            Value::Map(Map::Owned(entries)) => entries.values().try_for_each(inner),
            Value::Optional(Some(value)) => inner(value),
            _ => Ok(()),
        }
    }

    pub(super) fn type_name(&self) -> &'static str {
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

    fn as_integer(&self) -> Option<i128> {
        match *self {
            Value::Int(number) => Some(number.into()),
            Value::Uint(number) => Some(number.into()),
            _ => None,
        }
    }

    fn as_double(&self) -> Option<f64> {
        if let Value::Double(number) = *self { Some(number) } else { self.as_integer().map(|number| number as f64) }
    }

    /// The order of two scalars. Numbers of different types compare by their value.
    pub(super) fn order(&self, other: &Value<'_>) -> Option<Ordering> {
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
            (Value::Str(a), Value::Str(b)) => Some((**a).cmp(b)),
            (Value::Bytes(a), Value::Bytes(b)) => Some(a.cmp(b)),
            (Value::Timestamp(a), Value::Timestamp(b)) => Some(a.cmp(b)),
            (Value::Duration(a), Value::Duration(b)) => Some(a.cmp(b)),
            _ => match self.as_integer().zip(other.as_integer()) {
                Some((a, b)) => Some(a.cmp(&b)),
                None => self.as_double()?.partial_cmp(&other.as_double()?),
            },
        }
    }

    /// The bytes that reading all of a string takes.
    pub(super) fn byte_length(&self) -> usize {
        match self {
            Value::Str(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
    }

    pub(super) fn equals(&self, other: &Value<'a>, meter: &Meter) -> Result<bool, Stop> {
        meter.read(self.byte_length().min(other.byte_length()))?;
        match (self, other) {
            (Value::Null, Value::Null) | (Value::Optional(None), Value::Optional(None)) => Ok(true),
            (Value::Optional(Some(a)), Value::Optional(Some(b))) => a.equals(b, meter),
            (Value::Type(a), Value::Type(b)) => Ok(a == b),
            (Value::Opaque(a), Value::Opaque(b)) => Ok(a == b),
            (Value::List(a), Value::List(b)) => a.equals(b, meter),
            (Value::Map(a), Value::Map(b)) => a.equals(b, meter),
            _ => Ok(self.order(other) == Some(Ordering::Equal)),
        }
    }
}

/// Whether every test holds. One that is false settles it, even after another that has no answer.
fn all_hold(tests: impl Iterator<Item = Result<bool, Stop>>) -> Result<bool, Stop> {
    let mut verdict = Ok(true);
    for test in tests {
        match test {
            Ok(true) => {}
            Ok(false) | Err(Stop::Exhausted) => return test,
            Err(_) => verdict = test,
        }
    }
    verdict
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

impl<'a> List<'a> {
    pub(super) fn len(&self) -> usize {
        match self {
            List::Node(node, _) => node.len(),
            List::Owned(items, _) => items.len(),
        }
    }

    pub(super) fn get(&self, index: usize) -> Option<Outcome<'a>> {
        match *self {
            List::Node(node, Shape::Typed(schema)) => {
                node.item(index).map(|item| Value::of(item, Shape::Typed(schema.items().unwrap_or(schema))))
            }
            List::Node(node, shape) => node.item(index).map(|item| Value::of(item, shape)),
            List::Owned(ref items, _) => items.get(index).cloned().map(Ok),
        }
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Outcome<'a>> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    pub(super) fn list_type(&self) -> &'a ListType {
        match *self {
            List::Node(_, Shape::Typed(schema)) => &schema.list_type,
            List::Node(..) => &ListType::Atomic,
            List::Owned(_, list_type) => list_type,
        }
    }

    pub(super) fn contains(&self, wanted: &Value<'a>, meter: &Meter) -> Result<bool, Stop> {
        all_hold(self.iter().map(|item| Ok(!item?.equals(wanted, meter)?))).map(|differs| !differs)
    }

    /// Order does not count if this list, the left operand, is a set or has keys.
    fn equals(&self, other: &List<'a>, meter: &Meter) -> Result<bool, Stop> {
        if self.len() != other.len() {
            return Ok(false);
        }
        let is_ordered = matches!(self.list_type(), ListType::Atomic);
        all_hold(self.iter().zip(other.iter()).map(|(ours, theirs)| {
            let theirs = theirs?;
            Ok(ours?.equals(&theirs, meter)? || !is_ordered && self.contains(&theirs, meter)?)
        }))
    }
}

impl<'a> Map<'a> {
    pub(super) fn len(&self) -> usize {
        match self {
            Map::Node(node, _) => node.len(),
            Map::Owned(entries) => entries.len(),
        }
    }

    /// The child under `name` and its shape. An object hides its null fields, and those that its schema lacks.
    pub(super) fn child(node: Node<'a>, shape: Shape<'a>, name: &str) -> Option<(Node<'a>, Shape<'a>)> {
        let Shape::Typed(schema) = shape else { return Some((node.find(name)?, shape)) };
        if let Some(values) = schema.values() {
            return Some((node.find(name)?, Shape::Typed(values)));
        }
        let name = unescaped(name);
        Some((node.find(&name)?.if_set()?, Shape::Typed(schema.visible_property(&name)?)))
    }

    pub(super) fn get(&self, key: &Value<'a>) -> Option<Outcome<'a>> {
        match (self, key) {
            (&Map::Node(node, shape), Value::Str(name)) => {
                Map::child(node, shape, name).map(|(child, shape)| Value::of(child, shape))
            }
            (Map::Node(..), _) => None,
            (Map::Owned(entries), _) => entries.get(&Key(key.clone())).cloned().map(Ok),
        }
    }

    pub(super) fn keys(&self) -> Box<dyn Iterator<Item = Value<'a>> + '_> {
        match self {
            Map::Node(node, _) => Box::new(node.entries().map(|(key, _)| Value::Str(Text::Borrowed(key)))),
            Map::Owned(entries) => Box::new(entries.keys().map(|key| key.0.clone())),
        }
    }

    fn equals(&self, other: &Map<'a>, meter: &Meter) -> Result<bool, Stop> {
        if self.len() != other.len() {
            return Ok(false);
        }
        all_hold(self.keys().map(|key| match (self.get(&key), other.get(&key), self, other, &key) {
            (Some(ours), Some(theirs), ..) => ours?.equals(&theirs?, meter),
            // Fields that a rule cannot name are compared as data.
            (None, None, Map::Node(ours, _), Map::Node(theirs, _), Value::Str(key)) => {
                ours.find(key).zip(theirs.find(key)).map_or(Ok(true), |(ours, theirs)| {
                    let none = Gaps::new();
                    Value::of(ours, Shape::Dynamic(&none))?.equals(&Value::of(theirs, Shape::Dynamic(&none))?, meter)
                })
            }
            _ => Ok(false),
        }))
    }
}

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |key: &Key| if key.0.as_double().is_some() { "number" } else { key.0.type_name() };
        rank(self).cmp(rank(other)).then_with(|| self.0.order(&other.0).unwrap_or(Ordering::Equal))
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key<'_> {}
