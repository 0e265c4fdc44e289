//! Updates whose old side is more than a valid manifest: an export from a cluster, ciphertext, or a mistake.

use super::{check, column};

const STORED: &str = "uid: 6f1c0b1e, resourceVersion: \"7\"";

fn deployment(selector: &str, label: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  selector: {{matchLabels: {{app: {selector}}}}}\n  \
         template:\n    metadata: {{labels: {{app: {label}}}}}\n    spec: {{containers: [{{name: web, image: nginx}}]}}\n"
    )
}

fn claim(metadata: &str, size: &str, rest: &str) -> String {
    format!(
        "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: data, {metadata}}}\nspec:\n  \
         accessModes: [ReadWriteOnce]\n  resources: {{requests: {{storage: {size}}}}}\n{rest}"
    )
}

fn secret(annotations: &str, content: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: api, annotations: {{{annotations}}}}}\nimmutable: true\n{content}\n"
    )
}

#[test]
fn the_message_shows_the_old_value_and_the_new() {
    let output = check(&deployment("shop", "shop"), Some(&deployment("web", "web")), "").exits(1);
    assert_eq!(column(&output, "field"), ["spec.selector.matchLabels.app"]);
    assert!(column(&output, "message")[0].ends_with("it was `web`, and is now `shop`"));
}

#[test]
fn mending_a_manifest_that_was_never_admitted_is_no_change() {
    check(&deployment("web", "web"), Some(&deployment("wbe", "web")), "").success();
}

#[test]
fn a_changed_secret_is_reported_where_it_is_written_and_without_its_values() {
    let (old, new) = (secret("", "data: {token: b2xkLXZhbHVl}"), secret("", "stringData: {token: new-value}"));
    let output = check(&new, Some(&old), "").exits(1);
    assert!(column(&output, "field").contains(&"stringData.token".to_owned()));
    for value in ["old-value", "new-value", "b2xkLXZhbHVl", "bmV3LXZhbHVl"] {
        assert!(!output.stdout.contains(value), "{value} is in {}", output.stdout);
    }
}

#[test]
fn the_ciphertext_of_an_immutable_secret_may_change_and_its_keys_may_not() {
    let changes = |content| {
        let (old, new) = (secret("ksp/inject: gpg", "data: {token: AAAA}"), secret("ksp/inject: gpg", content));
        column(&check(&new, Some(&old), ""), "rule").contains(&"update/immutable".to_owned())
    };
    assert!(!changes("data: {token: BBBB}"));
    assert!(changes("data: {token: AAAA, other: AAAA}"));
}

#[test]
fn a_claim_grows_if_it_is_bound_and_that_is_uncertain_from_a_manifest() {
    let bound = "  volumeName: pv-1\n  storageClassName: standard\nstatus: {phase: Bound, capacity: {storage: 2Gi}}\n";
    let (bound, pending) = (claim(STORED, "2Gi", bound), claim(STORED, "2Gi", "status: {phase: Pending}\n"));
    let (larger, smaller) = (claim("", "3Gi", ""), claim("", "1Gi", ""));
    assert!(check(&larger, Some(&bound), "").success().findings().is_empty());
    check(&smaller, Some(&bound), "").exits(1);
    check(&larger, Some(&pending), "").exits(1);
    assert_eq!(column(&check(&larger, Some(&claim("", "2Gi", "")), "").success(), "rule"), ["update/uncertain"]);
}

#[test]
fn what_a_cluster_added_to_a_running_pod_is_no_change() {
    let new = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  \
        containers: [{name: web, image: \"nginx:1.28\", env: [{name: MODE, value: fast}]}]\n";
    let old = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web, {STORED}}}\nspec:\n  nodeName: node-1\n  serviceAccountName: default\n  \
         volumes: [{{name: token, projected: {{sources: [{{serviceAccountToken: {{path: token}}}}]}}}}]\n  containers:\n  \
         - {{name: injected, image: envoy}}\n  \
         - name: web\n    image: nginx\n    env: [{{name: ZONE, value: a}}, {{name: MODE, value: fast}}]\n    \
         volumeMounts: [{{name: token, mountPath: /token}}]\n    resources: {{requests: {{cpu: 100m}}}}\n"
    );
    assert!(check(new, Some(&old), "").success().findings().is_empty());
    let output = check(&new.replace("fast", "safe"), Some(&old), "").exits(1);
    assert_eq!(column(&output, "field"), ["spec.containers[0].env[0].value"]);
}

#[test]
fn removing_one_of_two_variables_with_one_name_is_a_warning_that_both_go() {
    let with = |env: &str| deployment("web", "web").replace("nginx", &format!("nginx, env: [{env}]"));
    let output = check(&with("{name: A, value: b}"), Some(&with("{name: A, value: a}, {name: A, value: b}")), "");
    assert_eq!(column(&output.success(), "rule"), ["update/merged-items"]);
}

#[test]
fn a_stored_object_may_keep_what_a_new_one_could_not_have() {
    let autoscaler = |metadata: &str| {
        format!(
            "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {{name: web, {metadata}}}\n\
             spec: {{maxReplicas: 3, scaleTargetRef: {{kind: Deployment, name: web}}}}\n"
        )
    };
    check(&autoscaler(""), None, "").exits(1);
    assert_eq!(column(&check(&autoscaler(""), Some(&autoscaler(STORED)), "").success(), "severity"), ["warning"]);
}
