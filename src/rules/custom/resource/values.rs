//! The keywords of a CRD's schema, from `type` to `oneOf`.

use super::history::{children, identity, is_unchanged};
use super::{QUEUE_SPEC, ratchet};
use crate::cel::{Meter, Stop};
use crate::document::{Node, Value, quoted};
use crate::finding::{Finding, Severity, rules};
use crate::rules::builtin::expect::{Expect, repeats, subject};
use crate::rules::custom::expression::{self, unevaluated};
use crate::rules::{Context, decode};
use crate::schema::{Additional, Limits, ListType, Schema, SchemaType, formats};

rules! {
    /// The CRD's schema requires this field. A null counts as absent unless the field is `nullable`, and a field with
    /// a default may be left out.
    REQUIRED = Error "custom/required" in QUEUE_SPEC,
    bad: "mode: durable",
    good: "mode: durable\nsize: 3";

    /// The value is not in the `enum` of the CRD's schema.
    ENUM = Error "custom/enum" in QUEUE_SPEC,
    bad: "size: 3\nmode: Durable",
    good: "size: 3\nmode: durable";

    /// A number is outside the schema's `minimum` or `maximum`, or misses its `multipleOf`.
    RANGE = Error "custom/range" in QUEUE_SPEC,
    bad: "size: 0",
    good: "size: 1";

    /// A string, a list or a map is longer or shorter than the schema allows. A string is counted in characters.
    LENGTH = Error "custom/length" in QUEUE_SPEC,
    bad: "size: 3\ntopic: neworders",
    good: "size: 3\ntopic: orders";

    /// A string does not match the schema's `pattern`, which is in Go's syntax and may match anywhere in it.
    PATTERN = Error "custom/pattern" in QUEUE_SPEC,
    bad: "size: 3\ntopic: Orders",
    good: "size: 3\ntopic: orders";

    /// A string does not have the schema's `format`. A format that the API server does not know is ignored.
    FORMAT = Error "custom/format" in QUEUE_SPEC,
    bad: "size: 3\nexpires: 31.12.2030",
    good: "size: 3\nexpires: \"2030-12-31\"";

    /// A list of type `set` repeats an item, or two items of a list of type `map` have the same keys. Defaults count.
    DUPLICATE = Error "custom/duplicate" in QUEUE_SPEC,
    bad: "size: 3\nzones: [east, west, east]",
    good: "size: 3\nzones: [east, west]";

    /// A value does not meet the schema's `anyOf`, `oneOf` or `not`.
    ALTERNATIVES = Error "custom/alternatives" in QUEUE_SPEC,
    bad: "size: 3\nmode: durable\ntopic: orders",
    good: "size: 3\ntopic: orders";
}

/// Validates a defaulted value. Returns whether it is sound enough for CEL rules to be run on it.
pub(in crate::rules::custom) fn check(
    cx: &mut Context,
    schema: &Schema,
    node: Node,
    old: Option<Node>,
    meter: &Meter,
) -> bool {
    let start = cx.findings.len();
    let duplicates = Validator::run(cx, meter, |validator| validator.value(schema, node, old));
    if !duplicates.is_empty() {
        let from = cx.findings.len();
        cx.findings.extend(duplicates);
        // One repeat anywhere in the stored object excuses all of them.
        let stored = &mut Context::new(cx.request, cx.cluster);
        if old.is_some_and(|old| {
            !Validator::run(stored, meter, |validator| validator.value(schema, old, None)).is_empty()
        }) {
            ratchet(cx, from);
        }
    }
    let blocking = [&decode::TYPE, &REQUIRED, &ENUM, &FORMAT, &LENGTH].map(|rule| rule.id);
    !cx.findings[start..]
        .iter()
        .any(|finding| finding.severity == Severity::Error && blocking.contains(&finding.rule()))
}

