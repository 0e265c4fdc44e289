//! A proxy between kubectl and the cluster, which decrypts Secrets and validates manifests on their way.

mod body;
pub(crate) mod child;
mod client_tls;
mod connection;
mod forward;
mod handler;
mod kubeconfig;
mod last_applied;
mod network;
mod protobuf;
mod redact;
mod rewrite;
mod secret;
mod status;
mod target;
mod upstream;
mod validate;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use tower::BoxError;

pub(super) use self::connection::Connection;
use self::handler::Handler;
use self::kubeconfig::Directory;
pub(crate) use self::kubeconfig::Files;
#[cfg(fuzzing)]
pub(crate) use self::rewrite::property::fuzz;
use self::status::Refusal;
use self::upstream::Upstreams;
pub(crate) use self::validate::Mode;
use super::listener::Listener;
use super::log::Log;
use super::rulebook::Rulebook;
use super::tls::Certificate;
use crate::secrets::Injectors;

/// Enough for a write to finish. A watch would never end by itself.
const GRACE: Duration = Duration::from_secs(3);

type Body = BoxBody<Bytes, hyper::Error>;

#[derive(Clone)]
pub(crate) struct Settings {
    pub kubeconfig: Files,
    pub injectors: Injectors,
    pub rulebook: Arc<Rulebook>,
    pub mode: Mode,
    pub log: Log,
}

/// A running proxy, which stops when it is dropped.
pub(crate) struct Proxy(Listener);

impl Proxy {
    /// Listens on loopback, and then writes a kubeconfig for clients to `write_to`.
    pub fn start(settings: Settings, port: u16, write_to: &Path) -> Result<Proxy, BoxError> {
        let directory = Directory::new(settings.kubeconfig.read()?)?;
        // The key never leaves this process, so nobody can stand in for the proxy to collect a token.
        let made = rcgen::generate_simple_self_signed(directory.host_names())?;
        let tls = Certificate::from_pem(made.cert.pem(), made.signing_key.serialize_pem())?;
        let (tls, upstreams) = (tls.acceptor(settings.log.clone())?, Upstreams::new(settings.kubeconfig.clone()));
        let handler = Arc::new(Handler { tls, directory, upstreams, settings });

        let shared = handler.clone();
        let serve = move |stream, conditions| shared.clone().serve(stream, conditions);
        let listener = Listener::start((Ipv4Addr::LOCALHOST, port).into(), GRACE, handler.settings.log.clone(), serve)?;
        let ours = handler.directory.kubeconfig(listener.address(), &made.cert.pem());
        handler.settings.kubeconfig.write_beside(&ours, write_to)?;
        Ok(Proxy(listener))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address()
    }
}

fn full(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed()
}

/// Runs work that may wait for a passphrase or a login, without holding up other requests.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    let failed = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "an internal error stopped this request");
    tokio::task::spawn_blocking(work).await.map_err(failed)
}
