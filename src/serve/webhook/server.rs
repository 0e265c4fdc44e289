//! The admission webhook's server.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::budget::Budget;
use super::connection;
use super::handler::{HEALTH, Handler, METRICS};
use super::metrics::Metrics;
use super::registry::Registry;
use crate::serve::listener::Listener;
use crate::serve::log::{Level, Log};
use crate::serve::tls::Certificate;

pub(crate) const USUAL_PORT: u16 = 9443;
pub(crate) const USUAL_PATH: &str = "/validate";
/// Stands in for a longer limit, which could overflow a point in time.
const A_DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A validating admission webhook that is yet to be started.
///
/// It answers `admission.k8s.io/v1` reviews of up to 16 MiB over HTTPS, and serves `GET /healthz` and `GET /metrics`.
#[must_use]
pub struct Webhook {
    certificate: Certificate,
    pub(super) registry: Registry,
    address: SocketAddr,
    path: String,
    read_timeout: Duration,
    write_timeout: Duration,
    shutdown_timeout: Duration,
    pub(super) log: Log,
    pub(super) metrics: Arc<Metrics>,
    /// No validator waits for anything, so a small review can be judged on the thread that read it.
    pub(super) never_blocks: bool,
}

impl Webhook {
    /// A webhook that has the validators of `registry` decide.
    pub fn new(certificate: Certificate, registry: Registry) -> Webhook {
        Webhook {
            certificate,
            registry,
            address: (Ipv4Addr::UNSPECIFIED, USUAL_PORT).into(),
            path: USUAL_PATH.to_owned(),
            read_timeout: Duration::from_secs(10),
            write_timeout: Duration::from_secs(10),
            shutdown_timeout: Duration::from_secs(30),
            log: Log::new(io::stderr(), Level::Info),
            metrics: Arc::default(),
            never_blocks: false,
        }
    }

    /// Where to listen, in place of `0.0.0.0:9443`. Port 0 takes a free one.
    pub fn address(self, address: SocketAddr) -> Webhook {
        Webhook { address, ..self }
    }

    /// Where reviews are posted, in place of `/validate`.
    pub fn path(self, path: impl Into<String>) -> Webhook {
        Webhook { path: path.into(), ..self }
    }

    /// How long a client has for the TLS handshake, and again for each request, in place of 10 s.
    pub fn read_timeout(self, limit: Duration) -> Webhook {
        Webhook { read_timeout: limit.min(A_DAY), ..self }
    }

    /// How long a client has to take a response, in place of 10 s.
    pub fn write_timeout(self, limit: Duration) -> Webhook {
        Webhook { write_timeout: limit, ..self }
    }

    /// How long calls in flight have to finish once the server stops, in place of 30 s.
    pub fn shutdown_timeout(self, limit: Duration) -> Webhook {
        Webhook { shutdown_timeout: limit, ..self }
    }

    /// Where the log goes, in place of standard error. Each line is a JSON object, and none holds an object's body.
    pub fn log_to(self, sink: impl Write + Send + 'static) -> Webhook {
        Webhook { log: Log::new(sink, Level::Info), ..self }
    }

    /// Starts serving, on threads of its own.
    pub fn start(self) -> io::Result<Server> {
        let Webhook { path, log, .. } = self;
        let is_path = path.starts_with('/') && path.parse::<http::Uri>().is_ok_and(|uri| uri.path() == path);
        if !is_path || [HEALTH, METRICS].contains(&path.as_str()) {
            let why =
                format!("{path:?} cannot take reviews: give a path such as /validate, but not {HEALTH} or {METRICS}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
        }
        let handler = Arc::new(Handler {
            tls: self.certificate.acceptor(log.clone())?,
            registry: self.registry,
            path: path.clone(),
            read_timeout: self.read_timeout,
            write_timeout: self.write_timeout,
            never_blocks: self.never_blocks,
            log: log.clone(),
            metrics: self.metrics,
            budget: Budget::new(),
        });
        let serve = move |stream, state| connection::serve(stream, state, handler.clone());
        let listener = Listener::start(self.address, self.shutdown_timeout, log.clone(), serve)?;
        log.info("listening", json!({ "address": listener.address(), "path": path }));
        Ok(Server(listener))
    }

    /// Serves until the process gets SIGTERM or SIGINT, and then lets the calls in flight finish.
    pub fn run(self) -> io::Result<()> {
        // Before listening, so that no signal can end the process in the middle of a call.
        let mut signals = Signals::new([SIGTERM, SIGINT])?;
        let log = self.log.clone();
        let server = self.start()?;
        signals.forever().next();
        log.info("stopping", ());
        server.shutdown();
        log.info("stopped", ());
        log.flush();
        Ok(())
    }
}

impl std::fmt::Debug for Webhook {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Webhook")
            .field("address", &self.address)
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// A running webhook. Dropping it [shuts it down](Server::shutdown).
#[derive(Debug)]
#[must_use = "the server stops when this is dropped"]
pub struct Server(Listener);

impl Server {
    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.0.address()
    }

    /// Stops accepting, and blocks until the calls in flight have finished or their time is up.
    pub fn shutdown(self) {}
}
