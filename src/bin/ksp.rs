//! Kubernetes Secrets that are kept GPG-encrypted in git.

fn main() -> std::process::ExitCode {
    ksp::cli::ksp()
}
