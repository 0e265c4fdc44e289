//! One mistake is one finding, at the manifest's own path.

use super::{check, column};
use crate::support::{Folder, project};

const MISPLACED: &str = "\
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweep
spec:
  schedule: \"15 3 * * *\"
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: sweep
              image: registry.example.test/sweep:1.4
              restartPolicy: Never
";

fn pod(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: web}}\nspec: {spec}\n")
}

#[test]
fn a_restart_policy_under_the_container_is_one_error_on_the_pod() {
    for version in ["1.34", "1.37"] {
        let flags = format!("--kubernetes-version {version}");
        let output = check(MISPLACED, None, &flags).exits(1);
        assert_eq!(column(&output, "field"), ["spec.jobTemplate.spec.template.spec.restartPolicy"]);
        assert!(column(&output, "message")[0].contains("is required"));
        let mended = MISPLACED.replace("              restartPolicy", "          restartPolicy");
        assert!(check(&mended, None, &flags).success().findings().is_empty());
    }
}

#[test]
fn a_default_that_copies_a_mistake_is_not_reported_again() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  ports:\n  - port: 70000\n";
    assert_eq!(check(service, None, "").findings(), ["new.yaml:6 error service/port"]);
    let negative = pod("{containers: [{name: web, image: nginx, resources: {limits: {cpu: -1}}}]}");
    assert_eq!(column(&check(&negative, None, ""), "field"), ["spec.containers[0].resources.limits.cpu"]);
}

#[test]
fn a_service_without_a_selector_and_its_slice_draw_nothing() {
    let manifests = "apiVersion: v1\nkind: Service\nmetadata: {name: ledger}\nspec: {ports: [{name: sql, port: 5432}]}\n\
        ---\napiVersion: discovery.k8s.io/v1\nkind: EndpointSlice\n\
        metadata: {name: ledger-1, labels: {kubernetes.io/service-name: ledger}}\n\
        addressType: IPv4\nports: [{name: sql, port: 5432}]\nendpoints: [{addresses: [192.0.2.10]}]\n";
    assert!(check(manifests, None, "").success().findings().is_empty());
}

#[test]
fn of_two_sources_the_one_that_the_server_names_is_reported() {
    for sources in ["hostPath: {path: /a}, emptyDir: {}", "emptyDir: {}, hostPath: {path: /a}"] {
        let manifest = pod(&format!("{{containers: [{{name: a, image: a}}], volumes: [{{name: a, {sources}}}]}}"));
        assert_eq!(column(&check(&manifest, None, ""), "field"), ["spec.volumes[0].hostPath"]);
    }
}

#[test]
fn a_limit_range_is_faulted_at_an_amount_that_is_written() {
    let field = |amounts: &str| {
        let start = "apiVersion: v1\nkind: LimitRange\nmetadata: {name: bounds}\nspec:\n  limits:";
        column(&check(&format!("{start} [{{type: Container, {amounts}}}]\n"), None, ""), "field")
    };
    assert_eq!(field("min: {cpu: 2}, max: {cpu: 1}"), ["spec.limits[0].min.cpu"]);
    assert_eq!(field("min: {cpu: 2}, default: {cpu: 1}"), ["spec.limits[0].default.cpu"]);
    assert_eq!(field("max: {cpu: 1}, defaultRequest: {cpu: 2}"), ["spec.limits[0].defaultRequest.cpu"]);
}

#[test]
fn a_decimal_file_mode_is_told_its_octal_spelling() {
    let manifest =
        pod("{containers: [{name: a, image: a}], volumes: [{name: a, configMap: {name: a, defaultMode: 644}}]}");
    assert_eq!(column(&check(&manifest, None, ""), "help"), ["write `0644`, which is octal, or `420`"]);
}

#[test]
fn a_workload_that_breaks_pod_security_is_a_warning_that_its_pods_never_start() {
    let manifests = "apiVersion: v1\nkind: Namespace\n\
        metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn: baseline}}\n\
        ---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: sweep, namespace: shop}\n\
        spec: {template: {spec: {hostPID: true, restartPolicy: Never, containers: [{name: a, image: a}]}}}\n";
    let output = check(manifests, None, "").success();
    assert_eq!(output.findings(), ["new.yaml:8 warning pod-security/baseline"]);
    assert!(column(&output, "message")[0].contains("will never start"));
}

#[test]
fn a_rule_that_a_later_release_relaxes_follows_the_version() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: 3scale}\nspec: {ports: [{port: 80}]}\n";
    check(service, None, "--kubernetes-version 1.35").exits(1);
    check(service, None, "--kubernetes-version 1.36").success();
}

#[test]
fn a_kind_without_rules_counts_as_unchecked() {
    let review = "apiVersion: authentication.k8s.io/v1\nkind: TokenReview\nspec: {token: example}\n";
    assert_eq!(check(review, None, "").success().json()["summary"]["unchecked"], 1);
}

#[test]
fn repeats_are_found_in_lists_that_are_long_enough_to_be_hashed() {
    let volumes: Vec<String> = (0..40).chain([30]).map(|number| format!("{{name: v{number}}}")).collect();
    let container = "{name: a, image: a, volumeMounts: [{name: v39, mountPath: /a}]}";
    let manifest = pod(&format!("{{containers: [{container}], volumes: [{}]}}", volumes.join(", ")));
    assert_eq!(column(&check(&manifest, None, ""), "field"), ["spec.volumes[40].name"]);
}

#[test]
fn the_seeds_of_the_differential_tool_are_valid() {
    let mut command = Folder::with(&[]).command("ksplint");
    command.current_dir(project("tests/cases/seeds")).args(["check", "--kubernetes-version=1.34"]);
    crate::support::run(&mut command, "").success();
}
