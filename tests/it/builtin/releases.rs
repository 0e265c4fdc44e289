//! Rules of 1.35 to 1.37. They are read from the source and the release notes, since no such server could be asked.

use super::{check, column};

/// The findings in `release`, each as `severity rule`.
fn judged(manifest: &str, release: &str) -> Vec<String> {
    let output = check(manifest, None, &format!("--kubernetes-version {release}"));
    let (severities, rules) = (column(&output, "severity"), column(&output, "rule"));
    severities.iter().zip(rules).map(|(severity, rule)| format!("{severity} {rule}")).collect()
}

fn template(spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: PodTemplate\nmetadata: {{name: web}}\ntemplate: {{spec: {{containers: [{{name: web, image: nginx}}], {spec}}}}}\n"
    )
}

#[test]
fn a_later_release_refuses_what_the_one_before_admits() {
    let resized =
        "initContainers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]";
    let queue = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: queues.example.com}\n\
                 spec: {group: example.com, scope: Cluster, names: {kind: Queue, plural: queues}, versions: [{name: v1, served: true, \
                 storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, format: int32}}}}}]}\n\
                 ---\napiVersion: example.com/v1\nkind: Queue\nmetadata: {name: orders}\nsize: 4294967296\n";
    for (manifest, admits, refuses) in [
        (template("volumes: [{name: data, image: {pullPolicy: Always}}]"), "1.36", "1.37"),
        (template(resized), "1.35", "1.36"),
        (queue.into(), "1.35", "1.36"),
    ] {
        let is_refused = |release| judged(&manifest, release).iter().any(|finding| finding.starts_with("error"));
        assert!(!is_refused(admits) && is_refused(refuses), "{manifest}");
    }
}

#[test]
fn a_driver_that_takes_tokens_in_secrets_has_to_request_some() {
    let driver = "apiVersion: storage.k8s.io/v1\nkind: CSIDriver\nmetadata: {name: disk}\nspec:\n  serviceAccountTokenInSecrets: true\n";
    assert_eq!(judged(driver, "1.35"), ["error storage/driver"]);
    assert_eq!(judged(&format!("{driver}  tokenRequests: [{{audience: vault}}]\n"), "1.35"), [""; 0]);
}

#[test]
fn a_reference_in_a_list_needs_no_name() {
    let list = format!(
        "apiVersion: v1\nkind: List\nitems:\n- {}",
        template("imagePullSecrets: [{}]").trim_end().replace('\n', "\n  ")
    );
    assert_eq!(judged(&list, "1.37"), ["warning pod/ineffective"]);
}

#[test]
fn a_new_field_whose_gate_is_off_is_a_warning() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: sweep}\nspec:\n  scheduling: {schedulingPolicy: {gang: {minCount: 2}}}\n  \
               template: {spec: {restartPolicy: Never, containers: [{name: sweep, image: busybox}]}}\n";
    let sources = "[{serviceAccountToken: {path: a, user: 1000}}, {configMap: {name: b, items: [{key: b, path: b, user: 1000}]}}]";
    assert_eq!(judged(job, "1.37"), ["warning feature/gate-off"]);
    assert_eq!(
        judged(&template(&format!("volumes: [{{name: a, projected: {{sources: {sources}}}}}]")), "1.37"),
        ["warning feature/gate-off"; 2]
    );
}

#[test]
fn an_api_that_is_off_by_default_is_a_warning() {
    let class = "apiVersion: resource.k8s.io/v1beta1\nkind: DeviceClass\nmetadata: {name: gpu}\nspec: {}\n";
    assert!(judged(class, "v1.34.1-eks-1").contains(&"warning api/disabled".into()));
}
