//! The Kubernetes API server's verdict offline, and encrypted Secrets in git.
//!
//! To judge an object, read it with [`Document::parse`], make a [`Request`] of it, and hand that to [`admit`] with a
//! [`Cluster`] that holds the CRDs, Namespaces and policies. The [`Verdict`] has the findings.
//!
//! With the default feature `ksp`, the module `secrets` decrypts Secrets, and `serve` runs validators of your own as
//! an admission webhook.

mod admission;
mod builders;
mod cache;
mod cel;
mod check;
pub mod cli;
#[cfg(feature = "ksp")]
mod client;
mod cluster;
mod config;
mod document;
mod files;
mod finding;
mod fix;
#[cfg(all(fuzzing, feature = "ksp"))]
pub mod fuzz;
mod go;
mod lsp;
mod merge;
mod process;
mod pull;
mod pulled;
mod report;
mod request;
mod rules;
mod schema;
mod sealed;
#[cfg(feature = "ksp")]
pub mod secrets;
#[cfg(feature = "ksp")]
pub mod serve;
mod sync;
mod threads;
mod version;
mod yaml;

pub use admission::admit;
pub use cluster::Cluster;
pub use document::{Document, FieldPath, Node, Value};
pub use finding::{Finding, Severity, Verdict};
pub use request::{Operation, Request, User};
pub use version::{UnknownVersion, Version};
pub use yaml::SyntaxError;
