//! The header of an age file (<https://c2sp.org/age>), and the names of age recipients.
//!
//! A header does not say whom most of its stanzas are for, nor how long the file is. So ksp adds a stanza that says
//! both, `-> ksp LENGTH ID...`, which other programs skip as they do any stanza that they do not know.

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use super::framing::{Flaw, Framing, Reader};

/// The first line, and the start of the first stanza.
pub(super) const START: &[u8] = b"age-encryption.org/v1\n-> ";
pub(super) const ARMOR_LABEL: &str = "AGE ENCRYPTED FILE";
/// The type of the stanza that ksp adds.
pub(crate) const OWN_STANZA: &str = "ksp";

/// Reads the file that `bytes` begin with.
pub(super) fn read(bytes: &[u8]) -> Result<Framing, Flaw> {
    if !bytes.starts_with(START) {
        let is_cut_early = bytes.len() >= "age-encryption.org/v1\n".len() && START.starts_with(bytes);
        return Err(if is_cut_early { Flaw::CutShort } else { Flaw::Plain });
    }
    let mac = memchr::memmem::find(bytes, b"\n--- ").ok_or(Flaw::CutShort)? + 1;
    let data_start = mac + memchr::memchr(b'\n', &bytes[mac..]).ok_or(Flaw::CutShort)? + 1;
    let header = str::from_utf8(&bytes[..mac]).map_err(|_| Flaw::Garbled)?;

    let (mut readers, mut named, mut anonymous, mut length) = (Vec::new(), 0, 0_usize, None);
    for stanza in header.lines().filter_map(|line| line.strip_prefix("-> ")) {
        let mut words = stanza.split(' ');
        match words.next().unwrap_or_default() {
            // The format allows a passphrase only by itself. Such a file is a value like any other.
            "scrypt" => return Err(Flaw::Plain),
            OWN_STANZA => {
                length = Some(words.next().and_then(|word| word.parse::<u32>().ok()).ok_or(Flaw::Garbled)?);
                named += words.clone().count();
                readers.extend(words.map(|id| Reader::Age(id.to_owned())));
            }
            "ssh-ed25519" | "ssh-rsa" => readers.push(Reader::Age(words.next().ok_or(Flaw::Garbled)?.to_owned())),
            kind if is_grease(kind) => {}
            _ => anonymous += 1,
        }
    }
    // A plugin may write several stanzas for one recipient.
    readers.sort_unstable();
    readers.dedup();
    readers.extend(std::iter::repeat_n(Reader::Unnamed, anonymous.saturating_sub(named)));
    let least_end = data_start + payload_size(length.unwrap_or(0) as usize);
    if bytes.len() < least_end {
        return Err(Flaw::CutShort);
    }
    Ok(Framing { readers, data_start, end: length.map(|_| least_end) })
}

/// A nonce, and then chunks of 64 KiB with a tag each. An empty plaintext has one chunk.
fn payload_size(plaintext: usize) -> usize {
    const NONCE: usize = 16;
    const TAG: usize = 16;
    NONCE + plaintext + TAG * plaintext.div_ceil(64 << 10).max(1)
}

/// Whether a stanza of this type is one that is for nobody, and only keeps parsers tolerant.
pub(crate) fn is_grease(stanza_type: &str) -> bool {
    stanza_type.ends_with("-grease")
}

/// Whether this text is meant as an age recipient, valid or not.
pub(crate) fn is_recipient(text: &str) -> bool {
    let is_native = text.starts_with("age1") && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_native || ssh_key(text).is_some()
}

/// Whether this text holds a private key of age's or of ssh's.
pub(crate) fn has_identity(text: &str) -> bool {
    ["AGE-SECRET-KEY-", "AGE-PLUGIN-", " PRIVATE KEY-----"].iter().any(|mark| text.contains(mark))
}

/// The bytes of the key in a line of `authorized_keys`.
fn ssh_key(recipient: &str) -> Option<Vec<u8>> {
    let mut words = recipient.split_whitespace();
    words.next().filter(|kind| ["ssh-", "ecdsa-", "sk-"].iter().any(|start| kind.starts_with(start)))?;
    BASE64_STANDARD.decode(words.next()?).ok()
}

/// What a header calls a recipient by. For an ssh key, that is the tag which age itself puts into its stanza.
pub(crate) fn id(recipient: &str) -> String {
    match ssh_key(recipient) {
        Some(key) => BASE64_STANDARD_NO_PAD.encode(&Sha256::digest(key)[..4]),
        None => BASE64_STANDARD_NO_PAD.encode(&Sha256::digest(recipient)[..9]),
    }
}

/// A recipient for a message. Post-quantum and RSA keys would fill the screen.
pub(crate) fn short_name(recipient: &str) -> String {
    const X25519_LENGTH: usize = 62;
    match recipient.split_whitespace().collect::<Vec<_>>()[..] {
        [kind, _, comment, ..] => format!("{kind} {comment}"),
        _ if recipient.len() <= X25519_LENGTH => recipient.to_owned(),
        _ => format!("{}…", &recipient[..recipient.floor_char_boundary(X25519_LENGTH)]),
    }
}
