//! `ksp gpg`: the commands that change the values in files.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use super::files::{self, Reach, Target};
use super::keys::{KeyOptions, Keys};
use super::terminal::{count, note, print};
use super::{Failure, edit};
use crate::cli::Outcome;
use crate::document::quoted;
use crate::secrets::gpg::{self, PLAINTEXT_LIMIT, Plaintext};
use crate::secrets::stored::{Format, Problem, Secret};
use crate::secrets::workflow::{Job, Rewritten};
use crate::secrets::{is_key, leftovers};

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
        #[arg(hide = true)]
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
  ksp gpg rekey prod/ --keys keys/ops.asc,keys/ci.asc")]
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
    pub fn run(self) -> Outcome {
        match self {
            Command::Encrypt { paths, keys } => encrypt(&paths.find(Reach::Configured)?, Keys::new(&keys)),
            Command::Decrypt { paths, in_place, .. } => {
                decrypt(&paths.find(Reach::Configured)?, in_place || !paths.file.is_empty())
            }
            Command::Set { value, .. } if !value.is_empty() => {
                Err("the value comes from standard input or a prompt, so that it stays out of your shell's history"
                    .into())
            }
            Command::Set { place, keys, .. } => set(&place, Keys::new(&keys)),
            Command::Get(place) => get(&place),
            Command::Edit { file, keys } => edit::run(&files::open(&file)?, Keys::new(&keys)),
            Command::Rekey { paths, keys } => rekey(&paths.find(Reach::Encrypted)?, Keys::new(&keys)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Paths {
    fn find(&self, reach: Reach) -> Result<Vec<Target>, Failure> {
        files::find(if self.file.is_empty() { &self.paths } else { &self.file }, reach)
    }
}

/// Runs an operation on every file, in memory.
fn rewrite_all(
    targets: &[Target],
    keys: &mut Keys,
    verb: &'static str,
    job: impl Fn(Job) -> Result<Rewritten, Problem>,
) -> Result<Vec<Rewritten>, Failure> {
    let rewrite = |(index, target)| {
        keys.progress.start(&format!("{verb} file"), index, targets.len());
        keys.work(target, &job)
    };
    let results = targets.iter().enumerate().map(rewrite).collect();
    keys.progress.clear();
    results
}

/// Writes the results, and says what was done.
fn save(targets: &[Target], results: &[Rewritten], keys: &Keys, verb: &str) -> Result<(), Failure> {
    let changed = files::save(targets.iter().zip(results.iter().map(|result| &result.file)))?;
    let values = count(results.iter().map(|result| result.values).sum(), "value");
    let recipients = keys.used.values().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let to = if recipients.is_empty() { "" } else { " to " };
    note(match changed {
        0 => format!("nothing to do in {}", count(targets.len(), "file")),
        _ => format!("{verb} {values} in {}{to}{recipients}", count(changed, "file")),
    });
    Ok(())
}

/// Tells of what encrypting could not make safe.
pub(super) fn warn_of_leftovers(target: &Target, result: &Rewritten) {
    for problem in leftovers::find(&target.file, &result.file) {
        note(format!("warning: {}", target.blame(&problem)));
    }
    if target.has_hard_links() && result.values > 0 {
        note(format!("warning: {} has another hard link, which keeps the old content", target.path.display()));
    }
}

fn encrypt(targets: &[Target], mut keys: Keys) -> Result<(), Failure> {
    let results = rewrite_all(targets, &mut keys, "encrypting", |job| job.encrypt())?;
    targets.iter().zip(&results).for_each(|(target, result)| warn_of_leftovers(target, result));
    save(targets, &results, &keys, "encrypted")
}

fn decrypt(targets: &[Target], in_place: bool) -> Result<(), Failure> {
    let mut keys = Keys::new(&KeyOptions::default());
    let results = rewrite_all(targets, &mut keys, "decrypting", |job| job.decrypt(in_place))?;
    if in_place {
        return save(targets, &results, &keys, "decrypted");
    }
    if targets.len() > 1 && targets.iter().any(|target| target.file.format != Format::Manifests) {
        return Err("a .env or flat JSON file cannot be printed along with other files; name one, or pass -i".into());
    }
    let mut text = String::new();
    for result in &results {
        if !text.is_empty() {
            text.push_str(if text.ends_with('\n') { "---\n" } else { "\n---\n" });
        }
        text.push_str(&result.file.text);
    }
    print(text.as_bytes())
}

fn rekey(targets: &[Target], mut keys: Keys) -> Result<(), Failure> {
    let results = rewrite_all(targets, &mut keys, "rekeying", |job| job.rekey())?;
    if results.iter().all(|result| result.values == 0) {
        return Err("found no encrypted value to rekey; `ksp gpg encrypt` encrypts plain ones".into());
    }
    save(targets, &results, &keys, "rekeyed")?;
    if !keys.dropped.is_empty() {
        note(format!(
            "removed {}, who can still read the old values in git's history: change the secrets themselves too",
            gpg::Readers::look_up(None, keys.dropped.iter().copied()),
        ));
    }
    Ok(())
}

impl Place {
    fn secret<'a>(&self, target: &'a Target) -> Result<&'a Secret, Failure> {
        let secrets = &target.file.secrets;
        let is_meant = |secret: &&Secret| {
            self.secret.as_ref().is_none_or(|name| super::is_named(name, &secret.namespace, &secret.name))
        };
        let message = match secrets.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [secret] => match &secret.managed_by {
                None => return Ok(secret),
                Some(manager) => format!("this Secret's values are managed by {manager}"),
            },
            _ if target.file.format != Format::Manifests => "this file holds no Secret, so leave out --secret".into(),
            _ => {
                let names = secrets.iter().map(|secret| super::full_name(&secret.namespace, &secret.name));
                format!("name one of its Secrets with --secret: {}", names.collect::<Vec<_>>().join(", "))
            }
        };
        Err(target.blame(&Problem::new(None, message)).into())
    }
}

