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
    /// Whether the server holds it as an integer times a whole power of ten. That depends on the spelling, and only
    /// then is it an integer to CEL: `1000m` and `1.5Ki` are not.
    is_held_whole: bool,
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
        let is_held_whole = match suffix.ends_with('i') {
            true => fraction.is_empty() && digits + (unit / NANO).ilog2() as usize * 3 / 10 <= 14,
            false => digits <= 18 && unit / 10i128.pow(fraction.len() as u32) >= NANO,
        };
        Some(Amount { quantity, is_held_whole })
    }

    fn integer(self) -> Option<i64> {
        i64::try_from(self.quantity.0 / NANO).ok().filter(|_| self.is_held_whole)
    }

    fn plus(self, other: Amount, sign: i128) -> Result<Amount, Stop> {
        let sum = self.quantity.0.checked_add(sign * other.quantity.0).ok_or(Stop::UNSUPPORTED)?;
        // Adding zero keeps the other operand's form.
        let is_held_whole = match (self.quantity.0, other.quantity.0) {
            (_, 0) => self.is_held_whole,
            (0, _) => other.is_held_whole,
            _ => self.is_held_whole && other.is_held_whole,
        };
        Ok(Amount { quantity: Quantity(sum), is_held_whole })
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
        ("asApproximateFloat", []) => Some(Value::Double(nanos as f64 / 1e9)),
        ("add" | "sub", [other]) => {
            let other = match *other {
                Value::Int(units) => Amount { quantity: Quantity::from_units(units), is_held_whole: true },
                _ => Amount::of(other).ok_or(Stop::NO_OVERLOAD)?,
            };
            Some(Opaque::Quantity(amount.plus(other, if name == "add" { 1 } else { -1 })?).value())
        }
        (_, [other]) => Amount::of(other).and_then(|other| comparison(name, nanos.cmp(&other.quantity.0))),
        _ => None,
    })
}
