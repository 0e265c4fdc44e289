//! Applying the cluster's MutatingAdmissionPolicies.
//!
//! Follows `dispatchInvocations` in `apiserver/pkg/admission/plugin/policy/mutating`.

use std::collections::HashMap;

use super::bindings::{Bound, MUTATING, UNFINISHED, bindings, is_unfinished};
use super::invocation::Invocation;
use super::matching::{Attributes, Resource};
use super::outcomes::{DENIED, UNDECIDED};
use super::parameters::{self, NoParameters};
use super::patch::Failure;
use super::view::{View, builtin_kind};
use crate::cel::Meter;
use crate::cluster::StateObject;
use crate::document::{Document, FieldPath, Node, Segment, quoted};
use crate::finding::{Finding, Stage};
use crate::merge::replay;
use crate::rules::builtin::defaults::{self, Edit};
use crate::rules::common::decode;
use crate::rules::crd::resource;
use crate::rules::kit::expression::ASK_THE_CLUSTER;
use crate::rules::kit::{Context, order};
use crate::schema::Schema;

/// The mutating policies' work on one object.
pub(crate) struct Mutations<'a> {
    bindings: Vec<Bound<'a>>,
    resource: Resource<'a>,
    /// That of a custom resource.
    schema: Option<&'a Schema>,
    meter: Meter,
    /// In the second round: the bindings, each with a parameter's name, that ran in the first and asked to run again.
    /// Each has its place in the first round's order.
    again: Option<HashMap<(&'a str, &'a str), usize>>,
    /// The policies whose effect is not known, each with the reason.
    undecided: Vec<(Bound<'a>, String)>,
}

/// One run of a policy.
#[derive(Clone, Copy)]
struct Call<'a> {
    bound: Bound<'a>,
    policy: &'a StateObject,
    parameter: Option<&'a Document>,
}

impl<'a> Call<'a> {
    fn key(&self) -> (&'a str, &'a str) {
        (self.bound.binding.name(), self.parameter.map_or("", Document::name))
    }
}

