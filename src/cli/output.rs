//! How a command prints, and how it ends.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::report::printable;

/// A command's exit status, or why the job could not be done, which is printed and gives status 2.
pub(super) type Outcome = Result<ExitCode, Box<dyn std::error::Error + Send + Sync>>;

pub(super) fn run(program: &'static str, command: impl FnOnce() -> Outcome) -> ExitCode {
    // A panic's own message may quote a manifest, so only its place is told. The YAML library's are expected and handled.
    std::panic::set_hook(Box::new(move |panic| {
        if let Some(place) = panic.location().filter(|place| !place.file().contains("libyaml-safer")) {
            complain(program, &format!("internal error at {place}"));
        }
    }));
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(command)) {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => complain(program, &error.to_string()),
        Err(_) => {}
    }
    ExitCode::from(2)
}

pub(super) fn complain(program: &str, message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{program}: {}", lines.join("\n"));
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

pub(super) fn completions(shell: clap_complete::Shell, mut command: clap::Command) -> Outcome {
    let (mut script, name) = (Vec::new(), command.get_name().to_owned());
    clap_complete::generate(shell, &mut command, name, &mut script);
    print(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
