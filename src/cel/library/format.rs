//! `'%s of %d'.format([a, b])`.

use super::conversions::to_string;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{List, Value};
use crate::go::split_digits;

const DEFAULT_PRECISION: usize = 6;
const GREATEST_PRECISION: usize = 100;
const WRONG_TYPE: Stop = Stop::error("a clause of `format` got a value of the wrong type");

/// A clause such as `%.2f`, with the plain text before it.
pub(crate) struct Clause {
    before: String,
    precision: Option<usize>,
    pub verb: char,
}

/// The clauses of a template, and the plain text after the last.
pub(crate) fn clauses(template: &str) -> Option<(Vec<Clause>, String)> {
    let (mut clauses, mut plain, mut rest) = (Vec::new(), String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        plain.push_str(before);
        if let Some(after) = after.strip_prefix('%') {
            plain.push('%');
            rest = after;
            continue;
        }
        let (precision, after) = match after.strip_prefix('.').map(split_digits) {
            Some((digits, after)) => (Some(digits.parse().ok()?), after),
            None => (None, after),
        };
        let verb = after.chars().next().filter(|&verb| "sdfebxXo".contains(verb))?;
        clauses.push(Clause { before: std::mem::take(&mut plain), precision, verb });
        rest = &after[1..];
    }
    Some((clauses, plain + rest))
}

pub(super) fn format(template: &str, values: &List<'_>, meter: &Meter) -> Result<String, Stop> {
    let (clauses, end) = clauses(template).ok_or(Stop::error("`format` has a clause that does not exist"))?;
    let mut out = String::new();
    for (index, clause) in clauses.iter().enumerate() {
        let value = values.get(index).ok_or(Stop::error("`format` has more clauses than values"))??;
        meter.allocate(2 * value.byte_length())?;
        out.push_str(&clause.before);
        out.push_str(&clause.apply(&value, meter)?);
    }
    Ok(out + &end)
}

impl Clause {
    fn apply(&self, value: &Value<'_>, meter: &Meter) -> Result<String, Stop> {
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let text: String = match (self.verb, value) {
            ('s', Value::List(_) | Value::Map(_) | Value::Null) => literal(value, meter)?,
            ('s', Value::Type(name)) => (*name).into(),
            ('s', _) => to_string(value).ok_or(WRONG_TYPE)??,
            ('e' | 'f', &Value::Double(number)) => self.fractional(number)?,
            ('e' | 'f', Value::Str(word)) => self.fractional(match &**word {
                "NaN" => f64::NAN,
                "Infinity" => f64::INFINITY,
                "-Infinity" => f64::NEG_INFINITY,
                _ => return Err(WRONG_TYPE),
            })?,
            ('b', &Value::Bool(value)) => u8::from(value).to_string(),
            ('x' | 'X', Value::Str(text)) => hex(text.as_bytes()),
            ('x' | 'X', Value::Bytes(bytes)) => hex(bytes),
            (_, &Value::Int(number)) => self.whole(number < 0, number.unsigned_abs())?,
            (_, &Value::Uint(number)) => self.whole(false, number)?,
            _ => return Err(WRONG_TYPE),
        };
        Ok(if self.verb == 'X' { text.to_ascii_uppercase() } else { text })
    }

    /// As the server's American locale writes it. For `%e` it mistakes the precision for a width.
    fn fractional(&self, number: f64) -> Result<String, Stop> {
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION);
        if precision > GREATEST_PRECISION {
            return Err(Stop::UNSUPPORTED);
        }
        let digits = match number.abs() {
            size if size.is_nan() => "NaN".into(),
            f64::INFINITY => "∞".into(),
            size if self.verb == 'e' => scientific(size),
            size => fixed(size, precision),
        };
        let text = if number < 0.0 { format!("-{digits}") } else { digits };
        Ok(if self.verb == 'e' { format!("{text:>precision$}") } else { text })
    }

    fn whole(&self, is_negative: bool, number: u64) -> Result<String, Stop> {
        let sign = if is_negative { "-" } else { "" };
        match self.verb {
            'd' => Ok(format!("{sign}{number}")),
            'b' => Ok(format!("{sign}{number:b}")),
            'o' => Ok(format!("{sign}{number:o}")),
            'x' | 'X' => Ok(format!("{sign}{number:x}")),
            _ => Err(WRONG_TYPE),
        }
    }
}

/// With a comma between thousands.
fn fixed(size: f64, precision: usize) -> String {
    let mut text = format!("{size:.precision$}");
    let mut at = text.find('.').unwrap_or(text.len());
    while at > 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}

/// Such as `1.500000×10⁻⁰³`.
fn scientific(size: f64) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let text = format!("{size:.DEFAULT_PRECISION$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (sign, exponent) = exponent.strip_prefix('-').map_or(("", exponent), |exponent| ("⁻", exponent));
    let raised: String = format!("{exponent:0>2}").bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
    format!("{digits}×10{sign}{raised}")
}

/// A value inside a list or a map, which is written as CEL would read it.
fn literal(value: &Value<'_>, meter: &Meter) -> Result<String, Stop> {
    let plain = || to_string(value).ok_or(WRONG_TYPE)?;
    let text = match value {
        Value::Null => "null".into(),
        Value::Type(name) => (*name).into(),
        Value::Str(text) => quote(text),
        Value::Bytes(_) => format!("b{}", quote(&plain()?)),
        Value::Double(number) if number.is_nan() => quote("NaN"),
        Value::Double(number) if number.is_infinite() => quote(if *number > 0.0 { "+Inf" } else { "-Inf" }),
        Value::Double(number) => format!("{number:.DEFAULT_PRECISION$}"),
        Value::Timestamp(_) => format!("timestamp(\"{}\")", plain()?),
        Value::Duration(_) => format!("duration(\"{}\")", plain()?),
        Value::List(list) => {
            let items = list.iter().map(|item| literal(&item?, meter)).collect::<Result<Vec<_>, _>>()?;
            format!("[{}]", items.join(", "))
        }
        Value::Map(map) => {
            let entry = |key| Ok((literal(&key, meter)?, literal(&map.value_of(&key)?, meter)?));
            let mut entries = map.keys().map(entry).collect::<Result<Vec<_>, Stop>>()?;
            entries.sort();
            let entries: Vec<String> = entries.iter().map(|(key, value)| format!("{key}:{value}")).collect();
            format!("{{{}}}", entries.join(", "))
        }
        _ => plain()?,
    };
    meter.allocate(text.len()).map(|()| text)
}

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".find(c) {
            Some(index) => quoted.extend(['\\', char::from(b"abfnrtv\\\""[index])]),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}