impl<'a> Mutations<'a> {
    pub fn new(cx: &Context<'a>, resource: Resource<'a>, schema: Option<&'a Schema>) -> Mutations<'a> {
        let mut bindings = bindings(cx, MUTATING);
        bindings.sort_by_key(|bound| bound.policy_name());
        Mutations { bindings, resource, schema, meter: cx.meter(), again: None, undecided: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.bindings.is_empty()
    }

    /// Runs each policy that matches. Returns whether one did, and the server then goes round a second and last time.
    pub fn round(&mut self, cx: &mut Context<'a>, object: &mut Document, old: Option<&Document>) -> bool {
        let (mut again, mut has_run) = (HashMap::new(), false);
        let mut calls = self.matching(cx, object, old);
        if let Some(places) = &self.again {
            calls.retain(|call| places.contains_key(&call.key()));
            calls.sort_by_key(|call| places[&call.key()]);
        } else {
            cx.unordered.policies = cx.unordered.policies.max(calls.len());
            order::arrange(&mut calls, cx.request.order.policies);
        }
        for (place, call) in calls.into_iter().enumerate() {
            let Call { bound, policy, parameter } = call;
            let mut parameter = parameter.map(|manifest| View::of_manifest(cx, manifest));
            parameter.iter_mut().for_each(View::hide_secrets);
            if self.invoke(cx, bound, policy, parameter.as_ref(), object, old) {
                has_run = true;
                again.extend(
                    (policy.spec().get("reinvocationPolicy").str() == "IfNeeded").then_some((call.key(), place)),
                );
            }
        }
        self.again = Some(again);
        has_run
    }

    /// Which policies run with which parameters is settled before any of them changes the object.
    fn matching(&mut self, cx: &mut Context<'a>, object: &Document, old: Option<&Document>) -> Vec<Call<'a>> {
        let mut found = Vec::new();
        let Some(attributes) = Attributes::of(cx.request, self.resource, object, old) else { return found };
        for bound in self.bindings.clone() {
            match parameters_of(cx, &attributes, bound) {
                Ok(all) => found.extend(
                    all.into_iter().filter_map(|parameter| Some(Call { bound, policy: bound.policy?, parameter })),
                ),
                Err(failure) => self.fail(cx, bound, None, failure),
            }
        }
        found
    }

    /// Returns whether the policy's conditions hold.
    fn invoke(
        &mut self,
        cx: &mut Context<'a>,
        bound: Bound<'a>,
        policy: &'a StateObject,
        parameter: Option<&View>,
        object: &mut Document,
        old: Option<&Document>,
    ) -> bool {
        let (resource, schema) = (self.resource, self.schema);
        for (position, mutation) in policy.spec().get("mutations").items().enumerate() {
            let Some(attributes) = Attributes::of(cx.request, resource, object, old) else { return false };
            let invocation = Invocation::new(cx, &attributes, policy.spec(), parameter, &self.meter);
            let holds = if position == 0 { invocation.conditions_hold(cx) } else { Ok(true) };
            if !matches!(holds, Ok(true)) {
                holds
                    .err()
                    .into_iter()
                    .for_each(|failure| self.fail(cx, bound, policy.spec().find("matchConditions"), failure));
                return false;
            }
            match invocation.patch(cx, &attributes, mutation, schema) {
                Ok(patched) => {
                    let (before, encoded) = (object.clone(), invocation.encoded);
                    change(cx, object, &encoded, &patched, schema);
                    let label = format!("the mutating policy {} changes this", quoted(policy.name()));
                    cx.note_change(before, object, Some(policy.field(mutation, label)));
                }
                Err(failure) => self.fail(cx, bound, Some(mutation), failure),
            }
        }
        true
    }

    /// `at` is the part of the policy that is to blame.
    fn fail(&mut self, cx: &mut Context, bound: Bound<'a>, at: Option<Node>, failure: Failure) {
        let fails_closed = bound.policy.is_none_or(|policy| policy.spec().get("failurePolicy").str() != "Ignore");
        let (reason, help) = match failure {
            Failure::Unknown(reason) => return self.undecided.push((bound, reason)),
            Failure::Error(_) if !fails_closed => return,
            Failure::Error(reason) => (reason, "an error counts against the object under `failurePolicy: Fail`"),
            Failure::Fatal(reason) => (reason, "mend the policy"),
        };
        let name = quoted(bound.policy_name());
        let mut finding = Finding::new(
            &DENIED,
            FieldPath::default().join("kind"),
            format!("the mutating policy {name} fails, because {reason}"),
        );
        finding.help(help).elsewhere(match bound.policy.zip(at) {
            Some((policy, at)) => policy.field(at, format!("the mutating policy {name}")),
            None => bound.binding.field(bound.binding.spec().get("paramRef"), format!("the binding of {name}")),
        });
        if !cx.findings.iter().any(|earlier| earlier.message == finding.message) {
            cx.findings.push(finding);
        }
    }

    /// If a policy's effect is not known, says so, and turns each error that it might mend into an unchecked notice.
    pub fn allow_for_undecided(&self, cx: &mut Context) {
        let Some((first, reason)) = self.undecided.first() else { return };
        for finding in cx.findings.iter_mut().filter(|finding| finding.is_error()) {
            if let Some((bound, _)) = self.undecided.iter().find(|(bound, _)| may_mend(bound.policy, finding)) {
                finding.message += &format!(", unless the mutating policy {} mends that", quoted(bound.policy_name()));
                finding.rule = &UNDECIDED;
                finding.warning();
            }
        }
        let message = format!("the mutating policy {} is not judged, because {reason}", quoted(first.policy_name()));
        cx.findings
            .push_mut(Finding::new(&UNDECIDED, FieldPath::default().join("kind"), message))
            .help(ASK_THE_CLUSTER);
    }
}

const MAKE_INDEPENDENT: &str = "put changes that depend on each other into one policy or LimitRange";

/// Says of an admitted object that another order of the policies or LimitRanges refuses it.
pub(crate) fn refused_in_one_order(refusal: &Finding) -> Finding {
    let message = format!(
        "the server takes mutating policies and LimitRanges in no fixed order, and in one of them {}",
        refusal.message
    );
    let mut finding = Finding::new(&UNDECIDED, refusal.path.clone(), message);
    finding.help(MAKE_INDEPENDENT);
    finding
}

/// Turns an error into an unchecked notice, where the order matters and there are too many to try.
pub(crate) fn allow_for_untried_orders(error: &mut Finding) {
    error.message += ", unless another order of the mutating policies and LimitRanges mends that";
    error.rule = &UNDECIDED;
    error.warning().help(MAKE_INDEPENDENT);
}

/// One entry for each time that the policy runs: none if it does not match.
fn parameters_of<'a>(
    cx: &Context<'a>,
    attributes: &Attributes,
    bound: Bound<'a>,
) -> Result<Vec<Option<&'a Document>>, Failure> {
    let unknown = |reason: &str| Err(Failure::Unknown(reason.into()));
    let Some(policy) = bound.policy else {
        let selects = attributes.matches(cx, bound.binding.spec().get("matchResources")).is_some();
        return if selects { unknown("it is not among the files or in the state") } else { Ok(Vec::new()) };
    };
    let (kind, reference) = (policy.spec().get("paramKind"), bound.binding.spec().get("paramRef"));
    match attributes.is_bound(cx, &policy.document, &bound.binding.document) {
        None => Ok(Vec::new()),
        Some(_) if is_unfinished(cx, &policy.document, &bound.binding.document) => unknown(UNFINISHED),
        Some(matched) if !matched.is_certain => unknown("the labels of the Namespace are not known"),
        Some(matched) if matched.version != cx.request.version => {
            unknown("it changes the object in another API version")
        }
        Some(_) if !kind.is_set() || !reference.is_set() => Ok(vec![None]),
        Some(_) => match parameters::find(cx, attributes, kind, reference) {
            Ok(all) => Ok(all.into_iter().map(Some).collect()),
            Err(NoParameters::Misconfigured(reason)) => Err(Failure::Error(reason)),
            Err(NoParameters::Unknown(reason)) => Err(Failure::Unknown(reason)),
        },
    }
}

/// Does to `object` what a patch has done to its `encoded` form, and fills in the defaults of what is new.
fn change(cx: &Context, object: &mut Document, encoded: &Document, patched: &Document, schema: Option<&Schema>) {
    let (quiet, kind) = (&mut cx.scratch(), builtin_kind(object));
    if let Some(kind) = kind {
        defaults::before_policies(&mut Edit::quiet(quiet, object), kind.kind);
    }
    replay(object, encoded.root(), patched.root());
    if let Some(schema) = schema {
        resource::decode(quiet, schema, object);
    } else if let Some(kind) = kind {
        decode::object(quiet, object, kind.shape);
        defaults::apply(&mut Edit::quiet(quiet, object), kind.kind);
    }
}

/// A mutation comes after decoding, and has to name the top-level field that it changes, such as `spec`.
fn may_mend(policy: Option<&StateObject>, finding: &Finding) -> bool {
    if finding.rule.stage < Stage::Mutate {
        return false;
    }
    let Some(spec) = policy.map(StateObject::spec) else { return true };
    let is_named = |place: &FieldPath| match place.segments().first().and_then(Segment::key) {
        Some(field) => mentions(spec.get("mutations"), field) || mentions(spec.get("variables"), field),
        None => true,
    };
    // Admission reads more than the field that its finding points at.
    finding.rule.stage == Stage::Admit || finding.places().any(is_named)
}

fn mentions(node: Node, word: &str) -> bool {
    node.str().contains(word) || node.children().any(|child| mentions(child, word))
}
