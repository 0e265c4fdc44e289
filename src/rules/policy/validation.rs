//! Applying the cluster's ValidatingAdmissionPolicies.

use std::cell::OnceCell;

use super::bindings::{Bound, VALIDATING, bindings};
use super::inputs::Inputs;
use super::matching::{Attributes, Resource};
use super::outcomes::ABSENT;
use super::run::Run;
use crate::document::{Document, quoted};
use crate::rules::kit::Context;
use crate::rules::kit::expect::has;

/// `object` and `old` have their defaults.
pub(crate) fn validate(cx: &mut Context, resource: Resource, object: &Document, old: Option<&Document>) {
    let (bindings, start) = (bindings(cx, VALIDATING), cx.findings.len());
    if bindings.is_empty() {
        return;
    }
    let Some(attributes) = Attributes::of(cx.request, resource, object, old) else { return };
    let (meter, own_version, mut orphan) = (&cx.meter(), OnceCell::new(), None);
    for bound in bindings {
        let Some(policy) = bound.policy else {
            orphan = orphan.or(Some(bound).filter(|bound| could_object(cx, &attributes, *bound)));
            continue;
        };
        let (policy, binding) = (&*policy.document, &*bound.binding.document);
        let Some(matched) = attributes.is_bound(cx, policy, binding) else { continue };
        let converted = OnceCell::new();
        let inputs = if matched.version == cx.request.version { &own_version } else { &converted };
        let inputs = inputs.get_or_init(|| Inputs::new(cx, &attributes, matched.version));
        let doubt = attributes.namespace.filter(|_| !matched.is_certain);
        Run { policy, binding, inputs, meter, doubt }.apply(cx, &attributes);
    }
    // A server that calls a webhook has applied the policies that it holds.
    if let Some(bound) = orphan.filter(|_| !cx.request.from_server) {
        let (name, policy) = (quoted(bound.binding.name()), quoted(bound.policy_name()));
        let message = format!("the binding {name} selects this object, and its policy {policy} is not known");
        cx.report(&ABSENT, object.root().get("kind"), message)
            .help("put the policy among the files or name it with `--state`, or correct the binding's `policyName`");
    }
    if resource.namespaced && cx.request.namespace.is_none() {
        for finding in &mut cx.findings[start..] {
            let help = finding.help.take().unwrap_or_default();
            finding.help(help + "; the object names no namespace, so it was judged in `default`, which `-n` changes");
        }
    }
}

/// Whether a binding selects the object and does more than audit.
fn could_object<'a>(cx: &Context<'a>, attributes: &Attributes, bound: Bound<'a>) -> bool {
    let spec = bound.binding.spec();
    let actions = spec.get("validationActions");
    (has(actions, "Deny") || has(actions, "Warn")) && attributes.matches(cx, spec.get("matchResources")).is_some()
}
