//! The keywords of a CRD's schema that judge one value on its own.
//!
//! Follows `ValidateCustomResource` in `apiextensions-apiserver/pkg/apiserver/validation`.

use super::scaffolds::QUEUE_SPEC;
use crate::cel::{Meter, Stop};
use crate::document::{Node, Value};
use crate::finding::rules;
use crate::rules::common::decode;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, subject};
use crate::rules::kit::expression::{self, unevaluated};
use crate::schema::formats::{self, StringFormat};
use crate::schema::{Additional, Limits, Schema, SchemaType};

/// The release that holds a number, and the bounds on it, to the schema's `type` and `format`.
const TYPED_NUMBERS_SINCE: u8 = 36;

rules! {
    /// The CRD's schema requires this field. A field with a default may be left out. A null counts as absent unless
    /// the field is `nullable`, and even then `kubectl apply` deletes a field that an update sets to null.
    REQUIRED = Error "custom/required" at Schema in QUEUE_SPEC,
    bad: "mode: durable",
    good: "mode: durable\nsize: 3";

    /// The value is not in the `enum` of the CRD's schema.
    ENUM = Error "custom/enum" at Schema in QUEUE_SPEC,
    bad: "size: 3\nmode: Durable",
    good: "size: 3\nmode: durable";

    /// A number is outside the schema's `minimum` or `maximum`, or misses its `multipleOf`. From Kubernetes
    /// 1.36, every number is refused where one of these three does not itself fit the schema's `type` and `format`.
    RANGE = Error "custom/range" at Schema in QUEUE_SPEC,
    bad: "size: 0",
    good: "size: 1";

    /// A string, a list or a map is longer or shorter than the schema allows. A string is counted in characters.
    LENGTH = Error "custom/length" at Schema in QUEUE_SPEC,
    bad: "size: 3\ntopic: neworders",
    good: "size: 3\ntopic: orders";

    /// A string does not match the schema's `pattern`, which is in Go's syntax and may match anywhere in it.
    PATTERN = Error "custom/pattern" at Schema in QUEUE_SPEC,
    bad: "size: 3\ntopic: Orders",
    good: "size: 3\ntopic: orders";

    /// A string does not have the schema's `format`. A format that the API server does not know is ignored.
    FORMAT = Error "custom/format" at Schema in QUEUE_SPEC,
    bad: "size: 3\nexpires: 31.12.2030",
    good: "size: 3\nexpires: \"2030-12-31\"";
}

/// Reports a value that is not of the schema's `type`.
pub(super) fn has_type(cx: &mut Context, schema: &Schema, node: Node) -> bool {
    use SchemaType::{Any, Array, Boolean, IntOrString, Integer, Number, Object};
    let expected = match (schema.of, node.value()) {
        (_, Value::Null) if schema.nullable => return true,
        (Integer, Value::Float(number)) if !cx.since(TYPED_NUMBERS_SINCE) && is_nearly_whole(number) => return true,
        (IntOrString, Value::Float(number)) if is_nearly_whole(number) => return true,
        (Any, _)
        | (Object, Value::Map)
        | (Array, Value::List)
        | (SchemaType::String | IntOrString, Value::Str(_))
        | (Integer | IntOrString | Number, Value::Int(_))
        | (Number, Value::Float(_))
        | (Boolean, Value::Bool(_)) => return true,
        // The server leaves the type of a string with a format to the format, which does not look at lists.
        (SchemaType::String, Value::List) if string_format(cx, schema).is_some() => return true,
        (Object, _) => "a map",
        (Array, _) => "a list",
        (SchemaType::String, _) => "a string",
        (Integer, _) => "an integer",
        (Number, _) => "a number",
        (Boolean, _) => "a boolean",
        (IntOrString, _) => "an integer or a string",
    };
    decode::wrong_type(cx, node, expected);
    false
}

/// Checks a value of the right type, without the values inside it.
pub(super) fn check(cx: &mut Context, schema: &Schema, node: Node, meter: &Meter) {
    if let Some(allowed) = &schema.allowed {
        choice(cx, allowed.root(), node);
    }
    match node.value() {
        Value::Absent | Value::Null | Value::Bool(_) => {}
        Value::Int(whole) => number(cx, schema, node, whole as f64),
        Value::Float(value) => number(cx, schema, node, value),
        Value::Str(text) => string(cx, schema, node, text, meter),
        Value::List => length(cx, schema.item_count, node, || node.len(), "item"),
        Value::Map => map(cx, schema, node),
    }
}

