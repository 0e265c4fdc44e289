//! The framing of OpenPGP (RFC 9580): armor, packet headers and key ids. Nothing here needs a key.

use std::fmt;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use sha1::{Digest, Sha1};
use sha2::Sha256;

/// The packet types that ksp tells apart.
pub(crate) mod tag {
    pub const RECIPIENT: u8 = 1;
    pub const PASSPHRASE: u8 = 3;
    pub const SECRET_KEY: u8 = 5;
    pub const PUBLIC_KEY: u8 = 6;
    pub const SECRET_SUBKEY: u8 = 7;
    pub const UNPROTECTED_DATA: u8 = 9;
    pub const MARKER: u8 = 10;
    pub const USER_ID: u8 = 13;
    pub const PUBLIC_SUBKEY: u8 = 14;
    pub const PROTECTED_DATA: u8 = 18;
    pub const OCB_DATA: u8 = 20;
}

/// The most bytes that a packet's header has.
pub(crate) const LONGEST_HEADER: usize = 6;

/// The 64 bits by which a message names a key that can open it. Zero stands for a hidden recipient.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct KeyId(pub u64);

impl KeyId {
    pub const HIDDEN: KeyId = KeyId(0);

    fn first(bytes: &[u8]) -> Option<KeyId> {
        bytes.first_chunk().map(|id| KeyId(u64::from_be_bytes(*id)))
    }

    fn last(bytes: &[u8]) -> Option<KeyId> {
        bytes.last_chunk().map(|id| KeyId(u64::from_be_bytes(*id)))
    }

    /// The key that the body of a recipient packet names.
    pub fn of_recipient(body: &[u8]) -> Option<KeyId> {
        // Version 3 gives the id. Version 6 gives a length, and then the key's version and its fingerprint.
        match body {
            [3, id @ ..] => KeyId::first(id),
            [6, 0, ..] => Some(KeyId::HIDDEN),
            [6, 21, 4, fingerprint @ ..] => KeyId::last(fingerprint.get(..20)?),
            [6, 33, _, fingerprint @ ..] => KeyId::first(fingerprint),
            _ => None,
        }
    }

    /// The id of the key in the body of a public key packet, which is a part of its fingerprint.
    pub fn of_key(body: &[u8]) -> Option<KeyId> {
        let length = u32::try_from(body.len()).ok()?.to_be_bytes();
        // Each version of key hashes the body behind a byte of its own and the body's length.
        match body.first()? {
            4 => KeyId::last(&Sha1::digest([&[0x99], &length[2..], body].concat())),
            5 => KeyId::first(&Sha256::digest([&[0x9A], &length[..], body].concat())),
            6 => KeyId::first(&Sha256::digest([&[0x9B], &length[..], body].concat())),
            _ => None,
        }
    }
}

impl fmt::Display for KeyId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016X}", self.0)
    }
}

/// The packet at the start of some bytes.
pub(crate) struct Packet<'a> {
    pub tag: u8,
    /// As much of the body as is there. Of a body in several parts, the first.
    pub body: &'a [u8],
    /// The length that the header gives for `body`.
    pub declared: usize,
    /// What follows the packet, or nothing if the bytes end inside it.
    pub rest: Option<&'a [u8]>,
    #[cfg(feature = "ksp")]
    first_part: Part<'a>,
}

#[cfg(feature = "ksp")]
impl Packet<'_> {
    /// All the parts of the body, joined.
    pub fn whole_body(&self) -> Vec<u8> {
        let (mut body, mut part) = (Vec::new(), Some(self.first_part));
        while let Some(this) = part {
            let (run, rest) = this.from.split_at(this.length.min(this.from.len()));
            body.extend_from_slice(run);
            part = if this.is_last { None } else { Part::new_format(rest) };
        }
        body
    }
}

/// Reads one packet. Returns nothing if the bytes do not begin with a whole header.
pub(crate) fn packet(bytes: &[u8]) -> Option<Packet<'_>> {
    let (&first, bytes) = bytes.split_first()?;
    // The top two bits tell the header's format. The old one keeps the kind of length in the lowest two.
    let (tag, mut part) = match first >> 6 {
        0b11 => (first & 0x3F, Part::new_format(bytes)?),
        0b10 => (first >> 2 & 0x0F, Part::old_format(first & 3, bytes)?),
        _ => return None,
    };
    let (body, declared) = (part.from.get(..part.length).unwrap_or(part.from), part.length);
    #[cfg(feature = "ksp")]
    let first_part = part;
    let rest = loop {
        let rest = part.from.get(part.length..);
        if part.is_last {
            break rest;
        }
        match rest.and_then(Part::new_format) {
            Some(next) => part = next,
            None => break None,
        }
    };
    Some(Packet {
        tag,
        body,
        declared,
        rest,
        #[cfg(feature = "ksp")]
        first_part,
    })
}