struct Validator<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    meter: &'a Meter,
    /// Repeated items, which an update is forgiven on other terms than the rest.
    duplicates: Vec<Finding>,
}

impl Validator<'_, '_> {
    /// Returns the repeated items, and reports all else.
    fn run(cx: &mut Context, meter: &Meter, work: impl FnOnce(&mut Validator)) -> Vec<Finding> {
        let mut validator = Validator { cx, meter, duplicates: Vec::new() };
        work(&mut validator);
        validator.duplicates
    }

    fn value(&mut self, schema: &Schema, node: Node, old: Option<Node>) {
        let (start, unreadable) = (self.cx.findings.len(), self.cx.unreadable.len());
        if self.has_type(schema, node) {
            self.keywords(schema, node, old);
        }
        if self.cx.findings.len() > start && old.is_some_and(|old| is_unchanged(schema, node, old)) {
            ratchet(self.cx, start);
            self.cx.unreadable.truncate(unreadable);
        }
    }

    fn has_type(&mut self, schema: &Schema, node: Node) -> bool {
        use SchemaType::{Any, Array, Boolean, IntOrString, Integer, Number, Object};
        let expected = match (schema.of, node.value()) {
            (_, Value::Null) if schema.nullable => return true,
            (Integer | IntOrString, Value::Float(number)) if is_nearly_whole(number) => return true,
            (Any, _)
            | (Object, Value::Map)
            | (Array, Value::List)
            | (SchemaType::String | IntOrString, Value::Str(_))
            | (Integer | IntOrString | Number, Value::Int(_))
            | (Number, Value::Float(_))
            | (Boolean, Value::Bool(_)) => return true,
            // The server leaves the type of a string with a format to the format, which does not look at lists.
            (SchemaType::String, Value::List) if self.format(schema).is_some() => return true,
            (Object, _) => "a map",
            (Array, _) => "a list",
            (SchemaType::String, _) => "a string",
            (Integer, _) => "an integer",
            (Number, _) => "a number",
            (Boolean, _) => "a boolean",
            (IntOrString, _) => "an integer or a string",
        };
        decode::wrong_type(self.cx, node, expected);
        false
    }

