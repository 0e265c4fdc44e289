//! Whether a value has its field's type, and what to write if not.

use super::faults::{BASE64, INTEGER_RANGE, QUANTITY, TIME, TYPE};
use super::time;
use crate::document::{Node, Style, Value, decode_base64, quoted};
use crate::finding::Edit;
use crate::go::Quantity;
use crate::rules::kit::Context;
use crate::rules::kit::expect::subject;
use crate::schema::builtin::Type;

/// Returns whether `node` is a scalar that `of` takes, and reports it if not.
#[inline]
pub(super) fn check(cx: &mut Context, node: Node, of: Type) -> bool {
    let fits = match (of, node.value()) {
        (Type::String | Type::IntOrString, Value::Str(_)) | (Type::Bool, Value::Bool(_)) | (Type::Any, _) => true,
        (Type::Int64 | Type::Float, Value::Int(_)) | (Type::Float, Value::Float(_)) => true,
        (Type::Int32 | Type::IntOrString, Value::Int(number)) => i32::try_from(number).is_ok(),
        (Type::Quantity, _) => Quantity::of(node).is_some(),
        (Type::Bytes, Value::Str(text)) => decode_base64(text).is_some(),
        (Type::Time, Value::Str(text)) => time::is_valid(text),
        (Type::MicroTime, Value::Str(text)) => time::has_microseconds(text),
        _ => false,
    };
    if !fits {
        explain(cx, node, of);
        cx.unreadable.push(node.path());
    }
    fits
}

#[cold]
fn explain(cx: &mut Context, node: Node, of: Type) {
    let is_whole = matches!(node.value(), Value::Int(_)) || matches!(node.value(), Value::Float(n) if n.fract() == 0.0);
    match (of, node.as_str()) {
        (Type::Int32 | Type::Int64 | Type::IntOrString, _) if is_whole => {
            let largest = if matches!(of, Type::Int64) { i64::MAX } else { i32::MAX.into() };
            cx.report(&INTEGER_RANGE, node, format!("{} is out of range for {}", written(node), subject(node)))
                .help(format!("use a number from {} to {largest}", -largest - 1));
        }
        (Type::Quantity, Some(text)) => {
            let finding = cx.report(&QUANTITY, node, format!("{} is not a quantity", node.shown()));
            match mended_quantity(text).filter(|_| !node.is_hidden()) {
                Some(mended) => {
                    finding.help(format!("did you mean {}?", quoted(&mended))).unsafe_fix(Edit::Set(mended))
                }
                None => finding.help("write a number with an optional suffix, such as `500m`, `2` or `256Mi`"),
            };
        }
        (Type::Bytes, Some(_)) => {
            let help = match node.style() {
                Style::Folded => "`>` joins lines with spaces: use `|`",
                _ if node.document().is_secret() => "encode it with `base64`, or move it to `stringData`",
                _ => "encode it with `base64`",
            };
            cx.report(&BASE64, node, format!("{} is not base64", subject(node))).help(help);
        }
        (Type::Time | Type::MicroTime, Some(_)) => {
            let decimals = if matches!(of, Type::MicroTime) { ".000000" } else { "" };
            cx.report(&TIME, node, format!("{} is not a time that the server reads", node.shown()))
                .help(format!("write it like `2031-03-09T12:00:00{decimals}Z`"));
        }
        _ => wrong_type(cx, node, type_name(of)),
    }
}

fn type_name(of: Type) -> &'static str {
    match of {
        Type::String | Type::Time | Type::MicroTime => "a string",
        Type::Bytes => "a string of base64",
        Type::Bool => "a boolean",
        Type::Int32 | Type::Int64 => "an integer",
        Type::Float => "a number",
        Type::Quantity => "a quantity",
        Type::IntOrString => "an integer or a string",
        Type::List(_) => "a list",
        Type::Any | Type::Map(_) | Type::Struct(_) | Type::StructOr(..) => "a map",
    }
}

/// Reports that `node` is not `expected`: "a string", "an integer", "a number", "a boolean", "a list" or "a map".
pub(crate) fn wrong_type(cx: &mut Context, node: Node, expected: &str) {
    let wants = |word: &str| expected.contains(word);
    let text = node.str();
    let is_scalar = !node.is_map() && !node.is_list();
    let help = match node.value() {
        Value::Bool(_) | Value::Int(_) | Value::Float(_) if wants("string") => match node.as_written() {
            Some(written) if !node.is_hidden() && !node.is_aliased() && !node.is_anchored() => {
                format!("add quotes: `\"{written}\"`")
            }
            _ => "add quotes".into(),
        },
        Value::Str(_) if (wants("integer") || wants("number")) && text.parse::<f64>().is_ok() => {
            "remove the quotes".into()
        }
        Value::Str(_) if wants("boolean") => "write `true` or `false`, without quotes".into(),
        Value::Str(_) if wants("list") && text.starts_with('-') => "put a space after each `-`".into(),
        Value::Str(_) if wants("map") && text.contains([':', '=']) => {
            "write each entry as `key: value`, with the space".into()
        }
        Value::Map if wants("list") => "start each item with `- `".into(),
        Value::Map if wants("string") => "put it in quotes, or make it a `|` block".into(),
        Value::List if wants("map") => "write `key: value` lines without `- `".into(),
        _ if is_scalar && wants("list") => "put the value in `[ ]`, or on a line of its own after `- `".into(),
        _ => format!("write {expected} here"),
    };
    let found = match is_scalar && node.is_set() && !node.is_hidden() {
        true => format!("{} is {}", written(node), node.type_name()),
        false => format!("it is {}", node.type_name()),
    };
    let finding = cx.report(&TYPE, node, format!("{} must be {expected}, but {found}", subject(node))).help(help);
    let is_whole_number = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    match node.value() {
        // Digits may be base64 by chance, and would then stand for other bytes than were meant.
        Value::Bool(_) | Value::Int(_) | Value::Float(_) if wants("string") && !wants("base64") => {
            finding.safe_fix(Edit::Quote);
        }
        Value::Str("true" | "false") if wants("boolean") => _ = finding.unsafe_fix(Edit::Unquote),
        Value::Str(_) if is_whole_number && (wants("integer") || wants("number")) => {
            finding.unsafe_fix(Edit::Unquote);
        }
        _ => {}
    }
    cx.unreadable.push(node.path());
}

/// A scalar as it was typed, since `yes`, `0644` and `"3"` would otherwise show as `true`, `420` and `3`.
fn written(node: Node) -> String {
    node.as_written()
        .filter(|_| !node.is_hidden() && !matches!(node.style(), Style::Literal | Style::Folded))
        .map_or_else(|| node.shown(), quoted)
}

/// The quantity that someone meant by `512MB`, `1 GiB` or `64K`.
fn mended_quantity(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let unit = unit.trim().to_ascii_uppercase();
    let letter = unit.trim_end_matches('B').trim_end_matches('I');
    (!number.is_empty() && ["K", "M", "G", "T", "P"].contains(&letter)).then(|| format!("{number}{letter}i"))
}
