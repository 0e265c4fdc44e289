//! Base64 as the API server reads and writes it.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

/// Go asks for padding, and does not look at the spare bits of the last character.
const GO: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// Line breaks are skipped wherever they stand.
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
        None => GO.decode(text).ok(),
        Some(_) => GO.decode(text.replace(['\n', '\r'], "")).ok(),
    }
}

pub(crate) fn encode_base64(bytes: &[u8]) -> String {
    GO.encode(bytes)
}
