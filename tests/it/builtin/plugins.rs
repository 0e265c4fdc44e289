//! LimitRanges, quotas and what controllers make. `tests/cases/tenants.jsonl` has their verdicts.

use crate::support::{Folder, deployment};

const CAPS: &str = "apiVersion: v1\nkind: LimitRange\nmetadata: {name: caps, namespace: default}\n\
                    spec:\n  limits:\n  - {type: Container, max: {memory: 1Gi}}\n";

fn pod(resources: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web}}\nspec:\n  containers:\n  - name: web\n    image: nginx\n    resources: {resources}\n"
    )
}

#[test]
fn a_pod_is_refused_and_a_workload_warned_of_at_the_amount_and_the_limit_range() {
    let web = deployment("web", "web") + "        resources:\n          limits: {memory: 3Gi}\n";
    let output =
        Folder::with(&[("caps.yaml", CAPS), ("pod.yaml", &pod("{limits: {memory: 3Gi}}")), ("web.yaml", &web)])
            .check("");
    assert_eq!(output.findings(), ["pod.yaml:8 error quota/out-of-range", "web.yaml:18 warning workload/never-starts"]);
    for finding in output.json()["findings"].as_array().unwrap() {
        assert_eq!((&finding["related"][0]["file"], &finding["related"][0]["line"]), (&"caps.yaml".into(), &6.into()));
    }
}

#[test]
fn a_default_that_conflicts_with_a_request_names_its_limit_range() {
    let output =
        Folder::with(&[("caps.yaml", CAPS), ("pod.yaml", &pod("{requests: {memory: 2Gi}}"))]).check("").exits(1);
    assert!(output.stdout.contains("the LimitRange `caps` gives this default"), "{}", output.stdout);
}

#[test]
fn a_limit_range_without_a_namespace_holds_only_beside_it() {
    let (caps, large) = (CAPS.replace(", namespace: default", ""), pod("{limits: {memory: 3Gi}}"));
    let folder =
        Folder::with(&[("a/caps.yaml", &caps), ("a/pod.yaml", &large), ("b/pod.yaml", &large.replace("web}", "db}"))]);
    assert_eq!(folder.check("").findings(), ["a/pod.yaml:8 error quota/out-of-range"]);
}

#[test]
fn a_name_that_grows_too_long_is_told_at_the_name() {
    let named = |length| {
        let set = deployment(&"w".repeat(length), "web").replace("Deployment", "StatefulSet");
        Folder::with(&[("set.yaml", &set)]).check("").success().findings()
    };
    assert_eq!(named(52), [""; 0]);
    assert_eq!(named(57), ["set.yaml:4 warning workload/never-starts"]);
    assert_eq!(named(63), ["set.yaml:4 warning workload/never-starts"]);
}

fn quota(name: &str, hard: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ResourceQuota\nmetadata: {{name: {name}, namespace: default}}\nspec: {{hard: {hard}}}\n"
    )
}

const CLAIM: &str = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n\
                     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}\n";

#[test]
fn the_quota_of_one_overlay_does_not_hold_in_another() {
    let folder = Folder::with(&[
        ("base/kustomization.yaml", "resources: [claim.yaml]\n"),
        ("base/claim.yaml", CLAIM),
        ("overlays/large/kustomization.yaml", "resources: [../../base]\n"),
        ("overlays/small/kustomization.yaml", "resources: [quota.yaml]\n"),
        ("overlays/small/quota.yaml", &quota("small", "{requests.storage: 5Gi}")),
    ]);
    assert_eq!(folder.check("").findings(), [""; 0]);
    folder.write("overlays/small/kustomization.yaml", "resources: [../../base, quota.yaml]\n");
    assert_eq!(folder.check("").findings(), ["base/claim.yaml:4 error quota/exceeded"]);
}

#[test]
fn a_limit_range_holds_in_its_own_environment_and_wherever_it_is_given_as_state() {
    let large = pod("{limits: {memory: 3Gi}}");
    let folder =
        Folder::with(&[("infra/dev/caps.yaml", CAPS), ("apps/dev/pod.yaml", &large), ("apps/prod/pod.yaml", &large)]);
    assert_eq!(folder.check("").findings(), ["apps/dev/pod.yaml:8 error quota/out-of-range"]);
    folder.commit();
    assert_eq!(folder.check("apps/prod").findings(), [""; 0]);
    assert_eq!(
        folder.check("apps/prod --state infra/dev").findings(),
        ["apps/prod/pod.yaml:8 error quota/out-of-range"]
    );
}

#[test]
fn a_claim_without_a_class_counts_against_the_quota_of_the_default_class() {
    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nprovisioner: disk\nmetadata:\n  name: gold\n  \
                 annotations: {storageclass.kubernetes.io/is-default-class: 'true'}\n";
    let quota = quota("team", "{gold.storageclass.storage.k8s.io/requests.storage: 5Gi}");
    let folder = Folder::with(&[("quota.yaml", &quota), ("claim.yaml", CLAIM)]);
    assert_eq!(folder.check("").findings(), [""; 0]);
    folder.write("class.yaml", class);
    assert_eq!(folder.check("").findings(), ["claim.yaml:4 error quota/exceeded"]);
}

#[test]
fn a_quota_does_not_count_against_itself() {
    let only = quota("only", "{resourcequotas: 0}");
    assert_eq!(Folder::with(&[("only.yaml", &only)]).check("").findings(), [""; 0]);
}

#[test]
fn a_placeholder_in_a_limit_range_or_a_class_is_no_fault_of_the_pod() {
    let caps = CAPS.replace("max: {memory: 1Gi}", "default: {cpu: '${CPU}'}, maxLimitRequestRatio: {cpu: 2}");
    let class = "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: '${TIER}'}\nvalue: 5\nglobalDefault: true\n";
    let folder = Folder::with(&[("caps.yaml", &caps), ("class.yaml", class), ("pod.yaml", &pod("{}"))]);
    assert_eq!(folder.check("pod.yaml --allow-placeholders").findings(), [""; 0]);
}

#[test]
fn the_pod_security_of_one_cluster_does_not_hold_in_another() {
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: default, labels: {pod-security.kubernetes.io/enforce: baseline}}\n";
    let on_host = pod("{}") + "  hostNetwork: true\n";
    let folder = Folder::with(&[
        ("clusters/eu/namespace.yaml", namespace),
        ("clusters/eu/pod.yaml", &on_host),
        ("clusters/us/pod.yaml", &on_host),
    ]);
    assert_eq!(folder.check("").findings(), ["clusters/eu/pod.yaml:9 error pod-security/baseline"]);
}