fn set(place: &Place, mut keys: Keys) -> Result<(), Failure> {
    let key = place.key.as_str();
    if !is_key(key) {
        // Whoever writes `KEY=value` has typed a secret.
        let shown = quoted(key.split_inclusive('=').next().unwrap_or(key));
        return Err(
            format!("{shown} cannot be a key: a Secret's keys have only letters, digits, `-`, `_` and `.`").into()
        );
    }
    if files::is_stdin(&place.file) {
        return Err("standard input is for the value, so name a file".into());
    }
    let target = files::open(&place.file)?;
    let secret = place.secret(&target)?;
    // Before the prompt, so that nobody types a value in vain.
    keys.recipients(&target, secret).map_err(|error| target.blame(&secret.problem(key, secret.line, error)))?;
    let value = read_value(key)?;
    let result = keys.work(&target, |job| job.set(secret, key, &value))?;
    warn_of_leftovers(&target, &result);
    save(&[target], &[result], &keys, "encrypted")
}

fn read_value(key: &str) -> Result<Plaintext, Failure> {
    let mut value = Plaintext::default();
    if std::io::stdin().is_terminal() {
        let ask = |prompt: String| rpassword::prompt_password(prompt).map(|text| Plaintext::new(text.into_bytes()));
        value = ask(format!("Value of {key}: "))?;
        return if value == ask("Once more: ".into())? { Ok(value) } else { Err("the two values differ".into()) };
    }
    std::io::stdin().take(PLAINTEXT_LIMIT as u64 + 1).read_to_end(&mut value)?;
    if value.is_empty() {
        note("warning: the value is empty");
    } else if value.iter().position(|&byte| byte == b'\n') == Some(value.len() - 1) {
        note("warning: the value ends with a line break, which is kept; `printf %s` adds none, where `echo` does");
    }
    Ok(value)
}

fn get(place: &Place) -> Result<(), Failure> {
    let target = files::open(&place.file)?;
    let secret = place.secret(&target)?;
    let entry = secret.entries.iter().find(|entry| entry.key == place.key);
    let entry = entry.ok_or_else(|| target.blame(&secret.problem(&place.key, secret.line, "is not there")))?;
    print(&Keys::new(&KeyOptions::default()).work(&target, |mut job| job.plaintext(secret, entry))?)
}
