//! The `ksplint` program.

fn main() -> std::process::ExitCode {
    grow_heap_in_large_steps();
    ksp::cli::ksplint()
}

/// Has glibc reserve address space in large steps. By itself it grows a thread's heap a page at a time, and each step
/// stalls the other threads' page faults. Memory is still only used where it is touched.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn grow_heap_in_large_steps() {
    const STEP_BYTES: libc::c_int = 64 << 20;
    // SAFETY: `mallopt` takes two integers, and locks the allocator while it changes the setting.
    #[allow(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, STEP_BYTES);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn grow_heap_in_large_steps() {}
