//! The `ksplint` program.

fn main() -> std::process::ExitCode {
    ksp::cli::ksplint()
}
