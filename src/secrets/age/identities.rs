//! Finding the user's age identities: in `KSP_AGE_KEY_FILE`, or else where sops looks for them.

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use age::armor::ArmoredReader;
use age::ssh;

use super::prompt::{self, Prompt};
use crate::sealed::Reader;
use crate::secrets::scheme::Plaintext;

const KEY_FILE: &str = "KSP_AGE_KEY_FILE";

type Key = Box<dyn age::Identity + Send + Sync>;

#[derive(Default)]
pub(super) struct Identities {
    /// Those that ask the user for nothing.
    pub ready: Vec<Key>,
    /// Plugins may wait for a touch or a PIN, so they are tried later, and for one value at a time.
    pub plugins: Vec<Key>,
    pub locked: Vec<Locked>,
    /// Where they were looked for.
    pub searched: Vec<String>,
    /// Why some could not be read.
    pub problems: Vec<String>,
}

/// A file of identities under a passphrase, which is asked for once, when a value first needs it.
pub(super) struct Locked {
    name: String,
    content: LockedContent,
    unlocked: OnceLock<Result<Identities, String>>,
}

enum LockedContent {
    Age(Vec<u8>),
    Ssh(Box<ssh::EncryptedKey>, Option<Reader>),
}

fn setting(variable: &str) -> Option<OsString> {
    std::env::var_os(variable).filter(|value| !value.is_empty())
}

/// Whether the user has an identity that is there for age, as an ssh key need not be.
pub(in crate::secrets) fn has_identities() -> bool {
    let found = Identities::configured();
    !found.ready.is_empty() || !found.plugins.is_empty() || !found.locked.is_empty()
}

impl Identities {
    pub fn find() -> Identities {
        let mut all = Identities::configured();
        if setting(KEY_FILE).is_none() {
            // An ssh key that is there for ssh alone, and is of no use to age, is no problem.
            let (home, problems) = (std::env::home_dir().unwrap_or_default(), all.problems.len());
            let ssh_keys = [".ssh/id_ed25519", ".ssh/id_rsa"].map(|name| home.join(name));
            ssh_keys.into_iter().filter(|path| path.is_file()).for_each(|path| all.add_file(path));
            all.problems.truncate(problems);
        }
        all
    }

    fn configured() -> Identities {
        let mut all = Identities::default();
        if let Some(path) = setting(KEY_FILE) {
            all.add_file(path.into());
            return all;
        }
        if let Some(text) = setting("SOPS_AGE_KEY") {
            all.add("SOPS_AGE_KEY", text.as_encoded_bytes());
        }
        for variable in ["SOPS_AGE_KEY_FILE", "SOPS_AGE_SSH_PRIVATE_KEY_FILE"] {
            setting(variable).into_iter().for_each(|path| all.add_file(path.into()));
        }
        for variable in ["SOPS_AGE_KEY_CMD", "SOPS_AGE_SSH_PRIVATE_KEY_CMD"] {
            setting(variable).into_iter().for_each(|command| all.add_output(variable, command));
        }
        let home = std::env::home_dir().unwrap_or_default();
        let usual = home.join(if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" });
        let keys = setting("XDG_CONFIG_HOME").map_or(usual, PathBuf::from).join("sops/age/keys.txt");
        if keys.is_file() {
            all.add_file(keys);
        } else {
            all.searched.push(format!("{} (or set {KEY_FILE})", keys.display()));
        }
        all
    }

    fn add_file(&mut self, path: PathBuf) {
        match std::fs::read(&path).map(Plaintext::new) {
            Ok(content) => self.add(&path.display().to_string(), &content),
            Err(error) => self.problems.push(format!("cannot read {}: {error}", path.display())),
        }
    }

    fn add_output(&mut self, variable: &str, command: OsString) {
        match Command::new("sh").arg("-c").arg(command).stdin(Stdio::null()).stderr(Stdio::inherit()).output() {
            Ok(output) if output.status.success() => self.add(variable, &Plaintext::new(output.stdout)),
            _ => self.problems.push(format!("the command in {variable} failed")),
        }
    }

    fn add(&mut self, name: &str, content: &[u8]) {
        self.searched.push(name.to_owned());
        let lock = |content| Locked { name: name.to_owned(), content, unlocked: OnceLock::new() };
        let start = content.trim_ascii_start();
        if start.starts_with(b"age-encryption.org/") || start.starts_with(b"-----BEGIN AGE") {
            return self.locked.push(lock(LockedContent::Age(start.to_vec())));
        }
        if !start.starts_with(b"-----BEGIN") {
            return self.add_lines(name, content);
        }
        match ssh::Identity::from_buffer(start, None) {
            Ok(identity @ ssh::Identity::Unencrypted(_)) => self.ready.push(Box::new(identity)),
            Ok(ssh::Identity::Encrypted(key)) => {
                let public = ssh::Recipient::try_from(ssh::Identity::Encrypted(key.clone())).ok();
                let reader = public.map(|public| Reader::Age(crate::sealed::age::id(&public.to_string())));
                self.locked.push(lock(LockedContent::Ssh(Box::new(key), reader)));
            }
            _ => self.problems.push(format!("{name} is no ssh key of a kind that age takes")),
        }
    }

    /// Line by line, so that one plugin that is not installed does not cost the other identities.
    fn add_lines(&mut self, name: &str, content: &[u8]) {
        let text = zeroize::Zeroizing::new(crate::yaml::decode(content).text);
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with('#'));
        for (number, word) in lines.flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word))) {
            let list = if word.starts_with("AGE-PLUGIN-") { &mut self.plugins } else { &mut self.ready };
            match age::IdentityFile::from_buffer(word.as_bytes())
                .map(|file| file.with_callbacks(Prompt).into_identities())
            {
                Ok(Ok(keys)) => list.extend(keys),
                Ok(Err(_)) => self.problems.push(format!("the plugin for line {number} of {name} is not on PATH")),
                Err(_) => return self.problems.push(format!("line {number} of {name} is no age identity")),
            }
        }
    }
}

impl Locked {
    /// Whether it may open a value with these readers. Only an ssh key tells without its passphrase.
    pub fn may_be_among(&self, readers: &[Reader]) -> bool {
        !matches!(&self.content, LockedContent::Ssh(_, Some(reader)) if !readers.contains(reader))
    }

    pub fn unlock(&self) -> Result<&Identities, String> {
        let unlocked =
            self.unlocked.get_or_init(|| self.ask().map_err(|why| format!("cannot unlock {}: {why}", self.name)));
        unlocked.as_ref().map_err(Clone::clone)
    }

    fn ask(&self) -> Result<Identities, String> {
        let passphrase = prompt::passphrase(&format!("Passphrase for {}", self.name))?;
        let (mut identities, wrong) = (Identities::default(), |_| "the passphrase is wrong".to_owned());
        match &self.content {
            LockedContent::Ssh(key, _) => {
                identities.ready.push(Box::new(ssh::Identity::from(key.decrypt(passphrase).map_err(wrong)?)));
            }
            LockedContent::Age(bytes) => {
                let mut key = age::scrypt::Identity::new(passphrase);
                // The stock age's own bound. The crate's default depends on how busy the machine is.
                key.set_max_work_factor(22);
                let file = age::Decryptor::new(ArmoredReader::new(&bytes[..])).map_err(|_| "it is damaged")?;
                let mut content = Plaintext::default();
                let mut reader = file.decrypt(std::iter::once(&key as _)).map_err(wrong)?;
                reader.read_to_end(&mut content).map_err(|_| "it is damaged")?;
                identities.add(&self.name, &content);
            }
        }
        Ok(identities)
    }
}
