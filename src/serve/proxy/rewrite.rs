//! From a write of a Secret to the write that the cluster shall get. Nothing here does I/O, but for the injectors.
//!
//! A patch is corrected in place: each value that it brings is swapped for its plaintext. A patch that was computed
//! afresh from the live Secret would lose `test` steps and directives, and could undo another writer's change.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};

use super::ciphertext::{Stray, is_allowed_in};
use super::form::Form;
use super::protobuf;
use super::secret_fields::{SecretFields, WrittenValue, is_directive};
use super::status::Refusal;
use super::stored::was_decrypted;
use crate::document::{Document, decode_base64, encode_base64, quoted};
use crate::sealed::Scheme;
use crate::sealed::marker::{DONE, INJECT, SECTIONS, names_an_injector};
use crate::sealed::message::is_ciphertext;
use crate::secrets::Injectors;
use crate::secrets::PLAINTEXT_LIMIT;
use crate::secrets::patch::{Owner, Part, Patch};

/// The body of a POST, PUT or PATCH of a Secret.
pub(crate) struct Write {
    form: Form,
    original: Vec<u8>,
    content: Json,
}

/// What to send in the place of a [`Write`]. It has no `Debug`, since it holds values.
pub(crate) struct Rewritten {
    /// Nothing if the original can go as it is.
    pub body: Option<Vec<u8>>,
    /// The values that the server now gets to see, for redacting its errors.
    pub values: Vec<Vec<u8>>,
}

impl Write {
    pub fn read(form: Form, body: &[u8]) -> Result<Write, Refusal> {
        Ok(Write { form, original: body.to_vec(), content: form.read(body)? })
    }

    /// Whether [`rewrite`](Self::rewrite) has a use for the Secret as it is stored.
    pub fn needs_live(&mut self) -> bool {
        let moves = self.moves();
        let fields = SecretFields::of(self.form, &mut self.content);
        let is_sealed = fields.marker().is_some_and(names_an_injector);
        if self.form.is_patch() {
            is_sealed || moves || !fields.values.is_empty()
        } else {
            !is_sealed
                && fields.values.iter().any(|value| Stray::in_value(value.section, &value.key, value.stored).is_some())
        }
    }

    /// Whether a step of a JSON patch takes its value from elsewhere in the Secret.
    fn moves(&self) -> bool {
        self.content.as_array().is_some_and(|steps| steps.iter().any(|step| step["from"].is_string()))
    }

    /// `live` is nothing if there is no such Secret, or if the user may not read it.
    pub fn rewrite(mut self, live: Option<&Json>, injectors: &Injectors) -> Result<Rewritten, Refusal> {
        let (form, stored) = (self.form, live.unwrap_or(&Json::Null));
        // `kubectl apply` leaves out an annotation that does not change, so only its manifest tells what is meant.
        let is_meant_open = form.manifest(&self.content).is_some_and(|manifest| !names_an_injector(marker(&manifest)));
        let result = self.result(stored);
        let inherited = marker(result.as_ref().unwrap_or(stored)).to_owned();
        let is_allowed = result.as_ref().is_some_and(is_allowed_in);

        let mut fields = SecretFields::of(form, &mut self.content);
        let mut values: Vec<_> = fields.values.iter().map(WrittenValue::bytes).collect();
        let in_force = fields.marker().unwrap_or(&inherited);
        let opens_all = names_an_injector(in_force);
        let is_kept = |value: &WrittenValue| is_allowed || value.is_in(stored) && was_decrypted(stored, &value.key);
        let is_to_open = |value: &WrittenValue| opens_all || value.is_ciphertext() && !is_kept(value);
        for value in fields.values.iter().filter(|value| !is_to_open(value) && !is_kept(value)) {
            refuse_ciphertext(value.section, &value.key, value.stored)?;
        }
        let to_open: Vec<&WrittenValue> = fields.values.iter().filter(|value| is_to_open(value)).collect();
        let injector = match to_open.first() {
            _ if opens_all => in_force,
            None => {
                self.check_result(stored, &Opened::new())?;
                return Ok(Rewritten { body: None, values });
            }
            // A patch by hand, or an edit, that puts an encrypted value into a Secret which ksp has filled before.
            Some(_) if in_force == DONE && fields.markers.is_empty() && !is_meant_open => Scheme::Gpg.marker(),
            Some(value) => return Err(unmarked(&value.key)),
        };
        if form == Form::JsonPatch {
            refuse_repeats(&to_open)?;
        }
        let opened = open(injector, &to_open, injectors)?;

        for value in &mut fields.values {
            match opened.get(&value.key).filter(|_| is_to_open(value)) {
                Some(plaintext) => value.replace(plaintext, form)?,
                None if value.section == "stringData" && value.stored.is_string() => {
                    value.replace(&value.bytes(), form)?
                }
                None => {}
            }
        }
        fields.markers.into_iter().for_each(|marker| *marker = DONE.into());
        if form != Form::JsonPatch {
            self.move_string_data(live)?;
            self.remove_dropped_keys(stored);
        }
        self.check_result(stored, &opened)?;
        let body = match self.form {
            Form::Protobuf => protobuf::write(&self.original, &self.content),
            // JSON is YAML too, so the Content-Type can stay.
            _ => serde_json::to_vec(&self.content).ok(),
        };
        let body = body.ok_or_else(|| Refusal::bad_request("the decrypted Secret cannot be encoded"))?;
        values.extend(opened.into_values());
        Ok(Rewritten { body: Some(body), values })
    }

