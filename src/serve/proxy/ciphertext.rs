//! Refusing a write that brings ciphertext which nothing will decrypt. A Secret's own values are left to `rewrite`.

use serde_json::{Value as Json, json};

use super::form::Form;
use super::status::Refusal;
use crate::document::{Document, Node};
use crate::sealed::marker::{ALLOW_CIPHERTEXT, SECTIONS};
use crate::sealed::search::{Ciphertext, ciphertexts, stray_ciphertext};

/// Ciphertext that a cluster would store, or has stored.
pub(super) struct Stray {
    /// Such as `data.password`.
    pub place: String,
    pub ciphertext: Ciphertext,
}

impl Stray {
    pub fn in_object(object: Node<'_>) -> Option<Stray> {
        let found = stray_ciphertext(object)?;
        Some(Stray { place: found.node.path().to_string(), ciphertext: found.ciphertext })
    }

    pub fn in_json(object: &Json) -> Option<Stray> {
        Stray::in_object(Document::from_json(object).root())
    }

    /// In one value of a Secret.
    pub fn in_value(section: &str, key: &str, value: &Json) -> Option<Stray> {
        Stray::in_json(&json!({"apiVersion": "v1", "kind": "Secret", section: {key: value}}))
    }

    /// In a body that cannot be read as JSON or YAML. Protobuf has its strings as they are.
    pub fn in_bytes(body: &[u8]) -> Option<Stray> {
        // The annotation's key, and then its value as field 2 with a length of 4.
        let annotation = [ALLOW_CIPHERTEXT.as_bytes(), b"\x12\x04true"].concat();
        let (_, ciphertext) = ciphertexts(body).into_iter().next()?;
        memchr::memmem::find(body, &annotation).is_none().then(|| Stray { place: "the object".into(), ciphertext })
    }

    /// In what an object or a patch brings.
    pub fn in_write(form: Form, content: &Json, is_secret: bool) -> Option<Stray> {
        let objects = if form == Form::JsonPatch { added_by_steps(content) } else { vec![content.clone()] };
        objects.into_iter().find_map(|mut object| {
            if let Some(fields) = object.as_object_mut().filter(|_| is_secret) {
                fields.retain(|key, _| !SECTIONS.contains(&key.as_str()));
            }
            remove_directives(&mut object, form);
            remove_manifest_copies(&mut object);
            Stray::in_json(&object)
        })
    }

    pub fn refusal(&self) -> Refusal {
        let (whose, advice) = match self.ciphertext {
            Ciphertext::Sops => ("sops's ciphertext", "decrypt it with sops first"),
            Ciphertext::Ours { .. } => ("ciphertext", "only the whole values of a marked Secret are decrypted"),
        };
        Refusal::bad_request(format!(
            "{} holds {whose}, and would be stored that way: {advice}. If that is meant, annotate the object with \
             `{ALLOW_CIPHERTEXT}: \"true\"`",
            self.place
        ))
    }
}

/// Whether the object says that it holds ciphertext on purpose.
pub(super) fn is_allowed_in(object: &Json) -> bool {
    object["metadata"]["annotations"][ALLOW_CIPHERTEXT] == "true"
}

/// Whether a patch sets or removes that annotation. If it does not, the stored one stays in force.
pub(super) fn changes_allowance(form: Form, patch: &Json) -> bool {
    if form != Form::JsonPatch {
        let annotations = patch.pointer("/metadata/annotations");
        return annotations.is_some_and(|all| all.is_null() || all.get(ALLOW_CIPHERTEXT).is_some());
    }
    let own = format!("/metadata/annotations/{}", ALLOW_CIPHERTEXT.replace('/', "~1"));
    let leads_to_it = |path: &Json| ["", "/metadata", "/metadata/annotations", &own].iter().any(|known| path == known);
    patch.as_array().into_iter().flatten().any(|step| step["op"] != "test" && leads_to_it(&step["path"]))
}

/// For each step that adds or replaces, an object that has only that value, in its place.
fn added_by_steps(patch: &Json) -> Vec<Json> {
    /// Deeper keys only lengthen the message.
    const DEEPEST: usize = 32;
    let steps = patch.as_array().into_iter().flatten().filter(|step| step["op"] == "add" || step["op"] == "replace");
    let object = |step: &Json| {
        let keys: Vec<_> = step["path"].as_str().unwrap_or_default().split('/').skip(1).take(DEEPEST).collect();
        let nest = |value, key: &&str| json!({key.replace("~1", "/").replace("~0", "~"): value});
        keys.iter().rev().fold(step["value"].clone(), nest)
    };
    steps.map(object).collect()
}

/// Like kubectl, other tools keep the manifest in an annotation. That of a marked Secret is meant to stay encrypted.
pub(super) fn remove_manifest_copies(object: &mut Json) {
    let is_copy = |text: &str| {
        let manifest: Json = serde_json::from_str(text).unwrap_or_default();
        manifest["kind"] == "Secret" && Stray::in_json(&manifest).is_none()
    };
    if let Some(Json::Object(annotations)) = object.pointer_mut("/metadata/annotations") {
        annotations.retain(|_, value| !value.as_str().is_some_and(is_copy));
    }
}

/// A strategic patch quotes the items of a list that it removes or orders.
fn remove_directives(json: &mut Json, form: Form) {
    match json {
        _ if form != Form::MergePatch => {}
        Json::Object(map) => {
            map.retain(|key, _| !key.starts_with("$deleteFromPrimitiveList/") && !key.starts_with("$setElementOrder/"));
            map.values_mut().for_each(|value| remove_directives(value, form));
        }
        Json::Array(items) => items.iter_mut().for_each(|item| remove_directives(item, form)),
        _ => {}
    }
}
