//! One client's connection: its time limits, and how it ends without losing a request.

use std::convert::Infallible;
use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use http::HeaderValue;
use http::header::CONNECTION;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};
use tokio_rustls::server::TlsStream;

use super::handler::Handler;
use crate::serve::listener::{IDLE, ListenerState};
use crate::sync::lock;

/// A busy client sends its next request well within this, and is told in the response to use a new connection.
const IDLE_WHEN_UNWANTED: Duration = Duration::from_secs(1);
/// How long a client that has not sent a byte keeps a place that another is waiting for.
const SILENT_WHEN_FULL: Duration = Duration::from_millis(200);
const TICK: Duration = Duration::from_millis(250);
const LARGEST_HEAD: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// In the handshake, or after it with no request yet.
    New,
    Idle,
    ReadingHead,
    /// The handler keeps to the read limit by itself, and a validator has none.
    Handling,
    Writing,
}

/// What the connection is doing, and since when. hyper has one limit for an idle connection and a request's head
/// together, and none for writing.
struct Clock(Mutex<(Phase, Instant)>);

impl Clock {
    fn state(&self) -> MutexGuard<'_, (Phase, Instant)> {
        lock(&self.0)
    }

    fn advance(&self, from: &[Phase], to: Phase) {
        let mut state = self.state();
        if from.contains(&state.0) {
            *state = (to, Instant::now());
        }
    }

    /// Starts handling a request, and says when its first byte came.
    fn handle(&self) -> Instant {
        let now = Instant::now();
        match std::mem::replace(&mut *self.state(), (Phase::Handling, now)) {
            (Phase::ReadingHead, since) => since,
            _ => now,
        }
    }

    async fn run_out(&self, handler: &Handler, listener: &ListenerState) {
        loop {
            sleep(TICK).await;
            let (phase, since) = *self.state();
            let limit = match phase {
                Phase::New | Phase::Idle if listener.is_stopping() => IDLE_WHEN_UNWANTED,
                Phase::New | Phase::Idle | Phase::ReadingHead if listener.is_full() => IDLE_WHEN_UNWANTED,
                Phase::Idle => IDLE,
                Phase::New | Phase::ReadingHead => handler.read_timeout,
                Phase::Handling => Duration::MAX,
                Phase::Writing => handler.write_timeout,
            };
            if since.elapsed() > limit {
                return;
            }
        }
    }
}

pub(super) async fn serve(stream: TcpStream, listener: ListenerState, handler: Arc<Handler>) {
    let clock = Clock(Mutex::new((Phase::New, Instant::now())));
    let mut stream = tokio::select! {
        biased;
        stream = handshake(stream, &listener, &handler) => match stream {
            Some(stream) => stream,
            None => return,
        },
        () = clock.run_out(&handler, &listener) => return,
    };
    clock.advance(&[Phase::New], Phase::New);
    let service = service_fn(|request| async {
        let mut response = handler.respond(request, clock.handle()).await;
        if listener.is_stopping() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        clock.advance(&[Phase::Handling], Phase::Writing);
        Ok::<_, Infallible>(response)
    });
    {
        let io = TokioIo::new(Clocked { stream: &mut stream, clock: &clock });
        let mut connection = pin!(http1::Builder::new().max_buf_size(LARGEST_HEAD).serve_connection(io, service));
        tokio::select! {
            biased;
            _ = &mut connection => {}
            () = clock.run_out(&handler, &listener) => {}
        }
    }
    let _ = timeout(handler.read_timeout, close(stream)).await;
}

async fn handshake(stream: TcpStream, listener: &ListenerState, handler: &Handler) -> Option<TlsStream<TcpStream>> {
    // A real client speaks first, and at once.
    while timeout(SILENT_WHEN_FULL, stream.readable()).await.is_err() {
        if listener.is_full() {
            return None;
        }
    }
    let peer = stream.peer_addr().ok();
    let accepted = handler.tls.accept(stream).await;
    // A probe that only connects is not worth a line, but a client that distrusts the certificate is.
    if let Err(error) = &accepted
        && error.kind() == io::ErrorKind::InvalidData
    {
        handler.log.warn("TLS handshake failed", json!({ "peer": peer, "error": error.to_string() }));
    }
    accepted.ok()
}

/// Closing with unread input resets the connection, and a client that is still sending would lose its 413.
async fn close(mut stream: TlsStream<TcpStream>) {
    let _ = timeout(TICK, stream.shutdown()).await;
    let (mut stream, mut unwanted) = (stream.into_inner().0, vec![0; LARGEST_HEAD]);
    while matches!(timeout(2 * TICK, stream.read(&mut unwanted)).await, Ok(Ok(1..))) {}
}

/// Tells the clock when a request starts to arrive, and when its response has left.
struct Clocked<'a> {
    stream: &'a mut TlsStream<TcpStream>,
    clock: &'a Clock,
}

impl AsyncRead for Clocked<'_> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let read = ready!(Pin::new(&mut self.stream).poll_read(cx, buffer));
        self.clock.advance(&[Phase::New, Phase::Idle], Phase::ReadingHead);
        Poll::Ready(read)
    }
}

impl AsyncWrite for Clocked<'_> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let flushed = ready!(Pin::new(&mut self.stream).poll_flush(cx));
        self.clock.advance(&[Phase::Writing], Phase::Idle);
        Poll::Ready(flushed)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