    /// The Secret after this write, as far as its annotations and values go. Nothing if a JSON patch does not apply.
    fn result(&self, stored: &Json) -> Option<Json> {
        let mut result = stored.clone();
        match self.form {
            Form::MergePatch => json_patch::merge(&mut result, &self.content),
            Form::JsonPatch => apply_steps(&mut result, &self.content)?,
            _ => result = self.content.clone(),
        }
        Some(result)
    }

    /// Moves the strings of `stringData`, which are base64 by now, to `data`. Text cannot hold every value, and a key
    /// that was applied as `stringData` is never removed again.
    fn move_string_data(&mut self, live: Option<&Json>) -> Result<(), Refusal> {
        let Some(text) = self.content.get_mut("stringData").and_then(Json::as_object_mut) else { return Ok(()) };
        let (moved, kept): (Map<_, _>, Map<_, _>) =
            std::mem::take(text).into_iter().partition(|(key, value)| value.is_string() && !is_directive(key));
        *text = kept;
        if text.is_empty() {
            self.content.as_object_mut().map(|content| content.shift_remove("stringData"));
        }
        if moved.is_empty() {
            return Ok(());
        }
        let empties_data = self.content.get("data").is_some_and(|data| data.is_null() || data["$patch"] == "delete");
        if self.form.is_patch() && empties_data {
            // One patch cannot both remove the map and add to it, so it removes the keys one by one.
            let live = live.ok_or_else(|| Refusal::bad_request("this patch needs permission to get the Secret"))?;
            let keys = live["data"].as_object().into_iter().flat_map(Map::keys);
            self.content["data"] = keys.map(|key| (key.clone(), Json::Null)).collect();
        }
        match &mut self.content["data"] {
            Json::Object(data) => data.extend(moved),
            data @ Json::Null => *data = moved.into(),
            _ => return Err(Refusal::bad_request("`data` must be a map")),
        }
        Ok(())
    }

    /// When a key leaves `stringData`, `kubectl apply` removes it from there, and the server keeps it in `data`.
    fn remove_dropped_keys(&mut self, stored: &Json) {
        let applied = |secret| Form::MergePatch.manifest(secret).filter(|_| self.form == Form::MergePatch);
        let Some((old, new)) = applied(stored).zip(applied(&self.content)) else { return };
        let is_dropped = |key: &&String| SECTIONS.iter().all(|section| new[section][key].is_null());
        for key in old["stringData"].as_object().into_iter().flat_map(Map::keys).filter(is_dropped) {
            // A `data` that is null removes every key already.
            if self.content.get("data").is_none_or(Json::is_object) {
                self.content["data"][key] = Json::Null;
            }
        }
    }

