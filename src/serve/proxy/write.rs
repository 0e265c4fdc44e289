//! The steps of a POST, PUT or PATCH of an object.

use http::header::CONTENT_TYPE;
use http::{Method, Response};
use serde_json::Value as Json;

use super::form::Form;
use super::forward::BufferedWrite;
use super::guard;
use super::replace::{DeferredDelete, not_deleted};
use super::resource::ResourcePath;
use super::secret::{self, Injected};
use super::settings::Settings;
use super::status::Refusal;
use super::validate::{Mode, validate};
use crate::client::body::Body;
use crate::document::Document;

/// Checks, decrypts and forwards a write. `replaces` is the delete that has been waiting for it.
pub(super) async fn forward(
    mut write: BufferedWrite<'_>,
    resource: &ResourcePath,
    replaces: Option<DeferredDelete>,
    settings: &Settings,
    warnings: &mut Vec<String>,
) -> Result<Response<Body>, Refusal> {
    let prepared = prepare(&mut write, resource, settings, warnings).await;
    let injected = if replaces.is_some() { prepared.map_err(not_deleted) } else { prepared }?;
    if let Some(delete) = replaces {
        let redact = |text: &str| injected.as_ref().map_or_else(|| text.to_owned(), |secret| secret.redact(text));
        delete.carry_out(&write, redact).await?;
    }
    match injected {
        Some(injected) => injected.send(write).await,
        None => write.send().await,
    }
}

async fn prepare(
    write: &mut BufferedWrite<'_>,
    resource: &ResourcePath,
    Settings { injectors, rulebook, mode, .. }: &Settings,
    warnings: &mut Vec<String>,
) -> Result<Option<Injected>, Refusal> {
    let is_secret = resource.is_secret();
    let mut content = read(write, is_secret)?;
    guard::refuse_new_ciphertext(write, content.as_ref(), resource).await?;
    if resource.is_subresource {
        return Ok(None);
    }
    let mut injected = None;
    if is_secret && let Some((form, _)) = content {
        injected = Some(secret::inject(write, form, injectors).await?);
        content = read(write, is_secret)?;
    }
    // The server has the better words for a body that cannot be read.
    let Some((form, content)) = content else { return Ok(injected) };
    if write.head.method == Method::PATCH && guard::vouches_for_result(form, &content, is_secret) {
        guard::refuse_remaining_ciphertext(write, is_secret).await?;
    }
    if let Some(manifest) = form.manifest(&content).filter(|_| *mode != Mode::Off) {
        validate(rulebook, *mode, Document::from_json(&manifest), resource, write, warnings).await?;
    }
    Ok(injected)
}

/// The body's form and content. Only a Secret has to be readable, and only a Secret is read from protobuf.
fn read(write: &BufferedWrite<'_>, is_secret: bool) -> Result<Option<(Form, Json)>, Refusal> {
    let content_type = write.head.headers.get(CONTENT_TYPE).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let form = Form::of(&write.head.method, &content_type.unwrap_or_default());
    if is_secret {
        let form = form.ok_or_else(Form::unsupported)?;
        return Ok(Some((form, form.read(&write.body)?)));
    }
    Ok(form.filter(|form| *form != Form::Protobuf).and_then(|form| Some((form, form.read(&write.body).ok()?))))
}