/// A run of a packet's body. A writer that streams does not know the whole length, and gives one for each run.
#[derive(Clone, Copy)]
struct Part<'a> {
    length: usize,
    is_last: bool,
    from: &'a [u8],
}

impl<'a> Part<'a> {
    fn new_format(bytes: &'a [u8]) -> Option<Part<'a>> {
        let (&first, from) = bytes.split_first()?;
        // One byte; two, which count on from 192; a power of two, with more runs to come; or four bytes.
        match first {
            0..192 => Part::counted(1, bytes),
            192..224 => Part::counted(2, bytes).map(|part| Part { length: part.length - (192 << 8) + 192, ..part }),
            224..255 => Some(Part { length: 1 << (first & 0x1F), is_last: false, from }),
            255 => Part::counted(4, from),
        }
    }

    fn old_format(length_type: u8, from: &'a [u8]) -> Option<Part<'a>> {
        match length_type {
            // The packet runs to the end.
            3 => Some(Part { length: from.len(), is_last: true, from }),
            _ => Part::counted(1 << length_type, from),
        }
    }

    fn counted(width: usize, bytes: &'a [u8]) -> Option<Part<'a>> {
        let (digits, from) = bytes.split_at_checked(width)?;
        let length = digits.iter().fold(0, |length, &digit| length << 8 | usize::from(digit));
        Some(Part { length, is_last: true, from })
    }
}

/// Bytes that were taken out of a text encoding.
pub(crate) struct Decoded {
    pub bytes: Vec<u8>,
    /// Whether the text held nothing else.
    pub is_clean: bool,
}

/// Decodes as much base64 as `text` begins with, so that what is damaged can still be recognised.
pub(crate) fn leading_base64(text: &[u8]) -> Decoded {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::RequireNone),
    );
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() | (*byte == b'+') | (*byte == b'/');
    let end = text.iter().position(|byte| !(is_digit(byte) | byte.is_ascii_whitespace())).unwrap_or(text.len());
    let mut digits = text[..end].to_vec();
    digits.retain(|byte| !byte.is_ascii_whitespace());
    // One digit alone is less than a byte.
    let dangles = digits.len() % 4 == 1;
    digits.truncate(digits.len() - usize::from(dangles));
    let is_clean = !dangles && text[end..].iter().all(|&byte| byte == b'=' || byte.is_ascii_whitespace());
    Decoded { bytes: LENIENT.decode(digits).unwrap_or_default(), is_clean }
}

/// A block of ASCII armor.
pub(crate) struct Armor<'a> {
    pub content: Decoded,
    /// What follows the closing line, or nothing if there is none.
    pub rest: Option<&'a [u8]>,
}

/// Reads the armor that `text` begins with, if it has this label. The checksum is ignored, as the standard asks.
pub(crate) fn armor<'a>(text: &'a [u8], label: &str) -> Option<Armor<'a>> {
    let text = text.trim_ascii_start().strip_prefix(b"-----BEGIN ")?;
    let text = text.strip_prefix(label.as_bytes())?.strip_prefix(b"-----")?;
    let closing = format!("-----END {label}-----");
    let end = memchr::memmem::find(text, closing.as_bytes());
    let lines = text[..end.unwrap_or(text.len())].split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let is_checksum = |line: &[u8]| line.len() == "=AAAA".len() && line.starts_with(b"=");
    let body = lines.skip_while(|line| line.is_empty() || line.contains(&b':')).filter(|line| !is_checksum(line));
    let content = leading_base64(&body.collect::<Vec<_>>().concat());
    Some(Armor { content, rest: end.map(|end| &text[end + closing.len()..]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_length_is_read() {
        let body = vec![7; 600];
        let streamed = [&[0xD2, 0xE9], &body[..512], &[88], &body[512..]].concat();
        let headers: [&[u8]; 4] =
            [&[0xD2, 0xC1, 0x98], &[0xD2, 255, 0, 0, 2, 88], &[0x85, 2, 88], &[0x86, 0, 0, 2, 88]];
        for whole in headers.map(|header| [header, &body].concat()).into_iter().chain([streamed]) {
            assert_eq!(packet(&[&whole[..], b"next"].concat()).unwrap().rest, Some(&b"next"[..]));
            assert!((0..whole.len()).all(|end| packet(&whole[..end]).is_none_or(|cut| cut.rest.is_none())));
        }
    }

    #[test]
    fn armor_may_have_headers_a_checksum_and_any_line_end() {
        let text =
            b"-----BEGIN PGP MESSAGE-----\r\nComment: x\r\n\r\naGVs\r\nbG8=\r\n=AAAA\r\n-----END PGP MESSAGE-----!";
        let Armor { content, rest } = armor(text, "PGP MESSAGE").unwrap();
        assert_eq!((&content.bytes[..], content.is_clean, rest), (&b"hello"[..], true, Some(&b"!"[..])));
        assert!(armor(text, "PGP PUBLIC KEY BLOCK").is_none());
    }
}
