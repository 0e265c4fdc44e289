//! Mutating policies: where a finding points, and what stays unknown. `tests/cases/tenants.jsonl` has their verdicts.

use super::policies::{policy, wanting};
use super::{check, rules};

const SETTINGS: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\ndata: {mode: fast}\n";

/// A policy for every resource with one mutation, which is a JSON patch if it starts with `[`.
fn mutating(name: &str, expression: &str) -> String {
    let (patch_type, key) = if expression.starts_with('[') {
        ("JSONPatch", "jsonPatch")
    } else {
        ("ApplyConfiguration", "applyConfiguration")
    };
    let spec = format!(
        "reinvocationPolicy: Never\n  mutations:\n  - {{patchType: {patch_type}, {key}: {{expression: \"{expression}\"}}}}"
    );
    let text = policy(&spec, "").replace("Validating", "Mutating").replace("  validationActions: [Deny]\n", "");
    text.replace(": own", &format!(": {name}")) + "---\n"
}

#[test]
fn a_mutation_can_mend_what_a_validating_policy_would_deny() {
    let strict = policy(&wanting("object.data.mode == 'safe'"), "");
    check(SETTINGS, &strict).exits(1);
    assert_eq!(rules(&check(SETTINGS, &(mutating("safe", "Object{data: {'mode': 'safe'}}") + &strict))), [""; 0]);
}

#[test]
fn what_an_undecided_mutation_might_mend_is_unchecked() {
    let undecided = mutating("user", "Object{data: {'mode': request.userInfo.username}}");
    let state = undecided.clone() + &policy(&wanting("object.data.mode == 'safe'"), "");
    assert_eq!(rules(&check(SETTINGS, &state).success()), ["warning unchecked/policy"; 2]);
    let misnamed = SETTINGS.replace("name: settings", "name: Settings");
    assert!(rules(&check(&misnamed, &undecided)).contains(&"error metadata/name".into()));
}

#[test]
fn a_finding_points_at_the_manifests_own_item_and_at_the_policy_that_changed_it() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - {name: Web, image: nginx}\n";
    let sidecar = "[JSONPatch{op: 'add', path: '/spec/containers/0', value: Object.spec.containers{name: 'proxy'}}]";
    let report = check(pod, &mutating("sidecar", sidecar)).exits(1).json();
    let [added, own] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&own["field"], &own["related"]), (&"spec.containers[0].name".into(), &serde_json::json!([])));
    assert_eq!((&added["field"], &added["related"][0]["file"]), (&"spec.containers".into(), &"state.yaml".into()));
}

#[test]
fn what_only_one_order_of_the_policies_refuses_is_unchecked() {
    let (reads, writes) = ("Object{data: {'copy': object.data.tier}}", "Object{data: {'tier': 'gold'}}");
    check(SETTINGS, &mutating("a", reads)).exits(1);
    let output = check(SETTINGS, &(mutating("a", reads) + &mutating("b", writes))).success();
    assert_eq!(rules(&output), ["warning unchecked/policy"]);
}

/// Policies of which each copies what the one before it in `chain` has written, and one that wants the last copy.
fn chained(chain: &str) -> String {
    let names: Vec<_> = chain.split(' ').collect();
    let link = |from, to| mutating(to, &format!("Object{{data: {{'{to}': object.data.?{from}.orValue('none')}}}}"));
    let links: String = ["mode"].iter().chain(&names).zip(&names).map(|(from, to)| link(from, to)).collect();
    links + &policy(&wanting(&format!("object.data.{} == 'fast'", names[names.len() - 1])), "")
}

#[test]
fn every_order_of_up_to_four_policies_is_tried() {
    for chain in ["b a c", "a c b", "b d a c", "c a d b"] {
        assert_eq!(rules(&check(SETTINGS, &chained(chain)).success()), ["warning unchecked/policy"], "{chain}");
        assert_eq!(rules(&check(&SETTINGS.replace("fast", "slow"), &chained(chain))), ["error policy/denied"]);
    }
}

#[test]
fn among_many_policies_an_error_stands_only_if_their_order_changes_nothing() {
    assert_eq!(rules(&check(SETTINGS, &chained("b d a e c")).success()), ["warning unchecked/policy"]);
    let independent = ["a", "b", "c", "d", "e"].map(|key| mutating(key, &format!("Object{{data: {{'{key}': 'x'}}}}")));
    let state = independent.concat() + &policy(&wanting("object.data.mode == 'safe'"), "");
    assert_eq!(rules(&check(SETTINGS, &state)), ["error policy/denied"]);
}

#[test]
fn no_mutation_brings_a_secrets_value_into_a_message() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db, labels: {a: b}}\nstringData: {password: hunter22}\n";
    for leak in [
        "Object{metadata: Object.metadata{labels: {'a': ' ' + object.data.password}}}",
        "Object{metadata: Object.metadata{labels: object.data}}",
        "[JSONPatch{op: 'copy', from: '/data/password', path: '/metadata/labels/a'}]",
        "[JSONPatch{op: 'remove', path: '/' + object.data.password}]",
    ] {
        let output = check(secret, &mutating("leak", leak)).success();
        assert!(
            output.stdout.contains("unchecked/policy") && !output.stdout.contains("aHVudGVyMjI"),
            "{}",
            output.stdout
        );
    }
}
