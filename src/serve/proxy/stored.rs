//! Ciphertext that was stored without the proxy. An apply either repairs it or fails.

use serde_json::{Map, Value as Json};

use super::ciphertext::{Stray, remove_manifest_copies};
use crate::sealed::marker::{DONE, INJECT, LAST_APPLIED, names_an_injector};

/// Whether a stored value came out of a decryption. If it looks encrypted, it is then a message that is kept on purpose.
pub(super) fn was_decrypted(secret: &Json, key: &str) -> bool {
    let annotations = &secret["metadata"]["annotations"];
    let applied: Json =
        serde_json::from_str(annotations[LAST_APPLIED].as_str().unwrap_or_default()).unwrap_or_default();
    let is_as_applied = names_an_injector(applied["metadata"]["annotations"][INJECT].as_str().unwrap_or_default())
        && applied["data"][key] == secret["data"][key];
    annotations[INJECT] == DONE && !is_as_applied
}

/// The values of a stored Secret that hold ciphertext by accident.
fn encrypted_values(secret: &Json) -> Map<String, Json> {
    let values = secret["data"].as_object().into_iter().flatten();
    let encrypted = values.filter(|(key, value)| Stray::in_value("data", key, value).is_some());
    encrypted.filter(|(key, _)| !was_decrypted(secret, key)).map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The ciphertext of `live` that `result` still has.
pub(super) fn remaining(live: &Json, result: &Json, is_secret: bool) -> Option<Stray> {
    if !is_secret {
        return Stray::in_json(result);
    }
    let mut kept = encrypted_values(live);
    kept.retain(|key, value| result["data"][key] == *value);
    let mut secret = without_marker(result);
    secret.as_object_mut()?.insert("data".into(), kept.into());
    remove_manifest_copies(&mut secret);
    Stray::in_json(&secret)
}

/// A client-side apply sends nothing when the manifest equals what is stored, ciphertext included. So an object with
/// ciphertext is shown to it in a way that differs and means the same: base64 and JSON both ignore a final newline.
pub(super) fn show_as_changed(live: &Json, is_secret: bool) -> Option<Json> {
    remaining(live, live, is_secret)?;
    let mut shown = if is_secret { without_marker(live) } else { live.clone() };
    let add_newline = |value: Option<&mut Json>| {
        if let Some(Json::String(text)) = value {
            text.push('\n');
        }
    };
    if is_secret {
        encrypted_values(live).keys().for_each(|key| add_newline(shown["data"].get_mut(key)));
    }
    add_newline(shown.pointer_mut("/metadata/annotations").and_then(|all| all.get_mut(LAST_APPLIED)));
    Some(shown)
}

/// Nothing decrypts a Secret once it is stored, whatever it is marked.
fn without_marker(secret: &Json) -> Json {
    let mut secret = secret.clone();
    if let Some(Json::Object(annotations)) = secret.pointer_mut("/metadata/annotations") {
        annotations.retain(|name, value| name != INJECT || !names_an_injector(value.as_str().unwrap_or_default()));
    }
    secret
}
