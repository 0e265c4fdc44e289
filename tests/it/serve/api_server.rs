//! The library behind a real API server: what a validator is told, and what kubectl's user is shown.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use ksp::serve::{Certificate, Decision, Generation, Registry, Webhook};
use ksp::{Document, Request};
use serde_json::{Value, json};

use super::wire::{Authority, eventually};
use super::{deploy, quiet, says, scenarios};
use crate::support::{Cluster, Folder, Output};

#[test]
fn a_real_server_calls_the_webhook() {
    let Some(cluster) = Cluster::start() else { return };
    scenarios!(&cluster, [what_a_validator_is_told, what_the_user_is_shown, deploy::on_a_real_server]);
}

pub fn kubectl(cluster: &Cluster, line: &str, stdin: impl ToString) -> Output {
    cluster.kubectl(&line.split_whitespace().collect::<Vec<_>>(), stdin.to_string())
}

pub fn client_config(authority: &Authority, address: std::net::SocketAddr) -> Value {
    json!({"url": format!("https://{address}/validate"), "caBundle": BASE64_STANDARD.encode(authority.0.pem())})
}

/// Has the server call a webhook for everything in a namespace of that name.
fn hook_up(cluster: &Cluster, name: &str, client_config: Value) {
    let rule = |resource, scope| json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": [resource], "scope": scope});
    let configuration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": name},
        "webhooks": [{
            "name": format!("{name}.example.com"), "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": client_config, "failurePolicy": "Ignore", "timeoutSeconds": 30,
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}},
            "rules": [rule("*/*", "Namespaced"), rule("namespaces", "Cluster")],
        }],
    });
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    kubectl(cluster, "apply -f -", format!("{namespace}{configuration}")).success();
}

fn what_a_validator_is_told(cluster: &Cluster) {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let (mut generation, recorded) = (Generation::new(), calls.clone());
    generation.fallback(move |request: &Request| {
        assert!(request.uid.len() == 36 && request.user.unwrap().groups.contains(&"system:masters".into()));
        let size = |object: Option<&Document>| object.map(|object| object.root().dig("data.a").str().len());
        let (operation, namespace) = (request.operation.name(), request.namespace.unwrap_or("-"));
        let Request { group, kind, name, subresource, .. } = request;
        let sizes = (size(request.object), size(request.old_object));
        recorded.lock().unwrap().push(format!("{operation} {group}/{kind} {namespace}/{name}/{subresource} {sizes:?}"));
        Ok(Decision::allow())
    });
    let authority = Authority::new();
    let server = super::webhook(&authority, &Registry::new(generation)).start().unwrap();
    hook_up(cluster, "told", client_config(&authority, server.address()));
    let told = |line: &str, stdin: &Value| {
        kubectl(cluster, &format!("-n told {line}"), stdin);
        std::mem::take(&mut *calls.lock().unwrap()).join(", ")
    };
    let (none, secret) = (
        &Value::Null,
        |metadata, value: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"a": value}}),
    );
    let generated = secret(json!({"generateName": "db-"}), "abc");
    let first = eventually("the webhook is called", || {
        Some(told("create --dry-run=server -f -", &generated)).filter(|calls| calls.contains("Secret"))
    });
    assert!(
        regex::Regex::new(r"CREATE /Secret told/db-\w{5}/ \(Some\(4\), None\)").unwrap().is_match(&first),
        "{first}"
    );

    let largest = secret(json!({"name": "db"}), &"x".repeat(1 << 20));
    assert_eq!(told("apply --server-side -f -", &largest), "CREATE /Secret told/db/ (Some(1398104), None)");
    assert_eq!(told("patch secret db -p {}", none), "UPDATE /Secret told/db/ (Some(1398104), Some(1398104))");
    assert_eq!(
        told("delete --raw /api/v1/namespaces/told/secrets", none),
        "DELETE /Secret told/db/ (None, Some(1398104))"
    );
    assert_eq!(told("label namespace told a=b", none), "UPDATE /Namespace told/told/ (Some(0), Some(0))");

    told("create deployment web --image web:1", none);
    told("run web --image web:1", none);
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web"}});
    for (line, stdin, call) in [
        ("patch deployment web --subresource status -p {}", none, "UPDATE apps/Deployment told/web/status"),
        ("scale deployment web --replicas 2", none, "UPDATE autoscaling/Scale told/web/scale"),
        ("exec web -- true", none, "CONNECT /PodExecOptions told/web/exec (Some(0), None)"),
        (
            "create --raw /api/v1/namespaces/told/pods/web/eviction -f -",
            &eviction,
            "CREATE policy/Eviction told/web/eviction",
        ),
    ] {
        says(&told(line, stdin), call);
    }
}

fn what_the_user_is_shown(cluster: &Cluster) {
    let (authority, registry, folder) = (Authority::new(), Registry::default(), Folder::with(&[]));
    let by_name = |request: &Request| match request.name {
        "allowed" => Ok(Decision::allow().warn("two\nlines")),
        "denied" => Ok(Decision::deny("not this one").warn("and mind this")),
        _ => Err("the vault is down".into()),
    };
    registry.register("v1.ConfigMap", by_name).unwrap();
    authority.mount(&folder.path(""));
    let server = quiet(Webhook::new(Certificate::from_dir(folder.path("")).unwrap(), registry)).start().unwrap();
    hook_up(cluster, "shown", client_config(&authority, server.address()));
    let create = |name: &str| {
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "shown"}});
        kubectl(cluster, "create --dry-run=server -f -", object)
    };
    let denied = || eventually("the webhook is called", || Some(create("denied")).filter(|output| output.status != 0));
    let message = denied().stderr;
    says(&message, "Warning: and mind this\nError from server (Forbidden)");
    says(&message, r#"admission webhook "shown.example.com" denied the request: not this one"#);
    assert_eq!(create("allowed").success().stderr, "Warning: two lines\n");
    // Although the failure policy is to ignore.
    says(&create("broken").exits(1).stderr, "validation error: the vault is down");

    // The open connection outlives a certificate that the server does not trust yet, and a new bundle ends it.
    let next = Authority::new();
    next.mount(&folder.path(""));
    create("denied").exits(1);
    let bundle = client_config(&next, server.address());
    let patch = json!({"webhooks": [{"name": "shown.example.com", "clientConfig": bundle, "failurePolicy": "Fail"}]});
    kubectl(cluster, &format!("patch validatingwebhookconfiguration shown -p {patch}"), "").success();
    (0..3).for_each(|_| says(&create("denied").exits(1).stderr, "not this one"));
}
