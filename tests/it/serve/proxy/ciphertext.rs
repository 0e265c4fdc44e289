//! No ciphertext reaches the cluster, and none that is there passes for a success.

use serde_json::{Value, json};

use super::{Session, base64};
use crate::serve::{says, with};
use crate::support::Cluster;

pub const SOPS: &str =
    "ENC[AES256_GCM,data:cGSS,iv:DDgiCcrt6GQL9tonT2YfX8DRDDgiCcrt6GQL9tonT2Y=,tag:2XoH/MJuYEdmM4qRYnO/Sg==,type:str]";

pub fn object(kind: &str, name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "data": data})
}

pub fn in_any_object_or_patch(cluster: &Cluster) {
    let session = Session::on(cluster, "--validate off");
    session.kubectl("apply", &object("ConfigMap", "clean", json!({"a": "b"}))).success();
    session.kubectl("apply", &session.sealed("clean", &[("a", "b")])).success();
    for value in [format!("postgres://app:{}@db/app", session.encrypt("pass")), SOPS.to_owned()] {
        let map = object("ConfigMap", "clean", json!({"url": value}));
        let annotate = json!([{"op": "add", "path": "/metadata/annotations/note", "value": value}]);
        for refused in [
            session.kubectl("apply", &map),
            session.kubectl("apply --server-side", &map),
            session.kubectl("create", &object("Secret", "url", json!({"url": base64(&value)}))),
            session.patch("clean", "merge", json!({"stringData": {"url": value}})),
            session.patch("clean", "json", annotate),
            // In protobuf.
            session.run(&format!("kubectl create configmap literal --from-literal=url={value}")),
        ] {
            says(&refused.exits(1).stderr, "ciphertext, and would be stored that way");
        }
    }
    assert_eq!(session.values("clean"), "a=b");

    let on_purpose = |kind: &str, value: String| {
        let annotations = json!({"ksp/allow-ciphertext": "true"});
        with(&object(kind, "meant", json!({"a": value})), json!({"metadata": {"annotations": annotations}}))
    };
    for text in ["created", "patched"] {
        session.kubectl("apply", &on_purpose("ConfigMap", session.encrypt(text))).success();
        session.kubectl("apply", &on_purpose("Secret", session.encrypt(text))).success();
    }
    let copied = session.sealed("copied", &[("a", "one")]);
    let annotations = json!({"example.com/original": copied.to_string()});
    session.kubectl("create", &with(&copied, json!({"metadata": {"annotations": annotations}}))).success();

    let message = session.encrypt("inner");
    let nested = session.sealed("nested", &[("a", &message)]);
    for verb in ["apply", "apply", "apply --server-side"] {
        session.kubectl(verb, &nested).success();
    }
    session.patch("nested", "merge", json!({"stringData": {"b": "two"}})).success();
    assert_eq!(session.values("nested"), format!("a={message} b=two"));
}

pub fn in_a_helm_release(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let map = object("ConfigMap", "url", json!({"url": "postgres://app:{{ .Values.password }}@db/app"}));
    session.me.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
    session.me.write("chart/values.yaml", format!("password: {}", session.encrypt("pass")));
    session.me.write("chart/templates/map.yaml", map.to_string());
    session.me.write("chart/templates/secret.yaml", session.sealed("early", &[("a", "one")]).to_string());
    says(&session.run("helm install url chart").exits(1).stderr, "data.url of the release's ConfigMap url holds");
    for name in ["early", "sh.helm.release.v1.url.v1"] {
        assert_eq!(session.stored(name)["reason"], "NotFound");
    }

    // A release that once went round the proxy is repaired by the next upgrade.
    std::fs::remove_file(session.me.folder.path("chart/templates/map.yaml")).unwrap();
    let has_both = session.run("helm install --help").success().stdout.contains("--server-side");
    let flag = if has_both { "--server-side=false" } else { "" };
    session.run(&format!("helm install url chart {flag} --kubeconfig {}", cluster.kubeconfig().display())).success();
    session.run(&format!("helm upgrade url chart {flag}")).success();
    assert_eq!(session.values("early"), "a=one");
}

pub fn that_went_round_the_proxy(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let bypass = |verb: &str, object: &Value| cluster.kubectl(&[verb, "-f", "-"], object.to_string()).success();
    let secret = session.sealed("bypassed", &[("a", "one"), ("b", "two")]);
    bypass("apply", &secret);
    session.run("kubectl annotate secret bypassed note=works").success();
    session.kubectl("diff", &secret).exits(1);
    let partly = || session.patch("bypassed", "merge", json!({"data": {"a": session.encrypt("uno")}})).exits(1);
    says(&session.leaves_alone("bypassed", partly).stderr, "the cluster holds ciphertext in data.b");
    session.kubectl("apply", &secret).success();
    assert_eq!(session.values("bypassed"), "a=one b=two");
    assert_eq!(session.stored("bypassed")["metadata"]["annotations"]["ksp/inject"], "done");

    // The key `b` is not the manifest's, so no apply can repair it.
    let whole = session.sealed("foreign", &[("a", "one"), ("b", "two")]);
    bypass("create", &whole);
    for verb in ["apply", "apply --server-side --force-conflicts"] {
        let applied = || session.kubectl(verb, &with(&whole, json!({"data": {"b": null}}))).exits(1);
        says(&session.leaves_alone("foreign", applied).stderr, "ciphertext in data.b");
    }
    session.kubectl("apply --server-side --force-conflicts", &whole).success();
    assert_eq!(session.values("foreign"), "a=one b=two");

    for (kind, value, plain) in [("ConfigMap", SOPS.to_owned(), "b"), ("Secret", base64(SOPS), "Yg==")] {
        let unmarked = object(kind, "unmarked-bypass", json!({"a": value}));
        bypass("apply", &unmarked);
        says(&session.kubectl("apply", &unmarked).exits(1).stderr, "ciphertext");
        session.kubectl("apply", &with(&unmarked, json!({"data": {"a": plain}}))).success();
    }
}
