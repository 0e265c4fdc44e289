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

fn device_class(resource: &str) -> String {
    format!(
        "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {{name: gpu}}\nspec: {{extendedResourceName: {resource}}}\n"
    )
}

#[test]
fn from_1_36_a_device_class_stands_for_an_extended_resource() {
    assert_eq!(judged(&device_class("example.com/gpu"), "1.35"), ["warning feature/gate-off"]);
    assert_eq!(judged(&device_class("example.com/gpu"), "1.36"), [""; 0]);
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
        (device_class("gpu"), "1.35", "1.36"),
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

/// Whether `manifest` is refused in each of two releases, where the cluster holds `state`.
fn refusals(manifest: &str, state: &str, releases: [&str; 2]) -> [bool; 2] {
    releases.map(|release| {
        let output = check(manifest, Some(state), &format!("--kubernetes-version {release}"));
        column(&output, "severity").contains(&"error".into())
    })
}

fn pod(own: &str, of_container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web, namespace: shop}}\nspec:\n  {own}\n  \
         containers: [{{name: web, image: nginx, resources: {of_container}}}]\n"
    )
}

fn in_shop(kind: &str, spec: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: team, namespace: shop}}\nspec: {spec}\n")
}

fn wanting(resource: &str, expression: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: own}}\nspec:\n  \
         matchConstraints:\n    resourceRules: [{{apiGroups: ['*'], apiVersions: [v1], operations: [CREATE], resources: [{resource}]}}]\n  \
         validations: [{{expression: \"{expression}\"}}]\n---\n\
         apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {{name: own}}\n\
         spec: {{policyName: own, validationActions: [Deny]}}\n"
    )
}

#[test]
fn from_1_37_a_pod_with_requests_of_its_own_gets_limits() {
    let web = pod("resources: {requests: {cpu: 2}}", "{limits: {cpu: 1, memory: 1Gi}}");
    let filled =
        "object.spec.resources == {'requests': {'cpu': '2', 'memory': '1Gi'}, 'limits': {'cpu': '2', 'memory': '1Gi'}}";
    assert_eq!(refusals(&web, &wanting("pods", filled), ["1.36", "1.37"]), [true, false]);
    let at_least = in_shop("LimitRange", "{limits: [{type: Pod, min: {cpu: 2}}]}");
    assert_eq!(refusals(&web, &at_least, ["1.36", "1.37"]), [true, false]);
    let quota = in_shop("ResourceQuota", "{hard: {limits.cpu: 1}}");
    assert_eq!(refusals(&web, &quota, ["1.36", "1.37"]), [false, true]);
}

#[test]
fn from_1_37_a_pod_keeps_its_own_resources_in_an_update() {
    let old = pod("resources: {limits: {cpu: 2}}", "{}");
    assert_eq!(refusals(&pod("", "{}"), &old, ["1.36", "1.37"]), [true, false]);
    assert_eq!(refusals(&old, &old, ["1.36", "1.37"]), [false, false]);
    assert_eq!(refusals(&old.replace("cpu: 2", "cpu: 3"), &old, ["1.36", "1.37"]), [true, true]);
}

#[test]
fn from_1_37_empty_resources_do_not_make_a_pod_best_effort() {
    let quota = in_shop("ResourceQuota", "{hard: {pods: 0}, scopes: [BestEffort]}");
    assert_eq!(refusals(&pod("resources: {}", "{requests: {cpu: 1}}"), &quota, ["1.36", "1.37"]), [true, false]);
}

#[test]
fn a_policy_sees_the_defaults_of_1_37() {
    let set = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec:\n  selector: {matchLabels: {app: db}}\n  \
               template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: postgres}]}}\n";
    let one_at_a_time = wanting("statefulsets", "object.spec.updateStrategy.rollingUpdate.maxUnavailable == 1");
    assert_eq!(refusals(set, &one_at_a_time, ["1.36", "1.37"]), [true, false]);
    let driver = "apiVersion: storage.k8s.io/v1\nkind: CSIDriver\nmetadata: {name: disk}\nspec: {}\n";
    let schedules = wanting("csidrivers", "!object.spec.preventPodSchedulingIfMissing");
    assert_eq!(refusals(driver, &schedules, ["1.36", "1.37"]), [true, false]);
}

