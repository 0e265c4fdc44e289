//! A child process that has a time limit and ends with us.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Gives another time limit, in seconds.
const TIME_LIMIT_VARIABLE: &str = "KSP_CHILD_TIMEOUT";
/// The most that is read of each of a child's two outputs.
const OUTPUT_LIMIT: u64 = 512 << 20;

/// Why a program gave no answer. One that answers with a status other than 0 is no error here.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("{0} is not on PATH")]
    NotFound(String),
    #[error("{0} could not be run: {1}")]
    Io(String, io::Error),
    #[error("{0} was stopped after {1} s; {TIME_LIMIT_VARIABLE} sets this limit")]
    TimedOut(String, u64),
    #[error("{0} was stopped after {limit} MiB of output", limit = OUTPUT_LIMIT >> 20)]
    TooMuchOutput(String),
    #[error("{0} was killed by {1}")]
    Killed(String, String),
}

/// Runs `command` with `input` on its standard input, and collects what it prints.
pub(crate) fn run(command: &mut Command, input: &[u8]) -> Result<Output, ProcessError> {
    run_for(command, input, TIME_LIMIT)
}

/// The same, for work that needs another time limit than the usual one.
pub(crate) fn run_for(command: &mut Command, input: &[u8], limit: Duration) -> Result<Output, ProcessError> {
    let chosen = std::env::var(TIME_LIMIT_VARIABLE).ok().and_then(|seconds| seconds.parse::<u32>().ok());
    let limit = chosen.map_or(limit, |seconds| Duration::from_secs(seconds.into()));
    let program = command.get_program().to_string_lossy().into_owned();
    end_with_us(command);
    let outcome =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().and_then(|mut child| {
            let outcome = communicate(&mut child, input, Instant::now() + limit);
            if outcome.is_err() {
                // It may have ended by itself in the meantime.
                let _ = child.kill().and_then(|()| child.wait());
            }
            outcome
        });
    match outcome {
        Ok(output) => match output.status.signal() {
            Some(signal) => Err(ProcessError::Killed(program, signal_name(signal))),
            None => Ok(output),
        },
        Err(error) => Err(match error.kind() {
            io::ErrorKind::NotFound => ProcessError::NotFound(program),
            io::ErrorKind::TimedOut => ProcessError::TimedOut(program, limit.as_secs()),
            io::ErrorKind::FileTooLarge => ProcessError::TooMuchOutput(program),
            _ => ProcessError::Io(program, error),
        }),
    }
}

/// Each pipe has a thread, since a child may answer while it reads. None is joined: a grandchild could hold its pipe open.
fn communicate(child: &mut Child, input: &[u8], deadline: Instant) -> io::Result<Output> {
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        let input = input.to_vec();
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let [stdout, stderr] = [read_in_background(child.stdout.take()), read_in_background(child.stderr.take())];
    let receive = |pipe: Receiver<io::Result<Vec<u8>>>| {
        pipe.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .unwrap_or(Err(io::ErrorKind::TimedOut.into()))
    };
    let (stdout, stderr) = (receive(stdout)?, receive(stderr)?);
    // With its outputs closed, a child is all but always at its end.
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Output { status, stdout, stderr });
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    Err(io::ErrorKind::TimedOut.into())
}

fn read_in_background(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(match pipe.map_or(Ok(0), |pipe| pipe.take(OUTPUT_LIMIT + 1).read_to_end(&mut bytes)) {
            Ok(length) if length as u64 > OUTPUT_LIMIT => Err(io::ErrorKind::FileTooLarge.into()),
            outcome => outcome.map(|_| bytes),
        })
    });
    receiver
}

/// Has the kernel kill the child when the thread that waits for it ends, however that comes about.
#[cfg(target_os = "linux")]
fn end_with_us(command: &mut Command) {
    // SAFETY: between fork and exec the closure makes one system call, and touches no memory or lock.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        });
    }
}

/// Elsewhere the child ends when it next writes to its closed pipes.
#[cfg(not(target_os = "linux"))]
fn end_with_us(_: &mut Command) {}

fn signal_name(signal: i32) -> String {
    let name = match signal {
        libc::SIGHUP => "SIGHUP",
        libc::SIGINT => "SIGINT",
        libc::SIGQUIT => "SIGQUIT",
        libc::SIGILL => "SIGILL",
        libc::SIGABRT => "SIGABRT",
        libc::SIGBUS => "SIGBUS",
        libc::SIGFPE => "SIGFPE",
        libc::SIGKILL => "SIGKILL",
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGPIPE => "SIGPIPE",
        libc::SIGTERM => "SIGTERM",
        libc::SIGXCPU => "SIGXCPU",
        other => return format!("signal {other}"),
    };
    name.into()
}
