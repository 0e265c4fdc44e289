//! What the API server asks of an admission policy and of its binding.
//!
//! Follows `ValidateValidatingAdmissionPolicy`, `ValidateMutatingAdmissionPolicy` and their like for bindings, in
//! `pkg/apis/admissionregistration/validation`.

use crate::cel::{Declarations, Type};
use crate::document::{Node, split_api_version};
use crate::finding::{Rule, Scaffold, rules};
use crate::go::names::Format;
use crate::rules::builtin::{selector, webhook};
use crate::rules::kit::Context;
use crate::rules::kit::conditions::{POLICY_SPEC, globals, match_conditions};
use crate::rules::kit::expect::{Expect, Filled, each};
use crate::rules::kit::expression::{check_message, compile, declarations, is_written};
use crate::rules::kit::syntax::{AnyCase, Pattern};

const MOST_AUDIT_ANNOTATIONS: usize = 20;

const BINDING_SPEC: Scaffold = Scaffold {
    place: "a ValidatingAdmissionPolicyBinding's `spec`",
    template: "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata:\n  name: replicas\nspec:\n  policyName: replicas\n  $\n",
};

rules! {
    /// An admission policy lacks something, or has a setting that does not exist. It needs a resource rule, and a
    /// validation or an audit annotation, or else a mutation and a `reinvocationPolicy`. No delete can be mutated.
    /// A message is one line, and a variable's name is a CEL identifier.
    POLICY = Error "policy/invalid" in POLICY_SPEC,
    bad: "failurePolicy: Deny\nvalidations:\n- expression: object.spec.replicas > 1",
    good: "failurePolicy: Fail\nvalidations:\n- expression: object.spec.replicas > 1";

    /// A policy's binding lacks something, or contradicts itself. A validating one needs an action, and cannot both
    /// deny and warn. A `paramRef` has a name or a selector, and a `parameterNotFoundAction`.
    BINDING = Error "policy/binding" in BINDING_SPEC,
    bad: "validationActions: [Deny, Warn]",
    good: "validationActions: [Deny, Audit]";
}

const IDENTIFIER: Pattern = Pattern {
    accepts: crate::cel::is_identifier,
    fault: "is not a CEL identifier",
    advice: "use letters, digits and `_`, and no reserved word such as `namespace`",
};

const API_VERSION: Pattern = Pattern {
    accepts: |text| {
        let (group, version) = split_api_version(text);
        (group.is_empty() || Format::Subdomain.accepts(group)) && Format::LetterLabel.accepts(version)
    },
    fault: "is not an API version",
    advice: "write a version or a group and a version, such as `example.com/v1`",
};

pub(crate) fn check_policy(cx: &mut Context, spec: Node) {
    cx.choice_if_set(&POLICY, spec.get("failurePolicy"), &["Fail", "Ignore"]);
    if let Some(kind) = spec.get("paramKind").if_set() {
        cx.text(&POLICY, kind.get("apiVersion"), API_VERSION);
        cx.text(&POLICY, kind.get("kind"), AnyCase(Format::LetterLabel));
    }
    cx.required(&POLICY, spec.dig("matchConstraints.resourceRules"));
    match_resources(cx, &POLICY, spec.get("matchConstraints"));

    let (globals, mut variables) = (globals(spec.get("paramKind").is_set()), Vec::new());
    match_conditions(cx, spec.get("matchConditions"), &globals);
    for variable in spec.get("variables").items() {
        let (name, expression) = (variable.get("name"), variable.get("expression"));
        cx.text(&POLICY, name, IDENTIFIER);
        let declarations = Declarations { variables: Some(&variables), ..declarations(cx, &globals) };
        let of = match is_written(cx, &POLICY, expression) {
            true => compile(cx, expression, declarations, &[], |checked| checked.result().of_variable()),
            false => None,
        };
        variables.push((name.str(), of.unwrap_or(Type::Dyn)));
    }
    let declarations = Declarations { variables: Some(&variables), ..declarations(cx, &globals) };
    if cx.request.kind == "MutatingAdmissionPolicy" {
        check_mutations(cx, spec, Declarations { is_mutation: true, ..declarations });
    } else {
        check_validations(cx, spec, declarations);
    }
}

fn check_mutations(cx: &mut Context, spec: Node, declarations: Declarations) {
    cx.choice(&POLICY, spec.get("reinvocationPolicy"), &["Never", "IfNeeded"]);
    forbid_deletes(cx, &POLICY, spec.get("matchConstraints"));
    cx.required(&POLICY, spec.get("mutations"));
    let forms = [
        ("JSONPatch", "jsonPatch", Type::Struct("JSONPatch".into()).list()),
        ("ApplyConfiguration", "applyConfiguration", Type::Struct("Object".into())),
    ];
    for mutation in spec.get("mutations").items() {
        let patch_type = mutation.get("patchType");
        if !cx.choice(&POLICY, patch_type, &["ApplyConfiguration", "JSONPatch"]) {
            continue;
        }
        for (name, key, result) in &forms {
            let expression = mutation.get(key).get("expression");
            if cx.only_with(&POLICY, mutation.get(key), patch_type, name) && is_written(cx, &POLICY, expression) {
                compile(cx, expression, declarations, std::slice::from_ref(result), |_| ());
            }
        }
    }
}

