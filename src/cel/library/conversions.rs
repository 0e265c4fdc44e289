//! `int()`, `string()` and the other conversions.

use chrono::DateTime;

use super::answer::Answer;
use super::time;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{Opaque, Value};
use crate::go::{self, SECOND};

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    use Value::{Bool, Bytes, Double, Duration, Int, Str, Timestamp, Uint};
    /// 2^63, the first number that an `int` cannot hold.
    const LIMIT: f64 = 9_223_372_036_854_775_808.0;
    let [value] = arguments else { return Ok(None) };
    let converted = match (name, value) {
        ("type", _) => Some(Value::Type(value.type_name())),
        ("dyn", _)
        | ("bool", Bool(_))
        | ("int", Int(_))
        | ("uint", Uint(_))
        | ("double", Double(_))
        | ("string", Str(_))
        | ("bytes", Bytes(_))
        | ("duration", Duration(_))
        | ("timestamp", Timestamp(_)) => Some(value.clone()),
        ("string", _) => return to_string(value).map(|text| Value::string(text?, meter)).transpose(),
        ("bool", Str(text)) => match &**text {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(Bool(true)),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(Bool(false)),
            _ => None,
        },
        ("int", &Uint(number)) => number.try_into().ok().map(Int),
        ("int", &Double(number)) => (number > -LIMIT && number < LIMIT).then_some(Int(number as i64)),
        ("int", Str(text)) => text.parse().ok().map(Int),
        ("int", Timestamp(time)) => Some(Int(time.timestamp())),
        ("int", &Duration(nanos)) => Some(Int(nanos)),
        ("uint", &Int(number)) => number.try_into().ok().map(Uint),
        ("uint", &Double(number)) => (0.0..2.0 * LIMIT).contains(&number).then_some(Uint(number as u64)),
        ("uint", Str(text)) => text.parse().ok().filter(|_| !text.starts_with('+')).map(Uint),
        ("double", &Int(number)) => Some(Double(number as f64)),
        ("double", &Uint(number)) => Some(Double(number as f64)),
        ("double", Str(text)) if is_hexadecimal_float(text) => {
            return Err(Stop::UNSUPPORTED);
        }
        ("double", Str(text)) => {
            // Go reads `inf` too, and refuses digits that overflow.
            let is_digits = text.contains(|c: char| c.is_ascii_digit());
            text.parse().ok().filter(|number: &f64| number.is_finite() || !is_digits).map(Double)
        }
        ("bytes", Str(text)) => meter.allocate(text.len()).map(|()| Some(Bytes(text.as_bytes().into())))?,
        ("duration", Str(text)) => go::duration(text).map(Duration),
        ("timestamp", Str(text)) => go::timestamp(text).and_then(|time| time::shifted(&time, 0).ok()),
        ("timestamp", &Int(seconds)) => {
            DateTime::from_timestamp(seconds, 0).and_then(|time| time::shifted(&time.into(), 0).ok())
        }
        _ => return Ok(None),
    };
    converted
        .map(Some)
        .ok_or_else(|| Stop::Error(format!("`{name}()` cannot convert its {}", value.type_name()).into()))
}

/// Whether Go might read `text` as a number such as `0x1p4`.
fn is_hexadecimal_float(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    (unsigned.starts_with("0x") || unsigned.starts_with("0X")) && text.contains(['p', 'P'])
}

/// What `string()` gives, if it takes this type.
pub(super) fn to_string(value: &Value<'_>) -> Option<Result<String, Stop>> {
    Some(Ok(match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Uint(number) => number.to_string(),
        Value::Double(number) => shortest(*number),
        Value::Str(text) => text.to_string(),
        Value::Bytes(bytes) => {
            return Some(String::from_utf8(bytes.to_vec()).map_err(|_| Stop::error("some bytes are not UTF-8")));
        }
        Value::Duration(nanos) => format!("{}s", (nanos / SECOND) as f64 + (nanos % SECOND) as f64 / 1e9),
        Value::Timestamp(time) => {
            let clock = time.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
            let zone = if time.offset().local_minus_utc() == 0 { "Z".into() } else { time.offset().to_string() };
            format!("{}{zone}", clock.trim_end_matches('0').trim_end_matches('.'))
        }
        Value::Opaque(opaque) => match &**opaque {
            Opaque::Ip(address) => address.to_string(),
            Opaque::Cidr(address, bits) => format!("{address}/{bits}"),
            _ => return None,
        },
        _ => return None,
    }))
}

/// Go's `%g`: the fewest digits, with an exponent for the very small and the very large.
fn shortest(number: f64) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.into();
    }
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}
