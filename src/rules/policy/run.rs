//! Running one policy under one binding, and saying what came of it.
//!
//! Follows `dispatcher.Dispatch` in `apiserver/pkg/admission/plugin/policy/validating`.

use std::sync::Arc;

use super::bindings::{UNFINISHED, is_unfinished};
use super::inputs::Inputs;
use super::matching::Attributes;
use super::outcomes::{DENIED, UNDECIDED, WARNED};
use super::parameters::{self, NoParameters};
use super::view::{self, View};
use crate::cel::{self, Evaluator, Meter, Program, Scope, Stop};
use crate::document::{Document, Node, quoted};
use crate::finding::{Finding, Rule};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{each, has};
use crate::rules::kit::expression::{ASK_THE_CLUSTER, one_line, shown};

pub(super) struct Run<'a> {
    pub policy: &'a Document,
    pub binding: &'a Document,
    pub inputs: &'a Inputs,
    pub meter: &'a Meter,
    /// The namespace, if it is not known whether the binding selects it.
    pub doubt: Option<&'a str>,
}

impl Run<'_> {
    fn spec(&self, key: &'static str) -> Node<'_> {
        self.policy.root().get("spec").get(key)
    }

    /// The expression under `key` in each entry of a list, as it is written and as it is parsed.
    fn expressions(&self, list: &'static str, key: &'static str) -> Vec<(Node<'_>, Arc<Program>)> {
        each(self.spec(list), key).map(|source| (source, cel::compiled(source.str()))).collect()
    }

    /// The rule for a failed validation, which there is none of under `Audit` alone.
    fn action(&self) -> Option<&'static Rule> {
        let actions = self.binding.root().dig("spec.validationActions");
        [("Deny", &DENIED), ("Warn", &WARNED)]
            .into_iter()
            .find(|(action, _)| has(actions, action))
            .map(|(_, rule)| rule)
    }

    fn fails_closed(&self) -> bool {
        self.spec("failurePolicy").str() != "Ignore"
    }

    /// Runs the policy once for each of its parameters.
    pub fn apply(&self, cx: &mut Context, attributes: &Attributes) {
        if is_unfinished(cx, self.policy, self.binding) {
            if self.action().is_some() {
                self.undecided(cx, None, UNFINISHED);
            }
            return;
        }
        let (kind, reference) = (self.spec("paramKind"), self.binding.root().dig("spec.paramRef"));
        if !kind.is_set() || !reference.is_set() {
            return self.once(cx, attributes, None);
        }
        // What is found borrows from the context, so the search gets one that nothing is reported to.
        let lookup = cx.scratch();
        match parameters::find(&lookup, attributes, kind, reference) {
            Ok(all) => {
                for manifest in all {
                    self.once(cx, attributes, Some(&View::of_manifest(&lookup, manifest)));
                }
            }
            Err(NoParameters::Misconfigured(reason)) if self.fails_closed() => {
                let help = "mend the binding, or add its parameters".into();
                self.object(cx, &DENIED, None, format!("cannot run, because {reason}"), help);
            }
            Err(NoParameters::Unknown(reason)) if self.action().is_some() => {
                self.undecided(cx, None, &reason)
                    .help("put the parameters among the files, or name them with `--state`");
            }
            Err(_) => {}
        }
    }

    fn once(&self, cx: &mut Context, attributes: &Attributes, parameters: Option<&View>) {
        let (conditions, definitions) =
            (self.expressions("matchConditions", "expression"), self.expressions("variables", "expression"));
        let names = each(self.spec("variables"), "name").map(Node::str);
        let variables: Vec<_> = names.zip(definitions.iter().map(|(_, program)| &**program)).collect();
        let globals = self.inputs.for_conditions(parameters);
        let scope = Scope {
            globals: &globals,
            variables: &variables,
            watched: Some(&self.inputs.object.document),
            perhaps_added: view::perhaps_added(cx, attributes.object),
        };

        // A false condition wins over one that fails, and either might be hiding behind one that is unknown.
        let (mut evaluator, mut failed, mut unknown) = (Evaluator::new(scope, self.meter), None, None);
        for (source, condition) in &conditions {
            match evaluator.test(condition) {
                Ok(true) => {}
                Ok(false) => return,
                Err(stop) if stop.is_certain() => failed = failed.or(Some((source, stop, evaluator.last_read))),
                Err(stop) => unknown = Some(stop),
            }
        }
        let start = cx.findings.len();
        if let Some((source, stop, at)) = failed {
            self.stopped(cx, self.action(), at, source.str(), &stop);
        } else {
            let is_sensitive =
                attributes.object.is_sensitive() || parameters.is_some_and(|it| it.document.is_sensitive());
            let globals = self.inputs.for_validations(cx, attributes, parameters);
            self.validate(cx, Scope { globals: &globals, ..scope }, is_sensitive);
        }
        if let Some(stop) = unknown.filter(|_| cx.findings.len() > start) {
            let path = cx.findings.drain(start..).next().map(|finding| finding.path).unwrap_or_default();
            self.undecided(cx, None, stop.reason()).path = path;
        }
    }

    /// With `is_sensitive` no message is computed, since it could hold any of a Secret's values.
    fn validate(&self, cx: &mut Context, scope: Scope, is_sensitive: bool) {
        let validations =
            if self.action().is_some() { self.expressions("validations", "expression") } else { Vec::new() };
        let annotations = self.expressions("auditAnnotations", "valueExpression");
        let mut evaluator = Evaluator::new(scope, self.meter);
        for (validation, (source, program)) in self.spec("validations").items().zip(&validations) {
            let (outcome, at) = (evaluator.test(program), evaluator.last_read);
            match outcome {
                Ok(true) => {}
                Ok(false) => self.unmet(cx, validation, at, (!is_sensitive).then_some(scope)),
                Err(stop) => self.stopped(cx, self.action(), at, source.str(), &stop),
            }
        }
        // An audit annotation that fails refuses the object, whatever the binding's actions are.
        for (source, program) in &annotations {
            if let Some(stop) = evaluator.run(program).err().filter(Stop::is_certain) {
                self.stopped(cx, Some(&DENIED), evaluator.last_read, source.str(), &stop);
            }
        }
    }

    fn unmet(&self, cx: &mut Context, validation: Node, at: Option<Node>, scope: Option<Scope>) {
        let template = validation.get("messageExpression").as_str().map(cel::compiled);
        let computed = template
            .as_ref()
            .zip(scope)
            .and_then(|(template, scope)| Evaluator::new(scope, self.meter).message(template));
        let expression = shown(validation.get("expression").str());
        let (message, help) = match computed.unwrap_or_else(|| one_line(validation.get("message").str())) {
            message if message.is_empty() => {
                (format!("wants {expression}"), format!("see the binding {}", quoted(self.binding.name())))
            }
            message => (
                format!("says: {message}"),
                format!("under the binding {}, it wants {expression}", quoted(self.binding.name())),
            ),
        };
        if let Some(rule) = self.action() {
            self.object(cx, rule, at, message, help);
        }
    }

    fn stopped(&self, cx: &mut Context, rule: Option<&'static Rule>, at: Option<Node>, source: &str, stop: &Stop) {
        match rule {
            Some(_) if !stop.is_certain() => _ = self.undecided(cx, at, stop.reason()),
            Some(rule) if self.fails_closed() => {
                let help = format!(
                    "an error counts against the object under `failurePolicy: Fail`; the expression is {}",
                    shown(source)
                );
                self.object(cx, rule, at, format!("fails, because {}", stop.reason()), help);
            }
            _ => {}
        }
    }

    /// Reports an objection, unless it is in doubt whether the policy applies.
    fn object(&self, cx: &mut Context, rule: &'static Rule, at: Option<Node>, message: String, help: String) {
        let Some(namespace) = self.doubt else {
            self.report(cx, rule, at, &message).help(help);
            return;
        };
        self.report(
            cx,
            &UNDECIDED,
            at,
            &format!("applies only if it selects the namespace {}, and then it {message}", quoted(namespace)),
        )
        .help("put the Namespace among the files, or name it with `--state`, so that its labels are known");
    }

    fn undecided<'c>(&self, cx: &'c mut Context, at: Option<Node>, reason: &str) -> &'c mut Finding {
        self.report(cx, &UNDECIDED, at, &format!("is not judged, because {reason}")).help(ASK_THE_CLUSTER)
    }

    fn report<'c>(&self, cx: &'c mut Context, rule: &'static Rule, at: Option<Node>, message: &str) -> &'c mut Finding {
        let at = at.unwrap_or(self.inputs.object.document.root().get("kind"));
        cx.report(rule, at, format!("the policy {} {message}", quoted(self.policy.name())))
    }
}
