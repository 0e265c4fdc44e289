//! The way to a cluster, as one of the kubeconfig's users.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{Request, Response, StatusCode, Uri};
use hyper::body::Incoming;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::body::Body;
use super::credentials::Credentials;
use super::kubeconfig::{Cluster, User};
use super::network;
use super::plugin::Plugins;
use super::tls::Tls;

/// As in kubectl.
const KEEPALIVE: Duration = Duration::from_secs(30);
/// As in kubectl.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// An HTTP client, whatever it connects through.
type Sender = Box<dyn Fn(Request<Body>) -> ResponseFuture + Send + Sync>;

pub(crate) struct Transport {
    server: Uri,
    sender: Sender,
    credentials: Credentials,
    /// The server was out of reach, or refused the credentials.
    has_failed: AtomicBool,
}

impl Transport {
    /// It may run a plugin, and so block.
    pub(super) fn new(cluster: &Cluster, user: &User, plugins: &Plugins) -> Result<Transport, String> {
        let server = server_url(&cluster.server).ok_or("its server is not an http:// or https:// URL")?;
        let (credentials, tls) = if server.scheme_str() == Some("https") {
            let credentials = Credentials::of(user, cluster, plugins)?;
            let tls = Tls::to_cluster(cluster, credentials.identity.clone())?;
            (credentials, tls)
        } else {
            // Like kubectl, never send credentials in the clear.
            (Credentials::default(), Tls::to_host(&server)?)
        };
        let sender = connect(&server, &cluster.proxy_url, tls)?;
        Ok(Transport { server, sender, credentials, has_failed: AtomicBool::new(false) })
    }

    pub(super) fn is_usable(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed) && self.credentials.are_valid()
    }

    /// The path of the server's URL, without a final slash. Some platforms serve many clusters on one host.
    pub fn base(&self) -> &str {
        self.server.path().trim_end_matches('/')
    }

    /// Sends a request whose URI is only a path and a query.
    pub async fn send(&self, mut request: Request<Body>) -> Result<Response<Incoming>, String> {
        let mut uri = self.server.clone().into_parts();
        uri.path_and_query = format!("{}{}", self.base(), request.uri()).parse().ok();
        *request.uri_mut() = Uri::from_parts(uri).map_err(|_| "the request's path does not fit into a URL")?;
        if let Some(authorization) = &self.credentials.authorization {
            request.headers_mut().insert(AUTHORIZATION, authorization.clone());
        }
        let response = (self.sender)(request).await.map_err(|error| {
            self.has_failed.store(true, Ordering::Relaxed);
            let host = self.server.authority().and_then(|authority| authority.as_str().rsplit('@').next());
            format!("cannot reach {}: {}", host.unwrap_or_default(), with_causes(&error))
        })?;
        if response.status() == StatusCode::UNAUTHORIZED {
            self.has_failed.store(true, Ordering::Relaxed);
            self.credentials.mark_refused();
        }
        Ok(response)
    }
}

/// kubectl reaches a bare `host:port` without TLS.
fn server_url(server: &str) -> Option<Uri> {
    let url: Uri = if server.contains("://") { server.parse() } else { format!("http://{server}").parse() }.ok()?;
    matches!(url.scheme_str(), Some("http" | "https")).then_some(url)
}

fn connect(server: &Uri, proxy_url: &str, tls: Tls) -> Result<Sender, String> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(KEEPALIVE));
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let Some(proxy) = network::proxy_for(server, proxy_url)? else { return Ok(sender(tls.around(tcp))) };
    if proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks5")) {
        let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
        if let Some((name, password)) = proxy.raw_auth() {
            socks = socks.with_auth(name.to_owned(), password.to_owned());
        }
        return Ok(sender(tls.around(socks)));
    }
    let mut tunnel = Tunnel::new(proxy.uri().clone(), Tls::to_host(proxy.uri())?.around(tcp));
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Ok(sender(tls.around(tunnel)))
}

/// It speaks HTTP/1.1, which is what upgrades need.
fn sender(connector: impl Connect + Clone + Send + Sync + 'static) -> Sender {
    let client = Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector);
    Box::new(move |request| client.request(request))
}

fn with_causes(error: &(dyn Error + 'static)) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |&error| error.source()).map(ToString::to_string) {
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
