//! A proxy between kubectl and the cluster, which decrypts Secrets and validates manifests on their way.

mod blocking;
mod body;
pub(crate) mod child;
mod client_tls;
mod connection;
mod form;
mod forward;
mod handler;
mod kubeconfig;
mod last_applied;
mod network;
mod protobuf;
mod redact;
mod rewrite;
mod secret;
mod settings;
mod status;
mod target;
mod upstream;
mod validate;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tower::BoxError;

pub(super) use self::connection::Connection;
use self::handler::Handler;
pub(crate) use self::kubeconfig::Files;
use self::kubeconfig::Routes;
#[cfg(fuzzing)]
pub(crate) use self::rewrite::property::fuzz;
pub(crate) use self::settings::Settings;
use self::upstream::Upstreams;
pub(crate) use self::validate::Mode;
use super::listener::Listener;
use super::tls::Certificate;

/// Enough for a write to finish. A watch would never end by itself.
const GRACE: Duration = Duration::from_secs(3);

/// A running proxy, which stops when it is dropped.
pub(crate) struct Proxy(Listener);

impl Proxy {
    /// Listens on loopback, and then writes a kubeconfig for clients to `write_to`.
    pub fn start(settings: Settings, port: u16, write_to: &Path) -> Result<Proxy, BoxError> {
        let routes = Routes::new(settings.kubeconfig.read()?)?;
        // The key never leaves this process, so nobody can stand in for the proxy to collect a token.
        let made = rcgen::generate_simple_self_signed(routes.host_names())?;
        let tls = Certificate::from_pem(made.cert.pem(), made.signing_key.serialize_pem())?;
        let (tls, upstreams) = (tls.acceptor(settings.log.clone())?, Upstreams::new(settings.kubeconfig.clone()));
        let handler = Arc::new(Handler { tls, routes, upstreams, settings });

        let shared = handler.clone();
        let serve = move |stream, state| shared.clone().serve(stream, state);
        let listener = Listener::start((Ipv4Addr::LOCALHOST, port).into(), GRACE, handler.settings.log.clone(), serve)?;
        let ours = handler.routes.kubeconfig(listener.address(), &made.cert.pem());
        handler.settings.kubeconfig.write_beside(&ours, write_to)?;
        Ok(Proxy(listener))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address()
    }
}
