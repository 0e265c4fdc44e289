//! Bytes to text and back. kubectl goes by the byte order mark, and takes UTF-8 where there is none.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Little,
    Utf16Big,
}

pub(crate) struct Decoded {
    /// Without the byte order mark.
    pub text: String,
    #[cfg_attr(not(feature = "ksp"), expect(dead_code, reason = "only `ksp` writes files back"))]
    pub encoding: Encoding,
    /// Where in `text` the first invalid byte became U+FFFD.
    pub damaged_at: Option<usize>,
}

pub(crate) fn decode(mut bytes: Vec<u8>) -> Decoded {
    let encoding = match bytes[..] {
        [0xFF, 0xFE, ..] => return utf16(&bytes[2..], Encoding::Utf16Little, u16::from_le_bytes),
        [0xFE, 0xFF, ..] => return utf16(&bytes[2..], Encoding::Utf16Big, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => {
            bytes.drain(..3);
            Encoding::Utf8WithMark
        }
        _ => Encoding::Utf8,
    };
    match String::from_utf8(bytes) {
        Ok(text) => Decoded { text, encoding, damaged_at: None },
        Err(error) => {
            let damaged_at = Some(error.utf8_error().valid_up_to());
            Decoded { text: String::from_utf8_lossy(error.as_bytes()).into_owned(), encoding, damaged_at }
        }
    }
}

fn utf16(bytes: &[u8], encoding: Encoding, unit: fn([u8; 2]) -> u16) -> Decoded {
    let (pairs, odd) = bytes.as_chunks();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    let (mut text, mut damaged_at) = (String::with_capacity(pairs.len()), None);
    for character in characters.chain(odd.iter().map(|_| None)) {
        if character.is_none() {
            damaged_at.get_or_insert(text.len());
        }
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    Decoded { text, encoding, damaged_at }
}

#[cfg(feature = "ksp")]
impl Encoding {
    /// The bytes of `text`, with the byte order mark that this encoding has.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        match self {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithMark => format!("\u{FEFF}{text}").into(),
            Encoding::Utf16Little => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