#[test]
fn from_1_36_a_storage_class_with_empty_parameters_can_be_updated() {
    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: fast}\nprovisioner: disk\nparameters: {}\n";
    assert_eq!(refusals(&format!("{class}allowVolumeExpansion: true\n"), class, ["1.35", "1.36"]), [true, false]);
}

#[test]
fn a_suspended_job_may_change_the_generated_labels_that_it_does_not_select_by() {
    let job = |labels: &str| {
        format!(
            "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: sweep}}\nspec:\n  suspend: true\n  template:\n    \
             metadata: {{labels: {{{labels}}}}}\n    spec: {{restartPolicy: Never, containers: [{{name: a, image: a}}]}}\n"
        )
    };
    assert_eq!(refusals(&job("job-name: other"), &job(""), ["1.34", "1.37"]), [true, false]);
    assert_eq!(refusals(&job("batch.kubernetes.io/controller-uid: other"), &job(""), ["1.34", "1.37"]), [true, true]);
}

#[test]
fn a_deprecated_setting_of_a_service_is_a_warning_from_its_release_on() {
    for (setting, before, since) in
        [("trafficDistribution: PreferClose", "1.34", "1.35"), ("externalIPs: [192.0.2.7]", "1.35", "1.36")]
    {
        let service = in_shop("Service", &format!("{{ports: [{{port: 80}}], {setting}}}"));
        assert_eq!(judged(&service, before), [""; 0]);
        assert_eq!(judged(&service, since), ["warning service/deprecated"]);
    }
}

/// The object as `kubectl get` gives it.
fn stored(manifest: &str) -> String {
    manifest.replacen(
        "metadata: {",
        "metadata: {uid: 6f1c0b1e, resourceVersion: '7', creationTimestamp: '2026-01-01T00:00:00Z', ",
        1,
    )
}

#[test]
fn a_rule_that_the_stored_pod_breaks_anywhere_is_off_for_all_of_it() {
    let resized = "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]";
    let admin = "securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}";
    for (list, item) in [
        ("initContainers", format!("image: a, {resized}")),
        ("initContainers", format!("image: a, {admin}")),
        ("volumes", "image: {}".into()),
    ] {
        let with = |names: &[&str]| {
            let items: Vec<String> = names.iter().map(|name| format!("{{name: {name}, {item}}}")).collect();
            template(&format!("{list}: [{}]", items.join(", ")))
        };
        assert_eq!(refusals(&with(&["b", "a"]), &stored(&with(&["a"])), ["1.37"; 2]), [false; 2], "{item}");
        assert_eq!(refusals(&with(&["a"]), &stored(&with(&[])), ["1.37"; 2]), [true; 2], "{item}");
    }
}

#[test]
fn from_1_36_each_kind_has_its_own_rule_for_a_stored_ambiguous_address() {
    let block = "[{ipBlock: {cidr: 10.0.0.1/8}}]";
    let policy = |more: &str| {
        in_shop("NetworkPolicy", &format!("{{ingress: [{{from: {block}}}], {more}}}"))
            .replace("v1", "networking.k8s.io/v1")
    };
    let slice = |more: &str| {
        format!(
            "apiVersion: discovery.k8s.io/v1\nkind: EndpointSlice\nmetadata: {{name: web}}\naddressType: IPv4\n\
             endpoints: [{{addresses: [010.0.0.1]}}, {more}]\n"
        )
    };
    let aliased = template("hostAliases: [{ip: 010.0.0.1, hostnames: [db]}]");
    for (old, new, is_refused) in [
        (policy(""), policy(&format!("egress: [{{to: {block}}}]")), false),
        (policy(""), policy("egress: [{to: [{ipBlock: {cidr: 10.0.0.2/8}}]}]"), true),
        (slice(""), slice("") + "ports: [{port: 80}]\n", false),
        (slice(""), slice("{addresses: [10.0.0.2]}"), true),
        (aliased.clone(), aliased, true),
    ] {
        assert_eq!(refusals(&new, &stored(&old), ["1.35", "1.36"]), [false, is_refused], "{new}");
    }
}

