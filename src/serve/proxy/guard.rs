//! The checks for ciphertext that a request for an object of any kind goes through.

use http::header::{ACCEPT_ENCODING, CONTENT_LENGTH};
use http::{Method, Request, Response};
use hyper::body::Incoming;
use serde_json::Value as Json;

use super::blocking::blocking;
use super::ciphertext::{Stray, changes_allowance, is_allowed_in};
use super::form::Form;
use super::forward::{self, BufferedWrite};
use super::resource::ResourcePath;
use super::status::Refusal;
use super::{helm, stored};
use crate::client::Transport;
use crate::client::body::{Body, full, read_response};

/// Refuses a write that brings ciphertext. `content` is nothing if the body cannot be read.
pub(super) async fn refuse_new_ciphertext(
    write: &BufferedWrite<'_>,
    content: Option<&(Form, Json)>,
    resource: &ResourcePath,
) -> Result<(), Refusal> {
    // Helm also updates the records of earlier releases, and those must not stand in the way of a repair.
    let (is_secret, is_new) = (resource.is_secret(), write.head.method == Method::POST);
    let (body, owned) = (write.body.clone(), content.cloned());
    let search = move || match owned {
        Some((form, content)) => Stray::in_write(form, &content, is_secret)
            .or_else(|| if is_secret && is_new { helm::stray_in_release(&content) } else { None }),
        None => Stray::in_bytes(&body),
    };
    let Some(stray) = blocking(search).await? else { return Ok(()) };
    let keeps_annotation = content.is_some_and(|(form, patch)| form.is_patch() && !changes_allowance(*form, patch));
    if keeps_annotation && is_allowed_in(&write.get().await?.json) {
        return Ok(());
    }
    Err(stray.refusal())
}

/// Whether success would be taken to mean that the stored object is right. That is so for an apply, and for a patch
/// of a Secret's values. Labelling, scaling and removing a finalizer have to work on any object.
pub(super) fn vouches_for_result(form: Form, patch: &Json, is_secret: bool) -> bool {
    let is_metadata = |path: &str| path == "/metadata" || path.starts_with("/metadata/");
    let goes_beyond_metadata = match patch {
        Json::Array(steps) => steps.iter().any(|step| !step["path"].as_str().is_some_and(is_metadata)),
        _ => patch.as_object().is_some_and(|fields| fields.keys().any(|key| key != "metadata")),
    };
    form.manifest(patch).is_some() || is_secret && goes_beyond_metadata
}

/// Refuses a patch after which the object would still hold ciphertext from before.
pub(super) async fn refuse_remaining_ciphertext(write: &BufferedWrite<'_>, is_secret: bool) -> Result<(), Refusal> {
    let Some(live) = write.get().await?.object() else { return Ok(()) };
    if stored::remaining(&live, &live, is_secret).is_none() {
        return Ok(());
    }
    // If the dry run fails, the write is going to say why.
    let Some(result) = write.dry_run().await?.object() else { return Ok(()) };
    let Some(stray) = stored::remaining(&live, &result, is_secret) else { return Ok(()) };
    Err(Refusal::bad_request(format!(
        "the cluster holds ciphertext in {}, and this write would leave it there: set that value too, or remove it",
        stray.place
    )))
}

/// Gets an object for a client that is going to compare a manifest with it.
pub(super) async fn get_for_apply(
    upstream: &Transport,
    mut request: Request<Incoming>,
    is_secret: bool,
) -> Result<Response<Body>, Refusal> {
    request.headers_mut().remove(ACCEPT_ENCODING);
    let (mut head, body) = forward::stream(upstream, request).await?.into_parts();
    let body = read_response(body).await.map_err(Refusal::bad_gateway)?;
    let live = serde_json::from_slice::<Json>(&body).ok().filter(|_| head.status.is_success());
    let shown = blocking(move || stored::show_as_changed(&live?, is_secret)).await?;
    head.headers.remove(CONTENT_LENGTH);
    Ok(Response::from_parts(head, shown.map_or_else(|| full(body), |shown| full(shown.to_string()))))
}
