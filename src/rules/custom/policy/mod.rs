//! ValidatingAdmissionPolicies: applying those of the cluster, and validating one that is itself applied.

mod encoding;
mod inputs;
mod matching;
mod objects;
mod parameters;
mod run;
mod view;

use std::cell::OnceCell;

use inputs::Inputs;
use matching::Target;
pub(crate) use objects::check_match_conditions;
pub(super) use objects::{check_binding, check_policy};
use run::Run;

use crate::cel::Meter;
use crate::document::Document;
use crate::finding::{Rule, Scaffold, rules};
use crate::rules::Context;

const GROUP: &str = "admissionregistration.k8s.io";

/// The state holds a policy for ConfigMaps with this validation, and a binding with this action.
macro_rules! governed {
    ($expression:literal, $action:literal) => {
        Scaffold {
            place: concat!("a ConfigMap, under a policy that is bound with `", $action, "` and wants `", $expression, "`"),
            template: concat!(
                "# file: state/policy.yaml\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: settings}\n",
                "spec:\n  matchConstraints:\n    resourceRules:\n    - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}\n",
                "  validations:\n  - expression: \"", $expression, "\"\n---\n",
                "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {name: settings}\n",
                "spec: {policyName: settings, validationActions: [", $action, "]}\n",
                "# file: settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n$\n"
            ),
        }
    };
}

rules! {
    /// A ValidatingAdmissionPolicy that is bound with `Deny` refuses the object. One of its validations is false, or
    /// fails with an error while its `failurePolicy` is `Fail`. The policy sees the object with its defaults.
    DENIED = Error "policy/denied" in governed!("object.data.mode == 'safe'", "Deny"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A ValidatingAdmissionPolicy that is bound with `Warn` objects to the object.
    WARNED = Warning "policy/warned" in governed!("object.data.mode == 'safe'", "Warn"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A policy's verdict depends on something that is not known offline. That may be `authorizer`, the user, a field
    /// that the cluster fills in, or a parameter or a Namespace that is not among the files or under `--state`.
    UNDECIDED = Unchecked "unchecked/policy" in governed!("!has(object.data) || request.userInfo.username == 'admin'", "Deny"),
    bad: "data: {mode: fast}",
    good: "immutable: true";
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
    let (request, cluster) = (cx.request, cx.cluster);
    // No policy applies to policies, so that a bad one can always be mended, nor to what is never stored.
    let is_exempt = request.group == GROUP && request.kind.contains("AdmissionPolicy")
        || matches!(request.group, "authentication.k8s.io" | "authorization.k8s.io");
    let mut bindings =
        cluster.objects_of(GROUP, "ValidatingAdmissionPolicyBinding", request.origin, |_| true).peekable();
    if is_exempt || bindings.peek().is_none() {
        return;
    }
    let namespace = namespaced.then(|| request.namespace.unwrap_or("default"));
    let (target, meter, start) = (Target { resource, namespace, object, old }, Meter::default(), cx.findings.len());
    let own_version = OnceCell::new();
    for binding in bindings {
        let name = binding.root().dig("spec.policyName").str();
        let Some(policy) = cluster.object(GROUP, "ValidatingAdmissionPolicy", name, request.origin) else { continue };
        let Some(matched) = target.is_bound(cx, policy, binding) else { continue };
        let converted = OnceCell::new();
        let inputs = if matched.version == request.version { &own_version } else { &converted };
        let inputs = inputs.get_or_init(|| Inputs::new(cx, &target, matched.version));
        let doubt = namespace.filter(|_| !matched.is_certain);
        Run { policy, binding, inputs, meter: &meter, doubt }.apply(cx, &target);
    }
    if namespaced && request.namespace.is_none() {
        for finding in &mut cx.findings[start..] {
            let help = finding.help.take().unwrap_or_default();
            finding.help(help + "; the object names no namespace, so it was judged in `default`, which `-n` changes");
        }
    }
}
