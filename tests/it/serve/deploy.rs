//! The manifests in `deploy/`.

use serde_json::{Value, json};

use super::api_server::{client_config, kubectl};
use super::wire::{Daemon, eventually};
use super::{load, says, with};
use crate::support::{Cluster, Folder, have, project, run};

#[test]
fn they_pass_ksplint() {
    if have(&["kubectl"]) {
        let report =
            run(Folder::with(&[]).command("ksplint").args(["check", "--format=json"]).arg(project("deploy")), "");
        let summary = &report.success().json()["summary"];
        // Only cert-manager's four objects have no schema.
        assert_eq!([&summary["objects"], &summary["errors"], &summary["unchecked"]], [9, 0, 4]);
    }
}

/// A CRD that takes anything.
fn definition(group: &str, kind: &str) -> Value {
    let (plural, schema) =
        (kind.to_lowercase() + "s", json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}));
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "names": {"kind": kind, "plural": plural}, "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

pub fn on_a_real_server(cluster: &Cluster) {
    let kubectl = |line: &str, stdin: &Value| kubectl(cluster, line, stdin);
    let (none, deploy) = (&Value::Null, project("deploy").display().to_string());
    let kinds = [("cert-manager.io", "Issuer"), ("cert-manager.io", "Certificate"), ("fission.io", "Function")];
    let mut items = kinds.map(|(group, kind)| definition(group, kind)).to_vec();
    items.push(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}));
    kubectl("create -f -", &json!({"apiVersion": "v1", "kind": "List", "items": items})).success();
    kubectl("wait --for condition=established crd --all", none).success();
    cluster.kubectl(&["apply", "-f", &format!("{deploy}/namespace.yaml")], "").success();
    // No warning either, so the pods meet the namespace's `restricted` standard.
    assert_eq!(cluster.kubectl(&["apply", "--dry-run=server", "-k", &deploy], "").success().stderr, "");

    let held =
        json!({"metadata": {"finalizers": ["example.com/a", "example.com/b"], "uid": null, "managedFields": null}});
    let function = with(&load::function(), held.clone());
    let unsafe_function =
        with(&function, json!({"metadata": {"name": "unsafe"}, "spec": {"environment": {"namespace": "other"}}}));
    let metadata = json!({"name": "db", "namespace": "shop", "annotations": {"ksp/inject": "gpg"}});
    let sealed = with(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata}), held);
    for from_before in [&unsafe_function, &sealed] {
        kubectl("create -f -", from_before).success();
    }

    // The configuration as it is deployed, with a Service that leads to loopback.
    let folder = Folder::with(&[]);
    let mut daemon = Daemon::start(&folder.path(""), &[]);
    let text = std::fs::read_to_string(project("deploy/webhook.yaml")).unwrap();
    let mut configuration = ksp::Document::parse(&text).unwrap()[0].root().to_json();
    for webhook in configuration["webhooks"].as_array_mut().unwrap() {
        webhook["clientConfig"]["caBundle"] = client_config(&daemon.authority, daemon.address)["caBundle"].take();
        webhook["clientConfig"]["service"]["port"] = daemon.address.port().into();
    }
    kubectl("-n ksp-system create service externalname ksp-webhook --external-name 127.0.0.1", none).success();
    kubectl("create -f -", &configuration).success();
    let create = |object: &Value, metadata: Value| {
        kubectl(
            "create --dry-run=server -f -",
            &with(object, json!({"metadata": with(&json!({"name": "new"}), metadata)})),
        )
    };
    let denied =
        eventually("the webhook is called", || Some(create(&sealed, json!({}))).filter(|output| output.status != 0));
    says(&denied.stderr, "still marked");
    says(&create(&unsafe_function, json!({})).exits(1).stderr, "denied the request: spec.environment.namespace");
    kubectl("create -f -", &function).success();
    let smuggled = r#"{"metadata":{"finalizers":null},"spec":{"environment":{"namespace":"other"}}}"#;
    says(&kubectl(&format!("-n shop patch function cart --type merge -p {smuggled}"), none).exits(1).stderr, "denied");

    // With the webhook gone, only what it guards is held up.
    assert!(daemon.process.terminate().success());
    says(&create(&function, json!({})).exits(1).stderr, "failed calling webhook");
    create(&sealed, json!({"namespace": "kube-system"})).success();
    create(&sealed, json!({"annotations": {"ksp/inject": "done"}})).success();
    create(&with(&sealed, json!({"metadata": {"annotations": null}})), json!({})).success();
    for line in [
        r#"patch --type merge -p {"metadata":{"finalizers":["example.com/a"]}}"#,
        "delete --wait=false",
        r#"patch --type merge -p {"metadata":{"finalizers":null}}"#,
    ] {
        kubectl(&format!("-n shop {line} function/unsafe secret/db"), none).success();
    }
    assert_eq!(kubectl("-n shop get function/unsafe secret/db --ignore-not-found", none).success().stdout, "");
}
