//! The admission webhook.

mod budget;
mod connection;
mod handler;
mod metrics;
pub(super) mod registry;
mod rejection;
mod reload;
mod review;
pub(crate) mod server;
pub(crate) mod standard;
pub(super) mod validator;
