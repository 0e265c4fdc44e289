//! Passing a request on, and its response back.

use bytes::Bytes;
use http::header::{
    ACCEPT, AUTHORIZATION, CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, EXPECT, HOST, PROXY_AUTHORIZATION, TE,
    TRANSFER_ENCODING, UPGRADE, USER_AGENT,
};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::Value as Json;
use tokio::sync::OnceCell;

use super::status::Refusal;
use crate::client::Transport;
use crate::client::body::{Body, JSON, full, read_response};
use crate::serve::limits::{BODY_TOO_LARGE, LARGEST_BODY};

/// Removes the headers that are about the client's connection to us, our token among them.
pub(super) fn prepare(headers: &mut HeaderMap) {
    let upgrade = headers.get(UPGRADE).cloned();
    remove_hop_by_hop(headers);
    for name in [AUTHORIZATION, HOST, EXPECT] {
        headers.remove(name);
    }
    if let Some(protocol) = upgrade {
        headers.insert(CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(UPGRADE, protocol);
    }
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    for name in [CONNECTION, PROXY_AUTHORIZATION, TE, TRANSFER_ENCODING, UPGRADE] {
        headers.remove(name);
    }
    headers.remove("keep-alive");
    headers.remove("proxy-connection");
}

/// Forwards without looking at either body, and for as long as both ends like.
pub(super) async fn stream(upstream: &Transport, mut request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
    let client = hyper::upgrade::on(&mut request);
    let mut response = upstream.send(request.map(BodyExt::boxed)).await.map_err(Refusal::bad_gateway)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Ok(relay(response));
    }
    let server = hyper::upgrade::on(&mut response);
    tokio::spawn(async move {
        if let Ok((client, server)) = tokio::try_join!(client, server) {
            let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(server)).await;
        }
    });
    Ok(response.map(BodyExt::boxed))
}

pub(super) fn relay(mut response: Response<Incoming>) -> Response<Body> {
    remove_hop_by_hop(response.headers_mut());
    response.map(BodyExt::boxed)
}

async fn read_request(body: Incoming) -> Result<Bytes, Refusal> {
    Limited::new(body, LARGEST_BODY).collect().await.map(|all| all.to_bytes()).map_err(|error| {
        if error.is::<LengthLimitError>() {
            Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, BODY_TOO_LARGE)
        } else {
            Refusal::bad_request(format!("the body is cut short: {error}"))
        }
    })
}

/// A write that is held back, so that it can be changed, and so that we can ask the server things first.
pub(super) struct BufferedWrite<'a> {
    pub upstream: &'a Transport,
    pub head: Parts,
    pub body: Bytes,
    live: OnceCell<Answer>,
}

/// The server's answer to a request of our own.
#[derive(Clone)]
pub(super) struct Answer {
    pub status: StatusCode,
    pub json: Json,
}

impl Answer {
    pub fn object(self) -> Option<Json> {
        (self.status.is_success() && self.json.is_object()).then_some(self.json)
    }

    /// Why the server has refused.
    pub fn message(&self) -> String {
        self.json["message"].as_str().map_or_else(|| format!("the server answers {}", self.status), str::to_owned)
    }
}

impl<'a> BufferedWrite<'a> {
    pub async fn read(upstream: &'a Transport, request: Request<Incoming>) -> Result<BufferedWrite<'a>, Refusal> {
        let (head, body) = request.into_parts();
        Ok(BufferedWrite { upstream, head, body: read_request(body).await?, live: OnceCell::new() })
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        self.parameters().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    fn parameters(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    /// The write's path and query, with one parameter set.
    pub fn with_parameter(&self, name: &str, value: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.parameters().filter(|(key, _)| key != name)).append_pair(name, value);
        format!("{}?{}", self.head.uri.path(), query.finish())
    }

    pub async fn send(self) -> Result<Response<Body>, Refusal> {
        let mut request = Request::from_parts(self.head, full(self.body));
        request.headers_mut().remove(CONTENT_LENGTH);
        self.upstream.send(request).await.map(relay).map_err(Refusal::bad_gateway)
    }

    /// The object as it is stored. The server is asked once.
    pub async fn get(&self) -> Result<Answer, Refusal> {
        let ask = || self.ask(Method::GET, self.head.uri.path(), None, Bytes::new());
        self.live.get_or_try_init(ask).await.cloned()
    }

    /// The object as the write would store it.
    pub async fn dry_run(&self) -> Result<Answer, Refusal> {
        let (uri, content_type) = (self.with_parameter("dryRun", "All"), self.head.headers.get(CONTENT_TYPE));
        self.ask(self.head.method.clone(), &uri, content_type.cloned(), self.body.clone()).await
    }

    pub async fn merge_patch(&self, manager: &str, patch: &Json) -> Result<Answer, Refusal> {
        let manager: String = form_urlencoded::byte_serialize(manager.as_bytes()).collect();
        let uri = format!("{}?fieldManager={manager}", self.head.uri.path());
        let content_type = HeaderValue::from_static("application/merge-patch+json");
        self.ask(Method::PATCH, &uri, Some(content_type), patch.to_string().into()).await
    }

    pub async fn ask_json(&self, method: Method, uri: &str, body: Bytes) -> Result<Answer, Refusal> {
        self.ask(method, uri, Some(JSON), body).await
    }

    /// Asks as whoever the client is impersonating, so that we never do more than it could.
    async fn ask(
        &self,
        method: Method,
        uri: &str,
        of_type: Option<HeaderValue>,
        body: Bytes,
    ) -> Result<Answer, Refusal> {
        let mut request = Request::builder().method(method).uri(uri).header(ACCEPT, JSON);
        for (name, value) in &self.head.headers {
            if name == USER_AGENT || name.as_str().starts_with("impersonate-") {
                request = request.header(name, value);
            }
        }
        if let Some(of_type) = of_type {
            request = request.header(CONTENT_TYPE, of_type);
        }
        let request = request.body(full(body)).map_err(Refusal::bad_request)?;
        let response = self.upstream.send(request).await.map_err(Refusal::bad_gateway)?;
        let status = response.status();
        let body = read_response(response.into_body()).await.map_err(Refusal::bad_gateway)?;
        Ok(Answer { status, json: serde_json::from_slice(&body).unwrap_or_default() })
    }
}
