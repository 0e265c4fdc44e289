//! An HTTP error in place of a decision.

use http::StatusCode;

pub(super) struct Rejection {
    pub status: StatusCode,
    pub why: String,
}

impl Rejection {
    pub fn new(status: StatusCode, why: &str) -> Rejection {
        Rejection { status, why: why.to_owned() }
    }
}
