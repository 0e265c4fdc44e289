//! Tests of the verdicts that are exact once a cluster has said what it serves and holds.

use super::admit;
use crate::cluster::{Cluster, Facts};
use crate::document::Document;
use crate::request::Request;

/// The findings, each as `severity rule`. All but the last object of `text` are the cluster's.
fn judged(text: &str, facts: Facts) -> Vec<String> {
    let mut objects = Document::parse(text).unwrap();
    let object = objects.pop().unwrap();
    let verdict = admit(&Request::create(&object), &Cluster::new("1.34".parse().unwrap(), objects).with_facts(facts));
    verdict.findings.iter().map(|finding| format!("{} {}", finding.severity.name(), finding.rule())).collect()
}

fn pod(metadata: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: web, {metadata}}}, spec: {{containers: [{{name: web, image: nginx}}], {spec}}}}}"
    )
}

#[test]
fn an_api_is_served_or_refused() {
    let class =
        "{apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR, metadata: {name: a}, spec: {cidrs: [10.0.0.0/24]}}";
    let serving =
        |api: &str| Facts { served: [(api.into(), ["ServiceCIDR".into()].into())].into(), ..Facts::default() };
    assert_eq!(judged(class, Facts::default()), ["warning api/disabled"]);
    assert_eq!(judged(class, serving("networking.k8s.io/v1")), ["error api/disabled"]);
    assert_eq!(judged(class, serving("networking.k8s.io/v1beta1")), [""; 0]);
}

#[test]
fn a_gate_is_as_the_cluster_has_it() {
    let overriding = pod("", "hostnameOverride: Not_A_Name");
    let facts = Facts { gates: [("HostnameOverride".into(), true)].into(), ..Facts::default() };
    assert_eq!(judged(&overriding, Facts::default()), ["warning feature/gate-off"]);
    assert!(judged(&overriding, facts)[0].starts_with("error"));
}

#[test]
fn what_a_complete_list_lacks_is_missing() {
    let complete = || Facts {
        complete: ["Namespace", "PriorityClass", "RuntimeClass"].map(Into::into).into(),
        ..Facts::default()
    };
    for naming in [pod("namespace: shop", ""), pod("", "priorityClassName: high"), pod("", "runtimeClassName: sandbox")]
    {
        assert_eq!(judged(&naming, Facts::default()), [""; 0]);
        assert_eq!(judged(&naming, complete()), ["error cluster/missing-object"]);
    }
    let held = pod("namespace: shop", "priorityClassName: system-node-critical");
    assert_eq!(
        judged(&format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: shop}}}}\n---\n{held}"), complete()),
        [""; 0]
    );
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: \
               {restartPolicy: Never, priorityClassName: high, containers: [{name: a, image: a}]}}}}";
    assert_eq!(judged(job, complete()), ["warning workload/never-starts"]);
}