fn string_format(cx: &Context, schema: &Schema) -> Option<&'static StringFormat> {
    if schema.format.is_empty() { None } else { formats::named(&schema.format, cx.cluster.version().minor()) }
}

fn choice(cx: &mut Context, allowed: Node, node: Node) {
    // The server converts the value to the type of each choice, which drops a fraction.
    let is_meant = |choice: Node| match (node.value(), choice.value()) {
        (Value::Float(number), Value::Int(choice)) => number as i64 == choice,
        _ => node.is_set() && node.same(choice),
    };
    if allowed.items().any(is_meant) {
        return;
    }
    let written = |choice: Node| match choice.as_str() {
        Some(text) if !text.is_empty() => text.to_owned(),
        _ => choice.to_json().to_string(),
    };
    let choices: Vec<String> = allowed.items().filter(|choice| choice.is_set()).map(written).collect();
    let help = match decode::closest(node.str(), choices.iter().map(String::as_str)) {
        Some(meant) if node.str().len() > 2 => format!("did you mean `{meant}`?"),
        _ => format!("write one of {}", expression::shown(&choices.join("`, `"))),
    };
    let value = if node.is_set() { node.shown() } else { "null".into() };
    cx.report(&ENUM, node, format!("{} cannot be {value}", subject(node))).help(help).choices(&choices);
}

fn number(cx: &mut Context, schema: &Schema, node: Node, number: f64) {
    if cx.since(TYPED_NUMBERS_SINCE) && !has_fitting_bounds(cx, schema, node) {
        return;
    }
    // Against an integer, the server drops the fraction of a bound.
    let as_applied = |bound: f64| if node.as_int().is_some() { bound.trunc() } else { bound };
    match schema.minimum.map(|bound| (as_applied(bound.value), bound.exclusive)) {
        Some((least, false)) if number < least => out_of_range(cx, node, format!("at least {least}")),
        Some((least, true)) if number <= least => out_of_range(cx, node, format!("above {least}")),
        _ => {}
    }
    match schema.maximum.map(|bound| (as_applied(bound.value), bound.exclusive)) {
        Some((most, false)) if number > most => out_of_range(cx, node, format!("at most {most}")),
        Some((most, true)) if number >= most => out_of_range(cx, node, format!("below {most}")),
        _ => {}
    }
    if let Some(factor) = schema.multiple_of {
        multiple(cx, node, number, as_applied(factor));
    }
    let fits_format = match (schema.of, &*schema.format) {
        (SchemaType::Integer, "int32") => node.as_int().is_none_or(|number| i32::try_from(number).is_ok()),
        (SchemaType::Number, "float") => number.abs() <= f32::MAX.into(),
        _ => true,
    };
    if !fits_format {
        let is_enforced = cx.since(TYPED_NUMBERS_SINCE);
        let finding =
            cx.report(&RANGE, node, format!("{} does not fit the 32 bits that the schema gives it", subject(node)));
        if is_enforced {
            finding.help("write a smaller number");
        } else {
            finding.warning().help("Kubernetes before 1.36 stores it, and then the controller cannot read the object");
        }
    }
}

/// Reports `node`, whatever it holds, if a bound on it is no value of its type.
fn has_fitting_bounds(cx: &mut Context, schema: &Schema, node: Node) -> bool {
    let (fits, type_name): (fn(f64) -> bool, _) = match (schema.of, &*schema.format) {
        (SchemaType::Integer, "int32") => (|bound| f64::from(bound as i32) == bound, "a 32-bit integer"),
        // A bound is read as a double, which rounds the two outermost integers out of range.
        (SchemaType::Integer, _) => (|bound| bound.fract() == 0.0 && bound.abs() < 2f64.powi(63), "a 64-bit integer"),
        (SchemaType::Number, "float") => (|bound| (bound as f32).is_finite(), "a 32-bit float"),
        _ => return true,
    };
    let [least, most] = [schema.minimum, schema.maximum].map(|bound| bound.map(|bound| bound.value));
    let bounds = [("minimum", least), ("maximum", most), ("multipleOf", schema.multiple_of)];
    let Some((keyword, _)) = bounds.into_iter().find(|(_, bound)| !bound.is_none_or(fits)) else { return true };
    let message =
        format!("{} can have no value, because the `{keyword}` in its schema is not {type_name}", subject(node));
    cx.report(&RANGE, node, message)
        .help("Kubernetes refuses that from 1.36 on: update the CRD, or leave the field out");
    false
}

