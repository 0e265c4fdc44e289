//! `ksp gpg`: the commands that change the values in files.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::Terminal;
use crate::cli::Outcome;
use crate::document::quoted;
use crate::report::count;
use crate::secrets::files::{self, Reach, Target, unreached};
use crate::secrets::gpg::{PLAINTEXT_LIMIT, Plaintext};
use crate::secrets::keys::Keys;
use crate::secrets::names::{is_key, without_value};
use crate::secrets::stored::{Format, Stored};
use crate::secrets::workflow::Rewritten;
use crate::secrets::{Failure, Observer, edit};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Encrypt the values of Secret manifests, .env files and flat JSON files, in place
    ///
    /// Values that are encrypted already stay as they are. In a folder, only Secret manifests are touched, and the
    /// other files that .ksp.yaml names.
    #[command(
        visible_alias = "e",
        after_help = "\
Examples:
  ksp gpg encrypt db.yaml --keys keys/ops.asc --keys ann@example.com
  ksp gpg encrypt prod/                  # to the recipients in .ksp.yaml
  kubectl create secret tls web --cert c.pem --key k.pem --dry-run=client -o yaml \\
    | ksp gpg encrypt - --keys keys/ops.asc > web.yaml"
    )]
    Encrypt {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        keys: KeyOptions,
    },
    /// Print files with their values decrypted
    #[command(visible_alias = "d")]
    Decrypt {
        #[command(flatten)]
        paths: Paths,
        /// Write the plaintext into the files
        #[arg(short, long)]
        in_place: bool,
        /// Has no use here, and is accepted as the Go ksp did
        #[arg(short, long, hide = true)]
        keys: Vec<String>,
    },
    /// Add or replace one value, with public keys only
    ///
    /// The value is all of standard input, byte for byte. On a terminal it is asked for, and not shown.
    #[command(after_help = "\
Examples:
  ksp gpg set db.yaml password
  ksp gpg set web.yaml tls.key < key.pem
  printf %s \"$TOKEN\" | ksp gpg set all.yaml token --secret ci")]
    Set {
        #[command(flatten)]
        place: Place,
        /// Taken only to be refused, since clap would repeat the secret in its message.
        #[arg(hide = true, allow_hyphen_values = true)]
        value: Vec<std::ffi::OsString>,
        #[command(flatten)]
        keys: KeyOptions,
    },
    /// Print one value, byte for byte
    Get(Place),
    /// Edit a file's values in $VISUAL or $EDITOR, and encrypt again only those that changed
    Edit {
        /// A Secret manifest, a .env file or a flat JSON file
        file: PathBuf,
        #[command(flatten)]
        keys: KeyOptions,
    },
    /// Encrypt every value again, to today's recipients and under a fresh session key
    #[command(after_help = "\
Examples:
  ksp gpg rekey                          # after changing the recipients in .ksp.yaml
  ksp gpg rekey prod/ --keys keys/ops.asc,keys/ci.asc

