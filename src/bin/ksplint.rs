//! The Kubernetes API server's verdict on your manifests, offline.

fn main() -> std::process::ExitCode {
    ksp::cli::ksplint()
}
