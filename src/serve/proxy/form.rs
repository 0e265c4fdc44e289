//! The forms that a write's body comes in.

use http::{Method, StatusCode};
use serde_json::Value as Json;

use super::protobuf;
use super::status::Refusal;
use crate::sealed::marker::LAST_APPLIED;
use crate::yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A whole object in JSON.
    Json,
    /// A whole object in YAML, which may well be JSON. A server-side apply is one.
    Yaml,
    /// A whole object in protobuf.
    Protobuf,
    /// A merge patch or a strategic one. They differ only in lists and directives, which we leave alone.
    MergePatch,
    JsonPatch,
}

impl Form {
    /// The form that the server would take a POST, PUT or PATCH to be in.
    pub(super) fn of(method: &Method, content_type: &str) -> Option<Form> {
        let media_type = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        Some(match (method == Method::PATCH, media_type.as_str()) {
            (false, "" | "application/json") => Form::Json,
            (false, "application/yaml") | (true, "application/apply-patch+yaml") => Form::Yaml,
            (false, "application/vnd.kubernetes.protobuf") => Form::Protobuf,
            (true, "application/merge-patch+json" | "application/strategic-merge-patch+json") => Form::MergePatch,
            (true, "application/json-patch+json") => Form::JsonPatch,
            _ => return None,
        })
    }

    pub(super) fn is_patch(self) -> bool {
        matches!(self, Form::MergePatch | Form::JsonPatch)
    }

    /// A body's content. In protobuf, it has to be a Secret. No error quotes the body.
    pub(super) fn read(self, body: &[u8]) -> Result<Json, Refusal> {
        let content = match (self, serde_json::from_slice::<Json>(body)) {
            (Form::Protobuf, _) => protobuf::read(body).ok_or_else(|| "it is not a Secret in protobuf".to_owned()),
            (_, Ok(json)) => Ok(json),
            (Form::Yaml, _) => yaml::read(body).map_err(|error| error.to_string()).map(|file| {
                // The server reads the first document and ignores the rest.
                file.documents.first().map(|first| first.document.root().to_json()).unwrap_or_default()
            }),
            (_, Err(error)) => Err(format!("it is not JSON: {error}")),
        };
        let fits = |json: &Json| if self == Form::JsonPatch { json.is_array() } else { json.is_object() };
        let content =
            content.and_then(|json| if fits(&json) { Ok(json) } else { Err("it has the wrong shape".into()) });
        content.map_err(|why| Refusal::bad_request(format!("the body cannot be checked for ciphertext: {why}")))
    }

    /// The whole manifest that a body carries. A later `kubectl apply` sends it inside its patch, as an annotation.
    pub(super) fn manifest(self, content: &Json) -> Option<Json> {
        match self {
            Form::Json | Form::Yaml => Some(content.clone()),
            Form::MergePatch => serde_json::from_str(content["metadata"]["annotations"][LAST_APPLIED].as_str()?).ok(),
            Form::Protobuf | Form::JsonPatch => None,
        }
    }

    /// What a Secret in any other form gets. On 415, a client that tried CBOR falls back to JSON.
    pub(super) fn unsupported() -> Refusal {
        let why = "a Secret has to be sent as JSON, YAML or protobuf, so that it can be checked for ciphertext";
        Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, why)
    }
}
