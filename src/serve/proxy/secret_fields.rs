//! Where the body of a write sets a Secret's marker and values.

use serde_json::Value as Json;

use super::form::Form;
use super::status::Refusal;
use crate::document::{decode_base64, encode_base64, quoted};
use crate::sealed::marker::{INJECT, SECTIONS};
use crate::sealed::message::is_ciphertext;

/// The strings in a body that set the `ksp/inject` annotation or one of the values, in the order of their effect.
#[derive(Default)]
pub(super) struct SecretFields<'a> {
    pub markers: Vec<&'a mut Json>,
    pub values: Vec<WrittenValue<'a>>,
}

pub(super) struct WrittenValue<'a> {
    pub section: &'static str,
    pub key: String,
    pub stored: &'a mut Json,
}

impl<'a> SecretFields<'a> {
    pub fn of(form: Form, content: &'a mut Json) -> SecretFields<'a> {
        let mut fields = SecretFields::default();
        if form != Form::JsonPatch {
            fields.find(&[], content);
            return fields;
        }
        let steps = content.as_array_mut().into_iter().flatten();
        for step in steps.filter(|step| step["op"] == "add" || step["op"] == "replace") {
            let path = step["path"].as_str().unwrap_or_default().split('/').skip(1);
            let path: Vec<_> = path.map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
            if let Some(value) = step.get_mut("value") {
                fields.find(&path.iter().map(String::as_str).collect::<Vec<_>>(), value);
            }
        }
        fields
    }

    /// Looks in `json`, which goes to `path` in the Secret.
    fn find(&mut self, path: &[&str], json: &'a mut Json) {
        let section = SECTIONS.into_iter().find(|section| path.first() == Some(section));
        match (path, section, json) {
            // A null removes its key.
            (_, _, Json::Null) => {}
            (["metadata", "annotations", INJECT], _, marker) if marker.is_string() => self.markers.push(marker),
            ([_, key], Some(section), stored) if !is_directive(key) => {
                self.values.push(WrittenValue { section, key: key.to_string(), stored });
            }
            ([] | ["metadata"] | ["metadata", "annotations"], _, Json::Object(map))
            | ([_], Some(_), Json::Object(map)) => {
                map.iter_mut().for_each(|(key, json)| self.find(&[path, &[key.as_str()]].concat(), json));
            }
            _ => {}
        }
    }

    pub fn marker(&self) -> Option<&str> {
        self.markers.last()?.as_str()
    }
}

impl WrittenValue<'_> {
    pub fn text(&self) -> &str {
        self.stored.as_str().unwrap_or_default()
    }

    pub fn is_ciphertext(&self) -> bool {
        is_ciphertext(self.text().as_bytes())
    }

    pub fn is_in(&self, secret: &Json) -> bool {
        secret[self.section][&self.key] == *self.stored
    }

    pub fn bytes(&self) -> Vec<u8> {
        let decoded = decode_base64(self.text()).filter(|_| self.section == "data");
        decoded.unwrap_or_else(|| self.text().into())
    }

    /// Only the steps of a JSON patch go on writing to `stringData`. Any other value ends up in `data`.
    pub fn replace(&mut self, plaintext: &[u8], form: Form) -> Result<(), Refusal> {
        if self.section == "data" || form != Form::JsonPatch {
            *self.stored = encode_base64(plaintext).into();
            return Ok(());
        }
        let why = || format!("the value of {} is binary, so the patch has to put it under /data", quoted(&self.key));
        *self.stored = str::from_utf8(plaintext).map_err(|_| Refusal::bad_request(why()))?.into();
        Ok(())
    }
}

/// Such as a strategic patch's `$patch`. No key of a Secret can start like this.
pub(super) fn is_directive(key: &str) -> bool {
    key.starts_with('$')
}
