//! What a scalar without quotes means in YAML 1.1, as kubectl's parser has it.

use crate::document::Raw;

/// The null, boolean or number that `text` stands for. Nothing means that it is a string, as a date is too.
#[inline]
pub(crate) fn resolve(text: &str) -> Option<Raw> {
    match text {
        _ if !may_resolve(text.as_bytes()) => None,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(Raw::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(Raw::Bool(false)),
        "" | "~" | "null" | "Null" | "NULL" => Some(Raw::Null),
        _ if matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.') => number(text),
        _ => None,
    }
}

/// False for nearly every word, by its length and first letter alone.
#[inline(always)]
pub(super) fn may_resolve(text: &[u8]) -> bool {
    /// For each first byte, a bit for each length that is worth a look. The last bit stands for all from 7 on.
    static LENGTHS: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = match (byte as u8).to_ascii_lowercase() {
                b'0'..=b'9' | b'+' | b'-' | b'.' => u8::MAX,
                b'~' => 1 << 1,
                b'y' => 1 << 1 | 1 << 3,
                b'n' => 1 << 1 | 1 << 2 | 1 << 4,
                b'o' => 1 << 2 | 1 << 3,
                b't' => 1 << 4,
                b'f' => 1 << 5,
                _ => 0,
            };
            byte += 1;
        }
        table
    };
    text.first().is_none_or(|&first| LENGTHS[usize::from(first)] >> text.len().min(7) & 1 != 0)
}

/// A spelling with a fraction or an exponent stays a `Float` here, even if it is whole: see [`as_sent`].
#[inline(never)]
fn number(text: &str) -> Option<Raw> {
    if text.len() < 19 && !text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Raw::Int(text.bytes().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'))));
    }
    match text {
        ".nan" | ".NaN" | ".NAN" => return Some(Raw::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Some(Raw::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => return Some(Raw::Float(f64::NEG_INFINITY)),
        _ => {}
    }
    // Mostly this is a quantity, a version or a flag.
    if !text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"+-._xXoO".contains(&byte)) {
        return None;
    }
    if !text.contains('_') {
        return integer(text).or_else(|| float(text));
    }
    // After a leading dot, an underscore counts only between two digits. Elsewhere it is dropped wherever it stands.
    let between_digits =
        |(at, _)| text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
    let plain = text.replace('_', "");
    if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
        None
    } else {
        integer(&plain).or_else(|| float(&plain))
    }
}

fn integer(text: &str) -> Option<Raw> {
    if let Some(signed) = text.strip_prefix("0b").filter(|rest| rest.starts_with(['+', '-'])) {
        return i64::from_str_radix(signed, 2).ok().map(Raw::Int);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let value = if text.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
    i64::try_from(value).map(Raw::Int).ok().or((unsigned == text).then_some(Raw::Float(magnitude as f64)))
}

fn float(text: &str) -> Option<Raw> {
    // Rust reads the same decimal forms, and also words such as `+inf`.
    let is_decimal = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    is_decimal.then(|| text.parse().ok()).flatten().filter(|number: &f64| number.is_finite()).map(Raw::Float)
}

/// The value as the server gets it, after kubectl has turned it into JSON.
pub(super) fn as_sent(value: Raw) -> Raw {
    if let Raw::Float(number) = value { Raw::number(number) } else { value }
}

/// The JSON key that kubectl makes of a key that is no string. It refuses a null.
pub(super) fn key_text(key: Raw) -> Option<String> {
    match key {
        Raw::Bool(value) => Some(value.to_string()),
        Raw::Int(number) => Some(number.to_string()),
        Raw::Float(number) => Some(go_float(number as f32)),
        _ => None,
    }
}

/// Go's shortest `%g` of a float.
pub(crate) fn go_float(number: impl std::fmt::LowerExp + ToString) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>().unwrap_or_default())) {
        Some((_, -4..=5)) => number.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.replace("inf", ".inf").replace("NaN", ".nan"),
    }
}
