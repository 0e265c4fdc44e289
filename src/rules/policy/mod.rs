//! ValidatingAdmissionPolicies: applying those of the cluster, and validating one that is itself applied.

mod bindings;
mod encoding;
mod inputs;
mod matching;
mod mutation;
mod objects;
mod outcomes;
mod parameters;
mod run;
mod view;

use std::cell::OnceCell;

use bindings::{bindings, policy_name};
use inputs::Inputs;
use matching::Target;
pub(crate) use objects::{check_binding, check_policy};
use outcomes::ABSENT;
use run::Run;

use super::kit::expect::has;
use crate::cel::Meter;
use crate::cluster::POLICY_GROUP;
use crate::document::{Document, quoted};
use crate::finding::Rule;
use crate::rules::kit::Context;

pub(super) fn catalog() -> Vec<&'static Rule> {
    [outcomes::RULES, objects::RULES].concat()
}

/// Applies the cluster's ValidatingAdmissionPolicies to a defaulted object.
pub(crate) fn apply_policies(
    cx: &mut Context,
    resource: &str,
    namespaced: bool,
    object: &Document,
    old: Option<&Document>,
) {
    let request = cx.request;
    // No policy applies to policies, so that a bad one can always be mended, nor to what is never stored.
    let is_exempt = request.group == POLICY_GROUP && request.kind.contains("AdmissionPolicy")
        || matches!(request.group, "authentication.k8s.io" | "authorization.k8s.io");
    if is_exempt {
        return;
    }
    let namespace = namespaced.then(|| request.namespace.unwrap_or("default"));
    let (target, meter, start) = (Target { resource, namespace, object, old }, Meter::default(), cx.findings.len());
    validate(cx, &target, &meter);
    if namespaced && request.namespace.is_none() {
        for finding in &mut cx.findings[start..] {
            let help = finding.help.take().unwrap_or_default();
            finding.help(help + "; the object names no namespace, so it was judged in `default`, which `-n` changes");
        }
    }
    // A server has applied the mutations before it calls a webhook.
    if !request.from_server {
        mutation::allow_for(cx, &target, &meter);
    }
}

fn validate(cx: &mut Context, target: &Target, meter: &Meter) {
    let (own_version, mut orphan) = (OnceCell::new(), None);
    for (binding, policy) in bindings(cx, "ValidatingAdmissionPolicyBinding") {
        let Some(policy) = policy else {
            orphan = orphan.or(Some(binding).filter(|binding| could_object(cx, target, binding)));
            continue;
        };
        let Some(matched) = target.is_bound(cx, policy, binding) else { continue };
        let converted = OnceCell::new();
        let inputs = if matched.version == cx.request.version { &own_version } else { &converted };
        let inputs = inputs.get_or_init(|| Inputs::new(cx, target, matched.version));
        let doubt = target.namespace.filter(|_| !matched.is_certain);
        Run { policy, binding, inputs, meter, doubt }.apply(cx, target);
    }
    // A server that calls a webhook has applied the policies that it holds.
    if let Some(binding) = orphan.filter(|_| !cx.request.from_server) {
        let (name, policy) = (quoted(binding.name()), quoted(policy_name(binding)));
        let message = format!("the binding {name} selects this object, and its policy {policy} is not known");
        cx.report(&ABSENT, target.object.root().get("kind"), message)
            .help("put the policy among the files or name it with `--state`, or correct the binding's `policyName`");
    }
}

/// Whether a binding selects the object and does more than audit.
fn could_object<'a>(cx: &Context<'a>, target: &Target, binding: &'a Document) -> bool {
    let spec = binding.root().get("spec");
    let actions = spec.get("validationActions");
    (has(actions, "Deny") || has(actions, "Warn")) && target.matches(cx, spec.get("matchResources")).is_some()
}
