//! An admission webhook that runs your own validators.
//!
//! Put [`Validator`]s into a [`Registry`], and give that to a [`Webhook`]:
//!
//! ```no_run
#![doc = include_str!("../../examples/validator.rs")]
//! ```

mod listener;
pub(crate) mod live;
pub(crate) mod log;
pub(crate) mod proxy;
pub(crate) mod rulebook;
mod tls;
pub(crate) mod webhook;

pub use tls::{Certificate, CertificateError};
pub use webhook::registry::{Generation, InvalidKind, Registry};
pub use webhook::validator::{Decision, ValidationError, Validator};
pub use webhook::{Server, Webhook};

/// The most that either server reads into memory for one request.
const LARGEST_BODY: usize = 16 << 20;
const BODY_TOO_LARGE: &str = "the body is larger than 16 MiB";

/// Text that is safe in a header and on a terminal.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
