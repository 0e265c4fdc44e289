//! Asking the user, on behalf of a locked identity or a plugin. Standard input is never read: it may hold manifests.

use std::io::{BufRead, BufReader, Write};

use age::secrecy::SecretString;

use crate::report::printable;

const PASSPHRASE_FILE: &str = "KSP_AGE_PASSPHRASE_FILE";

/// The first line of the file that `KSP_AGE_PASSPHRASE_FILE` names, or else what the user types.
pub(super) fn passphrase(question: &str) -> Result<SecretString, String> {
    let Some(path) = std::env::var_os(PASSPHRASE_FILE).filter(|path| !path.is_empty()) else {
        let typed = rpassword::prompt_password(format!("{}: ", printable(question)));
        return typed.map(Into::into).map_err(|_| format!("there is no terminal to ask on, so set {PASSPHRASE_FILE}"));
    };
    let text = std::fs::read_to_string(&path).map(zeroize::Zeroizing::new);
    let text = text.map_err(|error| format!("cannot read {PASSPHRASE_FILE}={}: {error}", path.display()))?;
    Ok(text.lines().next().unwrap_or_default().into())
}

/// What a plugin talks to the user through.
#[derive(Clone)]
pub(super) struct Prompt;

impl age::Callbacks for Prompt {
    fn display_message(&self, message: &str) {
        writeln!(std::io::stderr(), "{}", printable(message)).ok();
    }

    fn confirm(&self, message: &str, yes: &str, no: Option<&str>) -> Option<bool> {
        let answer = self.request_public_string(&format!("{message} (y: {yes}, n: {})", no.unwrap_or("no")))?;
        Some(answer.starts_with(['y', 'Y']))
    }

    fn request_public_string(&self, question: &str) -> Option<String> {
        let mut terminal = std::fs::File::options().read(true).write(true).open("/dev/tty").ok()?;
        write!(terminal, "{} ", printable(question)).ok()?;
        BufReader::new(terminal).lines().next()?.ok()
    }

    fn request_passphrase(&self, question: &str) -> Option<SecretString> {
        passphrase(question).ok()
    }
}
