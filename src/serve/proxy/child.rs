//! The one command that `ksp serve proxy -- COMMAND` runs.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode};

use signal_hook::consts::{SIGCHLD, SIGINT};
use signal_hook::iterator::Signals;

use super::caller::COMMAND_HEADERS;
use crate::secrets::Failure;

/// A shell adds this to the number of the signal that has ended a command.
const ENDED_BY_SIGNAL: i32 = 128;
const HELM_SERVER: &str = "HELM_KUBEAPISERVER";

/// Refuses a command that would go round the proxy, and so store ciphertext.
pub(crate) fn check(command: &[OsString]) -> Result<(), String> {
    // What follows a further `--` is not the command's own, as in `kubectl exec`.
    let words: Vec<_> = command.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--").collect();
    let has_flag = |flag: &&str| words.iter().any(|word| word.split('=').next() == Some(flag));
    let refusal =
        |cause: &str, advice: &str| Err(format!("with {cause} the command would not go through the proxy: {advice}"));
    if has_flag(&"--kubeconfig") {
        return refusal("--kubeconfig", "put that flag before the `--`");
    }
    let program = command.first().and_then(|program| Path::new(program).file_name()?.to_str());
    let other_server = match program {
        Some("kubectl") => ["--server", "-s"].into_iter().find(has_flag),
        Some("helm") if std::env::var_os(HELM_SERVER).is_some_and(|url| !url.is_empty()) => Some(HELM_SERVER),
        Some("helm") => Some("--kube-apiserver").filter(has_flag),
        _ => None,
    };
    other_server.map_or(Ok(()), |cause| refusal(cause, "put the server into a kubeconfig"))
}

/// Runs the command to its end. A signal is its to handle, and the proxy stays up for as long as that takes.
pub(crate) fn run(command: &[OsString], kubeconfig: &Path, mut signals: Signals) -> Result<ExitCode, Failure> {
    let [program, arguments @ ..] = command else { return Ok(ExitCode::SUCCESS) };
    signals.add_signal(SIGCHLD)?;
    let child = Command::new(program).args(arguments).env("KUBECONFIG", kubeconfig).env_remove(COMMAND_HEADERS).spawn();
    let mut child = child.map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    let has_terminal = std::io::stdin().is_terminal() || std::io::stderr().is_terminal();
    loop {
        if let Some(status) = child.try_wait()? {
            let code = status.code().or(status.signal().map(|signal| ENDED_BY_SIGNAL + signal)).unwrap_or(1);
            return Ok(ExitCode::from(code as u8));
        }
        // A terminal has sent its Ctrl-C to the command too, and a second one often means "do not clean up".
        for signal in signals.wait().filter(|&signal| signal != SIGCHLD && !(signal == SIGINT && has_terminal)) {
            pass_on(signal, &child);
        }
    }
}

#[allow(unsafe_code)]
fn pass_on(signal: i32, child: &Child) {
    // SAFETY: `kill` touches no memory. The child has not been waited for, so the id is still its own.
    unsafe { libc::kill(child.id() as libc::pid_t, signal) };
}
