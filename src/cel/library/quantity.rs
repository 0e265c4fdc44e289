//! The Kubernetes library for quantities.

use super::{Answer, Opaque, comparison};
use crate::cel::meter::{Meter, Stop};
use crate::cel::value::Value;
use crate::document::Quantity;
use crate::schema::go::split_digits;

const NANO: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Amount {
    quantity: Quantity,
    /// The server holds an integer times a power of ten, and this is the exponent. It depends on the spelling, and
    /// shows: to CEL, `1000m` and `1.5Ki` are not integers.
    scale: i32,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Amount) -> bool {
        self.quantity == other.quantity
    }
}

impl Amount {
    fn parse(text: &str) -> Option<Amount> {
        let quantity = Quantity::parse(text)?;
        let (whole, rest) = split_digits(text.trim_start_matches(['+', '-']).trim_start_matches('0'));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let digits = whole.len().max(1) + fraction.len();
        let unit = Quantity::parse(&format!("1{suffix}"))?.0;
        let scale = match suffix.ends_with('i') {
            true => (fraction.is_empty() && digits + (unit / NANO).ilog2() as usize * 3 / 10 <= 14).then_some(0),
            false => (digits <= 18).then(|| unit.max(1).ilog10() as i32 - 9 - fraction.len() as i32),
        };
        Some(Amount { quantity, scale: scale.unwrap_or(-9).max(-9) })
    }

    fn integer(self) -> Option<i64> {
        i64::try_from(self.quantity.0 / NANO).ok().filter(|_| self.scale >= 0)
    }

    fn approximate(self) -> f64 {
        let power = 10f64.powi(self.scale.abs());
        (self.quantity.0 / 10i128.pow((self.scale + 9) as u32)) as f64
            * if self.scale < 0 { 1.0 / power } else { power }
    }

    fn plus(self, other: Amount, sign: i128) -> Result<Amount, Stop> {
        let sum = other.quantity.0.checked_mul(sign).and_then(|other| other.checked_add(self.quantity.0));
        // Adding zero keeps the other operand's form.
        let scale = match (self.quantity.0, other.quantity.0) {
            (_, 0) => self.scale,
            (0, _) => other.scale,
            _ => self.scale.min(other.scale),
        };
        Ok(Amount { quantity: Quantity(sum.ok_or(Stop::UNSUPPORTED)?), scale })
    }

    fn of(value: &Value<'_>) -> Option<Amount> {
        let Value::Opaque(opaque) = value else { return None };
        if let Opaque::Quantity(amount) = **opaque { Some(amount) } else { None }
    }
}

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], _: &Meter) -> Answer<'a> {
    let amount = match (name, arguments) {
        ("isQuantity", [Value::Str(text)]) => return Ok(Some(Value::Bool(Quantity::parse(text).is_some()))),
        ("quantity", [Value::Str(text)]) => {
            let amount = Amount::parse(text).ok_or(Stop::error("a string is not a quantity"))?;
            return Ok(Some(Opaque::Quantity(amount).value()));
        }
        _ => arguments.first().and_then(Amount::of),
    };
    let Some(amount) = amount else { return Ok(None) };
    let nanos = amount.quantity.0;
    Ok(match (name, &arguments[1..]) {
        ("sign", []) => Some(Value::Int(nanos.signum() as i64)),
        ("isInteger", []) => Some(Value::Bool(amount.integer().is_some())),
        ("asInteger", []) => Some(Value::Int(amount.integer().ok_or(Stop::error("a quantity is not an integer"))?)),
        ("asApproximateFloat", []) => Some(Value::Double(amount.approximate())),
        ("add" | "sub", [other]) => {
            let other = match *other {
                Value::Int(units) => Amount { quantity: Quantity::from_units(units), scale: 0 },
                _ => Amount::of(other).ok_or(Stop::NO_OVERLOAD)?,
            };
            Some(Opaque::Quantity(amount.plus(other, if name == "add" { 1 } else { -1 })?).value())
        }
        (_, [other]) => Amount::of(other).and_then(|other| comparison(name, nanos.cmp(&other.quantity.0))),
        _ => None,
    })
}
