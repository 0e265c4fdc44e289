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
    pub encoding: Encoding,
    /// Where in `text` the first invalid byte became U+FFFD.
    pub damaged_at: Option<usize>,
}

pub(crate) fn decode(bytes: &[u8]) -> Decoded {
    let (text, used, had_errors) = encoding_rs::UTF_8.decode(bytes);
    let encoding = match used {
        _ if used == encoding_rs::UTF_16LE => Encoding::Utf16Little,
        _ if used == encoding_rs::UTF_16BE => Encoding::Utf16Big,
        _ if encoding_rs::Encoding::for_bom(bytes).is_some() => Encoding::Utf8WithMark,
        _ => Encoding::Utf8,
    };
    let damaged_at = had_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    Decoded { text: text.into_owned(), encoding, damaged_at }
}

impl Encoding {
    /// The bytes of `text`, with the byte order mark that this encoding has. encoding_rs writes no UTF-16.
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
