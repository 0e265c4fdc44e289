//! The commands that read and change the values in files.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use rand::distributions::{Alphanumeric, DistString};

use super::terminal::Terminal;
use super::verbs::{Command, NewValue, Place};
use crate::cli::Outcome;
use crate::report::count;
use crate::sealed::format::Format;
use crate::secrets::files::{Change, is_stdin};
use crate::secrets::session::{self, Address, Session};
use crate::secrets::{Failure, Observer, PLAINTEXT_LIMIT, Plaintext};

impl Command {
    pub(super) fn run(self, terminal: &Terminal) -> Outcome {
        let start = |keys: &[String], filename: Option<PathBuf>| {
            let mut session = Session::new(keys, terminal);
            session.filename = filename;
            Run { session, terminal }
        };
        match self {
            Command::Encrypt { paths, keys } => start(&keys.keys, paths.filename.clone()).encrypt(&paths.all()),
            Command::Decrypt { paths, in_place, .. } => {
                start(&[], paths.filename.clone()).decrypt(&paths.all(), in_place || !paths.file.is_empty())
            }
            Command::Set { place, value, keys } => start(&keys.keys, None).set(&place, &value),
            Command::Get(place) => start(&[], None).get(&place),
            Command::Unset(place) => start(&[], None).unset(&place),
            Command::Edit { file, secret, keys } => start(&keys.keys, None).edit(&file, secret.as_deref()),
            Command::Rekey { paths, keys } => start(&keys.keys, paths.filename.clone()).rekey(&paths.all()),
        }
    }
}

struct Run<'a> {
    session: Session<'a>,
    terminal: &'a Terminal,
}

