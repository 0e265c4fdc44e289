//! Quantities as the API server holds them. Its form depends on the spelling, and that shows in CEL and in policies.

use super::quantity::Quantity;
use super::text::split_digits;

/// A [`Quantity`] counts in units of ten to this power.
const NANO_SCALE: i32 = -9;
const NANOS_PER_UNIT: i128 = 1_000_000_000;
/// The most digits that the server reads into 64 bits, before a decimal and before a binary suffix.
const MOST_DECIMAL_DIGITS: usize = 18;
const MOST_BINARY_DIGITS: usize = 14;
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// The parts of a quantity's text.
struct Spelling<'a> {
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    is_binary: bool,
    /// What the suffix stands for.
    unit: Quantity,
}

impl Spelling<'_> {
    fn read(text: &str) -> Option<Spelling<'_>> {
        let (whole, rest) = split_digits(text.trim_start_matches(['+', '-']).trim_start_matches('0'));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        Some(Spelling {
            whole,
            fraction,
            is_binary: suffix.ends_with('i'),
            unit: Quantity::parse(&format!("1{suffix}"))?,
        })
    }

    /// The power of ten, if the server reads this as a 64-bit integer times one.
    fn short_scale(&self) -> Option<i32> {
        let digits = self.whole.len().max(1) + self.fraction.len();
        if self.is_binary {
            // Ten bits count as three digits.
            let suffix_digits = (self.unit.0 / NANOS_PER_UNIT).checked_ilog2()? as usize * 3 / 10;
            return (self.fraction.is_empty() && digits + suffix_digits <= MOST_BINARY_DIGITS).then_some(0);
        }
        let suffix_scale = self.unit.0.checked_ilog10()? as i32 + NANO_SCALE;
        (digits <= MOST_DECIMAL_DIGITS)
            .then(|| suffix_scale - self.fraction.len() as i32)
            .filter(|&it| it >= NANO_SCALE)
    }

    /// The server keeps a text that passes this quick test, which `+1`, `01`, `1e0` and `1.500` do too.
    fn looks_canonical(&self) -> bool {
        let Some(scale) = self.short_scale().filter(|_| !self.whole.is_empty()) else { return false };
        match self.is_binary {
            true => self.whole.parse::<u64>().is_ok_and(|amount| amount % 8 != 0),
            false => scale % 3 == 0 && ![self.whole, self.fraction].concat().ends_with("000"),
        }
    }
}

/// A quantity in CEL.
#[derive(Clone, Copy)]
pub(crate) struct Amount {
    pub quantity: Quantity,
    /// The server holds an integer times a power of ten, and this is the exponent. So to CEL, `1000m` and `1.5Ki` are
    /// not integers.
    scale: i32,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Amount) -> bool {
        self.quantity == other.quantity
    }
}

impl Amount {
    pub fn parse(text: &str) -> Option<Amount> {
        let quantity = Quantity::parse(text)?;
        Some(Amount { quantity, scale: Spelling::read(text)?.short_scale().unwrap_or(NANO_SCALE) })
    }

    pub fn from_units(units: i64) -> Amount {
        Amount { quantity: Quantity::from_units(units), scale: 0 }
    }

    pub fn integer(self) -> Option<i64> {
        i64::try_from(self.quantity.0 / NANOS_PER_UNIT).ok().filter(|_| self.scale >= 0)
    }

    /// With the server's own rounding errors.
    pub fn approximate(self) -> f64 {
        let digits = self.quantity.0 / 10i128.pow((self.scale - NANO_SCALE) as u32);
        let power = 10f64.powi(self.scale.abs());
        digits as f64 * if self.scale < 0 { 1.0 / power } else { power }
    }

    pub fn checked_neg(self) -> Option<Amount> {
        Some(Amount { quantity: Quantity(self.quantity.0.checked_neg()?), ..self })
    }

    pub fn checked_add(self, other: Amount) -> Option<Amount> {
        // Adding zero keeps the other operand's form.
        let scale = match (self.quantity.0, other.quantity.0) {
            (_, 0) => self.scale,
            (0, _) => other.scale,
            _ => self.scale.min(other.scale),
        };
        Some(Amount { quantity: Quantity(self.quantity.0.checked_add(other.quantity.0)?), scale })
    }
}

/// Whether the server writes a quantity back just as it was `written`, without working out its shortest form.
pub(crate) fn keeps_its_text(written: &str) -> bool {
    Spelling::read(written).is_some_and(|spelling| spelling.looks_canonical())
}

/// The shortest spelling without a fraction, in the family of suffixes that it was `written` in.
pub(crate) fn canonical(quantity: Quantity, written: &str) -> String {
    let units = quantity.0 / NANOS_PER_UNIT;
    if written.ends_with('i') && quantity.is_whole() && units.abs() >= 1024 {
        let (amount, steps) = divided(units, 1024, BINARY_SUFFIXES.len() - 1);
        return format!("{amount}{}", BINARY_SUFFIXES[steps]);
    }
    let has_exponent = written.contains(['e', 'E']) && written.ends_with(|c: char| c.is_ascii_digit());
    let (amount, steps) = divided(quantity.0, 1000, DECIMAL_SUFFIXES.len() - 1);
    match NANO_SCALE + 3 * steps as i32 {
        _ if amount == 0 => "0".into(),
        exponent if has_exponent && exponent != 0 => format!("{amount}e{exponent}"),
        _ => format!("{amount}{}", DECIMAL_SUFFIXES[steps]),
    }
}

/// Divides `amount` by `base` while that leaves no rest, but at `most` so often. Also gives how often.
fn divided(mut amount: i128, base: i128, most: usize) -> (i128, usize) {
    let mut steps = 0;
    while amount % base == 0 && steps < most {
        (amount, steps) = (amount / base, steps + 1);
    }
    (amount, steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_spelled_as_the_server_spells_them() {
        let pairs = [("1000m", "1"), ("0.5", "500m"), ("1.5Gi", "1536Mi"), ("1024Mi", "1Gi"), ("0.5Ki", "512")];
        for (written, stored) in
            pairs.into_iter().chain([("2000", "2k"), ("12e2", "1200"), ("1e3", "1e3"), ("0Gi", "0")])
        {
            assert_eq!(canonical(Quantity::parse(written).unwrap(), written), stored);
        }
    }
}
