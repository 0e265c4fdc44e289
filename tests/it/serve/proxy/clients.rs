//! Each way in which kubectl and helm write a Secret stores the plaintext.

use serde_json::{Value, json};

use super::{LAST_APPLIED, SECRETS, Session, base64};
use crate::serve::{says, with};
use crate::support::{Cluster, run};

pub fn client_side_apply(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let mut secret = session.sealed("csa", &[("a", "one"), ("b", "two")]);
    secret["stringData"] = json!({"a": session.encrypt([0xff, 0])});
    session.leaves_alone("csa", || session.kubectl("apply --dry-run=server", &secret).success());
    assert_eq!(session.kubectl("apply", &secret).success().stderr, "");
    assert_eq!(session.values("csa"), r"a=\xff\x00 b=two");
    let annotations = session.stored("csa")["metadata"]["annotations"].take();
    assert_eq!(annotations["ksp/inject"], "done");
    says(annotations[LAST_APPLIED].as_str().unwrap(), secret["data"]["b"].as_str().unwrap());
    session.leaves_alone("csa", || session.kubectl("apply", &secret).success());
    session.kubectl("diff", &secret).success();

    session.run("kubectl label secret csa team=shop").success();
    session.patch("csa", "merge", json!({"data": {"theirs": base64("kept")}})).success();
    let changed = session.sealed("csa", &[("a", "uno"), ("c", "")]);
    let diff = session.leaves_alone("csa", || session.kubectl("diff", &changed).exits(1)).stdout;
    assert!(diff.contains("*** (after)") && !diff.contains(&base64("uno")), "{diff}");
    session.kubectl("apply", &changed).success();
    assert_eq!(session.values("csa"), "a=uno c= theirs=kept");

    // A key that leaves `stringData` is removed too.
    let as_text = with(&changed, json!({"data": null, "stringData": changed["data"]}));
    session.kubectl("apply", &session.sealed("text", &[])).success();
    let as_text = with(&as_text, json!({"metadata": {"name": "text"}}));
    session.kubectl("apply", &as_text).success();
    session.kubectl("apply", &with(&as_text, json!({"stringData": {"c": null}}))).success();
    assert_eq!(session.values("text"), "a=uno");
    session.kubectl("apply", &session.sealed("text", &[("b", "two")])).success();
    assert_eq!(session.values("text"), "b=two");
}

pub fn server_side_apply(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let text = |values: &[(&str, &str)]| {
        let secret = session.sealed("ssa", values);
        with(&secret, json!({"data": null, "stringData": secret["data"]}))
    };
    session.kubectl("apply --server-side", &text(&[("a", "one"), ("b", "two")])).success();
    assert_eq!(session.values("ssa"), "a=one b=two");
    let encrypted_again = text(&[("a", "one"), ("b", "two")]);
    session.leaves_alone("ssa", || session.kubectl("apply --server-side", &encrypted_again).success());
    session.kubectl("diff --server-side", &encrypted_again).success();
    session.kubectl("apply --server-side", &text(&[("a", "uno")])).success();
    assert_eq!(session.values("ssa"), "a=uno");
}

pub fn from_client_side_to_server_side(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let labelled = |team: &str, values: &[(&str, &str)]| {
        with(&session.sealed("moved", values), json!({"metadata": {"labels": {"team": team}}}))
    };
    session.kubectl("apply", &labelled("old", &[("a", "hunter2"), ("b", "two")])).success();
    let other_value = labelled("old", &[("a", "changed")]);
    says(
        &session.leaves_alone("moved", || session.kubectl("apply --server-side", &other_value).exits(1)).stderr,
        "conflict",
    );

    let secret = labelled("new", &[("a", "hunter2")]);
    let diff = session.leaves_alone("moved", || session.kubectl("diff --server-side", &secret).exits(1)).stdout;
    assert!(!diff.contains(&base64("hunter2")), "{diff}");
    let since = session.stored("moved")["metadata"]["resourceVersion"].take();
    session.kubectl("apply --server-side", &secret).success();
    assert_eq!(session.values("moved"), "a=hunter2");
    session.leaves_alone("moved", || session.kubectl("apply --server-side", &secret).success());

    // Not in the end, and not in any version on the way.
    let query = format!(
        "watch=true&timeoutSeconds=1&fieldSelector=metadata.name=moved&resourceVersion={}",
        since.as_str().unwrap()
    );
    let history = session.http("GET", &format!("{SECRETS}?{query}"), "", "").text();
    assert!(history.lines().count() > 1);
    for event in history.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        assert!(!event["object"]["metadata"].to_string().contains(&base64("hunter2")), "{event}");
    }
    session.kubectl("apply", &labelled("new", &[("a", "back")])).success();
    assert_eq!(session.values("moved"), "a=back");
}

