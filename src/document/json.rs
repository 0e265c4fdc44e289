//! Documents to and from serde's data model.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::{Builder, Document, Node, NodeId, Raw, Span, Style, Value};

impl Document {
    /// A document with the content of a JSON value.
    pub fn from_json(json: &Json) -> Document {
        let mut builder = Builder::new(Default::default(), 0);
        let root = build(&mut builder, json);
        builder.finish(root).0
    }
}

fn build(builder: &mut Builder, json: &Json) -> NodeId {
    let scalar = match json {
        Json::Null => Raw::Null,
        Json::Bool(value) => Raw::Bool(*value),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| Raw::number(number.as_f64().unwrap_or_default()), Raw::Int)
        }
        Json::String(text) => Raw::Str(builder.owned(text)),
        Json::Array(items) => {
            let mut opened = builder.open();
            for item in items {
                let item = build(builder, item);
                builder.item(&mut opened, item);
            }
            return builder.close_list(opened, Span::NONE, Style::Flow);
        }
        Json::Object(entries) => {
            let mut opened = builder.open();
            for (key, value) in entries {
                let (key, value) = (builder.owned(key), build(builder, value));
                builder.entry(&mut opened, key, Span::NONE, value);
            }
            return builder.close_map(opened, Span::NONE, Style::Flow);
        }
    };
    builder.scalar(scalar, Span::NONE, Style::Plain)
}

impl Node<'_> {
    /// The node as a JSON value. An absent one is null.
    pub fn to_json(self) -> Json {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value() {
            Value::Absent | Value::Null => serializer.serialize_unit(),
            Value::Bool(value) => serializer.serialize_bool(value),
            Value::Int(number) => serializer.serialize_i64(number),
            Value::Float(number) => serializer.serialize_f64(number),
            Value::Str(text) => serializer.serialize_str(text),
            Value::List => serializer.collect_seq(self.items()),
            Value::Map => serializer.collect_map(self.entries()),
        }
    }
}
