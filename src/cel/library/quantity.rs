//! The Kubernetes library for quantities.

use super::answer::{Answer, comparison};
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{Opaque, Value};
use crate::go::Quantity;
use crate::go::amount::Amount;

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], _: &Meter) -> Answer<'a> {
    match (name, arguments) {
        ("isQuantity", [Value::Str(text)]) => Ok(Some(Value::Bool(Quantity::parse(text).is_some()))),
        ("quantity", [Value::Str(text)]) => {
            let amount = Amount::parse(text).ok_or(Stop::error("a string is not a quantity"))?;
            Ok(Some(Opaque::Quantity(amount).value()))
        }
        (_, [receiver, rest @ ..]) if let Some(amount) = amount_of(receiver) => method(name, amount, rest),
        _ => Ok(None),
    }
}

fn method<'a>(name: &str, amount: Amount, arguments: &[Value<'a>]) -> Answer<'a> {
    Ok(match (name, arguments) {
        ("sign", []) => Some(Value::Int(amount.quantity.0.signum() as i64)),
        ("isInteger", []) => Some(Value::Bool(amount.integer().is_some())),
        ("asInteger", []) => Some(Value::Int(amount.integer().ok_or(Stop::error("a quantity is not an integer"))?)),
        ("asApproximateFloat", []) => Some(Value::Double(amount.approximate())),
        ("add" | "sub", [other]) => {
            let other = match *other {
                Value::Int(units) => Amount::from_units(units),
                _ => amount_of(other).ok_or(Stop::NO_OVERLOAD)?,
            };
            let added = if name == "add" { Some(other) } else { other.checked_neg() };
            let sum = added.and_then(|added| amount.checked_add(added)).ok_or(Stop::UNSUPPORTED)?;
            Some(Opaque::Quantity(sum).value())
        }
        (_, [other]) => amount_of(other).and_then(|other| comparison(name, amount.quantity.cmp(&other.quantity))),
        _ => None,
    })
}

fn amount_of(value: &Value<'_>) -> Option<Amount> {
    let Value::Opaque(opaque) = value else { return None };
    if let Opaque::Quantity(amount) = **opaque { Some(amount) } else { None }
}
