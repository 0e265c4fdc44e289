//! Scalars as kustomize's YAML library has them.
//!
//! That library reads YAML 1.2, so `yes` is a string and `2001-01-01` is a time. A scalar there is a text, a tag and a
//! style, and gets its value only when the object is written out. Here a node always holds that value, and has a
//! spelling where the value does not tell the text.

use chrono::{NaiveDate, NaiveTime, Timelike};

use crate::builders::kustomize::fault::{Outcome, doubt};
use crate::document::{Document, New, NodeId, Origin, Raw, Value};
use crate::yaml;

/// What a scalar without quotes is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Plain {
    Text,
    /// With the text that kustomize writes for it.
    Time(String),
    Other(Value<'static>),
}

pub(crate) fn resolve(text: &str) -> Plain {
    match yaml::resolve(text) {
        Some(Raw::Null) => Plain::Other(Value::Null),
        Some(Raw::Bool(value)) if text.len() > 3 => Plain::Other(Value::Bool(value)),
        Some(Raw::Int(number)) => Plain::Other(Value::Int(number)),
        Some(Raw::Float(number)) => Plain::Other(Value::Float(number)),
        _ => time(text).map_or(Plain::Text, Plain::Time),
    }
}

/// A date, or a date and a time, in RFC 3339.
fn time(text: &str) -> Option<String> {
    if text.as_bytes().get(4) != Some(&b'-') || !text.as_bytes()[..4].iter().all(u8::is_ascii_digit) {
        return None;
    }
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let number = |part: &str| part.parse::<u32>().ok().filter(|_| is_digits(part) && part.len() <= 2);
    let (date, rest) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let (month, day) = date[5..].split_once('-')?;
    let date = NaiveDate::from_ymd_opt(text[..4].parse().ok()?, number(month)?, number(day)?)?;
    let (clock, zone) = match rest.split_at_checked(1) {
        None => ("0:0:0", "Z"),
        Some((" ", clock)) => (clock.trim_start_matches(' '), "Z"),
        Some((_, rest)) => rest.split_at(rest.find(['Z', '+', '-'])?),
    };
    let zone = match zone.split_at(1) {
        ("Z", "") | ("+" | "-", "00:00") => "Z",
        ("+" | "-", offset) if offset.len() == 5 && NaiveTime::parse_from_str(offset, "%H:%M").is_ok() => zone,
        _ => return None,
    };
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let [hour, minute, second] = clock.split(':').map(number).collect::<Option<Vec<_>>>()?[..] else { return None };
    let clock = NaiveTime::from_hms_opt(hour, minute, second).filter(|_| is_digits(fraction))?;
    let fraction = format!(".{}", &fraction[..fraction.len().min(9)]);
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    Some(format!("{date}T{:02}:{:02}:{:02}{fraction}{zone}", clock.hour(), clock.minute(), clock.second()))
}

/// Gives a scalar another value. It keeps its style, and its origin unless there is a new one.
fn assign(document: &mut Document, id: NodeId, value: Value, origin: Option<Origin>) {
    let node = document.node(id);
    let (style, origin) = (node.style(), origin.or(node.origin()));
    document.replace(id, New::Value(value));
    document.set_style(id, style);
    document.set_origin(id, origin);
}

/// Makes a scalar the string `text`.
pub(crate) fn set_string(document: &mut Document, id: NodeId, text: &str, origin: Option<Origin>) {
    assign(document, id, Value::Str(text), origin);
}

/// Gives a scalar the text `text`, and the type that this has where it stands.
pub(crate) fn set_text(document: &mut Document, id: NodeId, text: &str, origin: Option<Origin>) {
    let plain = resolve(text);
    match &plain {
        _ if document.node(id).is_quoted() => assign(document, id, Value::Str(text), origin),
        Plain::Text => assign(document, id, Value::Str(text), origin),
        Plain::Time(time) => assign(document, id, Value::Str(time), origin),
        Plain::Other(value) => assign(document, id, *value, origin),
    }
    let node = document.node(id);
    if plain != Plain::Text && (node.as_str().is_some() || node.text() != text || text.contains(['.', 'e'])) {
        document.set_spelling(id, Some(text));
    }
}

/// The same, and the scalar will take the type of any later text too.
pub(crate) fn set_untagged(document: &mut Document, id: NodeId, text: &str, origin: Option<Origin>) {
    set_text(document, id, text, origin);
    if document.node(id).is_quoted() {
        document.set_spelling(id, None);
    }
    document.set_untagged(id, true);
}

/// Changes a scalar's text and not its type, as a replacement does.
pub(crate) fn overwrite(document: &mut Document, id: NodeId, text: &str, origin: Option<Origin>) -> Outcome {
    let node = document.node(id);
    if node.is_untagged() {
        set_untagged(document, id, text, origin);
        return Ok(());
    }
    if node.as_str().is_some() && node.spelling().is_none() {
        set_string(document, id, text, origin);
        return Ok(());
    }
    let keeps_type = match (resolve(&node.text()), resolve(text)) {
        (Plain::Other(old), Plain::Other(new)) => std::mem::discriminant(&old) == std::mem::discriminant(&new),
        (Plain::Time(_), Plain::Time(_)) => true,
        _ => false,
    };
    if !keeps_type {
        return doubt(node, format!("a replacement puts a value of another type where this is {}", node.type_name()));
    }
    set_text(document, id, text, origin);
    Ok(())
}

/// Adds `key` to `map`, with an empty scalar that has no type yet, or with an empty collection.
pub(crate) fn add_entry(
    document: &mut Document,
    map: NodeId,
    key: &str,
    value: Value,
    origin: Option<Origin>,
) -> Outcome<NodeId> {
    check_key(key, origin)?;
    let id = document.set(map, key, New::Value(value));
    document.set_origin(id, origin);
    if value == Value::Null {
        set_untagged(document, id, "", None);
    }
    Ok(id)
}

/// kustomize writes a key that it makes without quotes, and cannot turn one that is then no string into JSON.
pub(crate) fn check_key(key: &str, origin: Option<Origin>) -> Outcome {
    if resolve(key) == Plain::Text && key != "<<" {
        return Ok(());
    }
    doubt(origin, "kustomize takes this key for a number, a boolean or null, and can only write keys that are strings")
}

/// Whether a string has a character that kustomize cannot get through its YAML and JSON, or changes on the way.
pub(crate) fn is_unwritable(text: &str) -> bool {
    let is_odd = |c| matches!(c, '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
    (!text.is_ascii() || text.contains('\x7f')) && text.contains(is_odd)
}
