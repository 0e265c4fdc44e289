//! Writing the stored format: for each value, the recipient packets of its run and then its own encrypted data.

use std::collections::BTreeMap;

use gpgme::EncryptFlags;
use pgp::composed::RawSessionKey;
use pgp::crypto::sym::SymmetricKeyAlgorithm;
use pgp::packet::{
    Packet, PacketHeader, PacketParser, PacketTrait, PublicKeyEncryptedSessionKey, SymEncryptedProtectedData,
};
use pgp::ser::Serialize;
use pgp::types::{EncryptionKey, Tag};
use rand::rngs::OsRng;

use super::engine::{Scratch, explain};
use super::recipient::Recipient;
use crate::sealed::Reader;
use crate::sealed::message::Message;
use crate::sealed::packets::KeyId;
use crate::secrets::run::Failure;
use crate::secrets::scheme::{Encrypt, Plaintext};

const CIPHER: SymmetricKeyAlgorithm = SymmetricKeyAlgorithm::AES256;

/// Encrypts any number of values to one set of recipients, with their public keys alone.
pub(in crate::secrets) struct Encryptor(Method);

enum Method {
    /// One fresh session key for all values, so that reading them takes one private-key operation.
    Shared { session_key: RawSessionKey, recipient_packets: Vec<u8> },
    /// GnuPG, for algorithms that the `pgp` crate lacks, such as ElGamal. It draws a session key for each value.
    OneByOne { keyring: Scratch, keys: Vec<gpgme::Key>, ids: Vec<KeyId> },
}

impl Encryptor {
    /// `recipients` must not be empty.
    pub fn new(recipients: &[&Recipient]) -> Result<Encryptor, Failure> {
        let session_key = CIPHER.new_session_key(OsRng);
        // Several people may have the same additional decryption subkey.
        let subkeys: BTreeMap<KeyId, &Recipient> =
            recipients.iter().flat_map(|&owner| owner.used_ids.iter().map(move |id| (*id, owner))).collect();
        let packets: Option<Vec<_>> =
            subkeys.iter().map(|(id, owner)| recipient_packet(owner, *id, &session_key)).collect();
        if let Some(packets) = packets {
            return Ok(Encryptor(Method::Shared { session_key, recipient_packets: packets.concat() }));
        }
        let mut keyring = Scratch::new().map_err(explain)?;
        let import = |recipient: &&Recipient| {
            keyring.context.import(&recipient.packets)?;
            keyring.context.get_key(format!("0x{}", recipient.all_ids[0]))
        };
        let keys = recipients.iter().map(import).collect::<Result<_, _>>().map_err(explain)?;
        Ok(Encryptor(Method::OneByOne { keyring, keys, ids: subkeys.into_keys().collect() }))
    }
}

impl Encrypt for Encryptor {
    fn encrypt(&mut self, plaintext: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut message = Vec::new();
        match &mut self.0 {
            Method::Shared { session_key, recipient_packets } => {
                let literal = literal_packet(plaintext)?;
                message.extend_from_slice(recipient_packets);
                SymEncryptedProtectedData::encrypt_seipdv1(OsRng, CIPHER, session_key.as_ref(), &literal)?
                    .to_writer_with_header(&mut message)?;
            }
            Method::OneByOne { keyring, keys, ids } => {
                let flags = EncryptFlags::ALWAYS_TRUST | EncryptFlags::NO_COMPRESS;
                keyring.context.encrypt_with_flags(&*keys, plaintext, &mut message, flags).map_err(explain)?;
                let readers = Message::read(&message)?.recipients;
                if let Some(id) = ids.iter().find(|id| !readers.contains(&Reader::Gpg(**id))) {
                    return Err(
                        format!("a recipient's kind of key needs GnuPG, and that leaves out the subkey {id}").into()
                    );
                }
            }
        }
        Ok(message)
    }
}

/// The `pgp` crate's own would hold the time of day.
fn literal_packet(plaintext: &[u8]) -> pgp::errors::Result<Plaintext> {
    const BINARY_WITH_NO_NAME_OR_DATE: [u8; 6] = [b'b', 0, 0, 0, 0, 0];
    let length = BINARY_WITH_NO_NAME_OR_DATE.len() + plaintext.len();
    let header = PacketHeader::new_fixed(Tag::LiteralData, length.try_into()?).to_bytes()?;
    Ok([&header[..], &BINARY_WITH_NO_NAME_OR_DATE, plaintext].concat().into())
}

/// The session key, encrypted to one recipient. Returns nothing if the `pgp` crate cannot use the key.
fn recipient_packet(recipient: &Recipient, id: KeyId, session_key: &RawSessionKey) -> Option<Vec<u8>> {
    fn wrap(key: &impl EncryptionKey, id: KeyId, session_key: &RawSessionKey) -> Option<Vec<u8>> {
        if key.legacy_key_id().as_ref() != id.0.to_be_bytes() {
            return None;
        }
        let packet = PublicKeyEncryptedSessionKey::from_session_key_v3(OsRng, session_key, CIPHER, key, false).ok()?;
        let mut bytes = Vec::new();
        packet.to_writer_with_header(&mut bytes).ok().map(|()| bytes)
    }
    PacketParser::new(&recipient.packets[..]).find_map(|packet| match packet.ok()? {
        Packet::PublicKey(key) => wrap(&key, id, session_key),
        Packet::PublicSubkey(key) => wrap(&key, id, session_key),
        _ => None,
    })
}
