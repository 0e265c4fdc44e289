//! Lists and maps, which are nodes of a document or built by an expression.

use super::types::{Key, List, Map, Outcome, Shape, Text, Value};
use crate::cel::meter::Meter;
use crate::cel::names::unescaped;
use crate::cel::stop::Stop;
use crate::document::Node;
use crate::schema::ListType;

/// About how many others a key is compared with, to find its place among them.
pub(crate) const COMPARISONS_PER_KEY: usize = 16;

impl<'a> List<'a> {
    pub(crate) fn len(&self) -> usize {
        match self {
            List::Node(node, _) => node.len(),
            List::Owned(items, _) => items.len(),
        }
    }

    pub(crate) fn get(&self, index: usize) -> Option<Outcome<'a>> {
        match *self {
            List::Node(node, Shape::Typed(schema)) => {
                node.item(index).map(|item| Value::of(item, Shape::Typed(schema.items().unwrap_or(schema))))
            }
            List::Node(node, shape) => node.item(index).map(|item| Value::of(item, shape)),
            List::Owned(ref items, _) => items.get(index).cloned().map(Ok),
        }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = Outcome<'a>> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    pub(crate) fn list_type(&self) -> &'a ListType {
        match *self {
            List::Node(_, Shape::Typed(schema)) => &schema.list_type,
            List::Node(..) => &ListType::Atomic,
            List::Owned(_, list_type) => list_type,
        }
    }
}

impl<'a> Map<'a> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Map::Node(node, _) => node.len(),
            Map::Owned(entries) | Map::Struct(_, entries) => entries.len(),
        }
    }

    /// The child under `name` and its shape. An object hides its null fields, and those that its schema lacks.
    pub(crate) fn child(node: Node<'a>, shape: Shape<'a>, name: &str) -> Option<(Node<'a>, Shape<'a>)> {
        let Shape::Typed(schema) = shape else { return Some((node.find(name)?, shape)) };
        if let Some(values) = schema.values() {
            return Some((node.find(name)?, Shape::Typed(values)));
        }
        let name = unescaped(name);
        Some((node.find(&name)?.if_set()?, Shape::Typed(schema.visible_property(&name)?)))
    }

    pub(crate) fn get(&self, key: &Value<'a>) -> Option<Outcome<'a>> {
        match (self, key) {
            (&Map::Node(node, shape), Value::Str(name)) => {
                Map::child(node, shape, name).map(|(child, shape)| Value::of(child, shape))
            }
            (Map::Node(..), _) => None,
            (Map::Owned(entries) | Map::Struct(_, entries), _) => entries.get(&Key(key.clone())).cloned().map(Ok),
        }
    }

    pub(crate) fn keys(&self) -> Box<dyn Iterator<Item = Value<'a>> + '_> {
        match self {
            Map::Node(node, _) => Box::new(node.entries().map(|(key, _)| Value::Str(Text::Borrowed(key)))),
            Map::Owned(entries) | Map::Struct(_, entries) => Box::new(entries.keys().map(|key| key.0.clone())),
        }
    }

    /// The value of one of [`Map::keys`]. A field that an object hides reads as null.
    pub(crate) fn value_of(&self, key: &Value<'a>) -> Outcome<'a> {
        self.get(key).unwrap_or(Ok(Value::Null))
    }
}

impl<'a> Key<'a> {
    pub(crate) fn new(value: Value<'a>, meter: &Meter) -> Result<Key<'a>, Stop> {
        meter.read(COMPARISONS_PER_KEY * value.byte_length())?;
        if value.is_ordered() { Ok(Key(value)) } else { Err(Stop::UNSUPPORTED) }
    }
}
