//! Reading a kubeconfig as kubectl does, and talking to a cluster.

pub(crate) mod body;
mod connection;
mod credentials;
pub(crate) mod kubeconfig;
mod live;
pub(crate) mod loading;
mod network;
mod plugin;
mod pool;
pub(crate) mod tls;
mod transport;

pub(crate) use live::Live;
pub(crate) use pool::Pool;
pub(crate) use transport::Transport;
