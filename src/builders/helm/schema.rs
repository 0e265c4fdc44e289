//! Keeping a chart's `values.schema.json` from making helm fetch another schema.

use serde_json::Value as Json;

pub(super) const FILE_NAME: &str = "values.schema.json";

/// The dialects that helm has built in. It would fetch any other.
const DIALECTS: [&str; 6] =
    ["schema", "draft-04/schema", "draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"];
/// Under these, a part that takes every value can make the whole refuse a valid one.
const INVERTING: [&str; 5] = ["\"not\"", "\"oneOf\"", "\"if\"", "\"unevaluatedProperties\"", "\"unevaluatedItems\""];

/// A schema that is safe to give to helm.
pub(super) struct Offline {
    /// Nothing if no part of it can be used.
    pub text: Option<Vec<u8>>,
    /// The first reference to another file, which has been taken out with all others.
    pub dropped: Option<String>,
}

pub(super) fn offline(text: &[u8]) -> Result<Offline, serde_json::Error> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if text.trim_ascii().is_empty() {
        return Ok(Offline { text: None, dropped: None });
    }
    let (mut schema, mut dropped) = (serde_json::from_slice(text)?, None);
    drop_references(&mut schema, &mut dropped);
    let text = schema.to_string();
    let is_usable = dropped.is_none() || !INVERTING.iter().any(|keyword| text.contains(keyword));
    Ok(Offline { text: is_usable.then(|| text.into_bytes()), dropped })
}

fn drop_references(schema: &mut Json, dropped: &mut Option<String>) {
    match schema {
        Json::Object(entries) => entries.retain(|key, value| match (key.as_str(), &*value) {
            ("$schema", Json::String(url)) => is_built_in(url),
            ("$ref" | "$dynamicRef" | "$recursiveRef", Json::String(url)) if !url.starts_with('#') => {
                dropped.get_or_insert_with(|| url.clone());
                false
            }
            _ => {
                drop_references(value, dropped);
                true
            }
        }),
        Json::Array(items) => items.iter_mut().for_each(|item| drop_references(item, dropped)),
        _ => {}
    }
}

fn is_built_in(dialect: &str) -> bool {
    let name = ["http://json-schema.org/", "https://json-schema.org/"].iter().find_map(|it| dialect.strip_prefix(it));
    name.is_some_and(|name| DIALECTS.contains(&name.trim_end_matches('#')))
}