impl Run<'_> {
    fn encrypt(mut self, paths: &[PathBuf]) -> Outcome {
        let changes = self.session.encrypt(paths)?;
        self.save(&changes, "encrypted", false)
    }

    fn decrypt(mut self, paths: &[PathBuf], in_place: bool) -> Outcome {
        let changes = self.session.decrypt(paths, in_place)?;
        if in_place {
            return self.save(&changes, "decrypted", true);
        }
        let mut text = Plaintext::default();
        for change in &changes {
            if !text.is_empty() {
                let separator = if text.ends_with(b"\n") { "---\n" } else { "\n---\n" };
                text.extend(separator.as_bytes());
            }
            text.extend(printed(change));
        }
        self.terminal.print(&text).map(|()| ExitCode::SUCCESS)
    }

    fn rekey(mut self, paths: &[PathBuf]) -> Outcome {
        let changes = self.session.rekey(paths)?;
        let has_values = changes.iter().any(|change| change.result.values > 0);
        if has_values {
            self.save(&changes, "rekeyed", false)?;
        }
        if let Some(dropped) = self.session.keys.dropped() {
            let advice = "who can still read the old values in git's history: change the secrets themselves too";
            self.terminal.note(&format!("removed {dropped}, {advice}"));
        }
        let problems = self.session.audit(paths)?;
        problems.iter().for_each(|problem| self.terminal.note(&format!("error: {problem}")));
        if !has_values {
            return Err("found no encrypted value to rekey; `ksp encrypt` encrypts plain ones".into());
        }
        Ok(ExitCode::from(u8::from(!problems.is_empty())))
    }

    fn set(mut self, place: &Place, options: &NewValue) -> Outcome {
        if !options.value.is_empty() {
            return Err(
                "the value comes from standard input or a prompt, so that it stays out of your shell's history".into(),
            );
        }
        if is_stdin(&place.file) {
            return Err("standard input is for the value, so name a file".into());
        }
        let slot = self.session.find(&place.address(), true)?;
        let is_new = slot.target.on_disk.is_none();
        let value = match options.generate {
            Some(length) => Alphanumeric.sample_string(&mut rand::rngs::OsRng, length.into()).into_bytes().into(),
            None => self.read_value(&slot.key, slot.target.file.format)?,
        };
        if value.trim_ascii().is_empty() && !options.allow_empty {
            return Err(
                "the value is empty: did the command before the pipe fail? If it is meant so, pass --allow-empty"
                    .into(),
            );
        }
        let changes = self.session.set(slot, &value)?;
        self.save(&changes, if is_new { "made the file, and encrypted" } else { "encrypted" }, false)
    }

    fn read_value(&self, key: &str, format: Format) -> Result<Plaintext, Failure> {
        let mut value = Plaintext::default();
        if std::io::stdin().is_terminal() {
            let ask = |prompt: String| rpassword::prompt_password(prompt).map(|text| Plaintext::new(text.into_bytes()));
            value = ask(format!("Value of {key}: "))?;
            return if value == ask("Once more: ".into())? { Ok(value) } else { Err("the two values differ".into()) };
        }
        let read = std::io::stdin().take(PLAINTEXT_LIMIT as u64 + 1).read_to_end(&mut value);
        read.map_err(|error| format!("cannot read standard input: {error}"))?;
        if format != Format::Whole
            && value.strip_suffix(b"\n").is_some_and(|line| !line.is_empty() && !line.contains(&b'\n'))
        {
            self.terminal
                .warn("the value ends with a line break, which is kept; `printf %s` adds none, where `echo` does");
        }
        Ok(value)
    }

    fn get(mut self, place: &Place) -> Outcome {
        let slot = self.session.find(&place.address(), false)?;
        self.terminal.print(&self.session.get(&slot)?).map(|()| ExitCode::SUCCESS)
    }

    fn unset(mut self, place: &Place) -> Outcome {
        let slot = self.session.find(&place.address(), false)?;
        let done = format!("removed {} from {}", slot.key, slot.target.path.display());
        let changes = self.session.unset(slot)?;
        self.write(&changes, false)?;
        self.terminal.note(&done);
        Ok(ExitCode::SUCCESS)
    }

    fn edit(mut self, file: &std::path::Path, secret: Option<&str>) -> Outcome {
        let changes = self.session.edit(file, secret)?;
        let saved =
            changes.iter().filter(|change| change.is_needed()).map(|change| change.target.path.to_string_lossy());
        let values = count(changes.iter().map(|change| change.result.values).sum(), "value");
        self.terminal.note(&match saved.collect::<Vec<_>>().join(", ").as_str() {
            "" => "nothing changed".into(),
            names => format!("saved {names}, with {values} encrypted anew{}", self.session.keys.used()),
        });
        Ok(ExitCode::SUCCESS)
    }

    /// Writes the files, and prints the result of standard input.
    fn write(&self, changes: &[Change], is_plain: bool) -> Result<(), Failure> {
        changes
            .iter()
            .filter(|change| change.target.is_stdin())
            .try_for_each(|change| self.terminal.print(printed(change)))?;
        session::save(changes, is_plain)
    }

    /// The same, and says what was done.
    fn save(&self, changes: &[Change], done: &str, is_plain: bool) -> Outcome {
        self.write(changes, is_plain)?;
        let values = count(changes.iter().map(|change| change.result.values).sum(), "value");
        self.terminal.note(&match changes.iter().filter(|change| change.is_needed()).count() {
            0 => format!("nothing to do in {}", count(changes.len(), "file")),
            changed => format!("{done} {values} in {}{}", count(changed, "file"), self.session.keys.used()),
        });
        Ok(ExitCode::SUCCESS)
    }
}

/// Text is printed as UTF-8, however its file was saved.
fn printed(change: &Change) -> &[u8] {
    let file = &change.result.file;
    if file.format == Format::Whole { &file.bytes } else { file.text.as_bytes() }
}

impl Place {
    fn address(&self) -> Address<'_> {
        Address { file: &self.file, key: self.key.as_deref(), secret: self.secret.as_deref() }
    }
}
