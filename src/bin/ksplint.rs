//! The `ksplint` program.

// With the unwinder linked in, a start has one library less to load. docs/measurements.md has the cost.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
#[allow(unsafe_code)]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    grow_heap_in_large_steps();
    ksp::cli::ksplint()
}

/// Left to itself, glibc grows a thread's heap by a system call for each page. docs/measurements.md has the cost.
#[allow(unsafe_code)]
fn grow_heap_in_large_steps() {
    // SAFETY: this only sets a number, and no other thread runs yet. Pages that are never touched take no memory.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20)
    };
}
