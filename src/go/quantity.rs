//! Resource quantities, such as `500m` and `1.5Gi`.

use super::text::split_digits;
use crate::document::{Node, Value};

const NANO: i128 = 1_000_000_000;

/// An amount in billionths, the precision that the API server keeps. Amounts above about 10^29 saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Quantity(pub i128);

impl Quantity {
    pub const ZERO: Quantity = Quantity(0);

    pub fn from_units(units: i64) -> Quantity {
        Quantity(i128::from(units) * NANO)
    }

    /// Reads a field of a built-in kind, where a number will do and blanks around a string are dropped.
    pub fn of(node: Node<'_>) -> Option<Quantity> {
        match node.value() {
            Value::Int(number) => Some(Quantity::from_units(number)),
            Value::Float(number) => Quantity::parse(&format!("{number:e}")),
            // The server trims the JSON text, in which a tab or a line break is still an escape.
            Value::Str(text) => {
                Quantity::parse(text.trim_matches(|c: char| c.is_whitespace() && !c.is_ascii_control()))
            }
            _ => None,
        }
    }

    /// Like the server, takes a number without digits (`.`, `+`, `Gi`) as zero, and rounds away from zero.
    pub fn parse(text: &str) -> Option<Quantity> {
        if text.is_empty() {
            return None;
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (twos, tens) = scale_of(suffix)?;
        // Without digits, only the amounts that the server computes in 64 bits are readable.
        if whole.is_empty() && fraction.is_empty() && (twos >= 50 || tens < -9) {
            return None;
        }
        let nanos = scaled(whole, fraction, twos, tens);
        let nanos = if twos > 0 { nanos.min(i128::from(i64::MAX) * NANO) } else { nanos };
        Some(Quantity(if text.starts_with('-') { -nanos } else { nanos }))
    }

    /// Whether this is a whole number of units.
    pub fn is_whole(self) -> bool {
        self.0 % NANO == 0
    }
}

/// The powers of two and of ten that a suffix stands for.
fn scale_of(suffix: &str) -> Option<(u32, i64)> {
    if let Some(step) = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|known| *known == suffix) {
        return Some((10 * (step as u32 + 1), 0));
    }
    match ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|known| *known == suffix) {
        Some(step) => Some((0, 3 * (step as i64 - 3))),
        None => Some((0, i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32))),
    }
}

/// `whole.fraction` times both powers, in billionths, rounded up.
fn scaled(whole: &str, fraction: &str, twos: u32, tens: i64) -> i128 {
    // As many digits as leave room for the power of two. The rest only matter for rounding.
    let room = i128::MAX >> (twos + 4);
    let (mut mantissa, mut exponent, mut inexact) = (0i128, tens + 9 - fraction.len() as i64, false);
    for digit in whole.bytes().chain(fraction.bytes()).map(|digit| i128::from(digit - b'0')) {
        if mantissa < room {
            mantissa = mantissa * 10 + digit;
        } else {
            exponent += 1;
            inexact |= digit != 0;
        }
    }
    let mantissa = (mantissa + i128::from(inexact)) << twos;
    let power = u32::try_from(exponent.unsigned_abs()).ok().and_then(|exponent| 10i128.checked_pow(exponent));
    match power {
        _ if mantissa == 0 => 0,
        Some(power) if exponent >= 0 => mantissa.saturating_mul(power),
        Some(power) => (mantissa - 1) / power + 1,
        None if exponent >= 0 => i128::MAX,
        None => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for (a, b) in [("1Gi", "1024Mi"), ("0.5", "500m"), ("1e3", "1k"), ("1.5Ki", "1536"), ("+1.", "1"), ("Gi", "0")]
        {
            assert_eq!(Quantity::parse(a).unwrap(), Quantity::parse(b).unwrap(), "{a} and {b}");
        }
    }

    #[test]
    fn extremes_round_up_and_saturate() {
        assert_eq!(Quantity::parse("1e-999"), Some(Quantity(1)));
        assert_eq!(Quantity::parse("-0.1n"), Some(Quantity(-1)));
        assert_eq!(Quantity::parse("9e999"), Some(Quantity(i128::MAX)));
        assert_eq!(Quantity::parse(&format!("{}Ei", "9".repeat(90))), Some(Quantity::from_units(i64::MAX)));
    }

    #[test]
    fn other_units_are_refused() {
        for text in ["", "1GB", "1K", "1gi", "1 Gi", "1e", "1e1.5", "1,5", "--1", "1.2.3", "Ei"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }
}
