//! Telling an encrypted value from a plain or a damaged one, by its shape alone.

use std::borrow::Cow;

use super::framing::{Flaw, Framing, Reader, Scheme};
use super::{age, openpgp, packets};

/// Of base64: `data` has one, and kustomize adds another to what it takes from a `.env` file.
const MOST_LAYERS: usize = 2;

/// One whole OpenPGP message or age file that is encrypted to public keys and protected against change.
#[derive(Debug)]
pub(crate) struct Message {
    #[cfg(feature = "ksp")]
    pub scheme: Scheme,
    /// Without armor or base64.
    #[cfg(feature = "ksp")]
    pub bytes: Vec<u8>,
    /// Where the encrypted data begins. What comes before it holds the session key, once for each recipient.
    #[cfg(feature = "ksp")]
    pub data_start: usize,
    /// Who can open it, sorted.
    pub recipients: Vec<Reader>,
}

/// Whether a stored value is an encrypted message, whole or not.
pub(crate) fn is_ciphertext(stored: &[u8]) -> bool {
    !matches!(Message::read(stored), Err(Flaw::Plain))
}

impl Scheme {
    /// What stands between `-----BEGIN ` and the dashes after it.
    pub(super) fn armor_label(self) -> &'static str {
        match self {
            Scheme::Gpg => "PGP MESSAGE",
            Scheme::Age => age::ARMOR_LABEL,
        }
    }

    /// Reads the binary message that `bytes` begin with.
    pub(super) fn read(self, bytes: &[u8]) -> Result<Framing, Flaw> {
        let mut framing = match self {
            Scheme::Gpg => openpgp::read(bytes)?,
            Scheme::Age => age::read(bytes)?,
        };
        framing.readers.sort_unstable();
        Ok(framing)
    }
}

impl Message {
    /// Reads a stored value: armored or binary, bare or in base64.
    pub fn read(stored: &[u8]) -> Result<Message, Flaw> {
        let (mut bytes, mut is_clean) = (Cow::Borrowed(stored), true);
        for layers_left in (0..=MOST_LAYERS).rev() {
            let mut results = Scheme::ALL.into_iter().map(|scheme| Message::unwrapped(scheme, &bytes));
            match results.find(|result| !matches!(result, Err(Flaw::Plain))) {
                None if layers_left > 0 => {}
                None => break,
                Some(Ok(_)) if !is_clean => return Err(Flaw::Garbled),
                Some(other) => return other,
            }
            let inner = packets::leading_base64(&bytes);
            (bytes, is_clean) = (Cow::Owned(inner.bytes), is_clean && inner.is_clean);
        }
        Err(Flaw::Plain)
    }

    fn unwrapped(scheme: Scheme, bytes: &[u8]) -> Result<Message, Flaw> {
        let Some(armor) = packets::armor(bytes, scheme.armor_label()) else { return Message::binary(scheme, bytes) };
        match (Message::binary(scheme, &armor.content.bytes), armor.rest) {
            (_, None) => Err(Flaw::CutShort),
            // A message that is only signed, or locked with a passphrase, is a value like any other.
            (Err(Flaw::Plain), _) if armor.content.is_clean => Err(Flaw::Plain),
            (message, Some(rest)) if armor.content.is_clean && rest.trim_ascii().is_empty() => message,
            _ => Err(Flaw::Garbled),
        }
    }

    fn binary(scheme: Scheme, bytes: &[u8]) -> Result<Message, Flaw> {
        let framing = scheme.read(bytes)?;
        if framing.end.is_some_and(|end| end != bytes.len()) {
            return Err(Flaw::Garbled);
        }
        Ok(Message {
            #[cfg(feature = "ksp")]
            scheme,
            #[cfg(feature = "ksp")]
            bytes: bytes.to_vec(),
            #[cfg(feature = "ksp")]
            data_start: framing.data_start,
            recipients: framing.readers,
        })
    }

    /// The part that holds the session key, and so determines it.
    #[cfg(feature = "ksp")]
    pub fn header(&self) -> &[u8] {
        &self.bytes[..self.data_start]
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
            assert_eq!(read.recipients, [Reader::Gpg(packets::KeyId(0x0102_0304_0506_0708))]);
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
    fn a_cut_is_noticed_whatever_the_algorithm() {
        for (algorithm, length) in [(8, 1180_u16), (35, 1172), (36, 1676), (105, 1172), (77, 90)] {
            let head = [&[0x85][..], &length.to_be_bytes(), &[3, 1, 2, 3, 4, 5, 6, 7, 8, algorithm]].concat();
            let whole = [&head[..], &vec![9; usize::from(length) - 10], &[0xD2, 60, 1], &[9; 59]].concat();
            assert!(Message::read(&whole).is_ok());
            let first_end = if algorithm == 77 { whole.len() - 59 } else { 20 };
            for end in first_end..whole.len() {
                assert_eq!(Message::read(&whole[..end]).unwrap_err(), Flaw::CutShort, "{algorithm} at {end}");
            }
        }
    }

    #[test]
    fn an_age_header_tells_its_readers_and_its_length() {
        let stanzas = "-> X25519 a\nb\n-> ssh-rsa tag\nb\n-> X25519 a\nb\n-> ksp 3 ann\n\n-> x-grease\n\n";
        let whole = [format!("age-encryption.org/v1\n{stanzas}--- mac\n").as_bytes(), &[9; 35]].concat();
        let expected = [Reader::Age("ann".into()), Reader::Age("tag".into()), Reader::Unnamed];
        assert_eq!(Message::read(&wrapped(&whole)).unwrap().recipients, expected);
        assert!((22..whole.len()).all(|end| Message::read(&whole[..end]).unwrap_err() == Flaw::CutShort));
        assert_eq!(Message::read(&[&whole[..], b"x"].concat()).unwrap_err(), Flaw::Garbled);
        assert_eq!(Message::read(b"age-encryption.org/v1").unwrap_err(), Flaw::Plain);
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
