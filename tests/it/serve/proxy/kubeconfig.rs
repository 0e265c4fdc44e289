//! A kubeconfig means to the proxy what it means to kubectl, which is asked each time.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::transport::{cluster, echo, kubeconfig, session};
use super::{SECRETS, base64};
use crate::secrets::Teammate;
use crate::serve::wire::{Authority, Message};
use crate::serve::{mock, says, with};
use crate::support::{Output, have, run};

const V1: &str = "client.authentication.k8s.io/v1";

/// Answers with who the client is: its header, and whether it has a certificate.
fn identify(request: Message, stream: &mut mock::Stream) {
    let has_certificate = stream.get_ref().conn.peer_certificates().is_some();
    let text = format!("{}|{has_certificate}", request.headers("authorization").collect::<String>());
    mock::reply(stream, 200, "", text.as_bytes());
}

fn plugin(script: &str) -> Value {
    json!({"exec": {"apiVersion": V1, "command": "sh", "args": ["-c", script], "interactiveMode": "IfAvailable"}})
}

fn credential(status: Value) -> String {
    json!({"apiVersion": V1, "kind": "ExecCredential", "status": status}).to_string()
}

/// Runs kubectl by itself and behind the proxy.
fn both_ways(me: &Teammate, list: &str, arguments: &str) -> [Output; 2] {
    ["", "ksp serve proxy --port 0 --validate off --"].map(|proxy| {
        let mut command = me.command(format!("{proxy} kubectl {arguments}").trim());
        run(command.env("KUBECONFIG", list).env("HOME", me.folder.path("home")), "")
    })
}

#[test]
fn the_server_sees_the_same_user_as_from_kubectl() {
    if !have(&["kubectl"]) {
        return;
    }
    let (me, server, (chain, key)) = (Teammate::new(), cluster(identify), Authority::new().issue());
    let authority = server["certificate-authority-data"].as_str().unwrap();
    me.write("kube/ca.crt", BASE64_STANDARD.decode(authority).unwrap());
    me.write("kube/token", "file\n");
    me.write("token.json", credential(json!({"token": "plugin"})));
    me.write("both.json", credential(json!({"token": "plugin", "clientCertificateData": chain, "clientKeyData": key})));
    me.write("half.json", credential(json!({"clientCertificateData": chain})));
    me.write("nothing.json", credential(json!({})));
    me.write("kube/bin/login", "#!/bin/sh\ncat \"$FILE\"");
    me.run("chmod +x kube/bin/login").success();

    let (token, exec) = (json!({"token": "inline"}), plugin("cat token.json"));
    let certificate = json!({"client-certificate-data": base64(&chain), "client-key-data": base64(&key)});
    let relative = json!({"command": "bin/login", "args": null, "env": [{"name": "FILE", "value": "token.json"}]});
    let empty = json!({"token": "", "tokenFile": "", "username": "", "client-certificate-data": "", "client-key": ""});
    let users = [
        (with(&exec, empty), Some("Bearer plugin|false")),
        (with(&exec, token.clone()), Some("Bearer inline|false")),
        (with(&exec, certificate.clone()), Some("|true")),
        (with(&exec, json!({"exec": relative})), Some("Bearer plugin|false")),
        (plugin("cat both.json"), Some("Bearer plugin|true")),
        (with(&token, certificate.clone()), Some("Bearer inline|true")),
        (with(&token, json!({"tokenFile": "token"})), Some("Bearer file|false")),
        (with(&token, json!({"tokenFile": "missing"})), Some("Bearer inline|false")),
        (json!({"tokenFile": "missing"}), None),
        (with(&token, json!({"username": "me", "password": "pass"})), None),
        (with(&certificate, json!({"client-key-data": null})), None),
        (plugin("cat half.json"), None),
        (plugin("cat nothing.json"), None),
        (with(&exec, json!({"exec": {"apiVersion": format!("{V1}beta1")}})), None),
        (with(&exec, json!({"exec": {"interactiveMode": "Always"}})), None),
    ];
    let wrapped = format!("{}\n{}\r\n", &authority[..64], &authority[64..]);
    let clusters = [
        (json!({"certificate-authority-data": wrapped, "proxy-url": "", "tls-server-name": ""}), true),
        (json!({"certificate-authority-data": "", "certificate-authority": "ca.crt"}), true),
        (json!({"certificate-authority-data": "", "insecure-skip-tls-verify": true}), true),
        (json!({"certificate-authority-data": ""}), false),
        (json!({"certificate-authority": "ca.crt"}), false),
        (json!({"insecure-skip-tls-verify": true}), false),
    ];
    let users = users.map(|(user, wanted)| ((server.clone(), user), wanted));
    let clusters = clusters
        .map(|(change, works)| ((with(&server, change), token.clone()), works.then_some("Bearer inline|false")));
    for (context, wanted) in users.into_iter().chain(clusters) {
        me.write("kube/config", kubeconfig(&[context]));
        for output in both_ways(&me, "kube/config", "get --raw /who") {
            let seen = (output.status == 0).then_some(output.stdout.as_str());
            assert_eq!(seen, wanted, "{}{}", me.read("kube/config"), output.stderr);
        }
    }
}

