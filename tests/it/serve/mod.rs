//! The webhook and the proxy.
