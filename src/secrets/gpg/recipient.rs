//! Finding the public keys that a user names, and refusing those that must not be encrypted to.
//!
//! GnuPG judges every key, since it verifies the signatures that bind, expire and revoke its parts.

use std::fmt;
use std::path::Path;

use gpgme::{Context, ExportMode, Key, Subkey};
use tempfile::TempDir;

use super::{context, user_of};
use crate::sealed::key_file::{BadKeyFile, KeyFile};
use crate::sealed::packets::KeyId;
use crate::sealed::recipients::Source;

/// A public key that is fit to encrypt to.
#[derive(Clone)]
pub(crate) struct Recipient {
    /// The id of the subkey that is used.
    pub id: KeyId,
    /// The ids of the key and all its subkeys.
    pub all_ids: Vec<KeyId>,
    user: String,
    /// The packets of the key, perhaps among others.
    pub(super) packets: Vec<u8>,
}

impl Recipient {
    fn new(key: &Key, id: KeyId, packets: Vec<u8>) -> Recipient {
        Recipient {
            id,
            all_ids: key.subkeys().filter_map(|subkey| id_of(&subkey)).collect(),
            user: user_of(key),
            packets,
        }
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.id, self.user)
    }
}

/// Why a key is not used. The text completes "this value ...".
#[derive(Debug, thiserror::Error)]
#[error("cannot be encrypted to `{name}`: {reason}")]
pub(crate) struct RecipientError {
    name: String,
    reason: Reason,
}

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("it is neither a file nor a key in your keyring")]
    Unknown,
    #[error("it is ambiguous, so give the fingerprint of one of {}", .0.join(", "))]
    Ambiguous(Vec<String>),
    #[error("the key {key} {fault}")]
    Unfit { key: String, fault: &'static str },
    #[error("it is not a regular file")]
    NotRegular,
    #[error("the file {0}")]
    File(#[from] BadKeyFile),
    #[error("GnuPG does not accept a key in the file; it may be too new, or lack a signed user id")]
    Rejected,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{}", super::explain(*.0))]
    Gpg(#[from] gpgme::Error),
}

/// The keys that `source` stands for: one from the keyring, or all that a file holds.
pub(crate) fn resolve(source: &Source) -> Result<Vec<Recipient>, RecipientError> {
    let found = match source {
        Source::File(path) => from_file(path),
        Source::Keyring(id) => from_keyring(id).map(|recipient| vec![recipient]),
    };
    found.map_err(|reason| RecipientError { name: source.to_string(), reason })
}

fn from_file(path: &Path) -> Result<Vec<Recipient>, Reason> {
    if !path.metadata()?.is_file() && !crate::files::is_shell_pipe(path) {
        return Err(Reason::NotRegular);
    }
    let file = KeyFile::read(&std::fs::read(path)?)?;
    let mut scratch = Scratch::new()?;
    scratch.context.import(&file.bytes)?;
    let recipient = |ids: &[KeyId]| {
        let key = scratch.context.get_key(format!("0x{}", ids.first().ok_or(Reason::Rejected)?));
        let key = key.map_err(|_| Reason::Rejected)?;
        Ok(Recipient::new(&key, subkey_to_use(&key, None)?, file.bytes.clone()))
    };
    file.keys.iter().map(|key| &key.ids[..]).map(recipient).collect()
}

fn from_keyring(name: &str) -> Result<Recipient, Reason> {
    // GnuPG takes a bare address as a substring, so that ann@example.com would also find joann@example.com.
    let is_address = name.contains('@') && !name.contains(['<', ' ']) && !name.starts_with(['@', '*', '=']);
    let pattern = if is_address { format!("<{name}>") } else { name.to_owned() };
    let mut context = context(None)?;
    let mut keys: Vec<Key> = context.find_keys([pattern])?.collect::<Result<_, _>>()?;
    // An address often still names its owner's retired keys.
    if is_address && keys.iter().any(|key| subkey_to_use(key, None).is_ok()) {
        keys.retain(|key| subkey_to_use(key, None).is_ok());
    }
    let key = match &keys[..] {
        [] => return Err(Reason::Unknown),
        [key] => key,
        _ => return Err(Reason::Ambiguous(keys.iter().map(describe).collect())),
    };
    let exact = name.strip_suffix('!').map(|id| id.trim_start_matches("0x").to_ascii_uppercase());
    let id = subkey_to_use(key, exact.as_deref())?;
    let mut packets = Vec::new();
    context.export_keys([key], ExportMode::MINIMAL, &mut packets)?;
    Ok(Recipient::new(key, id, packets))
}

/// The newest usable subkey, as GnuPG would choose, or the one whose fingerprint ends with `exact`.
fn subkey_to_use(key: &Key, exact: Option<&str>) -> Result<KeyId, Reason> {
    let is_meant = |subkey: &Subkey| exact.is_none_or(|id| subkey.fingerprint().is_ok_and(|own| own.ends_with(id)));
    let candidates: Vec<Subkey> = key.subkeys().filter(|subkey| subkey.can_encrypt() && is_meant(subkey)).collect();
    let usable = candidates.iter().filter(|subkey| !subkey.is_bad()).max_by_key(|subkey| subkey.creation_time());
    let fault = match usable.and_then(id_of) {
        _ if key.is_revoked() => "is revoked",
        _ if key.is_expired() => "has expired",
        _ if key.is_bad() => "is disabled or invalid",
        Some(id) => return Ok(id),
        None if candidates.is_empty() => "can only sign: it has no subkey for encryption",
        None if candidates.iter().all(Subkey::is_revoked) => "has only a revoked subkey for encryption",
        None => "has only an expired subkey for encryption",
    };
    Err(Reason::Unfit { key: describe(key), fault })
}

fn id_of(subkey: &Subkey) -> Option<KeyId> {
    u64::from_str_radix(subkey.id().ok()?, 16).ok().map(KeyId)
}

fn describe(key: &Key) -> String {
    format!("{} ({})", key.fingerprint().unwrap_or_default(), user_of(key))
}

/// A keyring that lasts for one job, so that nothing is imported into the user's.
pub(super) struct Scratch {
    pub context: Context,
    _home: TempDir,
}

impl Scratch {
    pub fn new() -> gpgme::Result<Scratch> {
        let home = tempfile::Builder::new().prefix("ksp-keyring-").tempdir()?;
        let options = home.path().join("gpg.conf");
        // Public keys need no agent, and one that was started would outlive the folder.
        std::fs::write(options, "no-autostart\ntrust-model always\n")?;
        Ok(Scratch { context: context(Some(home.path()))?, _home: home })
    }
}
