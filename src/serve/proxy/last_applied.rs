//! Keeping plaintext out of the last-applied annotation.
//!
//! If a Secret has that annotation from a client-side apply, the server answers a server-side apply by the manager
//! `kubectl` by writing the request, which we have decrypted, into it. Tools that mask `data` show annotations.

use serde_json::{Value as Json, json};

use super::forward::BufferedWrite;
use super::status::Refusal;
use crate::sealed::marker::LAST_APPLIED;

/// Whether the server would copy this server-side apply into the annotation, if there is one.
pub(super) fn is_at_risk(apply: &BufferedWrite<'_>) -> bool {
    // Without the parameter, the manager is taken from the User-Agent, but an apply must have it.
    apply.parameter("fieldManager").as_deref() == Some("kubectl")
}

/// Empties the annotation before the apply is sent.
pub(super) async fn clear(apply: &mut BufferedWrite<'_>) -> Result<(), Refusal> {
    let live = apply.get().await?;
    if live.status == http::StatusCode::NOT_FOUND || live.object().is_some_and(|live| !has_one(&live)) {
        return Ok(());
    }
    // An apply that is going to fail must change nothing.
    let Some(result) = apply.dry_run().await?.object().filter(has_one) else { return Ok(()) };

    // kubectl takes over the fields of whoever owns the annotation, so that keys which leave the manifest are
    // removed. It has to stay, empty, for as long as there is such an owner.
    let owns = |entry: &&Json| {
        entry["operation"] == "Update"
            && entry["fieldsV1"]["f:metadata"]["f:annotations"].get(format!("f:{LAST_APPLIED}")).is_some()
    };
    let owner = result["metadata"]["managedFields"].as_array().into_iter().flatten().find(owns);
    let owner = owner.and_then(|entry| entry["manager"].as_str());
    let version = &result["metadata"]["resourceVersion"];
    let patch = json!({"metadata": {"resourceVersion": version, "annotations": {LAST_APPLIED: owner.map(|_| "")}}});
    let Some(cleared) = apply.merge_patch(owner.unwrap_or("ksp"), &patch).await?.object() else {
        return Err(Refusal::bad_request("cannot clear the Secret's last-applied annotation: apply again"));
    };

    // The annotation is also what lets the apply take fields from the client-side manager. The dry run has shown that
    // it takes no others, and the version makes sure that this still holds.
    let mut body: Json = serde_json::from_slice(&apply.body).map_err(Refusal::bad_request)?;
    if let Some(metadata) = body.get_mut("metadata").and_then(Json::as_object_mut) {
        metadata.insert("resourceVersion".into(), cleared["metadata"]["resourceVersion"].clone());
    }
    apply.body = body.to_string().into();
    apply.head.uri = apply.with_parameter("force", "true").parse().map_err(Refusal::bad_request)?;
    Ok(())
}

/// Makes the result of a dry run show what [`clear`] would have led to. `kubectl diff` prints it unmasked.
pub(super) fn clear_in_result(body: &[u8]) -> Option<String> {
    let mut result = serde_json::from_slice(body).ok().filter(has_one)?;
    result["metadata"]["annotations"][LAST_APPLIED] = "".into();
    Some(result.to_string())
}

fn has_one(secret: &Json) -> bool {
    secret["metadata"]["annotations"][LAST_APPLIED].as_str().is_some_and(|manifest| !manifest.is_empty())
}
