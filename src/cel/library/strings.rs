//! Functions of strings, and regular expressions. Positions count characters.

use super::answer::Answer;
use super::format;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{Outcome, Value};

const OUT_OF_RANGE: Stop = Stop::error("a position lies outside its string");

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    use Value::{Bool, Int, Str};
    let [Str(text), rest @ ..] = arguments else { return Ok(None) };
    let string = |text: &str| Value::string(text, meter);
    // A count that is absent or negative means "all".
    let count = |rest: &[Value]| match rest {
        [] => Ok(usize::MAX),
        &[Int(count)] => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
        _ => Err(Stop::NO_OVERLOAD),
    };
    Ok(Some(match (name, rest) {
        ("size", []) => Int(text.chars().count() as i64),
        ("startsWith", [Str(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Str(part)]) => Bool(text.ends_with(&**part)),
        ("contains", [Str(part)]) => Bool(text.contains(&**part)),
        ("matches" | "find" | "findAll", [Str(pattern), rest @ ..]) => {
            search(name, text, pattern, count(rest)?, meter)?
        }
        ("jsonpatch.escapeKey", []) => string(&text.replace('~', "~0").replace('/', "~1"))?,
        ("lowerAscii", []) => string(&text.to_ascii_lowercase())?,
        ("upperAscii", []) => string(&text.to_ascii_uppercase())?,
        ("trim", []) => string(text.trim())?,
        ("charAt", &[Int(at)]) => string(&text[offset(text, at)?..].chars().take(1).collect::<String>())?,
        ("substring", &[Int(from)]) => string(&text[offset(text, from)?..])?,
        ("substring", &[Int(from), Int(to)]) => {
            string(text.get(offset(text, from)?..offset(text, to)?).ok_or(OUT_OF_RANGE)?)?
        }
        ("indexOf" | "lastIndexOf", [Str(part)]) => Int(position(name, text, part, None)?),
        ("indexOf" | "lastIndexOf", [Str(part), Int(from)]) => Int(position(name, text, part, Some(*from))?),
        ("replace", [Str(old), Str(new), rest @ ..]) => {
            let times = text.matches(&**old).take(count(rest)?).count();
            meter.allocate(times.saturating_mul(8 + new.len()))?;
            string(&text.replacen(&**old, new, times))?
        }
        ("split", [Str(separator), rest @ ..]) if separator.is_empty() => {
            let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).take(count(rest)?).collect();
            let ends = starts.iter().skip(1).copied().chain([text.len()]);
            Value::list(starts.iter().zip(ends).map(|(&start, end)| string(&text[start..end])), meter)?
        }
        ("split", [Str(separator), rest @ ..]) => {
            Value::list(text.splitn(count(rest)?, &**separator).map(string), meter)?
        }
        ("jsonpatch.escapeKey", [Str(key)]) => Value::string(key.replace('~', "~0").replace('/', "~1"), meter)?,
        ("strings.quote", []) => string(&format::quote(text))?,
        ("format", [Value::List(values)]) => string(&format::format(text, values, meter)?)?,
        _ => return Ok(None),
    }))
}

/// The byte offset of a position, which may be the end.
fn offset(text: &str, position: i64) -> Result<usize, Stop> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    usize::try_from(position).ok().and_then(|position| offsets.nth(position)).ok_or(OUT_OF_RANGE)
}

fn position(name: &str, text: &str, part: &str, from: Option<i64>) -> Result<i64, Stop> {
    let (is_forward, length) = (name == "indexOf", text.chars().count() as i64);
    if part.is_empty() {
        return Ok(from.unwrap_or(if is_forward { 0 } else { length }));
    }
    let found = match from {
        Some(from) if from >= length => None,
        Some(from) if is_forward => offset(text, from).map(|start| text[start..].find(part).map(|at| start + at))?,
        Some(from) => text[..text.floor_char_boundary(offset(text, from)? + part.len())].rfind(part),
        None if is_forward => text.find(part),
        None => text.rfind(part),
    };
    Ok(found.map_or(-1, |at| text[..at].chars().count() as i64))
}

fn search<'a>(name: &str, text: &str, pattern: &str, most: usize, meter: &Meter) -> Outcome<'a> {
    // The server's price for a search.
    meter.charge((1 + text.chars().count()).div_ceil(10) * pattern.chars().count().div_ceil(4))?;
    meter.search(pattern, text, |regex| match name {
        "matches" => Ok(Value::Bool(regex.is_match(text))),
        "find" => Value::string(regex.find(text).map_or("", |found| found.as_str()), meter),
        _ => {
            // Each search may read to the end of the text before it settles on a short match.
            let string = |found: regex::Match| meter.read(text.len()).and(Value::string(found.as_str(), meter));
            Value::list(regex.find_iter(text).take(most).map(string), meter)
        }
    })?
}