#[test]
fn from_1_36_a_job_at_rest_may_change_the_resources_of_its_containers() {
    let job = |metadata: &str, own: &str, of_container: &str| {
        format!(
            "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: sweep}}\nspec:\n  suspend: true\n  manualSelector: true\n  \
             selector: {{matchLabels: {{app: a}}}}\n  template:\n    metadata: {{labels: {{app: a}}, {metadata}}}\n    \
             spec: {{restartPolicy: Never, containers: [{{name: a, image: a, {of_container}}}], {own}}}\n"
        )
    };
    let (old, cpu) = (stored(&job("", "", "")), "resources: {limits: {cpu: 1}}");
    let started = "startTime: '2026-01-01T00:00:00Z'";
    for (new, status, is_refused) in [
        (job("", "", cpu), String::new(), false),
        (job("name: other", "", ""), String::new(), false),
        (job("", cpu, ""), String::new(), true),
        (job("", "", cpu), started.into(), true),
        (job("", "", cpu), format!("{started}, conditions: [{{type: Suspended, status: 'True'}}]"), false),
        (job("", "", cpu), format!("{started}, active: 1, conditions: [{{type: Suspended, status: 'True'}}]"), true),
    ] {
        assert_eq!(
            refusals(&new, &format!("{old}status: {{{status}}}\n"), ["1.35", "1.36"]),
            [true, is_refused],
            "{new}{status}"
        );
    }
}

#[test]
fn from_1_37_a_pod_gets_a_limit_for_the_huge_pages_that_each_container_has() {
    let own = "resources: {requests: {cpu: 1, hugepages-2Mi: 4Mi}}";
    let whole = pod(own, "{limits: {cpu: 1, hugepages-2Mi: 4Mi}}");
    assert_eq!(refusals(&whole, "", ["1.36", "1.37"]), [true, false]);
    assert_eq!(
        refusals(&format!("{whole}  initContainers: [{{name: a, image: a}}]\n"), "", ["1.36", "1.37"]),
        [true; 2]
    );
}

#[test]
fn from_1_35_a_quota_counts_the_devices_of_a_class() {
    let name = "deviceclass.resource.kubernetes.io/gpu";
    let quota = in_shop("ResourceQuota", &format!("{{hard: {{requests.{name}: 1}}}}"));
    assert_eq!(refusals(&pod("", &format!("{{limits: {{{name}: 2}}}}")), &quota, ["1.34", "1.35"]), [false, true]);
}

#[test]
fn devices_and_nodes_follow_their_release() {
    let claim = |constraint: &str| {
        let requests = "requests: [{name: a, exactly: {deviceClassName: gpu}}]";
        in_shop("ResourceClaim", &format!("{{devices: {{{requests}, constraints: [{{{constraint}}}]}}}}"))
            .replace("v1", "resource.k8s.io/v1")
    };
    let node = |features: &str| {
        format!("apiVersion: v1\nkind: Node\nmetadata: {{name: a}}\nstatus: {{declaredFeatures: [{features}]}}\n")
    };
    let class = |prefix: &str| {
        format!("apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {{generateName: {prefix}}}\nspec: {{}}\n")
    };
    for (manifest, releases, expected) in [
        (claim("distinctAttribute: example.com/bus"), ["1.35", "1.36"], [true, false]),
        (claim("matchAttribute: Example.com/bus"), ["1.36", "1.37"], [false, true]),
        (class("gpu."), ["1.34", "1.35"], [true, false]),
        (class("GPU-"), ["1.34", "1.35"], [true, true]),
        (node("Alpha, Beta/part"), ["1.35", "1.36"], [false, false]),
        (node("Beta, Alpha"), ["1.35", "1.36"], [false, true]),
        (node("alpha"), ["1.35", "1.36"], [false, true]),
    ] {
        assert_eq!(refusals(&manifest, "", releases), expected, "{manifest}");
    }
}
