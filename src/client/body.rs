//! The body of a request or a response, streamed or in memory.

use bytes::Bytes;
use http::HeaderValue;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};

pub(crate) const JSON: HeaderValue = HeaderValue::from_static("application/json");
/// Far more than any one object that an API server stores.
const LARGEST_RESPONSE: usize = 16 << 20;

pub(crate) type Body = BoxBody<Bytes, hyper::Error>;

pub(crate) fn full(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed()
}

/// Reads a response that holds one object.
pub(crate) async fn read_response(body: impl hyper::body::Body<Error = hyper::Error>) -> Result<Bytes, String> {
    match Limited::new(body, LARGEST_RESPONSE).collect().await {
        Ok(all) => Ok(all.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err("the server's response is larger than 16 MiB".into()),
        Err(error) => Err(format!("the server's response is cut short: {error}")),
    }
}
