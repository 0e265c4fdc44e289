//! The sizes that the server assumes for the values of a schema when it estimates a rule's cost.

use super::types::Type;
use crate::go::names::LONGEST_SUBDOMAIN;
use crate::schema::{Schema, SchemaType};

/// The largest request, which bounds whatever the schema does not.
const REQUEST_BYTES: u64 = 3 << 20;
/// What JSON writes around a string, a list or a map, and after an item.
const BRACKETS: u64 = 2;
const COMMA: u64 = 1;
/// What it writes around a field: two quotes, a colon and a comma.
const AROUND_FIELD: u64 = 4;
/// The same, with a key of two bytes.
const AROUND_ENTRY: u64 = 6;
const BYTES_PER_CHARACTER: u64 = 4;

/// How many values of a schema fit into one request.
pub(crate) fn most_copies(schema: &Schema) -> u64 {
    REQUEST_BYTES / (least_size(schema) + COMMA)
}

fn quoted(text: &str) -> u64 {
    text.len() as u64 + BRACKETS
}

/// The bytes that the shortest value of a schema takes in JSON.
fn least_size(schema: &Schema) -> u64 {
    match (schema.of, &*schema.format) {
        (SchemaType::Object, _) if schema.values().is_none() => {
            let given = schema
                .properties
                .iter()
                .filter(|(name, of)| schema.required.contains(name) && of.default.is_none() && Type::of(of).is_some());
            BRACKETS + given.map(|(name, of)| name.len() as u64 + least_size(of) + AROUND_FIELD).sum::<u64>()
        }
        (SchemaType::String, "duration") => quoted("0"),
        (SchemaType::String, "date") => quoted("2024-05-01"),
        (SchemaType::String, "date-time") => quoted("2024-05-01T12:00:00"),
        (SchemaType::Object | SchemaType::Array | SchemaType::String, _) => BRACKETS,
        (SchemaType::Boolean, _) => "true".len() as u64,
        _ => 1,
    }
}

/// The most bytes of a resource's `name` or `generateName`. The second leaves room for one more character.
pub(super) fn greatest_name(resource: &Schema, field: &str) -> u64 {
    let longest = LONGEST_SUBDOMAIN as i64 - i64::from(field != "name");
    let own = resource.property("metadata").and_then(|metadata| metadata.property(field)?.length.max);
    own.unwrap_or(longest).clamp(0, longest) as u64 * BYTES_PER_CHARACTER
}

/// The most items, entries or bytes that a value of a schema can have.
pub(super) fn greatest_size(schema: &Schema) -> u64 {
    let room = REQUEST_BYTES - BRACKETS;
    let limit = |max: Option<i64>| max.map(|max| max.max(0) as u64);
    let longest_allowed = || schema.allowed.as_ref()?.root().items().map(|value| value.str().len() as u64).max();
    match (schema.of, &*schema.format, schema.items().or(schema.values())) {
        (SchemaType::Array, _, Some(items)) => {
            limit(schema.item_count.max).unwrap_or(room / (least_size(items) + COMMA))
        }
        (SchemaType::Object, _, Some(values)) => {
            limit(schema.property_count.max).unwrap_or(room / (least_size(values) + AROUND_ENTRY))
        }
        (SchemaType::String, "byte", _) => limit(schema.length.max).unwrap_or(room),
        (SchemaType::String, "date", _) => quoted("2024-05-01"),
        (SchemaType::String, "date-time" | "duration", _) => quoted("9999-12-31T23:59:59.999999999Z"),
        (SchemaType::String | SchemaType::IntOrString, ..) => limit(schema.length.max)
            .map(|characters| characters.saturating_mul(BYTES_PER_CHARACTER))
            .or_else(longest_allowed)
            .unwrap_or(room),
        _ => 0,
    }
}
