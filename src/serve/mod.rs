//! The admission webhook and the kubectl proxy.