    fn format(&self, schema: &Schema) -> Option<&'static formats::StringFormat> {
        (!schema.format.is_empty()).then(|| formats::named(&schema.format, self.cx.cluster.version().minor()))?
    }

    fn keywords(&mut self, schema: &Schema, node: Node, old: Option<Node>) {
        if let Some(allowed) = &schema.allowed {
            self.choice(allowed.root(), node);
        }
        match node.value() {
            Value::Absent | Value::Null => return,
            Value::Bool(_) => {}
            Value::Int(number) => self.number(schema, node, number as f64),
            Value::Float(number) => self.number(schema, node, number),
            Value::Str(text) => self.string(schema, node, text),
            Value::List => self.list(schema, node),
            Value::Map => self.map(schema, node),
        }
        if !node.is_empty() {
            children(schema, node, old).for_each(|(of, child, old)| self.value(of, child, old));
        }
        self.alternatives(schema, node, old);
    }

    fn choice(&mut self, allowed: Node, node: Node) {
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
        self.cx.report(&ENUM, node, format!("{} cannot be {value}", subject(node))).help(help);
    }

    fn number(&mut self, schema: &Schema, node: Node, number: f64) {
        // Against an integer, the server drops the fraction of a bound.
        let as_applied = |bound: f64| if node.as_int().is_some() { bound.trunc() } else { bound };
        let mut refuse = |wanted: String| {
            let message = format!("{} must be {wanted}, not {}", subject(node), node.shown());
            self.cx.report(&RANGE, node, message).help(format!("write a number that is {wanted}"));
        };
        for (bound, sign, words) in
            [(schema.minimum, 1.0, ["at least", "above"]), (schema.maximum, -1.0, ["at most", "below"])]
        {
            let Some(bound) = bound else { continue };
            let room = sign * (number - as_applied(bound.value));
            if room < 0.0 || room == 0.0 && bound.exclusive {
                refuse(format!("{} {}", words[usize::from(bound.exclusive)], as_applied(bound.value)));
            }
        }
        match (schema.multiple_of.map(as_applied), node.as_int()) {
            (Some(factor), _) if factor <= 0.0 => {
                let message = format!("the API server cannot check {} against its `multipleOf`", node.shown());
                self.cx
                    .report(&RANGE, node, message)
                    .help("it refuses every whole number where `multipleOf` is below 1");
            }
            (Some(factor), Some(number)) if number % factor as i64 != 0 => refuse(format!("a multiple of {factor}")),
            (Some(factor), None)
                if !is_nearly_whole(if factor < 1.0 { 1.0 / factor * number } else { number / factor }) =>
            {
                refuse(format!("a multiple of {factor}"))
            }
            _ => {}
        }
        if &*schema.format == "int32" && node.as_int().is_some_and(|number| i32::try_from(number).is_err()) {
            self.cx
                .report(&RANGE, node, format!("{} does not fit the 32 bits that the schema gives it", subject(node)))
                .warning()
                .help("older API servers store it, and then the controller cannot read the object");
        }
    }

    fn length(&mut self, limits: Limits, node: Node, count: impl FnOnce() -> usize, unit: &str) {
        if limits.min.is_none() && limits.max.is_none() {
            return;
        }
        let count = count() as i64;
        let (limit, help) = match (limits.min, limits.max) {
            (Some(min), _) if count < min => (format!("at least {min}"), format!("add {}", min - count)),
            (_, Some(max)) if count > max => {
                (format!("at most {max}"), format!("remove {}", count.saturating_sub(max)))
            }
            _ => return,
        };
        let plural = if count == 1 { "" } else { "s" };
        let message = format!("{} has {count} {unit}{plural}, where the schema wants {limit}", subject(node));
        self.cx.report(&LENGTH, node, message).help(help);
    }

    fn string(&mut self, schema: &Schema, node: Node, text: &str) {
        let start = self.cx.findings.len();
        self.length(schema.length, node, || text.chars().count(), "character");
        if !schema.pattern.is_empty() && self.cx.findings.len() == start {
            self.pattern(&schema.pattern, node, text);
        }
        if let Some(format) = self.format(schema).filter(|format| !(format.accepts)(text)) {
            let message = format!("{} is {}, which is not {}", subject(node), node.shown(), format.description);
            self.cx.report(&FORMAT, node, message).help(format!("the schema's format is `{}`", schema.format));
        }
    }

    fn pattern(&mut self, source: &str, node: Node, text: &str) {
        let was_exhausted = self.meter.is_exhausted();
        match self.meter.search(source, text, |regex| regex.is_match(text)) {
            Ok(true) => {}
            Ok(false) => {
                let message = format!("{} is {}, which does not match its pattern", subject(node), node.shown());
                self.cx.report(&PATTERN, node, message).help(format!("the pattern is {}", expression::shown(source)));
            }
            Err(Stop::Exhausted) if was_exhausted => {}
            Err(stop) => _ = unevaluated(self.cx, node, &format!("the pattern of {}", subject(node)), &stop),
        }
    }

    fn list(&mut self, schema: &Schema, node: Node) {
        self.length(schema.item_count, node, || node.len(), "item");
        if matches!(schema.list_type, ListType::Atomic) || node.len() < 2 {
            return;
        }
        for (first, again) in repeats(node.items().map(|item| (identity(item, &schema.list_type), item))) {
            let message = match &schema.list_type {
                ListType::Map(keys) => {
                    let key = |key: &str| format!("{} {}", quoted(key), again.get(key).shown());
                    let keys: Vec<String> = keys.iter().map(|name| key(name)).collect();
                    format!("two items of {} have {}", subject(node), keys.join(" and "))
                }
                _ => format!("{} has {} twice", subject(node), again.shown()),
            };
            self.duplicates
                .push_mut(Finding::new(&DUPLICATE, again.path(), message))
                .related(first, "first here")
                .help("change or remove one of them");
        }
    }

    fn map(&mut self, schema: &Schema, node: Node) {
        self.length(schema.property_count, node, || node.len(), "field");
        for missing in schema.required.iter().map(|key| node.get(key)).filter(|field| !field.exists()) {
            self.cx.missing(&REQUIRED, missing, format!("add {}", subject(missing)));
        }
        if matches!(schema.additional, Additional::Forbidden) {
            for (_, field) in node.entries().filter(|(key, _)| schema.property(key).is_none()) {
                decode::unknown_field(self.cx, field, schema.properties.iter().map(|(name, _)| &**name));
            }
        }
    }

    /// Why `node` does not meet a branch, if it does not. A branch that cannot be judged is reported.
    fn fault(&mut self, branch: &Schema, node: Node, old: Option<Node>) -> Option<String> {
        let mut trial = Context::new(self.cx.request, self.cx.cluster);
        Validator::run(&mut trial, self.meter, |validator| validator.keywords(branch, node, old));
        self.cx.findings.extend(trial.findings.extract_if(.., |finding| finding.is_unchecked()));
        trial.findings.into_iter().find(|finding| finding.severity == Severity::Error).map(|finding| finding.message)
    }

    fn alternatives(&mut self, schema: &Schema, node: Node, old: Option<Node>) {
        // Past the limit, a pattern in a branch neither matches nor fails.
        if self.meter.is_exhausted() {
            return;
        }
        schema.all_of.iter().for_each(|branch| self.keywords(branch, node, old));
        for (branches, most) in [(&schema.any_of, usize::MAX), (&schema.one_of, 1)] {
            // The only branches that may have a type are the two of an int-or-string.
            if branches.first().is_none_or(|branch| branch.of != SchemaType::Any) {
                continue;
            }
            let start = self.cx.findings.len();
            let faults: Vec<String> = branches.iter().filter_map(|branch| self.fault(branch, node, old)).collect();
            let (message, help) = match branches.len() - faults.len() {
                _ if self.cx.findings.len() > start => continue,
                0 => (
                    "none of the forms that the schema offers".into(),
                    format!("settle one of these: {}", faults.join("; ")),
                ),
                met if met > most => {
                    (format!("{met} of the forms that the schema offers, not just one"), required_by(branches))
                }
                _ => continue,
            };
            self.cx.report(&ALTERNATIVES, node, format!("{} fits {message}", name_of(node))).help(help);
        }
        let start = self.cx.findings.len();
        if let Some(not) = schema.not.as_deref().filter(|not| self.fault(not, node, old).is_none())
            && self.cx.findings.len() == start
        {
            let message = format!("{} has a form that the schema's `not` rules out", name_of(node));
            self.cx.report(&ALTERNATIVES, node, message).help(required_by(std::slice::from_ref(not)));
        }
    }
}

fn name_of(node: Node) -> String {
    if node.parent().is_some() { subject(node) } else { "this object".into() }
}

/// Advice for a value that meets too many branches, which most often differ in the fields that they require.
fn required_by(branches: &[Schema]) -> String {
    let fields: Vec<&str> = branches.iter().flat_map(|branch| &branch.required).map(|name| &**name).collect();
    match &fields[..] {
        [] => "change the value".into(),
        [only] => format!("remove `{only}`"),
        _ => format!("do not combine `{}`", fields.join("`, `")),
    }
}

/// The server's test for an integer, which forgives a relative error of a billionth in a positive number.
fn is_nearly_whole(number: f64) -> bool {
    let whole = number.trunc();
    number.abs() < 2f64.powi(53) && (number == whole || whole > 0.0 && (number - whole) / (number + whole) < 1e-9)
}
