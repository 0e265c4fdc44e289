//! The webhook's three routes.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use serde::Serialize;
use serde_json::json;
use tokio::time::Instant;
use tokio_rustls::TlsAcceptor;

use super::budget::Budget;
use super::metrics::Metrics;
use super::registry::Registry;
use super::rejection::Rejection;
use super::review::{Outcome, Reviewed, Subject, review};
use crate::serve::log::{Level, Log};

pub(super) const HEALTH: &str = "/healthz";
pub(super) const METRICS: &str = "/metrics";
const TEXT: &str = "text/plain; charset=utf-8";

pub(super) struct Handler {
    pub tls: TlsAcceptor,
    pub registry: Registry,
    pub path: String,
    pub read_timeout: Duration,
    pub write_timeout: Duration,
    pub never_blocks: bool,
    pub log: Log,
    pub metrics: Arc<Metrics>,
    pub budget: Budget,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    subject: &'a Subject,
    result: &'a str,
    seconds: f64,
}

impl Handler {
    pub async fn respond(&self, request: Request<Incoming>, started: Instant) -> Response<Full<Bytes>> {
        let reads = matches!(*request.method(), Method::GET | Method::HEAD);
        match request.uri().path() {
            HEALTH if reads => response(StatusCode::OK, TEXT, "ok"),
            METRICS if reads => response(StatusCode::OK, "text/plain; version=0.0.4", self.metrics.text()),
            HEALTH | METRICS => only("GET, HEAD"),
            path if path != self.path => response(StatusCode::NOT_FOUND, TEXT, "not found\n"),
            _ if request.method() != Method::POST => only("POST"),
            _ => match self.judge(request.into_body(), started).await {
                Ok(reviewed) => {
                    self.record(&reviewed, started.elapsed());
                    response(StatusCode::OK, "application/json", reviewed.response)
                }
                Err(Rejection { status, why }) => {
                    self.metrics.rejected(status.as_u16());
                    self.log.warn("request rejected", json!({ "status": status.as_u16(), "error": why }));
                    response(status, TEXT, why + "\n")
                }
            },
        }
    }

    async fn judge(&self, body: Incoming, started: Instant) -> Result<Reviewed, Rejection> {
        let body = self.budget.read(body, started + self.read_timeout).await?;
        if self.never_blocks && body.is_small() {
            // Handing over to another thread and back would cost more than the review.
            return review(&body.bytes, &self.registry);
        }
        let (turn, registry) = (self.budget.turn(&body).await, self.registry.clone());
        let judged = tokio::task::spawn_blocking(move || {
            // The work goes on if the client hangs up, so its share of the budget has to stay with it.
            let (body, _turn) = (body, turn);
            review(&body.bytes, &registry)
        });
        judged.await.map_err(|_| Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, "the review could not be read"))?
    }

    fn record(&self, Reviewed { subject, outcome, .. }: &Reviewed, took: Duration) {
        self.metrics.reviewed(subject, *outcome, took);
        let level = if *outcome == Outcome::Allowed { Level::Info } else { Level::Warn };
        self.log.write(level, "review", Entry { subject, result: outcome.name(), seconds: took.as_secs_f64() });
    }
}

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response<Full<Bytes>> {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn only(methods: &'static str) -> Response<Full<Bytes>> {
    let mut response = response(StatusCode::METHOD_NOT_ALLOWED, TEXT, "method not allowed\n");
    response.headers_mut().insert(ALLOW, HeaderValue::from_static(methods));
    response
}
