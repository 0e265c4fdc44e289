//! A proxy between kubectl and the cluster, which decrypts Secrets and validates manifests on their way.

mod blocking;
mod caller;
pub(crate) mod child;
mod ciphertext;
mod form;
mod forward;
mod guard;
mod handler;
mod helm;
pub(crate) mod kubeconfig;
mod last_applied;
mod protobuf;
mod redact;
mod replace;
mod resource;
mod rewrite;
mod routes;
mod secret;
mod secret_fields;
mod settings;
mod status;
mod stored;
mod validate;
mod write;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use self::handler::Handler;
#[cfg(fuzzing)]
pub(crate) use self::rewrite::property::fuzz;
use self::routes::Routes;
pub(crate) use self::settings::Settings;
pub(crate) use self::validate::Mode;
use super::listener::Listener;
use super::tls::Certificate;
use crate::client::Pool;
use crate::secrets::Failure;

/// Enough for a write to finish. A watch would never end by itself.
const GRACE: Duration = Duration::from_secs(3);

/// A running proxy, which stops when it is dropped.
pub(crate) struct Proxy(Listener);

impl Proxy {
    /// Listens on loopback, and then writes a kubeconfig for clients to `write_to`.
    pub fn start(settings: Settings, port: u16, write_to: &Path) -> Result<Proxy, Failure> {
        let routes = Routes::new(settings.kubeconfig.read()?)?;
        // The key never leaves this process, so nobody can stand in for the proxy to collect a token.
        let made = rcgen::generate_simple_self_signed(routes.host_names())?;
        let tls = Certificate::from_pem(made.cert.pem(), made.signing_key.serialize_pem())?;
        let (tls, upstreams) = (tls.acceptor(settings.log.clone())?, Pool::new(settings.kubeconfig.clone()));
        let handler = Arc::new(Handler {
            tls,
            routes,
            upstreams,
            deletes: Default::default(),
            last_failure: Default::default(),
            settings,
        });

        let shared = handler.clone();
        let serve = move |stream, state| shared.clone().serve(stream, state);
        let listener = Listener::start((Ipv4Addr::LOCALHOST, port).into(), GRACE, handler.settings.log.clone(), serve)?;
        let ours = handler.routes.kubeconfig(listener.address(), &made.cert.pem());
        kubeconfig::write(&ours, write_to, &handler.settings.kubeconfig)?;
        Ok(Proxy(listener))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address()
    }
}
