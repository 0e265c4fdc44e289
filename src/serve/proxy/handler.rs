//! A client's connection, and the way that each of its requests takes.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::json;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use super::caller::{COMMAND_HEADERS, Caller};
use super::forward::{self, BufferedWrite};
use super::replace::{DeferredDeletes, DeleteKey};
use super::resource::ResourcePath;
use super::routes::Routes;
use super::settings::Settings;
use super::status::{Refusal, warn};
use super::{guard, write};
use crate::client::body::Body;
use crate::client::{Pool, Transport};
use crate::serve::listener::{IDLE, ListenerState};
use crate::sync::lock;

const HANDSHAKE: Duration = Duration::from_secs(10);

pub(super) struct Handler {
    pub tls: TlsAcceptor,
    pub routes: Routes,
    pub upstreams: Pool,
    pub deletes: DeferredDeletes,
    pub last_failure: Mutex<String>,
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
            self.report_failure(&refusal);
            entry["refused"] = refusal.message.as_str().into();
            refusal.into_response()
        });
        warnings.iter().for_each(|warning| warn(response.headers_mut(), warning));
        entry["status"] = response.status().as_u16().into();
        self.settings.log.info("request", entry);
        response
    }

    /// kubectl hides the reason when its first requests fail, and tries them several times.
    fn report_failure(&self, refusal: &Refusal) {
        let mut last = lock(&self.last_failure);
        if refusal.code == StatusCode::BAD_GATEWAY && *last != refusal.message {
            self.settings.log.warn("cannot forward a request", json!({"error": refusal.message}));
            last.clone_from(&refusal.message);
        }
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

        match ResourcePath::of(path).filter(|resource| !resource.is_review()) {
            Some(resource) => self.route_resource(&upstream, request, resource, warnings).await,
            None => forward::stream(&upstream, request).await,
        }
    }

    async fn route_resource(
        &self,
        upstream: &Transport,
        request: Request<Incoming>,
        resource: ResourcePath,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>, Refusal> {
        let (method, caller, is_secret) =
            (request.method().clone(), Caller::of(request.headers()), resource.is_secret());
        if matches!(method, Method::POST | Method::PUT | Method::PATCH) {
            let write = BufferedWrite::read(upstream, request).await?;
            let replaces = match caller {
                Caller::Replace { session } if method == Method::POST => {
                    self.deletes.take(session, &resource, &write)?
                }
                _ => None,
            };
            return write::forward(write, &resource, replaces, &self.settings, warnings).await;
        }
        let is_watch = request.uri().query().is_some_and(|query| query.contains("watch="));
        if resource.name.is_none() || resource.is_subresource || is_watch {
            return forward::stream(upstream, request).await;
        }
        match (method, caller) {
            (Method::DELETE, Caller::Replace { session }) => {
                let delete = BufferedWrite::read(upstream, request).await?;
                self.deletes.defer(DeleteKey { session, object: resource }, delete).await
            }
            (Method::DELETE, Caller::UnnamedKubectl) if is_secret => Err(Refusal::bad_request(format!(
                "cannot tell this delete from the first half of `replace --force`: unset {COMMAND_HEADERS}"
            ))),
            (Method::GET, Caller::Replace { session }) => {
                if self.deletes.contains(&DeleteKey { session, object: resource }) {
                    return Err(Refusal::new(StatusCode::NOT_FOUND, "the object is about to be replaced"));
                }
                forward::stream(upstream, request).await
            }
            (Method::GET, Caller::Apply | Caller::UnnamedKubectl) => {
                guard::get_for_apply(upstream, request, is_secret).await
            }
            (Method::GET, Caller::Helm) if is_secret => guard::get_for_apply(upstream, request, is_secret).await,
            _ => forward::stream(upstream, request).await,
        }
    }
}
