//! The Kubernetes library for semantic versions.

use semver::{BuildMetadata, Version};

use super::answer::{Answer, comparison};
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{Opaque, Value};

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], _: &Meter) -> Answer<'a> {
    let parsed = match (name, arguments) {
        ("semver" | "isSemver", [Value::Str(text)] | [Value::Str(text), Value::Bool(false)]) => parse(text),
        ("semver" | "isSemver", [Value::Str(text), Value::Bool(true)]) => {
            normalized(text).and_then(|text| parse(&text))
        }
        _ => return Ok(method(name, arguments)),
    };
    match parsed {
        _ if name == "isSemver" => Ok(Some(Value::Bool(parsed.is_some()))),
        Some(version) => Ok(Some(Opaque::Semver(version).value())),
        None => Err(Stop::error("a string is not a semantic version")),
    }
}

fn method<'a>(name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let version = |index: usize| match arguments.get(index)? {
        Value::Opaque(opaque) if let Opaque::Semver(version) = &**opaque => Some(version),
        _ => None,
    };
    match name {
        "major" => Some(Value::Int(version(0)?.major as i64)),
        "minor" => Some(Value::Int(version(0)?.minor as i64)),
        "patch" => Some(Value::Int(version(0)?.patch as i64)),
        _ => comparison(name, version(0)?.cmp(version(1)?)),
    }
}

fn parse(text: &str) -> Option<Version> {
    Some(Version { build: BuildMetadata::EMPTY, ..text.parse().ok()? })
}

/// Without a leading `v` or leading zeros, and with all three numbers.
fn normalized(text: &str) -> Option<String> {
    let trimmed = |part: &str| match part.trim_start_matches('0') {
        rest if part.len() > 1 && rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest if part.len() > 1 => format!("0{rest}"),
        _ => part.to_owned(),
    };
    let mut parts: Vec<String> = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trimmed).collect();
    if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
        return None;
    }
    parts.resize(3, "0".into());
    Some(parts.join("."))
}
