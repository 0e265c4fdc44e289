//! A listening socket with a runtime of its own, which stops gracefully.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::task::JoinSet;

use super::log::Log;
use crate::sync::lock;

/// Further clients wait in the kernel's queue, where they cost us no memory.
const MOST_CONNECTIONS: usize = 900;
/// Left unused by connections, so that a certificate and the state can still be read when every place is taken.
const SPARE_DESCRIPTORS: usize = 64;
/// For this long after a client had to wait, others probably do too.
const STAYS_FULL: Duration = Duration::from_secs(1);
const BACKLOG: u32 = 1024;
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);
/// How long a connection may be idle. Go's clients close after 90 s. If we were first, a request could be on its way.
pub(super) const IDLE: Duration = Duration::from_secs(120);

/// Stops accepting when dropped, and waits for the open connections.
#[derive(Debug)]
pub(super) struct Listener {
    address: SocketAddr,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

/// What a connection may want to know about the listener that accepted it.
#[derive(Clone)]
pub(super) struct ListenerState {
    stop: watch::Receiver<bool>,
    places: Arc<Semaphore>,
    last_full: Arc<Mutex<Option<Instant>>>,
}

impl ListenerState {
    pub fn is_stopping(&self) -> bool {
        *self.stop.borrow()
    }

    /// Whether new clients have to wait until a connection ends.
    pub fn is_full(&self) -> bool {
        self.places.available_permits() == 0 || lock(&self.last_full).is_some_and(|when| when.elapsed() < STAYS_FULL)
    }

    fn note_full(&self) {
        *lock(&self.last_full) = Some(Instant::now());
    }

    async fn take_place(&self) -> Option<OwnedSemaphorePermit> {
        let has_to_wait = self.places.available_permits() == 0;
        let place = self.places.clone().acquire_owned().await.ok();
        if has_to_wait {
            self.note_full();
        }
        place
    }

    pub async fn stopping(&self) {
        let _ = self.stop.clone().wait_for(|stop| *stop).await;
    }
}

impl Listener {
    /// Runs `serve` for each connection. Once stopped, the open ones get `grace` to end.
    pub fn start<Serve, Served>(address: SocketAddr, grace: Duration, log: Log, serve: Serve) -> io::Result<Listener>
    where
        Serve: Fn(TcpStream, ListenerState) -> Served + Send + 'static,
        Served: Future<Output = ()> + Send + 'static,
    {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let bound = {
            let _inside = runtime.enter();
            bind(address).and_then(|socket| Ok((socket.local_addr()?, socket)))
        };
        let (address, socket) = match bound {
            Ok(bound) => bound,
            Err(error) => {
                // Merely dropping a runtime panics if the caller is itself asynchronous.
                runtime.shutdown_background();
                return Err(io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")));
            }
        };
        let (stop, stopped) = watch::channel(false);
        let state = ListenerState {
            stop: stopped,
            places: Arc::new(Semaphore::new(most_connections())),
            last_full: Arc::default(),
        };
        let thread = std::thread::Builder::new().name("listener".into()).spawn(move || {
            runtime.block_on(async {
                let mut open = accept(socket, &state, &log, serve).await;
                let all_ended = async { while open.join_next().await.is_some() {} };
                if tokio::time::timeout(grace, all_ended).await.is_err() {
                    log.warn("connections were cut off", json!({ "connections": open.len() }));
                }
            });
            // A validator that never returns must not keep the process alive.
            runtime.shutdown_background();
            log.flush();
        })?;
        Ok(Listener { address, stop, thread: Some(thread) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// As many as the limit on open files has room for.
#[allow(unsafe_code)]
fn most_connections() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `getrlimit` only writes to the struct that it is given.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
    let descriptors = usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX);
    (descriptors - SPARE_DESCRIPTORS.min(descriptors / 2)).clamp(1, MOST_CONNECTIONS)
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Accepts until told to stop, and returns the connections that are still open.
async fn accept<Served: Future<Output = ()> + Send + 'static>(
    socket: TcpListener,
    state: &ListenerState,
    log: &Log,
    serve: impl Fn(TcpStream, ListenerState) -> Served,
) -> JoinSet<()> {
    let mut open = JoinSet::new();
    let mut spawn = |stream: TcpStream, place| {
        while open.try_join_next().is_some() {}
        let _ = stream.set_nodelay(true);
        let served = serve(stream, state.clone());
        open.spawn(async move {
            served.await;
            drop(place);
        });
    };
    loop {
        let next = async { (state.take_place().await, socket.accept().await) };
        tokio::select! {
            biased;
            () = state.stopping() => break,
            (place, accepted) = next => match accepted {
                Ok((stream, _)) => spawn(stream, place),
                Err(error) => {
                    // Most likely there are no file descriptors left. Trying again at once would only spin.
                    state.note_full();
                    log.warn("cannot accept a connection", json!({ "error": error.to_string() }));
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                }
            },
        }
    }
    // To a client in the kernel's queue, its connection already looks accepted. Closing now would reset it.
    if let Ok(socket) = socket.into_std() {
        let queued = socket.incoming().take(state.places.available_permits()).map_while(Result::ok);
        for stream in queued {
            if let Ok(stream) = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream)) {
                spawn(stream, None);
            }
        }
    }
    open
}
