//! Finding the public keys that a user names, and refusing those that must not be encrypted to.
//!
//! GnuPG judges every key, since it verifies the signatures that bind, expire and revoke its parts.

use std::cmp::Reverse;
use std::time::SystemTime;

use gpgme::{Context, ExportMode, Key, Subkey};
use pgp::composed::{Deserializable, SignedPublicKey, SignedPublicSubKey};
use pgp::types::KeyDetails;

use super::engine::{Scratch, context, explain, user_of};
use crate::sealed::key_file::KeyFile;
use crate::sealed::packets::KeyId;

/// A public key that is fit to encrypt to.
#[derive(Clone)]
pub(in crate::secrets) struct Recipient {
    /// The subkey that is used, and then the key's additional decryption subkeys.
    pub used_ids: Vec<KeyId>,
    /// The ids of the key and all its subkeys.
    pub all_ids: Vec<KeyId>,
    pub user: String,
    /// When the key, or the subkey that is used, expires.
    pub expires: Option<SystemTime>,
    pub(super) packets: Vec<u8>,
}

/// Why a key is not used.
#[derive(Debug, thiserror::Error)]
pub(in crate::secrets) enum Unusable {
    #[error("it is neither a file nor a key in your keyring")]
    Unknown,
    #[error("it is ambiguous, so give the fingerprint of one of {}", .0.join(", "))]
    Ambiguous(Vec<String>),
    #[error("the key {key} {fault}")]
    Unfit { key: String, fault: &'static str },
    #[error("GnuPG does not accept a key in the file; it may be too new, or lack a signed user id")]
    Rejected,
    #[error("{}", explain(*.0))]
    Gpg(#[from] gpgme::Error),
}

impl Recipient {
    /// `key` is in the keyring of `context`.
    fn new(context: &mut Context, key: &Key, exact: Option<&str>) -> Result<Recipient, Unusable> {
        let (subkey, mut packets) = (subkey_to_use(key, exact)?, Vec::new());
        context.export_keys([key], ExportMode::MINIMAL, &mut packets)?;
        let mut used_ids = Vec::from_iter(id_of(&subkey));
        let additional = additional_decryption_subkeys(&packets);
        let usable = key.subkeys().filter(is_usable).filter_map(|subkey| id_of(&subkey));
        used_ids.extend(usable.filter(|id| additional.contains(id) && Some(*id) != id_of(&subkey)));
        Ok(Recipient {
            used_ids,
            all_ids: key.subkeys().filter_map(|subkey| id_of(&subkey)).collect(),
            user: user_of(key),
            expires: key.primary_key().into_iter().chain([subkey]).filter_map(|each| each.expiration_time()).min(),
            packets,
        })
    }
}

/// All the keys that a file holds.
pub(in crate::secrets) fn from_file(file: &KeyFile) -> Result<Vec<Recipient>, Unusable> {
    let mut scratch = Scratch::new()?;
    scratch.context.import(&file.bytes)?;
    let recipient = |ids: &[KeyId]| {
        let pattern = format!("0x{}", ids.first().ok_or(Unusable::Rejected)?);
        // Another key of the file may have this one as its additional decryption subkey.
        let mut found = scratch.context.find_keys([pattern])?.flatten();
        let key = found.find(|key| key.primary_key().and_then(|primary| id_of(&primary)) == ids.first().copied());
        drop(found);
        Recipient::new(&mut scratch.context, &key.ok_or(Unusable::Rejected)?, None)
    };
    file.keys.iter().map(|key| &key.ids[..]).map(recipient).collect()
}

pub(in crate::secrets) fn from_keyring(name: &str) -> Result<Recipient, Unusable> {
    // GnuPG takes a bare address as a substring, so that ann@example.com would also find joann@example.com.
    let is_address = name.contains('@') && !name.contains(['<', ' ']) && !name.starts_with(['@', '*', '=']);
    let pattern = if is_address { format!("<{name}>") } else { name.to_owned() };
    let mut context = context(None)?;
    let mut keys: Vec<Key> = context.find_keys([pattern])?.collect::<Result<_, _>>()?;
    // An address often still names its owner's retired keys.
    if is_address && keys.iter().any(|key| subkey_to_use(key, None).is_ok()) {
        keys.retain(|key| subkey_to_use(key, None).is_ok());
    }
    let exact = name.strip_suffix('!').map(|id| id.trim_start_matches("0x").to_ascii_uppercase());
    match &keys[..] {
        [] => Err(Unusable::Unknown),
        [key] => Recipient::new(&mut context, key, exact.as_deref()),
        _ => Err(Unusable::Ambiguous(keys.iter().map(describe).collect())),
    }
}

/// The one whose fingerprint ends with `exact`, or else GnuPG's choice: the newest usable subkey, the first of several
/// of one age, and the primary key only if there is none.
fn subkey_to_use<'a>(key: &'a Key, exact: Option<&str>) -> Result<Subkey<'a>, Unusable> {
    let is_meant = |subkey: &Subkey| exact.is_none_or(|id| subkey.fingerprint().is_ok_and(|own| own.ends_with(id)));
    let candidates: Vec<(usize, Subkey)> =
        key.subkeys().enumerate().filter(|(_, subkey)| subkey.can_encrypt() && is_meant(subkey)).collect();
    let usable = candidates.iter().filter(|(_, subkey)| is_usable(subkey));
    let fault = match usable.max_by_key(|(index, subkey)| (*index > 0, subkey.creation_time(), Reverse(*index))) {
        _ if key.is_revoked() => "is revoked",
        _ if key.is_expired() => "has expired",
        _ if key.is_bad() => "is disabled or invalid",
        Some((_, subkey)) => return Ok(*subkey),
        None if candidates.is_empty() => "can only sign: it has no subkey for encryption",
        None if candidates.iter().all(|(_, subkey)| subkey.is_revoked()) => "has only a revoked subkey for encryption",
        None if candidates.iter().all(|(_, subkey)| subkey.is_bad()) => "has only an expired subkey for encryption",
        None => "has only a subkey for encryption that is dated in the future",
    };
    Err(Unusable::Unfit { key: describe(key), fault })
}

fn is_usable(subkey: &Subkey) -> bool {
    !subkey.is_bad() && subkey.creation_time().is_none_or(|created| created <= SystemTime::now())
}

/// The subkeys that the owner wants every message encrypted to as well, such as an employer's or a backup's. They are
/// read from the packets, since only recent releases of GnuPG and GPGME tell of them.
fn additional_decryption_subkeys(packets: &[u8]) -> Vec<KeyId> {
    let Ok(key) = SignedPublicKey::from_bytes(packets) else { return Vec::new() };
    let is_additional = |subkey: &&SignedPublicSubKey| {
        let bindings = subkey.signatures.iter();
        let bindings = bindings.filter(|each| each.verify_subkey_binding(&key.primary_key, &subkey.key).is_ok());
        bindings.max_by_key(|each| each.created()).is_some_and(|newest| newest.key_flags().adsk())
    };
    let id = |subkey: &SignedPublicSubKey| {
        Some(KeyId(u64::from_be_bytes(subkey.key.legacy_key_id().as_ref().try_into().ok()?)))
    };
    key.public_subkeys.iter().filter(is_additional).filter_map(id).collect()
}

fn id_of(subkey: &Subkey) -> Option<KeyId> {
    u64::from_str_radix(subkey.id().ok()?, 16).ok().map(KeyId)
}

fn describe(key: &Key) -> String {
    format!("{} ({})", key.fingerprint().unwrap_or_default(), user_of(key))
}
