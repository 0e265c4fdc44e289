//! From the names of recipients to keys that values can be encrypted to.

use std::fmt;
use std::time::{Duration, SystemTime};

use super::run::Failure;
use super::scheme::Encrypt;
use super::{age, gpg};
use crate::sealed::key_file::RecipientsFile;
use crate::sealed::recipients::Source;
use crate::sealed::team::Member;
use crate::sealed::{Reader, Scheme};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// How long before a key expires its users are told.
const NOTICE: Duration = DAY.saturating_mul(30);

#[derive(Clone)]
pub(super) enum Recipient {
    Gpg(gpg::Recipient),
    Age(age::Recipient),
}

impl Recipient {
    /// The keys that `source` stands for. The error completes "this value ...".
    pub fn resolve(source: &Source) -> Result<Vec<Recipient>, String> {
        let of_age = |text: &String| Ok(Recipient::Age(age::Recipient::parse(text)?));
        let resolve = || -> Result<Vec<Recipient>, Failure> {
            match source {
                Source::Age(text) => Ok(vec![of_age(text)?]),
                Source::Keyring(name) => Ok(vec![Recipient::Gpg(gpg::from_keyring(name)?)]),
                Source::File(path) if !path.metadata()?.is_file() && !crate::files::is_shell_pipe(path) => {
                    Err("it is not a regular file".into())
                }
                Source::File(path) => match RecipientsFile::read(&std::fs::read(path)?) {
                    Ok(RecipientsFile::Gpg(file)) => {
                        Ok(gpg::from_file(&file)?.into_iter().map(Recipient::Gpg).collect())
                    }
                    Ok(RecipientsFile::Age(lines)) => lines.iter().map(of_age).collect(),
                    Err(error) => Err(format!("the file {error}").into()),
                },
            }
        };
        resolve().map_err(|reason| format!("cannot be encrypted to `{source}`: {reason}"))
    }

    pub fn scheme(&self) -> Scheme {
        match self {
            Recipient::Gpg(_) => Scheme::Gpg,
            Recipient::Age(_) => Scheme::Age,
        }
    }

    /// What a message that is encrypted now calls this recipient by.
    pub fn id(&self) -> Reader {
        match self {
            Recipient::Gpg(key) => key.used_ids.first().map_or(Reader::Unnamed, |id| Reader::Gpg(*id)),
            Recipient::Age(key) => Reader::Age(crate::sealed::age::id(&key.text)),
        }
    }

    pub fn member(&self) -> Member {
        match self {
            Recipient::Gpg(key) => {
                Member { name: key.user.clone(), readers: key.all_ids.iter().copied().map(Reader::Gpg).collect() }
            }
            Recipient::Age(key) => Member::of_age(&key.text),
        }
    }

    /// A warning, if the key expires soon. From then on, nothing on its paths can be encrypted.
    pub fn expiry_warning(&self) -> Option<String> {
        let Recipient::Gpg(key) = self else { return None };
        let left = key.expires?.duration_since(SystemTime::now()).ok().filter(|left| *left <= NOTICE)?;
        let days = crate::report::count(left.as_secs().div_ceil(DAY.as_secs()) as usize, "day");
        Some(format!("the key {self} expires within {days}; its owner should extend it, and export it again"))
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Recipient::Gpg(key) => write!(formatter, "{} ({})", self.id(), key.user),
            Recipient::Age(_) => formatter.write_str(&self.member().name),
        }
    }
}

/// The one scheme that all of `recipients` have.
pub(super) fn scheme_of(recipients: &[Recipient]) -> Result<Scheme, Failure> {
    let scheme = recipients.first().ok_or("has no recipients")?.scheme();
    if recipients.iter().any(|recipient| recipient.scheme() != scheme) {
        return Err("has both GPG and age recipients, and one value cannot be encrypted to both".into());
    }
    Ok(scheme)
}

pub(super) fn encryptor(recipients: &[Recipient]) -> Result<Box<dyn Encrypt>, Failure> {
    let (mut gpg_keys, mut age_keys) = (Vec::new(), Vec::new());
    for recipient in recipients {
        match recipient {
            Recipient::Gpg(key) => gpg_keys.push(key),
            Recipient::Age(key) => age_keys.push(key.clone()),
        }
    }
    Ok(match scheme_of(recipients)? {
        Scheme::Gpg => Box::new(gpg::Encryptor::new(&gpg_keys)?),
        Scheme::Age => Box::new(age::Encryptor(age_keys)),
    })
}
