//! From the packets inside an encrypted message to its plaintext.
//!
//! GnuPG is never left to do this, since it sets no limit on what it decompresses.

use std::io::Read;

use pgp::packet::Decompressor;

use crate::sealed::packets;
use crate::secrets::scheme::{DecryptError, PLAINTEXT_LIMIT, Plaintext};

const SIGNATURE: u8 = 2;
const ONE_PASS_SIGNATURE: u8 = 4;
const COMPRESSED: u8 = 8;
const LITERAL: u8 = 11;
const PADDING: u8 = 21;
/// Room in decompressed data for headers and signatures.
const OVERHEAD: usize = 64 << 10;

pub(super) fn plaintext(content: &[u8]) -> Result<Plaintext, DecryptError> {
    let plaintext = match only_data_packet(content)? {
        (COMPRESSED, body) => decompressed(&body)?,
        (_, body) => of_literal(&body)?,
    };
    if plaintext.len() > PLAINTEXT_LIMIT { Err(DecryptError::TooLarge) } else { Ok(plaintext) }
}

fn decompressed(body: &[u8]) -> Result<Plaintext, DecryptError> {
    let (mut content, most) = (Plaintext::default(), PLAINTEXT_LIMIT + OVERHEAD);
    let read = Decompressor::from_reader(body).and_then(|inner| inner.take(most as u64 + 1).read_to_end(&mut content));
    if read.map_err(|_| DecryptError::NoPlaintext)? > most {
        return Err(DecryptError::TooLarge);
    }
    match only_data_packet(&content)? {
        (LITERAL, body) if content.len() <= body.len() + OVERHEAD => of_literal(&body),
        _ => Err(DecryptError::NoPlaintext),
    }
}

/// The tag and the body of the one packet that is no signature or padding.
fn only_data_packet(mut unread: &[u8]) -> Result<(u8, Plaintext), DecryptError> {
    let mut found = None;
    while !unread.is_empty() {
        let packet = packets::packet(unread).ok_or(DecryptError::NoPlaintext)?;
        match packet.tag {
            SIGNATURE | ONE_PASS_SIGNATURE | PADDING | packets::tag::MARKER => {}
            COMPRESSED | LITERAL if found.is_none() => found = Some((packet.tag, packet.whole_body().into())),
            _ => return Err(DecryptError::NoPlaintext),
        }
        unread = packet.rest.ok_or(DecryptError::NoPlaintext)?;
    }
    found.ok_or(DecryptError::NoPlaintext)
}

/// The data follows a mode, a file name and a date.
fn of_literal(body: &[u8]) -> Result<Plaintext, DecryptError> {
    let [mode, name_length, rest @ ..] = body else { return Err(DecryptError::NoPlaintext) };
    let mut data = Plaintext::new(rest.get(usize::from(*name_length) + 4..).ok_or(DecryptError::NoPlaintext)?.to_vec());
    // Text is stored with CRLF, and GnuPG drops every carriage return from it.
    if b"tu".contains(mode) {
        data.retain(|&byte| byte != b'\r');
    }
    Ok(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &[u8] = &[0xCB, 9, b't', 0, 0, 0, 0, 0, b'x', b'\r', b'\n'];

    /// A compressed packet of the algorithm that leaves its data as it is.
    fn compressed(content: &[u8]) -> Vec<u8> {
        [&[0xA3, 0], content].concat()
    }

    #[test]
    fn there_must_be_exactly_one_plaintext() {
        let marker = [0xCA, 3, b'P', b'G', b'P'];
        assert_eq!(*plaintext(&compressed(&[&marker, TEXT].concat())).unwrap(), b"x\n");
        let padded = [&marker.repeat(20_000), TEXT].concat();
        for content in [vec![], marker.to_vec(), TEXT.repeat(2), compressed(TEXT), padded] {
            assert!(matches!(plaintext(&compressed(&content)), Err(DecryptError::NoPlaintext)));
        }
        assert!(matches!(plaintext(&compressed(&marker.repeat(1 << 20))), Err(DecryptError::TooLarge)));
    }
}