fn forbid_deletes(cx: &mut Context, rule: &'static Rule, resources: Node) {
    let operations = each(resources.get("resourceRules"), "operations").flat_map(Node::items);
    for delete in operations.filter(|operation| operation.str() == "DELETE") {
        cx.report(rule, delete, "a delete cannot be mutated").help("remove `DELETE`");
    }
}

fn check_validations(cx: &mut Context, spec: Node, declarations: Declarations) {
    let globals = declarations.globals;
    let (validations, annotations) = (spec.get("validations"), spec.get("auditAnnotations"));
    if validations.is_empty() && annotations.is_empty() {
        cx.missing(&POLICY, validations, "add a validation, or an entry of `auditAnnotations`".into());
    }
    for validation in validations.items() {
        if is_written(cx, &POLICY, validation.get("expression")) {
            compile(cx, validation.get("expression"), declarations, &[Type::BOOL], |_| ());
        }
        check_message(cx, &POLICY, validation.get("message"));
        let template = validation.get("messageExpression");
        if template.is_filled() && is_written(cx, &POLICY, template) {
            let declarations = Declarations { globals: &globals[..globals.len() - 1], ..declarations };
            compile(cx, template, declarations, &[Type::STRING], |_| ());
        }
        cx.choice_if_set(&POLICY, validation.get("reason"), &["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    }
    audit_annotations(cx, annotations, declarations);
}

fn audit_annotations(cx: &mut Context, annotations: Node, declarations: Declarations) {
    const KEY: Pattern = Pattern {
        accepts: |key| !key.is_empty() && Format::LabelValue.accepts(key),
        fault: "cannot follow the policy's name in an annotation's key",
        advice: "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends",
    };
    const SHORT: Pattern = Pattern {
        accepts: |text| text.trim().len() <= 5 * 1024,
        fault: "is longer than 5 KiB",
        advice: "move a part into a variable",
    };
    cx.at_most(&POLICY, annotations, MOST_AUDIT_ANNOTATIONS);
    cx.unique_text(&POLICY, "the key", each(annotations, "key"));
    for annotation in annotations.items() {
        cx.text(&POLICY, annotation.get("key"), KEY);
        let value = annotation.get("valueExpression");
        if is_written(cx, &POLICY, value) && cx.text(&POLICY, value, SHORT) {
            compile(cx, value, declarations, &[Type::STRING, Type::NULL], |_| ());
        }
    }
}

fn match_resources(cx: &mut Context, rule: &'static Rule, resources: Node) {
    cx.choice_if_set(rule, resources.get("matchPolicy"), &["Equivalent", "Exact"]);
    selector::check(cx, resources.get("namespaceSelector"));
    selector::check(cx, resources.get("objectSelector"));
    for each in resources.get("resourceRules").items().chain(resources.get("excludeResourceRules").items()) {
        webhook::rule(cx, each);
        each.get("resourceNames").items().for_each(|name| cx.text_if_filled(rule, name, Format::PathSegment));
        cx.unique_text(rule, "the name", each.get("resourceNames").items());
    }
}

pub(crate) fn check_binding(cx: &mut Context, spec: Node) {
    cx.text(&BINDING, spec.get("policyName"), Format::Subdomain);
    match_resources(cx, &BINDING, spec.get("matchResources"));
    if cx.request.kind == "MutatingAdmissionPolicyBinding" {
        forbid_deletes(cx, &BINDING, spec.get("matchResources"));
    } else {
        check_actions(cx, spec.get("validationActions"));
    }
    if let Some(reference) = spec.get("paramRef").if_set() {
        let ways = [reference.get("name"), reference.get("selector")];
        if cx.exclusive(&BINDING, ways.into_iter().filter(Node::is_filled)).is_none() {
            cx.missing(&BINDING, ways[0], "add `name` or `selector`".into());
        }
        cx.text_if_filled(&BINDING, ways[0], Format::PathSegment);
        selector::check(cx, ways[1]);
        cx.choice(&BINDING, reference.get("parameterNotFoundAction"), &["Allow", "Deny"]);
    }
}

fn check_actions(cx: &mut Context, actions: Node) {
    cx.required(&BINDING, actions);
    actions.items().for_each(|action| _ = cx.choice(&BINDING, action, &["Deny", "Warn", "Audit"]));
    cx.unique_text(&BINDING, "the action", actions.items());
    if let [Some(deny), Some(warn)] = ["Deny", "Warn"].map(|name| actions.items().find(|action| action.str() == name)) {
        cx.report(&BINDING, warn, "a binding cannot both deny and warn")
            .related(deny, "this denies")
            .help("keep one of them");
    }
}
