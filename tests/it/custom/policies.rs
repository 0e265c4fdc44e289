use super::{check, rules};
use crate::support::{Folder, project};

const SETTINGS: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\ndata: {mode: fast}\n";

/// A policy for every resource with these further lines of `spec`, and its binding with those.
pub(super) fn policy(spec: &str, binding: &str) -> String {
    let head =
        |kind| format!("apiVersion: admissionregistration.k8s.io/v1\nkind: {kind}\nmetadata: {{name: own}}\nspec:\n");
    let everything = "{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*']}";
    format!(
        "{}  matchConstraints: {{resourceRules: [{everything}]}}\n  {spec}\n---\n{}  policyName: own\n  validationActions: [Deny]\n  {binding}\n",
        head("ValidatingAdmissionPolicy"),
        head("ValidatingAdmissionPolicyBinding"),
    )
}

pub(super) fn wanting(expression: &str) -> String {
    format!("validations: [{{expression: \"{expression}\"}}]")
}

#[test]
fn the_example_of_the_manual_points_at_the_image() {
    let manual = std::fs::read_to_string(project("docs/policies.md")).unwrap();
    let blocks: Vec<&str> = manual.split("```").collect();
    let web = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: shop}\nspec:\n  selector:\n    matchLabels: {app: web}\n  \
               template:\n    metadata:\n      labels: {app: web}\n    spec:\n      containers:\n      - {name: web, image: registry.example.com/web:1}\n      \
               - name: cache\n        image: redis:7\n      - {name: log, image: registry.example.com/log:1}\n";
    let folder =
        Folder::with(&[("policies/registry.yaml", blocks[1].strip_prefix("yaml").unwrap()), ("web.yaml", web)]);
    let output = folder.run("ksplint check --format short").exits(1);
    assert!(output.stdout.contains(blocks[3].trim()), "{}", output.stdout);
}

#[test]
fn what_only_the_cluster_knows_is_unchecked_unless_it_does_not_matter() {
    for unknown in [
        "authorizer.group('').resource('pods').check('create').allowed()",
        "request.userInfo.username == 'admin'",
        "namespaceObject.metadata.labels.env == 'prod'",
        "object.metadata.uid == ''",
    ] {
        let judged = |expression: &str| rules(&check(SETTINGS, &policy(&wanting(expression), "")));
        assert_eq!(judged(unknown), ["warning unchecked/policy"], "{unknown}");
        assert_eq!(judged(&format!("{unknown} || object.missing")), ["warning unchecked/policy"], "{unknown}");
        assert_eq!(judged(&format!("{unknown} && object.data.mode == 'safe'")), ["error policy/denied"], "{unknown}");
        assert_eq!(judged(&format!("{unknown} || object.data.mode == 'fast'")), [""; 0], "{unknown}");
    }
}

#[test]
fn an_unknown_condition_or_namespace_or_parameter_never_denies() {
    let never = wanting("false");
    for state in [
        policy(
            &format!("{never}\n  matchConditions: [{{name: user, expression: \"request.userInfo.username != 'a'\"}}]"),
            "",
        ),
        policy(&never, "matchResources: {namespaceSelector: {matchLabels: {env: prod}}}"),
        policy(
            &format!("{never}\n  paramKind: {{apiVersion: v1, kind: ConfigMap}}"),
            "paramRef: {name: limits, parameterNotFoundAction: Deny}",
        ),
    ] {
        assert_eq!(rules(&check(SETTINGS, &state).success()), ["warning unchecked/policy"], "{state}");
    }
}

#[test]
fn the_nearest_policy_wins() {
    let (strict, lax) = (policy(&wanting("false"), ""), policy(&wanting("true"), ""));
    let folder = Folder::with(&[
        ("prod/policy.yaml", &strict),
        ("prod/a.yaml", SETTINGS),
        ("test/policy.yaml", &lax),
        ("test/a.yaml", SETTINGS),
    ]);
    assert_eq!(folder.run("ksplint check --format json").findings(), ["prod/a.yaml:2 error policy/denied"]);
}

#[test]
fn no_message_or_error_shows_a_secret() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\nstringData: {password: hunter22}\n";
    let leaks = |value: &str| {
        format!(
            "validations: [{{expression: 'false', messageExpression: \"'is ' + {value}\"}}, {{expression: \"{{'a': true}}[{value}]\"}}, \
             {{expression: \"int({value}) > 0\"}}, {{expression: \"'a'.matches({value} + '(')\"}}]"
        )
    };
    let as_parameter = leaks("params.data.password") + "\n  paramKind: {apiVersion: v1, kind: Secret}";
    let as_parameter = policy(&as_parameter, "paramRef: {name: db, parameterNotFoundAction: Deny}") + "---\n" + secret;
    for output in [check(secret, &policy(&leaks("object.data.password"), "")), check(SETTINGS, &as_parameter)] {
        assert_eq!(rules(&output).iter().filter(|rule| *rule == "error policy/denied").count(), 4, "{}", output.stdout);
        assert!(!output.stdout.contains("hunter22") && !output.stdout.contains("aHVudGVyMjI"), "{}", output.stdout);
    }
}

#[test]
fn a_binding_without_its_policy_leaves_what_it_selects_unchecked() {
    let orphan = |binding| policy(&wanting("true"), binding).replace("policyName: own", "policyName: owm");
    assert_eq!(rules(&check(SETTINGS, &orphan("")).success()), ["warning unchecked/absent-policy"]);
    let elsewhere = orphan("matchResources: {objectSelector: {matchLabels: {app: web}}}");
    assert_eq!(rules(&check(SETTINGS, &elsewhere)), [""; 0]);
    assert_eq!(rules(&check(SETTINGS, &orphan("").replace("[Deny]", "[Audit]"))), [""; 0]);
}
