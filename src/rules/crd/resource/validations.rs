//! A CRD's `x-kubernetes-validations`.
//!
//! Follows `Validator.Validate` in `apiextensions-apiserver/pkg/apiserver/schema/cel`.

use super::ratcheting::{children, is_unchanged, ratchet};
use super::scaffolds::QUEUE_SPEC;
use crate::cel::{self, Evaluator, Meter, Scope, Shape, Stop, Value};
use crate::document::Node;
use crate::finding::{Finding, rules};
use crate::rules::kit::Context;
use crate::rules::kit::expression::{one_line, shown, unevaluated};
use crate::schema::{Schema, SchemaType, Validation};

rules! {
    /// A CEL rule of the CRD is false, or fails with an error. A rule that reads `oldSelf` runs when the object is
    /// also under `--state` or `--since`. The rules wait until the schema finds no missing or mistyped field.
    RULE = Error "custom/rule" at Schema in QUEUE_SPEC,
    bad: "size: 3\nreplicas: 5",
    good: "size: 3\nreplicas: 2";
}

const UNCONVERTED: Stop = Stop::Unknown("it reads the old object, which only the cluster can convert to this version");

/// A run of the rules over one object.
pub(crate) struct Validations<'m> {
    pub meter: &'m Meter,
    /// There is an old object, but not in this version.
    pub is_unconverted: bool,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    schema: &'a Schema,
    node: Node<'a>,
    old: Option<Node<'a>>,
}

impl Validations<'_> {
    pub fn check(&self, cx: &mut Context, schema: &Schema, node: Node, old: Option<Node>) {
        self.walk(cx, Place { schema, node, old }, None);
    }

    /// `paired` is the nearest place above that has a stored value. Where a value has none, that one decides whether a
    /// failure is an old one.
    fn walk<'a>(&self, cx: &mut Context, place: Place<'a>, paired: Option<Place<'a>>) {
        let Place { schema, node, old } = place;
        // CEL cannot see a value without a type, nor anything below it.
        if !schema.has_validations || !node.is_set() || schema.of == SchemaType::Any {
            return;
        }
        let paired = if old.is_some() { Some(place) } else { paired };
        for validation in schema.validations.iter().take_while(|_| !self.meter.is_exhausted()) {
            let start = cx.findings.len();
            let may_stay = self.evaluate(cx, validation, place);
            if may_stay && paired.is_some_and(|it| it.old.is_some_and(|old| is_unchanged(it.schema, it.node, old))) {
                ratchet(cx, start);
            }
        }
        children(schema, node, old).for_each(|(schema, node, old)| self.walk(cx, Place { schema, node, old }, paired));
    }

    /// Returns true if the rule is false in a way that an update may keep.
    fn evaluate(&self, cx: &mut Context, validation: &Validation, Place { schema, node, old }: Place) -> bool {
        let program = cel::compiled(&validation.rule);
        let is_transition = program.reads_old_self;
        let old_value = old.and_then(Node::if_set).map(|old| Value::of(old, Shape::Typed(schema)));
        let old_self = match old_value.clone() {
            _ if self.is_unconverted => Err(UNCONVERTED),
            old if validation.optional_old_self => old.transpose().map(Value::optional),
            None if is_transition => return false,
            old => old.unwrap_or(Ok(Value::Null)),
        };
        let mut globals = [("self", Value::of(node, Shape::Typed(schema))), ("oldSelf", old_self)];
        let outcome = Evaluator::new(Scope { globals: &globals, ..Scope::default() }, self.meter).test(&program);
        let rule = || shown(&validation.rule);
        // Whatever the new value is, the server runs a plain transition rule only if there is an old one.
        let may_be_skipped = self.is_unconverted && is_transition && !validation.optional_old_self;
        let outcome = if may_be_skipped && outcome != Ok(true) { Err(UNCONVERTED) } else { outcome };
        match outcome {
            Ok(true) => {}
            Ok(false) => {
                // A message sees `oldSelf` as it is, even where the rule saw an optional.
                globals[1].1 = old_value.unwrap_or(Err(Stop::Unknown("there is no old value")));
                let template = (!validation.message_expression.is_empty() && !node.document().is_sensitive())
                    .then(|| cel::compiled(&validation.message_expression));
                let scope = Scope { globals: &globals, ..Scope::default() };
                let computed =
                    template.as_ref().and_then(|template| Evaluator::new(scope, self.meter).message(template));
                report_unmet(cx, validation, schema, node, computed);
                return !is_transition;
            }
            Err(stop) if stop.is_certain() => {
                let help = match &*validation.message {
                    "" => "the API server refuses an object on which a rule fails".into(),
                    message => format!("the rule's message is: {}", one_line(message)),
                };
                cx.report(&RULE, node, format!("the CRD's rule {} fails, because {}", rule(), stop.reason()))
                    .help(help);
            }
            Err(stop) => _ = unevaluated(cx, node, &format!("the CRD's rule {}", rule()), &stop),
        }
        false
    }
}

/// `computed` is what the `messageExpression` gave.
fn report_unmet(cx: &mut Context, validation: &Validation, schema: &Schema, node: Node, computed: Option<String>) {
    let (rule, message) = (shown(&validation.rule), computed.unwrap_or_else(|| one_line(&validation.message)));
    let (message, help) = match message.is_empty() {
        true => (format!("the CRD's rule {rule} is not met"), "meet the rule".into()),
        false => (message, format!("the CRD's rule is {rule}")),
    };
    let keys = schema.follow(&validation.field_path).map(|(keys, _)| keys).unwrap_or_default();
    let path = keys.iter().fold(node.path(), |path, key| path.join(key));
    let finding = cx.findings.push_mut(Finding::new(&RULE, path, message)).help(help);
    if !keys.is_empty() {
        finding.related(node, "the rule is about this");
    }
}
