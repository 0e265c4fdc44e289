//! A write of a Secret, from the client's request to the response that it may see.

use http::header::{ACCEPT, ACCEPT_ENCODING, CONTENT_LENGTH, WARNING};
use http::{HeaderValue, Method, Response, StatusCode};
use serde_json::Value as Json;

use super::blocking::blocking;
use super::form::Form;
use super::forward::BufferedWrite;
use super::redact::Redactor;
use super::rewrite::Write;
use super::status::Refusal;
use super::{last_applied, protobuf};
use crate::client::body::{Body, JSON, full, read_response};
use crate::document::decode_base64;
use crate::secrets::Injectors;

/// What has been done to a write, and so has to be kept in mind when it is sent.
pub(super) struct Injected {
    /// Whether the server might copy plaintext into the last-applied annotation.
    is_at_risk: bool,
    values: Vec<Vec<u8>>,
}

/// Puts the plaintext into `write`.
pub(super) async fn inject(
    write: &mut BufferedWrite<'_>,
    form: Form,
    injectors: &Injectors,
) -> Result<Injected, Refusal> {
    let mut read = Write::read(form, &write.body)?;
    let mut live = None;
    if write.head.method != Method::POST && read.needs_live() {
        let answer = write.get().await?;
        // Without permission to get it, a write that says all that is needed can still go through.
        let can_go_on = answer.status == StatusCode::FORBIDDEN || !form.is_patch() || answer.status.is_success();
        if !can_go_on {
            return Err(Refusal::new(answer.status, answer.message()));
        }
        live = answer.object();
    }
    let injectors = injectors.clone();
    let (rewritten, live) = blocking(move || (read.rewrite(live.as_ref(), &injectors), live)).await?;
    let mut rewritten = rewritten?;

    let stored = live.iter().filter_map(|live| live["data"].as_object()).flatten();
    rewritten.values.extend(stored.filter_map(|(_, value)| decode_base64(Json::as_str(value)?)));
    // An error has to be read to be redacted.
    write.head.headers.remove(ACCEPT_ENCODING);
    let is_decrypted = rewritten.body.is_some();
    if let Some(body) = rewritten.body {
        write.body = body.into();
        // Every client can read JSON, whatever else it would rather have.
        if write.head.headers.get(ACCEPT).is_some_and(|accept| !accept.as_bytes().starts_with(JSON.as_bytes())) {
            write.head.headers.insert(ACCEPT, JSON);
        }
    }
    let is_apply = form == Form::Yaml && write.head.method == Method::PATCH;
    let is_at_risk = is_decrypted && is_apply && last_applied::is_at_risk(write);
    Ok(Injected { is_at_risk, values: rewritten.values })
}

impl Injected {
    pub fn redact(&self, text: &str) -> String {
        Redactor::new(&self.values).text(text)
    }

    pub async fn send(self, mut write: BufferedWrite<'_>) -> Result<Response<Body>, Refusal> {
        let is_dry_run = write.parameter("dryRun").is_some();
        if self.is_at_risk && !is_dry_run {
            last_applied::clear(&mut write).await?;
        }
        let (mut head, body) = write.send().await?.into_parts();
        let mut body = read_response(body).await.map_err(Refusal::bad_gateway)?;
        head.headers.remove(CONTENT_LENGTH);

        // A policy or a webhook may quote a value in a warning too.
        let warnings: Vec<_> = head.headers.get_all(WARNING).iter().cloned().collect();
        if !head.status.is_success() || !warnings.is_empty() {
            let redactor = Redactor::new(&self.values);
            head.headers.remove(WARNING);
            for warning in warnings {
                let warning = String::from_utf8_lossy(warning.as_bytes());
                let (code, text) = warning.split_at(warning.find('"').unwrap_or_default());
                if let Ok(redacted) = HeaderValue::from_bytes([code, &redactor.text(text)].concat().as_bytes()) {
                    head.headers.append(WARNING, redacted);
                }
            }
            // Protobuf only answers a write that was not decrypted, and would not survive being edited as text.
            if !head.status.is_success() && !body.starts_with(protobuf::MAGIC) {
                body = redactor.body(&body).into();
            }
        }
        if self.is_at_risk && is_dry_run {
            body = last_applied::clear_in_result(&body).map_or(body, Into::into);
        }
        Ok(Response::from_parts(head, full(body)))
    }
}