fn multiple(cx: &mut Context, node: Node, number: f64, factor: f64) {
    if factor <= 0.0 {
        cx.report(&RANGE, node, format!("the API server cannot check {} against its `multipleOf`", node.shown()))
            .help("it refuses every whole number where `multipleOf` is below 1");
        return;
    }
    // The two quotients round differently, and the server takes the one for the size of the factor.
    let is_multiple = match node.as_int() {
        Some(whole) => whole % factor as i64 == 0,
        None if factor < 1.0 => is_nearly_whole(1.0 / factor * number),
        None => is_nearly_whole(number / factor),
    };
    if !is_multiple {
        out_of_range(cx, node, format!("a multiple of {factor}"));
    }
}

fn out_of_range(cx: &mut Context, node: Node, wanted: String) {
    cx.report(&RANGE, node, format!("{} must be {wanted}, not {}", subject(node), node.shown()))
        .help(format!("write a number that is {wanted}"));
}

fn length(cx: &mut Context, limits: Limits, node: Node, count: impl FnOnce() -> usize, unit: &str) {
    if limits.min.is_none() && limits.max.is_none() {
        return;
    }
    let count = count() as i64;
    let (limit, help) = match (limits.min, limits.max) {
        (Some(min), _) if count < min => (format!("at least {min}"), format!("add {}", min - count)),
        (_, Some(max)) if count > max => (format!("at most {max}"), format!("remove {}", count.saturating_sub(max))),
        _ => return,
    };
    let plural = if count == 1 { "" } else { "s" };
    let message = format!("{} has {count} {unit}{plural}, where the schema wants {limit}", subject(node));
    cx.report(&LENGTH, node, message).help(help);
}

fn string(cx: &mut Context, schema: &Schema, node: Node, text: &str, meter: &Meter) {
    let start = cx.findings.len();
    length(cx, schema.length, node, || text.chars().count(), "character");
    if !schema.pattern.is_empty() && cx.findings.len() == start {
        pattern(cx, &schema.pattern, node, text, meter);
    }
    if let Some(format) = string_format(cx, schema).filter(|format| !(format.accepts)(text)) {
        let message = format!("{} is {}, which is not {}", subject(node), node.shown(), format.description);
        cx.report(&FORMAT, node, message).help(format!("the schema's format is `{}`", schema.format));
    }
}

fn pattern(cx: &mut Context, source: &str, node: Node, text: &str, meter: &Meter) {
    let was_exhausted = meter.is_exhausted();
    match meter.search(source, text, |regex| regex.is_match(text)) {
        Ok(true) => {}
        Ok(false) => {
            let message = format!("{} is {}, which does not match its pattern", subject(node), node.shown());
            cx.report(&PATTERN, node, message).help(format!("the pattern is {}", expression::shown(source)));
        }
        Err(Stop::Exhausted) if was_exhausted => {}
        Err(stop) => _ = unevaluated(cx, node, &format!("the pattern of {}", subject(node)), &stop),
    }
}

fn map(cx: &mut Context, schema: &Schema, node: Node) {
    length(cx, schema.property_count, node, || node.len(), "field");
    for missing in schema.required.iter().map(|key| node.get(key)).filter(|field| !field.exists()) {
        cx.missing(&REQUIRED, missing, format!("add {}", subject(missing)));
    }
    if matches!(schema.additional, Additional::Forbidden) {
        for (_, field) in node.entries().filter(|(key, _)| schema.property(key).is_none()) {
            decode::unknown_field(cx, field, schema.properties.iter().map(|(name, _)| &**name));
        }
    }
}

/// The server's test for an integer, which forgives a relative error of a billionth in a positive number.
fn is_nearly_whole(number: f64) -> bool {
    let whole = number.trunc();
    number.abs() < 2f64.powi(f64::MANTISSA_DIGITS as i32)
        && (number == whole || whole > 0.0 && (number - whole) / (number + whole) < 1e-9)
}
