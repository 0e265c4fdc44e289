//! Work that must not hold up other requests.

use http::StatusCode;

use super::status::Refusal;

/// Runs work that takes long or may wait for a passphrase, on a thread of its own.
pub(super) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    let failed = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "an internal error stopped this request");
    tokio::task::spawn_blocking(work).await.map_err(failed)
}