pub fn create_replace_patch_and_edit(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    session.kubectl("create", &session.sealed("hand", &[("z", "0")])).success();
    assert_eq!(session.values("hand"), "z=0");
    session.kubectl("replace --force", &session.sealed("hand", &[("y", "0")])).success();
    assert_eq!(session.values("hand"), "y=0");
    session.kubectl("replace", &session.sealed("hand", &[("a", "1")])).success();
    session.leaves_alone("hand", || session.kubectl("replace", &session.stored("hand")).success());

    let marked = json!({"metadata": {"annotations": {"ksp/inject": "gpg"}}, "data": {"b": session.encrypt("2")}});
    session.patch("hand", "strategic", marked).success();
    session.patch("hand", "merge", json!({"stringData": {"c": session.encrypt("3")}})).success();
    session.patch("hand", "json", json!([{"op": "add", "path": "/data/d", "value": session.encrypt("4")}])).success();
    let edit = format!(
        "sed -i.bak -e 's|^  a: .*|  a: {}|' -e 's|^  b: .*|  b: {}|' \"$1\"",
        session.encrypt("one"),
        base64("two")
    );
    session.me.write("editor", edit);
    run(session.command("kubectl edit secret hand").env("KUBE_EDITOR", "sh editor"), "").success();
    assert_eq!(session.values("hand"), "a=one b=two c=3 d=4");
    assert_eq!(session.stored("hand")["metadata"]["annotations"], json!({"ksp/inject": "done"}));

    // A patch's own conditions still hold.
    let stale = json!({"metadata": {"resourceVersion": "1"}, "data": {"a": session.encrypt("late")}});
    let untrue = json!([
        {"op": "test", "path": "/data/c", "value": base64("4")},
        {"op": "add", "path": "/data/a", "value": session.encrypt("late")},
    ]);
    says(&session.leaves_alone("hand", || session.patch("hand", "merge", stale).exits(1)).stderr, "Conflict");
    session.leaves_alone("hand", || session.patch("hand", "json", untrue).exits(1));
    let missing = json!({"data": {"a": session.encrypt("1")}}).to_string();
    let reply =
        session.http("PATCH", &format!("{SECRETS}/none"), "Content-Type: application/merge-patch+json\r\n", missing);
    assert_eq!(reply.json()["reason"], "NotFound");
}

pub fn helm(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    session.me.write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}");
    // Before helm 4, there is only the client side.
    let has_both = session.run("helm install --help").success().stdout.contains("--server-side");
    for (name, flag) in
        [("helm", ""), ("helm-client", "--server-side=false")].into_iter().take(1 + usize::from(has_both))
    {
        let release = |verb: &str, values: &[(&str, &str)]| {
            session
                .me
                .write("chart/templates/secret.yaml", serde_yaml::to_string(&session.sealed(name, values)).unwrap());
            session.run(&format!("helm {verb} {name} chart {flag}")).success();
            session.values(name)
        };
        assert_eq!(release("install", &[("a", "one"), ("b", "two")]), "a=one b=two");
        assert_eq!(release("upgrade", &[("a", "uno")]), "a=uno");
        session.leaves_alone(name, || release("upgrade", &[("a", "uno")]));
        if !flag.is_empty() {
            assert_eq!(release("upgrade --force-replace", &[("c", "put")]), "c=put");
        }
        session.run(&format!("helm rollback {name} 1")).success();
        assert_eq!(session.values(name), "a=one b=two");
        let recorded = session.run(&format!("helm get manifest {name}")).success().stdout;
        assert!(
            recorded.contains("ksp/inject: gpg") && !recorded.contains(&format!("a: {}", base64("one"))),
            "{recorded}"
        );
    }
}