#[test]
fn files_are_merged_as_kubectl_merges_them() {
    if !have(&["kubectl"]) {
        return;
    }
    let me = Teammate::new();
    let whole = kubeconfig(&[(cluster(identify), json!({"token": "later", "as": "someone"}))]);
    let user = "users: [{name: user-0, user: {token: first}}]\n";
    me.write("whole", &whole);
    me.write("first", format!("current-context: ''\nclusters: null\ncontexts: null\npreferences: {{}}\n{user}"));
    me.write("empty", "");
    me.write("windows", format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    me.write("twice", "users: [{name: a, user: {}}, {name: a, user: {}}]");
    me.write("mistyped", "users: [{name: a, user: {token: 31337}}]");
    for (list, wanted) in [
        ("first:whole", Some("Bearer first|false")),
        ("whole:first", Some("Bearer later|false")),
        (":missing:empty:windows:whole:whole", Some("Bearer later|false")),
        ("whole:twice", None),
        ("whole:mistyped", None),
    ] {
        let [direct, proxied] = both_ways(&me, list, "get --raw /who");
        assert!(!proxied.stderr.contains("31337"), "{}", proxied.stderr);
        for output in [direct, proxied] {
            assert_eq!((output.status == 0).then_some(output.stdout.as_str()), wanted, "{list}: {}", output.stderr);
        }
    }
}

#[test]
fn a_plugin_is_told_the_same_as_by_kubectl_and_leaves_the_input_alone() {
    if !have(&["kubectl"]) {
        return;
    }
    let me = Teammate::new();
    me.write("token.json", credential(json!({"token": "plugin"})));
    let script = r#"read -r line; echo "$KUBERNETES_EXEC_INFO" >&2; cat token.json"#;
    let extension = json!({"name": "client.authentication.k8s.io/exec", "extension": {"audience": "shop"}});
    let server = with(&cluster(echo), json!({"extensions": [extension]}));
    me.write(
        "kubeconfig",
        kubeconfig(&[(server, with(&plugin(script), json!({"exec": {"provideClusterInfo": true}})))]),
    );
    let told = both_ways(&me, "kubeconfig", "get --raw /who")
        .map(|output| serde_json::from_str::<Value>(&output.success().stderr).unwrap());
    assert_eq!(told[0], told[1]);

    let mut command = me.command("ksp serve proxy --port 0 --kubeconfig kubeconfig -- sh -c");
    command.arg("kubectl get --raw /who >/dev/null && cat").env("HOME", me.folder.path("home"));
    assert_eq!(run(&mut command, "first\nsecond\n").success().stdout, "first\nsecond\n");
}

#[test]
fn a_missing_plugin_shows_its_install_hint() {
    if !have(&["kubectl"]) {
        return;
    }
    let me = Teammate::new();
    let missing = with(&plugin(""), json!({"exec": {"command": "no-such-login", "installHint": "Ask for the tool."}}));
    me.write("kubeconfig", kubeconfig(&[(cluster(echo), missing)]));
    for output in both_ways(&me, "kubeconfig", "get pods") {
        says(&output.exits(1).stderr, "Ask for the tool.");
    }
    me.write("db.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {}}");
    says(&me.run("ksp diff db.yaml --kubeconfig kubeconfig").exits(2).stderr, "Ask for the tool.");
}

#[test]
fn a_plugin_runs_again_only_when_its_credential_has_expired() {
    let me = Teammate::new();
    let hangs_up = |request: Message, stream: &mut mock::Stream| match request.head.starts_with("GET /broken") {
        true => _ = stream.get_ref().sock.shutdown(std::net::Shutdown::Both),
        false => echo(request, stream),
    };
    let expiring = |when: &str| credential(json!({"token": "a", "expirationTimestamp": when}));
    me.write("credential", expiring("2001-01-01T00:00:00Z"));
    let user = plugin("printf x >> runs; cat credential");
    let session = session(me, &[(cluster(hangs_up), user.clone()), (cluster(echo), user)]);
    let status = |context, path| session.send(context, "GET", path, "", b"").receive().unwrap().status();
    assert_eq!(status(0, "/version"), 200);
    session.me.write("credential", expiring("2999-01-01T00:00:00+01:00"));
    assert_eq!(
        [status(0, "/version"), status(0, "/broken"), status(0, "/version"), status(1, "/")],
        [200, 502, 200, 200]
    );
    assert_eq!(session.me.read("runs"), "xx");
}

#[test]
fn a_response_that_is_cut_short_is_a_bad_gateway() {
    let dies = cluster(|_, stream| {
        mock::send(stream, "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{");
        stream.get_ref().sock.shutdown(std::net::Shutdown::Both).unwrap();
    });
    let (session, body) = (session(Teammate::new(), &[(dies, json!({}))]), r#"{"data": {"a": "YQ=="}}"#);
    assert_eq!(session.http("POST", SECRETS, "", body).status(), 502);
    let patched =
        session.http("PATCH", &format!("{SECRETS}/db"), "Content-Type: application/merge-patch+json\r\n", body);
    assert_eq!(patched.status(), 502);
}
