//! What can come of applying a policy.

use crate::finding::{Scaffold, rules};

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
    /// fails with an error while its `failurePolicy` is `Fail`. The policy sees the object with its defaults. Or a
    /// MutatingAdmissionPolicy fails in that way, or gives an object that the server cannot read.
    DENIED = Error "policy/denied" at Admit in governed!("object.data.mode == 'safe'", "Deny"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A ValidatingAdmissionPolicy that is bound with `Warn` objects to the object.
    WARNED = Warning "policy/warned" at Admit in governed!("object.data.mode == 'safe'", "Warn"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A policy's verdict depends on something that is not known offline. That may be `authorizer`, the user, a field
    /// that the cluster fills in, or a parameter or a Namespace that is not among the files or under `--state`.
    /// Where that leaves a MutatingAdmissionPolicy unapplied, so is each error that it might mend.
    UNDECIDED = Unchecked "unchecked/policy" at Admit in governed!("!has(object.data) || request.userInfo.username == 'admin'", "Deny"),
    bad: "data: {mode: fast}",
    good: "immutable: true";

    /// A binding selects the object, and its ValidatingAdmissionPolicy is not among the files or under `--state`. The
    /// cluster may hold the policy. If it does not, as after a typo in `policyName`, the binding has no effect.
    ABSENT = Unchecked "unchecked/absent-policy" at Admit in BINDING_OF_SETTINGS,
    bad: "policyName: setting",
    good: "policyName: settings";
}
