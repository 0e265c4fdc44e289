//! A client's connection, and the way that each of its requests takes.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use super::form::Form;
use super::forward::{self, BufferedWrite};
use super::routes::Routes;
use super::secret;
use super::settings::Settings;
use super::status::{Refusal, warn};
use super::target::ResourcePath;
use super::validate::{Mode, validate};
use crate::client::Pool;
use crate::client::body::Body;
use crate::document::Document;
use crate::serve::listener::{IDLE, ListenerState};

const HANDSHAKE: Duration = Duration::from_secs(10);

pub(super) struct Handler {
    pub tls: TlsAcceptor,
    pub routes: Routes,
    pub upstreams: Pool,
    pub settings: Settings,
}

impl Handler {
    pub async fn serve(self: Arc<Self>, stream: TcpStream, listener: ListenerState) {
        let Ok(Ok(stream)) = tokio::time::timeout(HANDSHAKE, self.tls.accept(stream)).await else { return };
        let host = stream.get_ref().1.server_name().map(str::to_owned);
        let service = service_fn(|request| async { Ok::<_, Infallible>(self.respond(request, host.as_deref()).await) });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
        tokio::select! {
            _ = &mut connection => return,
            () = listener.stopping() => connection.as_mut().graceful_shutdown(),
        }
        let _ = connection.await;
    }

    async fn respond(&self, request: Request<Incoming>, host: Option<&str>) -> Response<Body> {
        // The query stays out of the log: that of an exec holds the command, which may hold a password.
        let mut entry = json!({"method": request.method().as_str(), "path": request.uri().path()});
        let mut warnings = Vec::new();
        let mut response = self.route(request, host, &mut warnings).await.unwrap_or_else(|refusal| {
            entry["refused"] = refusal.message.as_str().into();
            refusal.into_response()
        });
        warnings.iter().for_each(|warning| warn(response.headers_mut(), warning));
        entry["status"] = response.status().as_u16().into();
        self.settings.log.info("request", entry);
        response
    }

    async fn route(
        &self,
        mut request: Request<Incoming>,
        host: Option<&str>,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>, Refusal> {
        let stranger = |code| Refusal::new(code, "use the kubeconfig that this run of the proxy wrote");
        let token = request.headers().get(AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
        let user = token.and_then(|token| self.routes.user(token));
        let user = user.ok_or_else(|| stranger(StatusCode::UNAUTHORIZED))?;
        let uri = request.uri().clone();
        let (cluster, path) = self.routes.cluster(uri.path(), host).ok_or_else(|| stranger(StatusCode::NOT_FOUND))?;
        let upstream = self.upstreams.get(cluster, user).await.map_err(Refusal::bad_gateway)?;

        // With `--raw`, the user types the path of the server's URL too.
        let path = path.strip_prefix(upstream.base()).filter(|rest| rest.starts_with('/')).unwrap_or(path);
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let path_and_query = format!("/{}{query}", path.strip_prefix('/').unwrap_or(path));
        *request.uri_mut() = path_and_query.parse().map_err(Refusal::bad_request)?;
        forward::prepare(request.headers_mut());

        let is_write = matches!(*request.method(), Method::POST | Method::PUT | Method::PATCH);
        let content_type = request.headers().get(CONTENT_TYPE).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let form = Form::of(request.method(), &content_type.unwrap_or_default());
        let validates = self.settings.mode != Mode::Off && !matches!(form, Some(Form::Protobuf | Form::JsonPatch));
        let (target, form) = match (ResourcePath::of(path).filter(|_| is_write), form) {
            (Some(target), form) if target.is_secret() => (target, form.ok_or_else(Form::unsupported)?),
            (Some(target), Some(form)) if validates && !target.is_review() => (target, form),
            _ => return forward::stream(&upstream, request).await,
        };
        let (head, body) = request.into_parts();
        let write = BufferedWrite { upstream: &upstream, head, body: forward::read_request(body).await? };
        self.write(write, form, &target, warnings).await
    }

    async fn write(
        &self,
        mut write: BufferedWrite<'_>,
        form: Form,
        target: &ResourcePath,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>, Refusal> {
        let Settings { injectors, rulebook, mode, .. } = &self.settings;
        let mut injected = None;
        if target.is_secret() {
            injected = Some(secret::inject(&mut write, form, injectors, warnings).await?);
        }
        // The server has the better words for a body that cannot be read.
        let content = (*mode != Mode::Off).then(|| form.read(&write.body).ok()).flatten();
        if let Some(manifest) = content.and_then(|content| form.manifest(&content)) {
            validate(rulebook, *mode, Document::from_json(&manifest), target, &write, warnings).await?;
        }
        match injected {
            Some(injected) => injected.send(write).await,
            None => write.send().await,
        }
    }
}
