//! `ksplint pull`, against local git repositories and servers on loopback.

mod charts;
#[cfg(feature = "ksp")]
mod cluster;
mod projects;
mod stored;
mod world;
