//! The packets of an OpenPGP message that is encrypted to public keys.

use std::ops::RangeInclusive;

use super::framing::{Flaw, Framing, Reader};
use super::packets::{self, KeyId, Packet, tag};

/// Reads the message that `bytes` begin with.
pub(super) fn read(bytes: &[u8]) -> Result<Framing, Flaw> {
    let (mut readers, mut is_recognised, mut unread) = (Vec::new(), false, bytes);
    let flaw = loop {
        let Some(packet) = packets::packet(unread) else {
            break if unread.len() < packets::LONGEST_HEADER { Flaw::CutShort } else { Flaw::Garbled };
        };
        let has_key = readers.iter().any(|reader| *reader != Reader::Passphrase);
        is_recognised |= is_plausible_recipient(&packet) || has_key && continues_a_message(&packet);
        let Some(rest) = packet.rest else { break Flaw::CutShort };
        match (packet.tag, KeyId::of_recipient(packet.body)) {
            (tag::RECIPIENT, Some(KeyId::HIDDEN)) => readers.push(Reader::Unnamed),
            (tag::RECIPIENT, Some(id)) => readers.push(Reader::Gpg(id)),
            (tag::PASSPHRASE, _) => readers.push(Reader::Passphrase),
            (tag::MARKER, _) => {}
            (tag::PROTECTED_DATA | tag::OCB_DATA, _) if has_key && is_recognised => {
                let (data_start, end) = (bytes.len() - unread.len(), bytes.len() - rest.len());
                return Ok(Framing { readers, data_start, end: Some(end) });
            }
            (tag::UNPROTECTED_DATA, _) => break Flaw::Unprotected,
            _ => break Flaw::Garbled,
        }
        unread = rest;
    };
    Err(if is_recognised { flaw } else { Flaw::Plain })
}

/// The offsets at which a message begins. Since any offset of any binary value is tried, this asks for two packets.
pub(super) fn starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    /// A recipient packet's first byte: in the new format, and in the old one with a length of one byte or two.
    const FIRST: [u8; 3] = [0xC1, 0x84, 0x85];
    memchr::memchr3_iter(FIRST[0], FIRST[1], FIRST[2], bytes).filter(|&at| {
        let nearby = &bytes[at..bytes.len().min(at + 2 * LONGEST_RECIPIENT)];
        let first = packets::packet(nearby).filter(is_plausible_recipient);
        first.and_then(|first| packets::packet(first.rest?)).is_some_and(|second| continues_a_message(&second))
    })
}

/// Whether this is a packet that may follow a recipient's, in a version that exists.
fn continues_a_message(packet: &Packet) -> bool {
    matches!(
        (packet.tag, packet.body.first()),
        (tag::RECIPIENT, Some(3 | 6))
            | (tag::PASSPHRASE, Some(4..=6))
            | (tag::PROTECTED_DATA, Some(1 | 2))
            | (tag::OCB_DATA, Some(1))
    )
}

/// Room for RSA with 16,384 bits.
const LONGEST_RECIPIENT: usize = 2100;

/// Whether this is a recipient packet, perhaps cut short, that is too well formed to be the start of a random value.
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
    /// From X25519 with AES-128 to X448 with AES-256.
    const X_LENGTHS: RangeInclusive<usize> = 68..=108;
    /// Kyber and ML-KEM with any curve. They have had several algorithm ids, and their size alone is telling.
    const POST_QUANTUM_LENGTHS: RangeInclusive<usize> = 1130..=1800;
    if packet.tag != tag::RECIPIENT {
        return false;
    }
    match *packet.body {
        // These begin with a number, and give its length in bits.
        [3, _, _, _, _, _, _, _, _, RSA | RSA_ENCRYPT_ONLY | ELGAMAL | ECDH, high, low, ..] => {
            let number = usize::from(u16::from_be_bytes([high, low])).div_ceil(8);
            number >= SHORTEST_NUMBER && (HEAD + number..=LONGEST_RECIPIENT).contains(&packet.declared)
        }
        [3, _, _, _, _, _, _, _, _, X25519 | X448, ..] => X_LENGTHS.contains(&packet.declared),
        // GnuPG's Kyber begins with a point on a curve, like ECDH.
        [3, _, _, _, _, _, _, _, _, 8, 1..=4, ..] => {
            (HEAD + SHORTEST_NUMBER..=LONGEST_RECIPIENT).contains(&packet.declared)
        }
        [3, _, _, _, _, _, _, _, _, 8 | 29..=40 | 100..=110, ..] => POST_QUANTUM_LENGTHS.contains(&packet.declared),
        // Version 6, with the fingerprint of a key of version 4 or 6.
        [6, 21, 4, ..] | [6, 33, 6, ..] => packet.declared <= LONGEST_RECIPIENT,
        _ => false,
    }
}
