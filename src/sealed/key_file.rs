//! Which keys a public key file holds. Signatures are not verified: that is GnuPG's job when it comes to encrypting.

use super::age;
use super::packets::{self, KeyId, tag};

/// One person's public key.
#[derive(Debug, Default)]
pub(crate) struct PublicKey {
    /// The first user id, such as `Ops <ops@example.com>`.
    pub user: String,
    /// The primary key's id, and then the subkeys'.
    pub ids: Vec<KeyId>,
}

/// The content of a public key file.
#[derive(Debug)]
pub(crate) struct KeyFile {
    /// The packets, without armor.
    #[cfg(feature = "ksp")]
    pub bytes: Vec<u8>,
    pub keys: Vec<PublicKey>,
}

/// Why a file is no [`KeyFile`]. The text completes "this file ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadKeyFile {
    #[error(
        "holds a private key, which must stay out of the repository; make the file with `gpg --armor --export` or `age-keygen -y`"
    )]
    Private,
    #[error("is not a whole OpenPGP public key; make the file with `gpg --armor --export`")]
    Unreadable,
    #[error("has something on line {0} that is no age recipient")]
    Line(usize),
}

/// A file that `recipients` or `--keys` names.
pub(crate) enum RecipientsFile {
    Gpg(KeyFile),
    /// One recipient a line, as for `age -R`.
    Age(Vec<String>),
}

impl RecipientsFile {
    pub fn read(content: &[u8]) -> Result<RecipientsFile, BadKeyFile> {
        let text = crate::yaml::decode(content).text;
        if age::has_identity(&text) {
            return Err(BadKeyFile::Private);
        }
        let lines =
            || (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        if !lines().any(|(_, line)| age::is_recipient(line)) {
            return KeyFile::read(content).map(RecipientsFile::Gpg);
        }
        let recipient = |(number, line): (usize, &str)| {
            age::is_recipient(line).then(|| line.to_owned()).ok_or(BadKeyFile::Line(number))
        };
        lines().map(recipient).collect::<Result<_, _>>().map(RecipientsFile::Age)
    }
}

impl KeyFile {
    /// Reads binary keys, or any number of armored blocks with text around them.
    pub fn read(content: &[u8]) -> Result<KeyFile, BadKeyFile> {
        let bytes = without_armor(content)?;
        let (mut keys, mut unread) = (Vec::<PublicKey>::new(), &bytes[..]);
        while !unread.is_empty() {
            let packet = packets::packet(unread).ok_or(BadKeyFile::Unreadable)?;
            unread = packet.rest.ok_or(BadKeyFile::Unreadable)?;
            if packet.tag == tag::PUBLIC_KEY {
                keys.push(PublicKey::default());
            }
            match (packet.tag, keys.last_mut()) {
                (tag::SECRET_KEY | tag::SECRET_SUBKEY, _) => return Err(BadKeyFile::Private),
                (tag::PUBLIC_KEY | tag::PUBLIC_SUBKEY, Some(key)) => key.ids.extend(KeyId::of_key(packet.body)),
                (tag::USER_ID, Some(key)) if key.user.is_empty() => {
                    key.user = String::from_utf8_lossy(packet.body).into_owned();
                }
                _ => {}
            }
        }
        if keys.is_empty() {
            Err(BadKeyFile::Unreadable)
        } else {
            Ok(KeyFile {
                #[cfg(feature = "ksp")]
                bytes,
                keys,
            })
        }
    }
}

fn without_armor(content: &[u8]) -> Result<Vec<u8>, BadKeyFile> {
    // PowerShell's `>` writes UTF-16. Armor is ASCII, so dropping the zero bytes is all the decoding that it needs.
    let text: Vec<u8> = content.iter().copied().filter(|&byte| byte != 0).collect();
    let mut bytes = Vec::new();
    for start in memchr::memmem::find_iter(&text, b"-----BEGIN PGP ") {
        if packets::armor(&text[start..], "PGP PRIVATE KEY BLOCK").is_some() {
            return Err(BadKeyFile::Private);
        }
        let block = packets::armor(&text[start..], "PGP PUBLIC KEY BLOCK").ok_or(BadKeyFile::Unreadable)?;
        if block.rest.is_none() || !block.content.is_clean {
            return Err(BadKeyFile::Unreadable);
        }
        bytes.extend(block.content.bytes);
    }
    Ok(if bytes.is_empty() { content.to_vec() } else { bytes })
}
