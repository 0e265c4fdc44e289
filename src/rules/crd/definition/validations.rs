//! The defaults and the CEL rules of a CRD whose schema is sound.
//!
//! Follows `ValidateDefaults` in `apiextensions-apiserver/pkg/apiserver/schema/defaulting`.

use super::scaffolds::PROPERTY;
use crate::cel::{self, Checked, Meter, Type, most_copies};
use crate::document::Node;
use crate::finding::{Severity, rules};
use crate::rules::crd::resource;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::rules::kit::expression::{check_message, compile, declarations, is_written};
use crate::schema::{Additional, ListType, Schema, SchemaType};

/// The server's budgets for the estimated cost of one expression, and of all in a schema.
const MOST_FOR_ONE: u64 = 10_000_000;
const MOST_FOR_ALL: u64 = 100_000_000;

rules! {
    /// A `default` must itself be valid: known fields only, and true to its schema and its CEL rules. It is judged as
    /// written, before the defaults of its own fields are filled in.
    DEFAULT = Error "crd/default" in PROPERTY,
    bad: "type: string\nenum: [durable, volatile]\ndefault: fast",
    good: "type: string\nenum: [durable, volatile]\ndefault: durable";

    /// An entry of `x-kubernetes-validations` is malformed. A rule of several lines needs a `message`, a `fieldPath`
    /// must be in the schema, and `oldSelf` has no value inside a list that is not of type `map`.
    VALIDATION = Error "crd/validation" in PROPERTY,
    bad: "type: array\nmaxItems: 9\nitems:\n  type: integer\n  x-kubernetes-validations: [{rule: self == oldSelf}]",
    good: "type: array\nmaxItems: 9\nitems: {type: integer}\nx-kubernetes-validations: [{rule: self == oldSelf}]";

    /// The worst-case cost of a CEL rule is above the server's budget of 10 million, or that of all rules is above 100
    /// million. Where a schema sets no `maxItems`, `maxProperties` or `maxLength`, the server assumes as much as fits
    /// into a request.
    COST = Error "crd/cost" in PROPERTY,
    bad: "type: array\nitems: {type: string}\nx-kubernetes-validations:\n- rule: self.all(name, name.matches('^[a-z]+$'))",
    good: "type: array\nmaxItems: 100\nitems: {type: string, maxLength: 63}\nx-kubernetes-validations:\n- rule: self.all(name, name.matches('^[a-z]+$'))";
}

pub(super) fn check(cx: &mut Context, root: Node, meter: &Meter) {
    let mut walk = Walk { cx, meter, total: 0, dearest: None };
    let start = walk.cx.findings.len();
    walk.schema(root, &Schema::of_resource(root), Place { copies: Some(1), unpaired_by: None, is_in_map: false });
    let is_reported = walk.cx.findings[start..].iter().any(|finding| finding.rule() == COST.id && finding.is_error());
    if let Some((_, dearest)) = walk.dearest.filter(|_| walk.total > MOST_FOR_ALL && !is_reported) {
        let factor = walk.total as f64 / MOST_FOR_ALL as f64;
        cx.report(
            &COST,
            dearest,
            format!("together, this schema's rules may cost {factor:.1} times the server's budget"),
        )
        .label("this is the dearest")
        .help("lower `maxItems`, `maxProperties` and `maxLength` around the rules");
    }
}

struct Walk<'a, 'cx, 'doc> {
    cx: &'a mut Context<'cx>,
    meter: &'a Meter,
    total: u64,
    dearest: Option<(u64, Node<'doc>)>,
}

#[derive(Clone, Copy)]
struct Place<'doc> {
    /// How many values an object can have here, if the schemas above bound that.
    copies: Option<u64>,
    /// The outermost list above whose items cannot be paired with stored ones.
    unpaired_by: Option<Node<'doc>>,
    /// The server does not look at the defaults below `additionalProperties`.
    is_in_map: bool,
}

impl<'doc> Walk<'_, '_, 'doc> {
    fn schema(&mut self, node: Node<'doc>, schema: &Schema, place: Place<'doc>) {
        let start = self.cx.findings.len();
        for validation in node.get("x-kubernetes-validations").items() {
            self.validation(validation, schema, place);
        }
        let limit = match (schema.of, &schema.additional) {
            (SchemaType::Array, _) => schema.item_count.max,
            (SchemaType::Object, Additional::Unset) => Some(1),
            (SchemaType::Object, _) => schema.property_count.max,
            _ => Some(1),
        };
        let below = Place { copies: place.copies.zip(limit).map(|(a, b)| a.saturating_mul(b.max(0) as u64)), ..place };
        for (name, of) in &schema.properties {
            node.get("properties").find(name).into_iter().for_each(|property| self.schema(property, of, below));
        }
        if let Some(values) = schema.values() {
            self.schema(node.get("additionalProperties"), values, Place { is_in_map: true, ..below });
        }
        if let Some(items) = schema.items() {
            let unpaired_by = place.unpaired_by.or((!matches!(schema.list_type, ListType::Map(_))).then_some(node));
            self.schema(node.get("items"), items, Place { unpaired_by, ..below });
        }
        if let Some(default) = node.get("default").if_set().filter(|_| !place.is_in_map) {
            self.default(default, schema, self.cx.findings.len() == start);
        }
    }

