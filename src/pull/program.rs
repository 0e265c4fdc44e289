//! Running a program that fetches, on addresses that a repository has chosen.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use crate::process;
use crate::pulled::without_credentials;

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// The most that one source may take up, packed or unpacked.
pub(super) const SIZE_LIMIT: u64 = 256 << 20;

pub(super) fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", SIZE_LIMIT >> 20)
}

/// What `command` prints, or its complaint without any credentials.
pub(super) fn output_of(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, String> {
    limit_file_size(command);
    let output = match process::run_for(command, input, TIME_LIMIT) {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => output,
        Err(process::ProcessError::Killed(_, signal)) if signal == format!("signal {}", libc::SIGXFSZ) => {
            return Err(too_large());
        }
        Err(error) => return Err(error.to_string()),
    };
    let stderr = without_credentials(&String::from_utf8_lossy(&output.stderr));
    let is_cause = |line: &&str| ["fatal:", "error"].iter().any(|word| line.to_lowercase().starts_with(word));
    let cause = stderr.lines().find(is_cause).or(stderr.lines().rfind(|line| !line.trim().is_empty()));
    let cause: String = cause.unwrap_or("nothing").chars().take(400).collect();
    Err(format!("{} says: {cause}", command.get_program().display()))
}

/// Neither git nor helm has an option for this, so the kernel stops a download that does not end.
fn limit_file_size(command: &mut Command) {
    // SAFETY: between fork and exec the closure makes one system call, and touches no shared memory or lock.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(|| {
            // This fails only where the limit is lower already.
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: SIZE_LIMIT, rlim_max: SIZE_LIMIT });
            Ok(())
        });
    }
}

/// Refuses an address that is not plainly one of `schemes`, so that none is taken for an option or a helper program.
pub(super) fn check_address(url: &str, schemes: &[&str]) -> Result<(), String> {
    let has_odd_character = url.contains(|c: char| c.is_control() || c.is_whitespace() || "\"\\".contains(c));
    match url.split_once("://") {
        Some((scheme, rest)) if schemes.contains(&scheme) && !rest.starts_with('-') && !has_odd_character => Ok(()),
        _ => Err(format!("the address is not a plain URL that starts with {}://", schemes.join(":// or "))),
    }
}
