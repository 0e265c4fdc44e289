//! An admission webhook that runs your own validators.
//!
//! Put [`Validator`]s into a [`Registry`], and give that to a [`Webhook`]:
//!
//! ```no_run
#![doc = include_str!("../../examples/validator.rs")]
//! ```

mod limits;
mod listener;
pub(crate) mod log;
pub(crate) mod proxy;
pub(crate) mod rulebook;
mod text;
mod tls;
pub(crate) mod webhook;

pub use tls::{Certificate, CertificateError};
pub use webhook::registry::{Generation, InvalidKind, Registry};
pub use webhook::server::{Server, Webhook};
pub use webhook::validator::{Decision, ValidationError, Validator};