pub fn typed_and_immutable_secrets(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let registry = session.sealed("registry", &[(".dockerconfigjson", "{}")]);
    session.kubectl("apply", &with(&registry, json!({"type": "kubernetes.io/dockerconfigjson"}))).success();
    assert_eq!(session.values("registry"), ".dockerconfigjson={}");

    let frozen = |value| with(&session.sealed("frozen", &[("a", value)]), json!({"immutable": true}));
    session.kubectl("apply", &frozen("one")).success();
    session.kubectl("apply", &frozen("one")).success();
    says(&session.kubectl("apply", &frozen("two")).exits(1).stderr, "immutable");

    // These come in protobuf.
    session.run("kubectl create secret generic literal --from-literal=a=plain").success();
    assert_eq!(session.values("literal"), "a=plain");
}

pub fn every_spelling_that_the_server_accepts(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let value = session.encrypt("one");
    // As kustomize writes a value from a file, and one from an env file.
    let (wrapped, twice) = (format!("{}\n{}\n", &value[..70], &value[70..]), base64(&value));
    let json = |name: &str| {
        json!({"metadata": {"name": name, "annotations": {"ksp/inject": "gpg"}}, "data": {"a": wrapped}}).to_string()
    };
    let yaml = |name: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n  annotations: {{ksp/inject: gpg}}\ndata:\n  a: {twice}\n"
        )
    };
    let apply = format!("{SECRETS}/s5?fieldManager=test");
    for (name, method, path, content_type, body) in [
        ("s1", "POST", format!("{SECRETS}/"), "application/json; charset=utf-8", json("s1")),
        ("s2", "POST", SECRETS.replace("secrets", "%73ecrets"), "application/json", json("s2")),
        ("s3", "POST", SECRETS.into(), "", json("s3")),
        ("s4", "POST", SECRETS.into(), "application/yaml", yaml("s4")),
        ("s5", "PATCH", apply, "application/apply-patch+yaml", yaml("s5")),
    ] {
        let header = if content_type.is_empty() { String::new() } else { format!("Content-Type: {content_type}\r\n") };
        let reply = session.http(method, &path, &header, body);
        assert_eq!((reply.status(), session.values(name)), (201, "a=one".into()), "{name}: {}", reply.text());
    }
    assert_eq!(session.http("POST", SECRETS, "Content-Type: application/cbor\r\n", [0xa0]).status(), 415);
    assert_eq!(session.http("POST", SECRETS, "Content-Encoding: gzip\r\n", [0x1f, 0x8b]).status(), 400);

    // The server's own protobuf of a Secret that is still encrypted, sent back as a typed client would.
    let sealed = with(&session.sealed("typed", &[("a", "one")]), json!({"metadata": {"labels": {"kept": "yes"}}}));
    cluster.kubectl(&["create", "-f", "-"], sealed.to_string()).success();
    let (path, protobuf) = (format!("{SECRETS}/typed"), "application/vnd.kubernetes.protobuf");
    let body = session.http("GET", &path, &format!("Accept: {protobuf}\r\n"), "").body;
    assert!(body.starts_with(b"k8s\0"));
    assert_eq!(session.http("PUT", &path, &format!("Content-Type: {protobuf}\r\n"), body).status(), 200);
    let metadata = session.stored("typed")["metadata"].take();
    assert_eq!(
        (&metadata["labels"], &metadata["annotations"]),
        (&json!({"kept": "yes"}), &json!({"ksp/inject": "done"}))
    );
    assert_eq!(session.values("typed"), "a=one");
}
