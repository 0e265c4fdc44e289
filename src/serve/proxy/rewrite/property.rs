//! What must hold of any rewritten body, for the tests and the fuzzer.

use super::*;
use crate::rules::secret::ENCRYPTED_EXAMPLE;
use crate::sealed::marker::values;
use crate::secrets::{InjectError, Injector};

/// "Decrypts" a value to its key's first letter. That of the key `binary` is no text, and that of `nested` a message.
struct ByName;

impl Injector for ByName {
    fn inject(&self, secret: &Document) -> Result<Document, InjectError> {
        let mut data = Map::new();
        for (key, value) in values(secret.root()) {
            let plaintext = match key {
                _ if !is_ciphertext(value.str().as_bytes()) => return Err(InjectError::new("is plain").at_key(key)),
                "binary" => encode_base64(&[0xff, 0]),
                "nested" => cipher().to_owned(),
                _ => encode_base64(key.chars().take(1).collect::<String>().as_bytes()),
            };
            data.insert(key.to_owned(), plaintext.into());
        }
        Ok(Document::from_json(&json!({ "data": data })))
    }
}

pub(super) fn cipher() -> &'static str {
    ENCRYPTED_EXAMPLE.split_whitespace().last().unwrap()
}

/// Rewrites a body, and panics if what would be forwarded is wrong.
pub(super) fn rewrite(form: Form, body: &[u8], live: Option<&Json>) -> Result<Rewritten, Refusal> {
    let mut write = Write::read(form, body)?;
    let (live, before) = (live.filter(|_| write.needs_live()), write.content.clone());
    let rewritten = write.rewrite(live, &Injectors::default().with(Scheme::Gpg.marker(), ByName))?;

    let mut after = form.read(rewritten.body.as_deref().unwrap_or(body)).expect("what is forwarded can be read");
    let is_allowed = after.to_string().contains("allow-ciphertext") || live.is_some_and(is_allowed_in);
    let fields = SecretFields::of(form, &mut after);
    assert!(!fields.marker().is_some_and(names_an_injector), "it is still marked");
    for value in fields.values.iter().filter(|value| value.is_ciphertext() && value.key != "nested") {
        assert!(live.is_some_and(|live| value.is_in(live)) || is_allowed, "it brings ciphertext");
    }
    assert_eq!(the_rest(form, before), the_rest(form, after), "more than the values has changed");
    Ok(rewritten)
}

/// A body without its values and its marker.
fn the_rest(form: Form, mut content: Json) -> Json {
    let fields = SecretFields::of(form, &mut content);
    fields
        .markers
        .into_iter()
        .chain(fields.values.into_iter().map(|value| value.stored))
        .for_each(|place| _ = place.take());
    if let Some(object) = content.as_object_mut() {
        object.retain(|key, _| !SECTIONS.contains(&key.as_str()));
    }
    content
}

/// The first byte picks the form. The body follows, and then perhaps a NUL and the live Secret as JSON.
/// In both, `@` stands for a message, which a fuzzer would not come up with.
pub(crate) fn fuzz(data: &[u8]) {
    let Some((&first, rest)) = data.split_first() else { return };
    let form = [Form::Json, Form::Yaml, Form::MergePatch, Form::JsonPatch, Form::Protobuf][usize::from(first) % 5];
    if form == Form::Protobuf {
        return drop(rewrite(form, &[b"k8s\0", rest].concat(), None));
    }
    let text = String::from_utf8_lossy(rest).replace('@', cipher());
    let (body, live) = text.split_once('\0').unwrap_or((&text, ""));
    drop(rewrite(form, body.as_bytes(), serde_json::from_str(live).ok().filter(Json::is_object).as_ref()));
}
