//! Telling an encrypted value from a plain or a damaged one, by its shape alone.

use std::borrow::Cow;

use super::packets::{self, KeyId, Packet, tag};

/// Of base64: `data` has one, and kustomize adds another to what it takes from a `.env` file.
const MOST_LAYERS: usize = 2;

/// One whole OpenPGP message that is encrypted to public keys and protected against change.
#[derive(Debug)]
pub(crate) struct Message {
    /// The packets, without armor or base64.
    #[cfg(feature = "ksp")]
    pub bytes: Vec<u8>,
    /// Where the encrypted data begins. What comes before it holds the session key, once for each recipient.
    #[cfg(feature = "ksp")]
    pub data_start: usize,
    /// The keys that can open it, sorted.
    pub recipients: Vec<KeyId>,
}

/// Why a value is not a [`Message`]. The text completes "this value ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("is not encrypted")]
    Plain,
    #[error("is an encrypted message that is cut short")]
    CutShort,
    #[error("is an encrypted message that is damaged, or has something after its end")]
    Garbled,
    #[error("is encrypted in an obsolete way that does not protect it against change")]
    Unprotected,
}

impl Message {
    /// Reads a stored value: armored or binary, bare or in base64.
    pub fn read(stored: &[u8]) -> Result<Message, Flaw> {
        let (mut bytes, mut is_clean) = (Cow::Borrowed(stored), true);
        for layers_left in (0..=MOST_LAYERS).rev() {
            match Message::unwrapped(&bytes) {
                Err(Flaw::Plain) if layers_left > 0 => {}
                Ok(_) if !is_clean => return Err(Flaw::Garbled),
                other => return other,
            }
            let inner = packets::leading_base64(&bytes);
            (bytes, is_clean) = (Cow::Owned(inner.bytes), is_clean && inner.is_clean);
        }
        Err(Flaw::Plain)
    }

    fn unwrapped(bytes: &[u8]) -> Result<Message, Flaw> {
        let Some(armor) = packets::armor(bytes, "MESSAGE") else { return Message::binary(bytes) };
        match (Message::binary(&armor.content.bytes), armor.rest) {
            (_, None) => Err(Flaw::CutShort),
            // A message that is only signed, or locked with a passphrase, is a value like any other.
            (Err(Flaw::Plain), _) if armor.content.is_clean => Err(Flaw::Plain),
            (message, Some(rest)) if armor.content.is_clean && rest.trim_ascii().is_empty() => message,
            _ => Err(Flaw::Garbled),
        }
    }

    fn binary(bytes: &[u8]) -> Result<Message, Flaw> {
        let (mut recipients, mut is_recognised, mut unread) = (Vec::new(), false, bytes);
        let flaw = loop {
            let Some(packet) = packets::packet(unread) else {
                break if unread.len() < packets::LONGEST_HEADER { Flaw::CutShort } else { Flaw::Garbled };
            };
            is_recognised |= packet.tag == tag::RECIPIENT && is_plausible_recipient(&packet);
            let Some(rest) = packet.rest else { break Flaw::CutShort };
            match (packet.tag, KeyId::of_recipient(packet.body)) {
                (tag::RECIPIENT, Some(id)) => recipients.push(id),
                (tag::PASSPHRASE | tag::MARKER, _) => {}
                (tag::PROTECTED_DATA | tag::OCB_DATA, _) if rest.is_empty() && !recipients.is_empty() => {
                    recipients.sort_unstable();
                    return Ok(Message {
                        #[cfg(feature = "ksp")]
                        bytes: bytes.to_vec(),
                        #[cfg(feature = "ksp")]
                        data_start: bytes.len() - unread.len(),
                        recipients,
                    });
                }
                (tag::UNPROTECTED_DATA, _) => break Flaw::Unprotected,
                _ => break Flaw::Garbled,
            }
            unread = rest;
        };
        Err(if is_recognised { flaw } else { Flaw::Plain })
    }
}

