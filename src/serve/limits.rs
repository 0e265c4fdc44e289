//! The limits that both servers share.

/// The most that either server reads into memory for one request.
pub(super) const LARGEST_BODY: usize = 16 << 20;
pub(super) const BODY_TOO_LARGE: &str = "the body is larger than 16 MiB";
