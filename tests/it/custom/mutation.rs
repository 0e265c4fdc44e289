//! Mutating policies: where a finding points, and what stays unknown. `tests/cases/tenants.jsonl` has their verdicts.

use super::policies::{policy, wanting};
use super::{check, rules};
use crate::support::Folder;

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

fn pod(spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web, namespace: shop}}\nspec:\n  {spec}\n  \
         containers: [{{name: web, image: nginx, resources: {{requests: {{memory: 1Gi}}}}}}]\n"
    )
}

/// The findings for a manifest in a cluster of one release.
fn in_release(release: &str, manifest: &str, state: &str) -> Vec<String> {
    let folder = Folder::with(&[("new.yaml", manifest), ("state.yaml", state)]);
    rules(
        &folder.run(&format!("ksplint check new.yaml --state state.yaml --format json --kubernetes-version {release}")),
    )
}

#[test]
fn until_1_36_a_pods_own_requests_are_settled_before_a_mutation() {
    let web = pod("resources: {limits: {memory: 2Gi}}");
    let reads =
        mutating("note", "Object{metadata: Object.metadata{labels: {'m': object.spec.resources.requests.memory}}}");
    assert_eq!(
        in_release("1.36", &web, &(reads + &policy(&wanting("object.metadata.labels.m == '1Gi'"), ""))),
        [""; 0]
    );
    let sidecar = "[JSONPatch{op: 'add', path: '/spec/containers/-', \
                   value: {'name': dyn('proxy'), 'image': dyn('proxy'), 'resources': dyn({'requests': {'memory': '1Mi'}})}}]";
    assert_eq!(in_release("1.36", &web, &mutating("sidecar", sidecar)), ["error resources/request-above-limit"]);
    assert_eq!(in_release("1.37", &web, &mutating("sidecar", sidecar)), [""; 0]);
}

#[test]
fn until_1_36_the_value_of_a_patch_cannot_be_a_list_of_objects() {
    let adding = |value: &str| {
        let value = value.replace('$', "Object.spec.initContainers{name: 'wait', image: 'busybox'}");
        mutating("wait", &format!("[JSONPatch{{op: 'add', path: '/spec/initContainers', value: {value}}}]"))
    };
    assert_eq!(in_release("1.36", &pod(""), &adding("[$]")), ["error policy/denied"]);
    assert_eq!(in_release("1.37", &pod(""), &adding("[$]")), [""; 0]);
    assert_eq!(in_release("1.36", &pod(""), &adding("[{'name': 'wait', 'image': 'busybox'}]")), [""; 0]);
}

#[test]
fn a_policy_that_fails_for_want_of_what_most_clusters_add_is_unchecked() {
    let judged = |manifest: &str, expression: &str| rules(&check(manifest, &policy(&wanting(expression), "")));
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let balancer = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n\
                    spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}\n";
    let no_host_path = "object.spec.volumes.all(v, !has(v.hostPath))";
    for (manifest, expression) in [
        (&*pod(""), no_host_path),
        (&pod(""), "object.spec.containers.all(c, size(c.volumeMounts) < 9)"),
        (&pod("serviceAccountName: web"), "has(object.spec.imagePullSecrets)"),
        (claim, "object.spec.storageClassName != 'slow'"),
        (balancer, "object.spec.healthCheckNodePort > 0"),
    ] {
        assert_eq!(judged(manifest, expression), ["warning unchecked/policy"], "{expression}");
    }
    let annotated = pod("")
        .replace("shop}", "shop, annotations: {container.apparmor.security.beta.kubernetes.io/web: runtime/default}}");
    let confined = judged(&annotated, "object.spec.containers.all(c, has(c.securityContext.appArmorProfile))");
    assert_eq!(confined.last().unwrap(), "warning unchecked/policy");
    assert_eq!(judged(&pod("automountServiceAccountToken: false"), no_host_path), ["error policy/denied"]);
    assert_eq!(judged(claim, "has(object.spec.storageClassName)"), ["error policy/denied"]);
    assert_eq!(
        judged(&pod("priorityClassName: system-node-critical"), "object.spec.priority < 9"),
        ["error policy/denied"]
    );
}

#[test]
fn a_binding_for_one_environment_leaves_another_alone() {
    let strict = policy(&wanting("object.data.mode == 'safe'"), "");
    let folder = Folder::with(&[
        ("infra/prod/policy.yaml", &strict),
        ("apps/prod/a.yaml", SETTINGS),
        ("apps/dev/a.yaml", SETTINGS),
    ]);
    assert_eq!(folder.check("").findings(), ["apps/prod/a.yaml:4 error policy/denied"]);
}

#[test]
fn a_policy_with_a_placeholder_is_unchecked() {
    for state in [
        policy(&wanting("object.data.mode == '${MODE}'"), ""),
        mutating("site", "Object{metadata: Object.metadata{labels: {'site': '${SITE}'}}}"),
    ] {
        let folder = Folder::with(&[("new.yaml", SETTINGS), ("state.yaml", &state)]);
        let output = folder.check("new.yaml --state state.yaml --allow-placeholders").success();
        assert_eq!(rules(&output), ["warning unchecked/policy"]);
    }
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
