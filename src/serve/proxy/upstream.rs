//! The way to a cluster, as one of the kubeconfig's users.

use std::collections::HashMap;
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::{Request, Response, StatusCode, Uri};
use hyper::body::Incoming;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube_client::Config;
use kube_client::client::middleware::AuthLayer;
use kube_client::client::{AuthError, ConfigExt};
use kube_client::config::{AuthInfo, Context, NamedContext};
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceBuilder, ServiceExt};

use super::blocking::blocking;
use super::body::Body;
use super::kubeconfig::Files;
use super::status::Refusal;
use super::{client_tls, network};
use crate::sync::lock;

/// As in kubectl.
const TOKEN_FILE_LIFETIME: Duration = Duration::from_secs(60);
/// As in kubectl.
const KEEPALIVE: Duration = Duration::from_secs(30);

type Service = BoxCloneSyncService<Request<Body>, Response<Incoming>, BoxError>;
/// Locked while it is filled, so that many requests at once run an exec plugin only once.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Upstream>>>>;

/// Each is set up on first use, so a context that is broken, or that asks for a login, troubles only its own requests.
pub(super) struct Upstreams {
    files: Files,
    slots: Mutex<HashMap<(String, String), Slot>>,
}

pub(super) struct Upstream {
    server: Uri,
    service: Service,
    good_until: Option<Instant>,
    /// The server was out of reach or refused the credentials. The next request reads the kubeconfig again.
    has_failed: AtomicBool,
}

impl Upstreams {
    pub fn new(files: Files) -> Upstreams {
        Upstreams { files, slots: Mutex::default() }
    }

    pub async fn get(&self, cluster: &str, user: &str) -> Result<Arc<Upstream>, Refusal> {
        let names = (cluster.to_owned(), user.to_owned());
        let slot = lock(&self.slots).entry(names.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(upstream) = slot.as_ref().filter(|upstream| upstream.is_good()) {
            return Ok(upstream.clone());
        }
        let files = self.files.clone();
        let made = blocking(move || Upstream::open(&files, &names.0, &names.1)).await??;
        Ok(slot.insert(Arc::new(made)).clone())
    }
}

impl Upstream {
    /// It may run an exec plugin, and so block.
    pub fn open(files: &Files, cluster: &str, user: &str) -> Result<Upstream, Refusal> {
        Upstream::new(files, cluster.to_owned(), user.to_owned()).map_err(|error| {
            Refusal::unreachable(format!("cannot use cluster {cluster:?} as user {user:?}: {}", explain(&*error)))
        })
    }

    fn new(files: &Files, cluster: String, user: String) -> Result<Upstream, BoxError> {
        let mut kubeconfig = files.read()?;
        let named = kubeconfig.clusters.iter().find(|named| named.name == cluster);
        let proxy_url = named.and_then(|named| named.cluster.as_ref()?.proxy_url.clone()).filter(|url| !url.is_empty());
        let context = Some(Context { cluster, user: Some(user), ..Context::default() });
        kubeconfig.contexts = vec![NamedContext { context, ..NamedContext::default() }];
        kubeconfig.current_context = Some(String::new());
        let mut config = Config::try_from(kubeconfig)?;
        match config.cluster_url.scheme_str() {
            Some("https") => {}
            // Like kubectl, never send credentials in the clear.
            Some("http") => config.auth_info = AuthInfo::default(),
            _ => return Err("its server is not an http:// or https:// URL".into()),
        }

        let mut good_until = None;
        if let Some(file) = config.auth_info.token_file.take().filter(|file| !file.is_empty()) {
            // kube-client would leave the final newline on it.
            let token = std::fs::read_to_string(&file).map_err(|error| format!("cannot read {file}: {error}"))?;
            config.auth_info.token = Some(token.trim().into());
            good_until = Some(Instant::now() + TOKEN_FILE_LIFETIME);
        }
        let auth = config.auth_layer()?;
        if auth.is_some() {
            // There is a token, so the plugin need not be asked for a certificate too.
            config.auth_info.exec = None;
        }

        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_keepalive(Some(KEEPALIVE));
        tcp.set_connect_timeout(config.connect_timeout);
        let service = match network::proxy_for(&config.cluster_url, proxy_url)? {
            None => service(client_tls::connector(&config, tcp)?, auth),
            Some(proxy) if proxy.uri().scheme_str().is_some_and(|scheme| scheme.starts_with("socks5")) => {
                let mut socks = SocksV5::new(proxy.uri().clone(), tcp);
                if let Some((name, password)) = proxy.raw_auth() {
                    socks = socks.with_auth(name.to_owned(), password.to_owned());
                }
                service(client_tls::connector(&config, socks)?, auth)
            }
            Some(proxy) => {
                let to_proxy = client_tls::connector(&Config::new(proxy.uri().clone()), tcp)?;
                let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                service(client_tls::connector(&config, tunnel)?, auth)
            }
        };
        Ok(Upstream { server: config.cluster_url, service, good_until, has_failed: AtomicBool::new(false) })
    }

    fn is_good(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed) && self.good_until.is_none_or(|end| Instant::now() < end)
    }

    /// The path of the server's URL, without a final slash. Some platforms serve many clusters on one host.
    pub fn base(&self) -> &str {
        self.server.path().trim_end_matches('/')
    }

    /// Sends a request whose URI is only a path and a query.
    pub async fn send(&self, mut request: Request<Body>) -> Result<Response<Incoming>, Refusal> {
        let mut uri = self.server.clone().into_parts();
        uri.path_and_query = Some(format!("{}{}", self.base(), request.uri()).parse().map_err(Refusal::bad_request)?);
        *request.uri_mut() = Uri::from_parts(uri).map_err(Refusal::bad_request)?;
        let response = self.service.clone().oneshot(request).await;
        if !response.as_ref().is_ok_and(|response| response.status() != StatusCode::UNAUTHORIZED) {
            self.has_failed.store(true, Ordering::Relaxed);
        }
        let host = self.server.authority().and_then(|authority| authority.as_str().rsplit('@').next());
        let host = host.unwrap_or_default();
        response.map_err(|error| Refusal::unreachable(format!("cannot reach {host}: {}", explain(&*error))))
    }
}

/// `kube::Client` would buffer request bodies and retry on its own. HTTP/1.1 is what upgrades need.
fn service(connector: impl Connect + Clone + Send + Sync + 'static, auth: Option<AuthLayer>) -> Service {
    let client = Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector);
    Service::new(ServiceBuilder::new().option_layer(auth).service(client.map_err(BoxError::from)))
}

/// An error with its causes, and without anything that an exec plugin printed, which may be a credential.
fn explain(error: &(dyn Error + 'static)) -> String {
    let mut text = String::new();
    for cause in std::iter::successors(Some(error), |&error| error.source()) {
        match cause.downcast_ref() {
            Some(AuthError::AuthExecRun { cmd, out }) => return format!("its plugin {cmd} failed ({})", out.status),
            Some(AuthError::AuthExecParse(_)) => return "its plugin did not print an ExecCredential".into(),
            _ if text.is_empty() => text = cause.to_string(),
            _ if text.contains(&cause.to_string()) => {}
            _ => text = format!("{text}: {cause}"),
        }
    }
    text
}
