//! The AdmissionReview envelope: from a request's bytes, through a validator, to a response's bytes.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::registry::key;
use super::rejection::Rejection;
use super::validator::{Decision, Validator};
use crate::document::Document;
use crate::request::{Operation, Request, User};
use crate::serve::text::one_line;
use crate::yaml;

/// A value costs some 50 bytes once read, and two in a body. No object that etcd can store comes near this many.
const MOST_VALUES: usize = 1 << 20;
const API_VERSION: &str = "admission.k8s.io/v1";
const KIND: &str = "AdmissionReview";

/// The objects stay text here, since a [`Document`] is much cheaper than a tree of owned values.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    api_version: String,
    kind: String,
    #[serde(borrow)]
    request: AdmissionRequest<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AdmissionRequest<'a> {
    uid: String,
    kind: GroupVersionKind,
    #[serde(with = "OperationName")]
    operation: Operation,
    sub_resource: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    user_info: Option<UserInfo>,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct GroupVersionKind {
    group: String,
    version: String,
    kind: String,
}

#[derive(Deserialize)]
#[serde(remote = "Operation", rename_all = "UPPERCASE")]
enum OperationName {
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Deserialize)]
struct UserInfo {
    username: Option<String>,
    uid: Option<String>,
    groups: Option<Vec<String>>,
    extra: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Allowed,
    Denied,
    Failed,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Allowed => "allowed",
            Outcome::Denied => "denied",
            Outcome::Failed => "error",
        }
    }
}

/// Which request was reviewed. It leaves out the reason and the warnings, which may quote the object.
#[derive(Serialize)]
pub(super) struct Subject {
    pub uid: String,
    pub kind: String,
    pub operation: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
    pub user: String,
}

pub(super) struct Reviewed {
    pub response: Vec<u8>,
    pub outcome: Outcome,
    pub subject: Subject,
}

pub(super) fn review(body: &[u8], validator: &impl Validator) -> Result<Reviewed, Rejection> {
    let asked = open(body)?;
    let (object, old_object) = (document(asked.object)?, document(asked.old_object)?);
    let operation = asked.operation;
    if object.is_none() && matches!(operation, Operation::Create | Operation::Update) {
        return Err(malformed("request.object is missing"));
    }
    let user = asked.user_info.map(user).unwrap_or_default();
    // The envelope names no object when a whole collection is deleted.
    let described = if operation == Operation::Delete { old_object.as_ref() } else { object.as_ref() };
    let name = asked.name.as_deref().filter(|name| !name.is_empty()).or_else(|| described.map(Document::name));
    let namespace = asked.namespace.as_deref().filter(|name| !name.is_empty()).or_else(|| described?.namespace());
    let request = Request {
        operation,
        group: &asked.kind.group,
        version: &asked.kind.version,
        kind: &asked.kind.kind,
        subresource: asked.sub_resource.as_deref().unwrap_or_default(),
        namespace,
        name: name.unwrap_or_default(),
        uid: &asked.uid,
        object: object.as_ref(),
        old_object: old_object.as_ref(),
        user: Some(&user),
        from_server: true,
        ..Request::BLANK
    };

    // A panic's own text stays out of the response: it may quote an object that the client must not read.
    let decided = catch_unwind(AssertUnwindSafe(|| validator.validate(&request).map_err(|error| error.to_string())));
    let (outcome, response) = respond(&asked.uid, decided.unwrap_or_else(|_| Err("the validator panicked".into())));
    let subject = Subject {
        kind: key(request.group, request.version, request.kind),
        operation: operation.name(),
        namespace: namespace.unwrap_or_default().to_owned(),
        name: request.name.to_owned(),
        uid: asked.uid,
        user: user.username,
    };
    Ok(Reviewed { response, outcome, subject })
}

fn open(body: &[u8]) -> Result<AdmissionRequest<'_>, Rejection> {
    if body.len() > MOST_VALUES && count_values(body) > MOST_VALUES {
        let why = format!("the review holds more than {MOST_VALUES} values");
        return Err(Rejection { status: StatusCode::PAYLOAD_TOO_LARGE, why });
    }
    let envelope: Envelope = serde_json::from_slice(body).map_err(|error| {
        // Only these two kinds of serde's messages never quote the input.
        let text = error.to_string();
        if !error.is_data() || text.starts_with("missing field") {
            return malformed(&text);
        }
        malformed(&format!("a value does not fit its field at line {} column {}", error.line(), error.column()))
    })?;
    if envelope.api_version != API_VERSION || envelope.kind != KIND {
        return Err(malformed(&format!("apiVersion must be {API_VERSION}, and kind {KIND}")));
    }
    if envelope.request.uid.is_empty() {
        return Err(malformed("request.uid is empty"));
    }
    Ok(envelope.request)
}

/// An upper bound that needs no memory: every value but the first follows a comma or an opening bracket.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (1, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn document(json: Option<&RawValue>) -> Result<Option<Document>, Rejection> {
    let read = |json: &RawValue| {
        let document = yaml::json(Arc::new(json.get().to_owned())).ok().filter(|document| document.root().is_map());
        document.ok_or_else(|| malformed("request.object or request.oldObject is no object, or is nested too deeply"))
    };
    json.map(read).transpose()
}

fn malformed(why: &str) -> Rejection {
    Rejection { status: StatusCode::BAD_REQUEST, why: format!("not an AdmissionReview: {why}") }
}

fn user(info: UserInfo) -> User {
    User {
        username: info.username.unwrap_or_default(),
        uid: info.uid.unwrap_or_default(),
        groups: info.groups.unwrap_or_default(),
        extra: info.extra.unwrap_or_default(),
    }
}

fn respond(uid: &str, decided: Result<Decision, String>) -> (Outcome, Vec<u8>) {
    let failure = |code: u16, reason: &str, message: &str| json!({"status": "Failure", "code": code, "message": message, "reason": reason});
    let (outcome, status) = match decided.as_ref().map(Decision::reason) {
        Ok(None) => (Outcome::Allowed, json!({})),
        // Not 422: on that, `kubectl apply --force` deletes the object and tries to create it again.
        Ok(Some(reason)) => (Outcome::Denied, failure(403, "Forbidden", reason)),
        Err(error) => (Outcome::Failed, failure(500, "InternalError", &format!("validation error: {error}"))),
    };
    // The API server silently drops a warning that holds a line break or a tab.
    let warnings: Vec<_> = decided.iter().flat_map(Decision::warnings).map(|warning| one_line(warning)).collect();

    let mut response = json!({"uid": uid, "allowed": outcome == Outcome::Allowed, "status": status});
    if !warnings.is_empty() {
        response["warnings"] = warnings.into();
    }
    let review = json!({"kind": KIND, "apiVersion": API_VERSION, "response": response});
    (outcome, serde_json::to_vec(&review).unwrap_or_default())
}