Exit status: 1 if ciphertext that ksp cannot rewrite is left with other recipients.")]
    Rekey {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        keys: KeyOptions,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct Paths {
    /// Files and folders, or `-` to read standard input and print the result [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A file to change in place, as the Go ksp took it
    #[arg(short, long, value_name = "FILE", conflicts_with = "paths")]
    file: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct KeyOptions {
    /// Who can read the values: a public key file, or an id in your keyring. Repeat it, or separate with commas
    ///
    /// Without it, the recipients that .ksp.yaml gives for the file count, or else those of its other values.
    #[arg(short, long, env = "KSP_GPG_KEYS", value_name = "ID_OR_KEY_FILE", value_delimiter = ',')]
    keys: Vec<String>,
}

/// One value of a file.
#[derive(clap::Args)]
pub(in crate::cli) struct Place {
    /// A Secret manifest, a .env file or a flat JSON file
    file: PathBuf,
    /// The value's key
    key: String,
    /// Which Secret, if the file has several
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    secret: Option<String>,
}

impl Command {
    pub(super) fn run(self, terminal: &Terminal) -> Outcome {
        let run = |keys: &[String]| Run { keys: Keys::new(keys, terminal), terminal };
        match self {
            Command::Encrypt { paths, keys } => run(&keys.keys).encrypt(&paths.all()),
            Command::Decrypt { paths, in_place, .. } => {
                run(&[]).decrypt(&paths.all(), in_place || !paths.file.is_empty())
            }
            Command::Set { value, .. } if !value.is_empty() => {
                Err("the value comes from standard input or a prompt, so that it stays out of your shell's history"
                    .into())
            }
            Command::Set { place, keys, .. } => run(&keys.keys).set(&place),
            Command::Get(place) => run(&[]).get(&place),
            Command::Edit { file, keys } => run(&keys.keys).edit(&file),
            Command::Rekey { paths, keys } => run(&keys.keys).rekey(&paths.all()),
        }
    }
}

impl Paths {
    fn all(&self) -> Vec<PathBuf> {
        let given = [&self.paths[..], &self.file].concat();
        if given.is_empty() { vec![".".into()] } else { given }
    }
}

struct Run<'a> {
    keys: Keys<'a>,
    terminal: &'a Terminal,
}

impl Run<'_> {
    fn encrypt(mut self, paths: &[PathBuf]) -> Outcome {
        let targets = files::find(paths, Reach::Configured, self.terminal)?;
        let results = self.keys.rewrite_all(&targets, "encrypting file", |job| job.encrypt())?;
        for (target, result) in targets.iter().zip(&results) {
            target.warn_of_leftovers(&target.file, result, self.terminal);
        }
        self.save(&targets, &results, "encrypted")
    }

    fn decrypt(mut self, paths: &[PathBuf], in_place: bool) -> Outcome {
        let targets = files::find(paths, Reach::Configured, self.terminal)?;
        if !in_place && targets.len() > 1 && targets.iter().any(|target| target.file.format != Format::Manifests) {
            return Err(
                "a .env or flat JSON file cannot be printed along with other files; name one, or pass -i".into()
            );
        }
        let results = self.keys.rewrite_all(&targets, "decrypting file", |job| job.decrypt(in_place))?;
        if in_place {
            return self.save(&targets, &results, "decrypted");
        }
        let mut text = String::new();
        for result in &results {
            if !text.is_empty() {
                text.push_str(if text.ends_with('\n') { "---\n" } else { "\n---\n" });
            }
            text.push_str(&result.file.text);
        }
        self.print(text.as_bytes())
    }

    fn rekey(mut self, paths: &[PathBuf]) -> Outcome {
        let targets = files::find(paths, Reach::Encrypted, self.terminal)?;
        let results = self.keys.rewrite_all(&targets, "rekeying file", |job| job.rekey())?;
        let unreached = unreached::find(paths, with_content(&targets, &results))?;
        unreached.iter().for_each(|file| self.terminal.warn(&file.to_string()));
        if results.iter().all(|result| result.values == 0) {
            return Err("found no encrypted value to rekey; `ksp gpg encrypt` encrypts plain ones".into());
        }
        self.save(&targets, &results, "rekeyed")?;
        if let Some(dropped) = self.keys.dropped() {
            let advice = "who can still read the old values in git's history: change the secrets themselves too";
            self.terminal.note(&format!("removed {dropped}, {advice}"));
        }
        Ok(ExitCode::from(u8::from(unreached.iter().any(|file| file.is_outdated))))
    }

    fn set(mut self, place: &Place) -> Outcome {
        let key = place.key()?;
        if files::is_stdin(&place.file) {
            return Err("standard input is for the value, so name a file".into());
        }
        let target = files::open(&place.file, self.terminal)?;
        let secret = target.secret(place.secret.as_deref())?;
        // Before the prompt, so that nobody types a value in vain.
        self.keys
            .recipients(&target, secret)
            .map_err(|error| target.blame(&secret.problem(key, secret.line, error)))?;
        let value = self.read_value(key)?;
        let result = self.keys.rewrite(&target, |job| job.set(secret, key, &value))?;
        target.warn_of_leftovers(&target.file, &result, self.terminal);
        self.save(&[target], &[result], "encrypted")
    }

    fn read_value(&self, key: &str) -> Result<Plaintext, Failure> {
        let mut value = Plaintext::default();
        if std::io::stdin().is_terminal() {
            let ask = |prompt: String| rpassword::prompt_password(prompt).map(|text| Plaintext::new(text.into_bytes()));
            value = ask(format!("Value of {key}: "))?;
            return if value == ask("Once more: ".into())? { Ok(value) } else { Err("the two values differ".into()) };
        }
        let read = std::io::stdin().take(PLAINTEXT_LIMIT as u64 + 1).read_to_end(&mut value);
        read.map_err(|error| format!("cannot read standard input: {error}"))?;
        if value.is_empty() {
            self.terminal.warn("the value is empty");
        } else if value.strip_suffix(b"\n").is_some_and(|line| !line.contains(&b'\n')) {
            self.terminal
                .warn("the value ends with a line break, which is kept; `printf %s` adds none, where `echo` does");
        }
        Ok(value)
    }

    fn get(mut self, place: &Place) -> Outcome {
        let target = files::open(&place.file, self.terminal)?;
        let secret = target.secret(place.secret.as_deref())?;
        let value = self.keys.work(&target, |job| job.get(secret, &place.key))?;
        self.print(&value)
    }

    fn edit(mut self, file: &Path) -> Outcome {
        let target = files::open(file, self.terminal)?;
        self.terminal.note(&match edit::run(&target, &mut self.keys, self.terminal)? {
            None => "nothing changed".into(),
            Some(values) => {
                format!("saved {}, with {} encrypted anew{}", file.display(), count(values, "value"), self.recipients())
            }
        });
        Ok(ExitCode::SUCCESS)
    }

    fn print(&self, bytes: &[u8]) -> Outcome {
        self.terminal.print(bytes).map(|()| ExitCode::SUCCESS)
    }

    /// Writes the results, prints that of standard input, and says what was done.
    fn save(&self, targets: &[Target], results: &[Rewritten], done: &str) -> Outcome {
        for (_, new) in with_content(targets, results).filter(|(target, _)| files::is_stdin(&target.path)) {
            self.terminal.print(new.text.as_bytes())?;
        }
        let values = count(results.iter().map(|result| result.values).sum(), "value");
        self.terminal.note(&match files::save(with_content(targets, results))? {
            0 => format!("nothing to do in {}", count(targets.len(), "file")),
            changed => format!("{done} {values} in {}{}", count(changed, "file"), self.recipients()),
        });
        Ok(ExitCode::SUCCESS)
    }

    /// Such as " to 0123456789ABCDEF (Ann)", if anything was encrypted.
    fn recipients(&self) -> String {
        let names: Vec<String> = self.keys.used().map(ToString::to_string).collect();
        if names.is_empty() { String::new() } else { format!(" to {}", names.join(", ")) }
    }
}

fn with_content<'a>(targets: &'a [Target], results: &'a [Rewritten]) -> impl Iterator<Item = (&'a Target, &'a Stored)> {
    targets.iter().zip(results.iter().map(|result| &result.file))
}

impl Place {
    /// The key, if a Secret can have it.
    fn key(&self) -> Result<&str, String> {
        if is_key(&self.key) {
            return Ok(&self.key);
        }
        let shown = quoted(without_value(&self.key));
        Err(format!("{shown} cannot be a key: a Secret's keys have only letters, digits, `-`, `_` and `.`"))
    }
}
