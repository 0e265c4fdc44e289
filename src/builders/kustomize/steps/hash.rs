//! The hash that a generated object gets added to its name.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::builders::kustomize::fault::{Outcome, doubt};
use crate::builders::kustomize::objects::resource::Resource;
use crate::builders::kustomize::objects::{marshal, scalar};
use crate::document::{Node, Value};

pub(super) fn add_hash(resource: &mut Resource) -> Outcome {
    marshal::write_out(&mut resource.document);
    let name = format!("{}-{}", resource.id.name, hash(resource.document.root())?);
    resource.remember_id()?;
    if let Some(id) = resource.document.root().dig("metadata.name").id() {
        scalar::set_untagged(resource.edit(), id, &name, None);
    }
    Ok(())
}

fn hash(object: Node) -> Outcome<String> {
    let kind = object.get("kind").str();
    // kustomize means to hash the name too, and looks for it in the wrong place.
    let mut hashed =
        BTreeMap::from([("kind", json!(kind)), ("name", json!("")), ("data", content(object.get("data"))?)]);
    let other = match kind {
        "ConfigMap" => "binaryData",
        "Secret" => "stringData",
        _ => return doubt(object, "a patch has changed the kind of this generated object"),
    };
    if kind == "Secret" {
        hashed.insert("type", content(object.get("type"))?);
    }
    if object.get(other).is_map() {
        hashed.insert(other, content(object.get(other))?);
    }
    let text = json!(hashed).to_string().replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026");
    let digits = Sha256::digest(text).into_iter().take(5).flat_map(|byte| [byte >> 4, byte & 15]);
    // Hexadecimal, without the digits that could help to spell a word.
    Ok(digits.map(|digit| char::from(b"gh2k456789mbcdtf"[usize::from(digit)])).collect())
}

fn content(node: Node) -> Outcome<Json> {
    let is_simple = |value: Node| {
        matches!(value.value(), Value::Str(_) | Value::Bool(_) | Value::Null | Value::Int(-999_999_999..=999_999_999))
    };
    match node.value() {
        Value::Map if node.children().all(is_simple) => Ok(json!(node.entries().collect::<BTreeMap<_, _>>())),
        Value::Map | Value::List => {
            doubt(node, "a patch has put something other than strings into this generated object")
        }
        _ => Ok(json!(node.text())),
    }
}
