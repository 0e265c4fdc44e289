//! Evaluating the expressions of a mutating policy on the object as it is at that moment.

use std::sync::Arc;

use super::inputs::{Globals, Inputs};
use super::matching::Attributes;
use super::patch::{self, Failure};
use super::view::{self, View};
use crate::cel::{self, Evaluator, Meter, Program, Scope, Stop};
use crate::document::{Document, Node};
use crate::rules::kit::Context;
use crate::rules::kit::expect::each;
use crate::schema::Schema;

/// Before this release, the server panics at an `Object` inside a list or a map that is the value of a JSON patch.
const LOOSE_OBJECTS_SINCE: u8 = 37;
const LOOSE_OBJECT: &str =
    "before Kubernetes 1.37 the `value` of a JSON patch cannot be a list or a map that holds an `Object`";

pub(super) struct Invocation<'a> {
    /// What a patch is applied to.
    pub encoded: Document,
    inputs: Inputs,
    /// The policy's.
    spec: Node<'a>,
    parameter: Option<&'a View>,
    meter: &'a Meter,
}

impl<'a> Invocation<'a> {
    pub fn new(
        cx: &Context,
        attributes: &Attributes,
        spec: Node<'a>,
        parameter: Option<&'a View>,
        meter: &'a Meter,
    ) -> Invocation<'a> {
        let encoded = view::encoded(cx, attributes);
        let mut inputs = Inputs::with_object(cx, attributes, cx.request.version, View::of_mutable(cx, &encoded));
        inputs.hide_secrets();
        Invocation { encoded, inputs, spec, parameter, meter }
    }

    /// A false condition wins over one that fails, and either might be hiding behind one that is unknown.
    pub fn conditions_hold(&self, cx: &Context) -> Result<bool, Failure> {
        let (globals, mut outcome) = (self.inputs.for_conditions(self.parameter), Ok(true));
        for condition in each(self.spec.get("matchConditions"), "expression") {
            let program = cel::compiled(condition.str());
            let scope = Scope { globals: &globals, ..self.scope(cx) };
            match Evaluator::new(scope, self.meter).test(&program) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(stop) if outcome.is_ok() || !stop.is_certain() => outcome = Err(stop),
                Err(_) => {}
            }
        }
        Ok(outcome?)
    }

    /// The encoded object after one entry of `mutations`.
    pub fn patch(
        &self,
        cx: &Context,
        attributes: &Attributes,
        mutation: Node,
        schema: Option<&Schema>,
    ) -> Result<Document, Failure> {
        let is_json_patch = mutation.get("patchType").str() == "JSONPatch";
        let expression = mutation.get(if is_json_patch { "jsonPatch" } else { "applyConfiguration" }).get("expression");
        let given = self.evaluate(cx, &self.inputs.for_validations(cx, attributes, self.parameter), expression)?;
        match is_json_patch {
            true if given.root().is_list() => patch::by_json_patch(cx, &self.encoded, given.root(), schema),
            false if given.root().is_map() => patch::by_apply_configuration(cx, &self.encoded, given, schema),
            _ => Err(Stop::Unknown("it does not compile").into()),
        }
    }

    fn evaluate(&self, cx: &Context, globals: &Globals, expression: Node) -> Result<Document, Failure> {
        let declared = self.spec.get("variables");
        let programs: Vec<Arc<Program>> =
            each(declared, "expression").map(|source| cel::compiled(source.str())).collect();
        let variables: Vec<_> = each(declared, "name").map(Node::str).zip(programs.iter().map(Arc::as_ref)).collect();
        let program = cel::compiled(expression.str());
        let scope = Scope { globals, variables: &variables, ..self.scope(cx) };
        let value = Evaluator::new(scope, self.meter).run(&program)?;
        let json = value.to_json(self.meter)?;
        // A list that comes of `+` hands its objects on as plain maps, and is spared.
        let may_be_joined = || each(declared, "expression").chain([expression]).any(|text| text.str().contains('+'));
        if !cx.since(LOOSE_OBJECTS_SINCE) && value.has_patch_with_loose_object() && !may_be_joined() {
            return Err(Failure::Fatal(LOOSE_OBJECT.into()));
        }
        Ok(Document::from_json(&json))
    }

    fn scope(&self, cx: &Context) -> Scope<'static> {
        let perhaps_added = view::perhaps_added(cx, &self.encoded);
        Scope { perhaps_added, ..Scope::default() }
    }
}
