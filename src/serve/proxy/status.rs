//! The proxy's own answers, in the form that Kubernetes clients understand.

use std::fmt::Display;

use http::header::{CONTENT_TYPE, WARNING};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use serde_json::{Value as Json, json};

use crate::client::body::{Body, JSON, full};
use crate::serve::text::one_line;

/// Why a request is not forwarded. The message never holds a Secret's value.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub code: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: StatusCode, message: impl Display) -> Refusal {
        Refusal { code, message: message.to_string() }
    }

    /// 422 might fit better, but on that and on 409 `kubectl apply --force` deletes the object.
    pub fn bad_request(message: impl Display) -> Refusal {
        Refusal::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn bad_gateway(message: impl Display) -> Refusal {
        Refusal::new(StatusCode::BAD_GATEWAY, message)
    }

    pub(super) fn into_response(self) -> Response<Body> {
        let reason = match self.code {
            StatusCode::PAYLOAD_TOO_LARGE => "RequestEntityTooLarge".to_owned(),
            StatusCode::INTERNAL_SERVER_ERROR | StatusCode::BAD_GATEWAY => "InternalError".to_owned(),
            code => code.canonical_reason().unwrap_or_default().replace(' ', ""),
        };
        let status = json!({
            "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure",
            "message": format!("ksp: {}", self.message), "reason": reason, "code": self.code.as_u16(),
        });
        json_response(self.code, &status)
    }
}

pub(super) fn json_response(code: StatusCode, json: &Json) -> Response<Body> {
    let mut response = Response::new(full(json.to_string()));
    *response.status_mut() = code;
    response.headers_mut().insert(CONTENT_TYPE, JSON);
    response
}

/// Has kubectl and helm print `Warning: ksp: ...`.
pub(super) fn warn(headers: &mut HeaderMap, text: &str) {
    let text = one_line(text).replace('\\', r"\\").replace('"', r#"\""#);
    if let Ok(value) = HeaderValue::from_bytes(format!(r#"299 - "ksp: {text}""#).as_bytes()) {
        headers.append(WARNING, value);
    }
}
