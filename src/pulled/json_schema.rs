//! Making a CRD of the JSON schemas that kubeconform reads, and that datreeio/CRDs-catalog holds.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::cluster::{CRD, GroupKind};
use crate::document::Document;

const OPEN: &str = "x-kubernetes-preserve-unknown-fields";

/// How well the file at `path` is named for a version of a kind, if it is at all. The least is the best.
pub(crate) fn schema_rank(path: &Path, kind: &GroupKind, version: &str) -> Option<usize> {
    let name = path.file_name()?.to_str()?.to_lowercase();
    let middle = name.strip_prefix(&kind.kind.to_lowercase())?.strip_suffix(".json")?.strip_suffix(version)?;
    let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str()).unwrap_or_default();
    let first_label = kind.group.split('.').next().unwrap_or_default();
    match middle.strip_prefix(['_', '-'])? {
        "" if folder == kind.group => Some(0),
        // A folder that looks like another group's holds another kind of this name.
        "" => Some(3).filter(|_| !folder.rsplit_once('.').is_some_and(|(_, end)| end.chars().all(char::is_alphabetic))),
        group => [kind.group.as_str(), first_label].iter().position(|it| Some(*it) == group.strip_suffix(['_', '-'])),
    }
}

/// The CRD that serves each of `versions` with its schema.
///
/// A schema does not say whether its kind has a namespace. Taking it to have none refuses the least.
pub(crate) fn crd_of_schemas(kind: &GroupKind, versions: Vec<(String, Value)>) -> Document {
    let entry = |(index, (name, mut schema)): (usize, (String, Value))| {
        if let Some(Value::Object(fields)) = schema.get_mut("properties") {
            fields.insert("metadata".into(), json!({"type": "object", "additionalProperties": false}));
            // The top of a resource is closed, though converters leave it open.
            schema["additionalProperties"] = false.into();
        }
        convert(&mut schema, true);
        json!({"name": name, "served": true, "storage": index == 0, "schema": {"openAPIV3Schema": schema}})
    };
    let plural = match kind.kind.to_lowercase() {
        word if word.ends_with('s') => word + "es",
        word if word.ends_with('y') && !word.ends_with("ay") && !word.ends_with("ey") => {
            format!("{}ies", &word[..word.len() - 1])
        }
        word => word + "s",
    };
    Document::from_json(&json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": CRD,
        "metadata": {"name": format!("{plural}.{}", kind.group)},
        "spec": {
            "group": kind.group,
            "names": {"kind": kind.kind, "plural": plural},
            "scope": "Cluster",
            "versions": versions.into_iter().enumerate().map(entry).collect::<Vec<_>>(),
        },
    }))
}

/// JSON Schema allows unknown fields unless it says otherwise, and a CRD refuses them unless it says otherwise.
/// Below `allOf` and its like, where nothing `is_structural`, a CRD says neither.
fn convert(schema: &mut Value, is_structural: bool) {
    let Some(keywords) = schema.as_object_mut().filter(|keywords| !keywords.contains_key("$ref")) else {
        *schema = if is_structural { json!({OPEN: true}) } else { json!({}) };
        return;
    };
    keywords.retain(|keyword, _| !keyword.starts_with('$') && keyword != "definitions");
    convert_type(keywords);
    if let Some(only) = keywords.remove("const") {
        keywords.insert("enum".into(), json!([only]));
    }
    let is_closed = keywords.get("additionalProperties") == Some(&Value::Bool(false))
        && keywords.remove("patternProperties").is_none();
    if keywords.get("additionalProperties").is_some_and(Value::is_boolean) || keywords.contains_key("properties") {
        keywords.remove("additionalProperties");
    }
    let may_be_map =
        keywords.get("type").map_or(!keywords.contains_key("x-kubernetes-int-or-string"), |it| it == "object");
    if is_structural && may_be_map && !is_closed && !keywords.contains_key("additionalProperties") {
        keywords.insert(OPEN.into(), true.into());
    }
    if is_structural && keywords.get("type").is_some_and(|it| it == "array") {
        keywords.entry("items").or_insert(json!({}));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(|it| convert(it, is_structural)),
            ("items" | "additionalProperties", schema) => convert(schema, is_structural),
            ("allOf" | "anyOf" | "oneOf", Value::Array(all)) => all.iter_mut().for_each(|it| convert(it, false)),
            ("not", schema) => convert(schema, false),
            _ => {}
        }
    }
}

/// A CRD has one type for a field, and flags for "or null" and "integer or string".
fn convert_type(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(mut types)) = keywords.get("type").cloned() else { return };
    keywords.remove("type");
    if let Some(null) = types.iter().position(|it| it == "null") {
        types.remove(null);
        keywords.insert("nullable".into(), true.into());
    }
    match &types[..] {
        [only] => keywords.insert("type".into(), only.clone()),
        [_, _] if types.contains(&json!("integer")) && types.contains(&json!("string")) => {
            keywords.insert("x-kubernetes-int-or-string".into(), true.into())
        }
        _ => None,
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usual_name_of_a_schema_is_known() {
        let rank = |path: &str| schema_rank(path.as_ref(), &GroupKind::new("shop.example.com", "Queue"), "v1");
        for path in ["shop.example.com/queue_v1.json", "v1.30-strict/queue_v1.json", "queue-shop-v1.json"] {
            assert!(rank(path).is_some(), "{path}");
        }
        assert!(rank("queue_shop.example.com_v1.json") < rank("queue_v1.json"));
        for path in ["other.io/queue_v1.json", "queue_v2.json", "queueset_v1.json", "queue-till-v1.json"] {
            assert_eq!(rank(path), None, "{path}");
        }
    }
}
