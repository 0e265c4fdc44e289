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