    /// Applies the corrected patch, and looks at what `ksp diff` would report of it.
    fn check_result(&self, stored: &Json, opened: &Opened) -> Result<(), Refusal> {
        let result = match self.result(stored) {
            Some(result) if is_allowed_in(&result) => return Ok(()),
            Some(result) => Document::from_json(&result),
            None if self.moves() => {
                return Err(Refusal::bad_request("cannot tell what this patch would copy or move into the Secret"));
            }
            // The server will say why it does not apply.
            None => return Ok(()),
        };
        let changes = Patch::between(Some(&Document::from_json(stored)), &result, Owner::Everything).changes;
        for change in changes.iter().filter(|change| change.part == Part::Data) {
            // What was decrypted may itself be an OpenPGP message.
            let is_opened = |value: &Json| opened.values().any(|plaintext| *value == encode_base64(plaintext));
            if let Some(value) = change.new.as_ref().filter(|value| !is_opened(value)) {
                refuse_ciphertext("data", &change.key, value)?;
            }
        }
        Ok(())
    }
}

/// An injector gives one value for a key, while a step in between may copy or move the earlier one elsewhere.
fn refuse_repeats(values: &[&WrittenValue]) -> Result<(), Refusal> {
    let mut texts = BTreeMap::new();
    for value in values {
        if texts.insert(&value.key, value.text()).is_some_and(|earlier| earlier != value.text()) {
            let why = format!("this patch gives {} two encrypted values; send it in two parts", quoted(&value.key));
            return Err(Refusal::bad_request(why));
        }
    }
    Ok(())
}

/// Applies a JSON patch, unless it would nest or copy far beyond what a Secret has use for.
fn apply_steps(secret: &mut Json, patch: &Json) -> Option<()> {
    const LONGEST_PATH: usize = 8;
    const MOST_MOVES: usize = 64;
    let (mut moves_left, mut bytes_left) = (MOST_MOVES, PLAINTEXT_LIMIT);
    for step in patch.as_array()? {
        if let Some(from) = step["from"].as_str() {
            moves_left = moves_left.checked_sub(1)?;
            bytes_left = bytes_left.checked_sub(secret.pointer(from)?.to_string().len())?;
        }
        let step: json_patch::PatchOperation = serde_json::from_value(step.clone()).ok()?;
        if step.path().count() > LONGEST_PATH {
            return None;
        }
        json_patch::patch_unsafe(secret, &[step]).ok()?;
    }
    Some(())
}

/// Plaintexts by key.
type Opened = BTreeMap<String, Vec<u8>>;

/// Has an injector open a Secret that holds only the given values: the others in the cluster are plaintext already.
fn open(injector: &str, values: &[&WrittenValue], injectors: &Injectors) -> Result<Opened, Refusal> {
    let mut secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"annotations": {INJECT: injector}}});
    for value in values {
        secret[value.section][&value.key] = value.stored.clone();
    }
    let injected = injectors.inject(&Document::from_json(&secret)).map_err(Refusal::bad_request)?;
    let data = injected.iter().flat_map(|secret| secret.root().get("data").entries());
    let decoded = data.map(|(key, value)| Some((key.to_owned(), decode_base64(value.str())?)));
    decoded.collect::<Option<_>>().ok_or_else(|| Refusal::bad_request("the injector's `data` is not base64"))
}

fn marker(secret: &Json) -> &str {
    secret["metadata"]["annotations"][INJECT].as_str().unwrap_or_default()
}

fn refuse_ciphertext(section: &str, key: &str, value: &Json) -> Result<(), Refusal> {
    match Stray::in_value(section, key, value) {
        None => Ok(()),
        Some(_) if value.as_str().is_some_and(|text| is_ciphertext(text.as_bytes())) => Err(unmarked(key)),
        Some(stray) => Err(stray.refusal()),
    }
}

fn unmarked(key: &str) -> Refusal {
    Refusal::bad_request(format!(
        "the value of {} is encrypted, and would be stored that way: give the Secret the annotation `{INJECT}: {}`",
        quoted(key),
        Scheme::Gpg.marker()
    ))
}

#[cfg(any(test, fuzzing))]
pub(super) mod property;
#[cfg(test)]
mod tests;
