//! `kubectl replace --force`, which deletes all its objects, waits until they are gone, and only then creates them.
//!
//! At the delete, nobody can tell whether the new object will be taken. So the delete is held back, and to that one
//! run of kubectl the object seems gone. It is carried out when the create has passed our checks and the server's.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Method, Response, StatusCode};
use serde_json::{Value as Json, json};

use super::forward::{Answer, BufferedWrite};
use super::resource::ResourcePath;
use super::status::{Refusal, json_response};
use crate::client::body::Body;
use crate::sync::lock;

/// How long kubectl waits for an object to go.
const PATIENCE: Duration = Duration::from_secs(5 * 60);
const POLL: Duration = Duration::from_millis(200);
/// After this, the kubectl that asked for a delete is taken to have ended.
const LIFETIME: Duration = Duration::from_secs(60 * 60);

/// An object, as one run of kubectl sees it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct DeleteKey {
    pub session: String,
    pub object: ResourcePath,
}

pub(super) struct DeferredDelete {
    path: String,
    /// The DeleteOptions.
    options: Bytes,
    is_secret: bool,
    since: Instant,
}

#[derive(Default)]
pub(super) struct DeferredDeletes(Mutex<HashMap<DeleteKey, DeferredDelete>>);

impl DeferredDeletes {
    /// Answers a delete without carrying it out.
    pub async fn defer(&self, key: DeleteKey, delete: BufferedWrite<'_>) -> Result<Response<Body>, Refusal> {
        let live = delete.get().await?;
        if !live.status.is_success() {
            return Ok(json_response(live.status, &live.json));
        }
        if key.object.is_secret() && live.json["metadata"]["finalizers"].get(0).is_some() {
            let why = "the Secret has finalizers, so it might go only when it is too late to create it again: \
                       replace it without --force";
            return Err(Refusal::bad_request(why));
        }
        // With no uid in the details, `--wait` takes the object that it still finds for a new one.
        let details = json!({"name": key.object.name, "kind": key.object.resource});
        let status = json!({"apiVersion": "v1", "kind": "Status", "status": "Success", "details": details});
        let mut deferred = lock(&self.0);
        deferred.retain(|_, delete| delete.since.elapsed() < LIFETIME);
        let (path, is_secret) = (delete.head.uri.path().to_owned(), key.object.is_secret());
        deferred.insert(key, DeferredDelete { path, options: delete.body, is_secret, since: Instant::now() });
        Ok(json_response(StatusCode::OK, &status))
    }

    pub fn contains(&self, key: &DeleteKey) -> bool {
        lock(&self.0).contains_key(key)
    }

    /// The delete that has to come before the object is created.
    pub fn take(
        &self,
        session: String,
        collection: &ResourcePath,
        create: &BufferedWrite<'_>,
    ) -> Result<Option<DeferredDelete>, Refusal> {
        let object: Json = serde_json::from_slice(&create.body).unwrap_or_default();
        let name = object["metadata"]["name"].as_str().map(str::to_owned);
        let key = DeleteKey { session, object: ResourcePath { name, ..collection.clone() } };
        let mut deferred = lock(&self.0);
        let Some(delete) = deferred.remove(&key) else { return Ok(None) };
        let is_namespace = key.object.group.is_empty() && key.object.resource == "namespaces";
        let is_secret_inside = |other: &DeleteKey| {
            other.session == key.session && other.object.is_secret() && other.object.namespace == key.object.name
        };
        if is_namespace && deferred.keys().any(is_secret_inside) {
            let why = "deleting the Namespace would delete Secrets whose replacements have not been seen yet";
            return Err(not_deleted(Refusal::bad_request(why)));
        }
        Ok(Some(delete))
    }
}

impl DeferredDelete {
    /// Deletes the old object if the server would take `create`, and waits until it is gone.
    pub async fn carry_out(self, create: &BufferedWrite<'_>, redact: impl Fn(&str) -> String) -> Result<(), Refusal> {
        let refusal = |answer: &Answer| not_deleted(Refusal::bad_request(redact(&answer.message())));
        let trial = create.dry_run().await.map_err(not_deleted)?;
        // The server looks for an object of the same name last, so "already exists" means that all else is right.
        let would_pass = trial.status.is_success() || trial.json["reason"] == "AlreadyExists";
        // A Secret may be the only copy of its values, so it gets no benefit of the doubt.
        let may_pass = !self.is_secret && lacks_room(&trial);
        if !would_pass && !may_pass {
            return Err(refusal(&trial));
        }
        let deleted = create.ask_json(Method::DELETE, &self.path, self.options).await?;
        if !deleted.status.is_success() && deleted.status != StatusCode::NOT_FOUND {
            return Err(refusal(&deleted));
        }
        let started = Instant::now();
        // Whatever happens from here on, trying the create is better than giving up.
        while started.elapsed() < PATIENCE {
            let live = create.ask_json(Method::GET, &self.path, Bytes::new()).await.ok().and_then(Answer::object);
            if live.is_none_or(|live| live["metadata"]["deletionTimestamp"].is_null()) {
                break;
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }
}

/// Whether the old object may be all that stands in the way. It takes up its quota, and a Service its ports and addresses.
fn lacks_room(trial: &Answer) -> bool {
    let message = trial.message();
    message.contains("exceeded quota") || message.contains("already allocated")
}

/// kubectl has printed "deleted" by now.
pub(super) fn not_deleted(refusal: Refusal) -> Refusal {
    Refusal::new(refusal.code, format!("{} (the old object has not been deleted)", refusal.message))
}