/// Whether a recipient packet, which may be cut short, is too well formed to be the start of a random binary value.
fn is_plausible_recipient(packet: &Packet) -> bool {
    const RSA: u8 = 1;
    const RSA_ENCRYPT_ONLY: u8 = 2;
    const ELGAMAL: u8 = 16;
    const ECDH: u8 = 18;
    const X25519: u8 = 25;
    const X448: u8 = 26;
    /// The version, the key id, the algorithm and the length of the first number.
    const HEAD: usize = 12;
    /// A point on the smallest curve.
    const SHORTEST_NUMBER: usize = 32;
    /// Room for RSA with 16,384 bits.
    const LONGEST: usize = 2100;
    /// From X25519 with AES-128 to X448 with AES-256.
    const X_LENGTHS: std::ops::RangeInclusive<usize> = 68..=108;
    match *packet.body {
        // These begin with a number, and give its length in bits.
        [3, _, _, _, _, _, _, _, _, RSA | RSA_ENCRYPT_ONLY | ELGAMAL | ECDH, high, low, ..] => {
            let number = usize::from(u16::from_be_bytes([high, low])).div_ceil(8);
            number >= SHORTEST_NUMBER && (HEAD + number..=LONGEST).contains(&packet.declared)
        }
        [3, _, _, _, _, _, _, _, _, X25519 | X448, ..] => X_LENGTHS.contains(&packet.declared),
        // Version 6, with the fingerprint of a key of version 4 or 6.
        [6, 21, 4, ..] | [6, 33, 6, ..] => packet.declared <= LONGEST,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    fn message() -> Vec<u8> {
        [&[0xC1, 94, 3, 1, 2, 3, 4, 5, 6, 7, 8, 18, 1, 7][..], &[9; 82], &[0xD2, 60, 1], &[9; 59]].concat()
    }

    fn wrapped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
        BASE64_STANDARD.encode(bytes).into_bytes()
    }

    fn forms() -> Vec<Vec<u8>> {
        let armor =
            [b"-----BEGIN PGP MESSAGE-----\n\n", &wrapped(message())[..], b"\n-----END PGP MESSAGE-----"].concat();
        [message(), armor].into_iter().flat_map(|form| [wrapped(wrapped(&form)), wrapped(&form), form]).collect()
    }

    #[test]
    fn every_stored_form_is_the_same_message() {
        for form in forms() {
            let read = Message::read(&form).unwrap();
            #[cfg(feature = "ksp")]
            assert_eq!((read.bytes, read.data_start), (message(), 96));
            assert_eq!(read.recipients, [KeyId(0x0102_0304_0506_0708)]);
        }
        assert_eq!(Message::read(&wrapped(wrapped(wrapped(message())))).unwrap_err(), Flaw::Plain);
    }

    #[test]
    fn a_cut_anywhere_is_noticed() {
        for form in forms() {
            for end in 0..form.len() - 6 {
                let flaw = Message::read(&form[..end]).unwrap_err();
                assert!(flaw == Flaw::CutShort || end < 56, "{flaw:?} at {end}");
            }
        }
    }

    #[test]
    fn nothing_may_follow_the_message() {
        let literal = [0xCB, 7, b'b', 0, 0, 0, 0, 0, b'x'];
        assert_eq!(Message::read(&[&message()[..], &literal].concat()).unwrap_err(), Flaw::Garbled);
        assert_eq!(Message::read(&[&wrapped(message())[..], b" # x"].concat()).unwrap_err(), Flaw::Garbled);
        assert_eq!(Message::read(&literal).unwrap_err(), Flaw::Plain);
    }

    #[test]
    fn random_bytes_are_plain() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let first = random.choice([0x84, 0x85, 0xC1, 0xC3]).unwrap();
            let bytes: Vec<u8> = [first].into_iter().chain((0..random.usize(..200)).map(|_| random.u8(..))).collect();
            assert_eq!(Message::read(&bytes).unwrap_err(), Flaw::Plain, "{bytes:?}");
        }
    }
}
