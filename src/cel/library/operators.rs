//! Comparison, arithmetic and membership, and the functions of optionals.

use std::rc::Rc;

use super::answer::Answer;
use super::{joining, time};
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{List, Map, Outcome, Shape, Value};

/// Go's zero time, in seconds since 1970.
const START_OF_YEAR_ONE: i64 = -62_135_596_800;

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    use Value::{Bool, Double, Int, Optional};
    Ok(Some(match (name, arguments) {
        ("==", [a, b]) => Bool(a.equals(b, meter)?),
        ("!=", [a, b]) => Bool(!a.equals(b, meter)?),
        ("!", [Bool(value)]) => Bool(!value),
        ("<" | "<=" | ">" | ">=", [a, b]) => {
            meter.read(a.byte_length().min(b.byte_length()))?;
            let order = a.order(b).ok_or(Stop::NO_OVERLOAD)?;
            Bool(match name {
                "<" => order.is_lt(),
                "<=" => order.is_le(),
                ">" => order.is_gt(),
                _ => order.is_ge(),
            })
        }
        ("in", [item, Value::List(list)]) => Bool(list.contains(item, meter)?),
        ("includes", [Value::List(list), item]) => Bool(list.contains(item, meter)?),
        ("includes", [a, b]) => Bool(a.equals(b, meter)?),
        ("in", [key, Value::Map(map)]) => {
            meter.read(key.byte_length())?;
            Bool(map.get(key).transpose()?.is_some())
        }
        ("-", [Int(number)]) => Int(number.checked_neg().ok_or(Stop::OVERFLOW)?),
        ("-", [Double(number)]) => Double(-number),
        ("+" | "-" | "*" | "/" | "%", [a, b]) => arithmetic(name, a, b, meter)?,
        ("size", [Value::List(list)]) => Int(list.len() as i64),
        ("size", [Value::Map(map)]) => Int(map.len() as i64),
        ("size", [Value::Bytes(bytes)]) => Int(bytes.len() as i64),
        ("optional.none", []) => Optional(None),
        ("optional.of", [value]) => Value::optional(Some(value.clone())),
        ("optional.ofNonZeroValue", [value]) => Value::optional((!is_zero(value)).then(|| value.clone())),
        ("hasValue", [Optional(inner)]) => Bool(inner.is_some()),
        ("value", [Optional(inner)]) => {
            Rc::unwrap_or_clone(inner.clone().ok_or(Stop::error("`value()` is called on an empty optional"))?)
        }
        _ => return Ok(None),
    }))
}

pub(super) fn arithmetic<'a>(operator: &str, a: &Value<'a>, b: &Value<'a>, meter: &Meter) -> Outcome<'a> {
    use Value::{Bytes, Double, Duration, Int, Str, Timestamp, Uint};
    let whole = |a: i128, b: i128| match operator {
        "+" => Ok(a + b),
        "-" => Ok(a - b),
        "*" => a.checked_mul(b).ok_or(Stop::OVERFLOW),
        _ if b == 0 => Err(Stop::error("it divides by zero")),
        _ if (a, b) == (i64::MIN.into(), -1) => Err(Stop::OVERFLOW),
        "/" => Ok(a / b),
        _ => Ok(a % b),
    };
    let signed = |a: i64, b: i64| i64::try_from(whole(a.into(), b.into())?).map_err(|_| Stop::OVERFLOW);
    Ok(match (operator, a, b) {
        (_, &Int(a), &Int(b)) => Int(signed(a, b)?),
        (_, &Uint(a), &Uint(b)) => Uint(whole(a.into(), b.into())?.try_into().map_err(|_| Stop::OVERFLOW)?),
        ("+", Double(a), Double(b)) => Double(a + b),
        ("-", Double(a), Double(b)) => Double(a - b),
        ("*", Double(a), Double(b)) => Double(a * b),
        ("/", Double(a), Double(b)) => Double(a / b),
        ("+", Str(a), Str(b)) => Value::string([&**a, &**b].concat(), meter)?,
        ("+", Bytes(a), Bytes(b)) => meter.allocate(a.len() + b.len()).map(|()| Bytes([&**a, &**b].concat().into()))?,
        ("+", Value::List(a), Value::List(b)) => joining::joined(a, b, meter)?,
        ("+" | "-", &Duration(a), &Duration(b)) => Duration(signed(a, b)?),
        ("+", Timestamp(at), &Duration(by)) | ("+", &Duration(by), Timestamp(at)) => time::shifted(at, by)?,
        ("-", Timestamp(at), &Duration(by)) => time::shifted(at, by.checked_neg().ok_or(Stop::OVERFLOW)?)?,
        ("-", Timestamp(a), Timestamp(b)) => Duration((*a - *b).num_nanoseconds().ok_or(Stop::OVERFLOW)?),
        _ => return Err(Stop::NO_OVERLOAD),
    })
}

fn is_zero(value: &Value<'_>) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Int(0) | Value::Uint(0) | Value::Duration(0) => true,
        Value::Double(number) => *number == 0.0,
        Value::Timestamp(time) => time.timestamp() == START_OF_YEAR_ONE && time.timestamp_subsec_nanos() == 0,
        Value::Str(_) | Value::Bytes(_) => value.byte_length() == 0,
        // The server's lists and maps under a schema cannot say that they are empty.
        Value::List(List::Node(_, Shape::Typed(_))) | Value::Map(Map::Node(_, Shape::Typed(_))) => false,
        Value::List(list) => list.len() == 0,
        Value::Map(map) => map.len() == 0,
        _ => false,
    }
}
