//! The two command lines. The binaries only call [`ksplint`] and `ksp`.

mod baseline;
mod build;
mod check;
mod explain;
#[cfg(feature = "ksp")]
mod ksp;
mod ksplint;
mod lsp;
mod options;
mod output;
mod progress;
mod pull;
#[cfg(feature = "ksp")]
mod secrets;
#[cfg(feature = "ksp")]
mod serve;

#[cfg(feature = "ksp")]
pub use ksp::ksp;
pub use ksplint::ksplint;

#[cfg(feature = "ksp")]
use output::{Outcome, complain, completions, print, run};
