//! Bounds on the memory that all requests together can take.
//!
//! A small body needs no permission, since the number of connections bounds those, and so nothing that large or slow
//! requests do can keep an ordinary one from being read.

use std::sync::Arc;

use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::rejection::Rejection;
use crate::serve::limits::{BODY_TOO_LARGE, LARGEST_BODY};

const SMALL_BODY: usize = 64 << 10;
/// What the bodies that are not small may take together.
const BUFFERED: usize = 3 * LARGEST_BODY;
/// How many small reviews are judged at once. A larger one takes a turn for each small body that it could hold.
const TURNS: usize = 64;

pub(super) struct Budget {
    bytes: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

/// A body, which counts against the budget until it is dropped.
pub(super) struct Buffered {
    pub bytes: Vec<u8>,
    room: Option<OwnedSemaphorePermit>,
}

impl Buffered {
    pub fn is_small(&self) -> bool {
        self.room.is_none()
    }
}

impl Budget {
    pub fn new() -> Budget {
        Budget { bytes: Arc::new(Semaphore::new(BUFFERED)), turns: Arc::new(Semaphore::new(TURNS)) }
    }

    pub async fn read(&self, mut body: Incoming, deadline: Instant) -> Result<Buffered, Rejection> {
        let declared = body.size_hint().exact().map(|length| usize::try_from(length).unwrap_or(usize::MAX));
        let mut buffered = Buffered { bytes: Vec::new(), room: None };
        if let Some(length) = declared {
            self.make_room(&mut buffered, length, length, deadline).await?;
        }
        let late = |_| Rejection::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time");
        while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(late)? {
            let frame = frame.map_err(|_| Rejection::new(StatusCode::BAD_REQUEST, "the body is cut short"))?;
            let Some(data) = frame.data_ref() else { continue };
            let needed = buffered.bytes.len() + data.len();
            self.make_room(&mut buffered, needed, declared.unwrap_or(LARGEST_BODY), deadline).await?;
            buffered.bytes.extend_from_slice(data);
        }
        Ok(buffered)
    }

    /// Takes room for `at_most` bytes in one step: requests that each held a part could wait for each other for ever.
    async fn make_room(
        &self,
        buffered: &mut Buffered,
        needed: usize,
        at_most: usize,
        deadline: Instant,
    ) -> Result<(), Rejection> {
        if needed > LARGEST_BODY {
            return Err(Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, BODY_TOO_LARGE));
        }
        if needed > SMALL_BODY && buffered.is_small() {
            let room = timeout_at(deadline, self.bytes.clone().acquire_many_owned(at_most as u32)).await;
            let busy = || Rejection::new(StatusCode::SERVICE_UNAVAILABLE, "too many large reviews at once");
            buffered.room = Some(room.ok().and_then(Result::ok).ok_or_else(busy)?);
            buffered.bytes.reserve_exact(at_most - buffered.bytes.len());
        }
        Ok(())
    }

    /// Waits until the body may be parsed and judged, which takes many times its own size.
    pub async fn turn(&self, body: &Buffered) -> Option<OwnedSemaphorePermit> {
        // Just over half: the largest go one at a time, and still leave turns for the small.
        let turns = body.bytes.len().div_ceil(SMALL_BODY).clamp(1, TURNS / 2 + 1);
        self.turns.clone().acquire_many_owned(turns as u32).await.ok()
    }
}
