//! MutatingAdmissionPolicies. They are not applied, so what one of them might mend is not held against the object.

use super::bindings::{bindings, policy_name};
use super::inputs::Inputs;
use super::matching::Target;
use super::outcomes::{DENIED, UNDECIDED};
use crate::cel::{self, Evaluator, Meter, Scope, Stop};
use crate::document::{Document, FieldPath, Node, Segment, quoted};
use crate::finding::{Finding, Severity, Stage};
use crate::rules::kit::Context;
use crate::rules::kit::expect::each;
use crate::rules::kit::expression::ASK_THE_CLUSTER;

/// If a policy may change the object, says so, and turns each error that it might mend into an unchecked notice.
pub(super) fn allow_for(cx: &mut Context, target: &Target, meter: &Meter) {
    let applying: Vec<_> = bindings(cx, "MutatingAdmissionPolicyBinding")
        .filter(|&(binding, policy)| may_apply(cx, target, binding, policy, meter))
        .collect();
    let Some((first, _)) = applying.first() else { return };
    for finding in cx.findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        if let Some((binding, _)) = applying.iter().find(|(_, policy)| may_mend(*policy, finding)) {
            finding.message += &format!(", unless the mutating policy {} mends that", quoted(policy_name(binding)));
            finding.rule = &UNDECIDED;
            finding.warning();
        }
    }
    let message = format!("what the mutating policy {} makes of this object is not judged", quoted(policy_name(first)));
    cx.report(&UNDECIDED, target.object.root().get("kind"), message).help(ASK_THE_CLUSTER);
}

fn may_apply<'a>(
    cx: &Context<'a>,
    target: &Target,
    binding: &'a Document,
    policy: Option<&'a Document>,
    meter: &Meter,
) -> bool {
    let Some(policy) = policy else {
        return target.matches(cx, binding.root().dig("spec.matchResources")).is_some();
    };
    let Some(matched) = target.is_bound(cx, policy, binding) else { return false };
    let inputs = Inputs::new(cx, target, matched.version);
    let mut globals = inputs.for_conditions(None);
    for (_, value) in globals.iter_mut().filter(|(name, _)| *name == "params") {
        *value = Err(Stop::Unknown("its parameters are not looked up"));
    }
    let is_false = |condition: Node| {
        let program = cel::compiled(condition.str());
        Evaluator::new(Scope { globals: &globals, ..Scope::default() }, meter).test(&program) == Ok(false)
    };
    !each(policy.root().dig("spec.matchConditions"), "expression").any(is_false)
}

/// A mutation comes after decoding, and has to name the top-level field that it changes, such as `spec`.
fn may_mend(policy: Option<&Document>, finding: &Finding) -> bool {
    if finding.rule.stage < Stage::Mutate {
        return false;
    }
    let Some(spec) = policy.map(|policy| policy.root().get("spec")) else { return true };
    let is_named = |place: &FieldPath| match place.segments().first().and_then(Segment::key) {
        Some(field) => mentions(spec.get("mutations"), field) || mentions(spec.get("variables"), field),
        None => true,
    };
    // A validating policy reads more than the field that its finding points at.
    finding.rule() == DENIED.id || finding.places().any(is_named)
}

fn mentions(node: Node, word: &str) -> bool {
    node.str().contains(word) || node.children().any(|child| mentions(child, word))
}

#[cfg(test)]
mod tests {
    use crate::{Cluster, Document, Request, Version, admit};

    const ADDS_LABEL: &str = "Object{metadata: Object.metadata{labels: {'team': 'shop'}}}";
    const SETS_PORT: &str = "Object{spec: Object.spec{ports: [Object.spec.ports{port: 80}]}}";

    /// The rules that a Service with this `spec` breaks, under a policy with this mutation and condition.
    fn judged(spec: &str, mutation: &str, condition: &str) -> Vec<&'static str> {
        let head =
            "apiVersion: admissionregistration.k8s.io/v1beta1\nmetadata: {name: own}\nkind: MutatingAdmissionPolicy";
        let rule = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}";
        let state = format!(
            "{head}\nspec:\n  matchConstraints: {{resourceRules: [{rule}]}}\n  \
             matchConditions: [{{name: a, expression: \"{condition}\"}}]\n  \
             mutations: [{{patchType: ApplyConfiguration, applyConfiguration: {{expression: \"{mutation}\"}}}}]\n\
             ---\n{head}Binding\nspec: {{policyName: own}}\n"
        );
        let cluster = Cluster::new(Version::default(), Document::parse(&state).unwrap());
        let service = Document::parse(&format!("apiVersion: v1\nkind: Service\nmetadata: {{name: web}}\nspec: {spec}"));
        admit(&Request::create(&service.unwrap()[0]), &cluster).findings.iter().map(|finding| finding.rule()).collect()
    }

    #[test]
    fn a_mutated_object_never_passes_in_silence() {
        assert_eq!(judged("{ports: [{port: 80}]}", ADDS_LABEL, "params.on"), ["unchecked/policy"]);
        assert_eq!(judged("{ports: [{port: 80}]}", ADDS_LABEL, "object.metadata.name == 'db'"), [""; 0]);
    }

    #[test]
    fn only_an_error_that_might_be_mended_is_unchecked() {
        let unmutated = judged("{}", SETS_PORT, "false")[0];
        assert_eq!(judged("{}", SETS_PORT, "true"), ["unchecked/policy"; 2]);
        assert_eq!(judged("{}", ADDS_LABEL, "true"), [unmutated, "unchecked/policy"]);
        assert_eq!(
            judged("{ports: [{port: 80}], typo: 1}", SETS_PORT, "true"),
            ["schema/unknown-field", "unchecked/policy"]
        );
    }
}