    fn default(&mut self, default: Node, schema: &Schema, rules_compile: bool) {
        let (inner, meter) = (&mut self.cx.scratch(), self.meter);
        let is_in_metadata = std::iter::successors(default.parent(), |node| node.parent()).any(is_embedded_metadata);
        if !is_in_metadata {
            resource::unknown_fields(inner, schema, default);
        }
        let is_valid = |cx: &Context| cx.findings.iter().all(|it| it.severity != Severity::Error && !it.is_unchecked());
        resource::check_embedded(inner, schema, default);
        if resource::check_values(inner, schema, default, None, meter) && rules_compile && is_valid(inner) {
            let validations = resource::Validations { meter, is_unconverted: false };
            validations.check(inner, schema, default, None);
            // A default must also be able to replace itself.
            if is_valid(inner) {
                validations.check(inner, schema, default, Some(default));
            }
        }
        // The server does not look for repeats in a default.
        for mut finding in inner.findings.drain(..).filter(|finding| finding.rule() != resource::DUPLICATE.id) {
            if finding.severity == Severity::Error {
                (finding.rule, finding.message) = (&DEFAULT, format!("this default is invalid: {}", finding.message));
            }
            self.cx.findings.push(finding);
        }
    }

    fn validation(&mut self, validation: Node<'doc>, schema: &Schema, place: Place) {
        let cx = &mut *self.cx;
        let [rule, message, template, path, optional] =
            ["rule", "message", "messageExpression", "fieldPath", "optionalOldSelf"].map(|key| validation.get(key));
        check_message(cx, &VALIDATION, message);
        if rule.str().trim().contains(['\n', '\r']) && !message.is_filled() {
            cx.missing(&VALIDATION, message, "add a `message`: a rule of several lines needs one".into());
        }
        let reasons = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
        cx.choice_if_set(&VALIDATION, validation.get("reason"), &reasons);
        if schema.follow(path.str()).is_none() {
            cx.report(&VALIDATION, path, format!("{} is not the path of a field below this schema", path.shown()))
                .help("write a path such as `.size` or `.labels['app.kubernetes.io/name']`; it cannot enter a list");
        }
        if !is_written(cx, &VALIDATION, rule) {
            return;
        }
        let Some(of) = Type::of(schema) else {
            cx.report(&VALIDATION, rule, "a rule cannot stand in a schema whose type is left open")
                .help("give it a `type`");
            return;
        };
        let globals = [("self", of.clone()), ("oldSelf", if optional.bool() { of.optional() } else { of })];
        let declarations = declarations(cx, &globals);
        let estimate = |checked: &Checked| checked.estimate(schema);
        let Some(cost) = compile(cx, rule, declarations, &[Type::BOOL], estimate) else { return };
        let is_transition = cel::compiled(rule.str()).reads_old_self;
        if let Some(list) = place.unpaired_by.filter(|_| is_transition) {
            cx.report(&VALIDATION, rule, "`oldSelf` cannot be used inside a list whose items have no keys")
                .related(list.get("type"), "this list")
                .help("give the list `x-kubernetes-list-type: map`, or move the rule up to it");
        } else if optional.is_set() && !is_transition {
            cx.forbid(&VALIDATION, optional, "for a rule that does not read `oldSelf`");
        }
        let has_template = template.is_filled() && is_written(cx, &VALIDATION, template);
        let message_cost =
            if has_template { compile(cx, template, declarations, &[Type::STRING], estimate) } else { None };
        self.charge(rule, cost, place.copies.unwrap_or(most_copies(schema)));
        if let Some(cost) = message_cost {
            self.charge(template, cost, 1);
        }
    }

    fn charge(&mut self, expression: Node<'doc>, estimate: cel::Estimate, copies: u64) {
        let [cost, likely_cost] = [estimate.cost, estimate.likely_cost].map(|cost| cost.saturating_mul(copies));
        if cost <= MOST_FOR_ONE {
            self.total += cost;
            self.dearest = self.dearest.filter(|(most, _)| *most >= cost).or(Some((cost, expression)));
        }
        if likely_cost <= MOST_FOR_ONE {
            return;
        }
        let factor = likely_cost as f64 / MOST_FOR_ONE as f64;
        let factor = if factor > 100.0 { "more than 100".into() } else { format!("{factor:.2}") };
        let finding =
            self.cx.report(&COST, expression, format!("this expression may cost {factor} times the server's budget"));
        finding.help(match estimate.is_bounded {
            true => {
                "set or lower `maxItems`, `maxProperties` and `maxLength` on what it reads, and on the lists around it"
            }
            false => "the server cannot bound a computed value here, as in `'a' + string(n)`: try `'a%d'.format([n])`",
        });
        if cost <= MOST_FOR_ONE {
            finding.warning().help("from 1.37 the server probably charges for `matches` by the length of its text");
        }
    }
}

fn is_embedded_metadata(schema: Node) -> bool {
    let holder = schema.parent().and_then(Node::parent);
    schema.key() == "metadata" && holder.is_some_and(|holder| holder.get("x-kubernetes-embedded-resource").bool())
}
