//! The `ksplint` program.

/// The allocator's share of a large check is given in docs/measurements.md.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ksp::cli::ksplint()
}
