//! ValidatingAdmissionPolicies: applying those of the cluster, and validating one that is itself applied.

mod encoding;
mod inputs;
mod matching;
mod mutation;
mod objects;
mod parameters;
mod run;
mod view;

use std::cell::OnceCell;

use inputs::Inputs;
use matching::Target;
pub(super) use objects::{check_binding, check_policy};
use run::Run;

use super::kit::expect::has;
use crate::cel::Meter;
use crate::document::{Document, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::rules::Context;

const GROUP: &str = "admissionregistration.k8s.io";

/// The state holds the policy `settings` for ConfigMaps with this validation, and a binding with the `spec` that follows.
macro_rules! state {
    ($expression:literal, $($rest:literal),+) => { concat!(
        "# file: state/policy.yaml\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: settings}\n",
        "spec:\n  matchConstraints:\n    resourceRules:\n    - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}\n",
        "  validations:\n  - expression: \"", $expression, "\"\n---\n",
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {name: settings}\nspec:\n",
        $($rest),+,
        "# file: settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
    ) };
}

/// A ConfigMap under a policy with this validation, which is bound with this action.
macro_rules! governed {
    ($expression:literal, $action:literal) => {
        Scaffold {
            place: concat!(
                "a ConfigMap, under a policy that is bound with `",
                $action,
                "` and wants `",
                $expression,
                "`"
            ),
            template: concat!(
                state!($expression, "  policyName: settings\n  validationActions: [", $action, "]\n"),
                "$\n"
            ),
        }
    };
}

const BINDING_OF_SETTINGS: Scaffold = Scaffold {
    place: "a binding's `spec`, beside the policy `settings`",
    template: state!("true", "  validationActions: [Deny]\n  $\n"),
};

rules! {
    /// A ValidatingAdmissionPolicy that is bound with `Deny` refuses the object. One of its validations is false, or
    /// fails with an error while its `failurePolicy` is `Fail`. The policy sees the object with its defaults.
    DENIED = Error "policy/denied" at Admit in governed!("object.data.mode == 'safe'", "Deny"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A ValidatingAdmissionPolicy that is bound with `Warn` objects to the object.
    WARNED = Warning "policy/warned" at Admit in governed!("object.data.mode == 'safe'", "Warn"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A policy's verdict depends on something that is not known offline. That may be `authorizer`, the user, a field
    /// that the cluster fills in, or a parameter or a Namespace that is not among the files or under `--state`.
    /// It may also be what a MutatingAdmissionPolicy makes of the object.
    UNDECIDED = Unchecked "unchecked/policy" at Admit in governed!("!has(object.data) || request.userInfo.username == 'admin'", "Deny"),
    bad: "data: {mode: fast}",
    good: "immutable: true";

    /// A binding selects the object, and its ValidatingAdmissionPolicy is not among the files or under `--state`. The
    /// cluster may hold the policy. If it does not, as after a typo in `policyName`, the binding has no effect.
    ABSENT = Unchecked "unchecked/absent-policy" at Admit in BINDING_OF_SETTINGS,
    bad: "policyName: setting",
    good: "policyName: settings";
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [RULES, objects::RULES].concat()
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
    let is_exempt = request.group == GROUP && request.kind.contains("AdmissionPolicy")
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

/// Each binding of this kind of policy, with its policy if that is known.
fn bindings<'a>(
    cx: &Context<'a>,
    binding_kind: &'static str,
) -> impl Iterator<Item = (&'a Document, Option<&'a Document>)> + use<'a> {
    let (cluster, origin, policy_kind) =
        (cx.cluster, cx.request.origin, binding_kind.strip_suffix("Binding").unwrap_or_default());
    let policies = cluster.objects(GROUP, policy_kind, origin);
    let bindings = cluster.objects(GROUP, binding_kind, origin).all_in("").into_iter().map(|it| &*it.document);
    bindings.map(move |binding| (binding, policies.get("", policy_name(binding)).map(|it| &*it.document)))
}

fn policy_name(binding: &Document) -> &str {
    binding.root().dig("spec.policyName").str()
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
