//! The two command lines.

#[cfg(feature = "ksp")]
mod secrets;
#[cfg(feature = "ksp")]
mod serve;

/// A command's exit status, or why the job could not be done, which is printed and gives status 2.
type Outcome = Result<std::process::ExitCode, Box<dyn std::error::Error + Send + Sync>>;
