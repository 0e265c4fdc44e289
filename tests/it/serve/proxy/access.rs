//! Who may use the proxy, whose credentials it uses, and how it is started.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use super::transport::{cluster, echo, kubeconfig, session};
use super::{Session, base64};
use crate::secrets::Teammate;
use crate::serve::wire::{Authority, Message, Process, request};
use crate::serve::{mock, says, with};
use crate::support::{have, run};

fn get(session: &Session, context: usize, path: &str) -> Message {
    session.send(context, "GET", path, "", b"").receive().unwrap()
}

/// Someone whose `kubeconfig` leads to a server that echoes.
fn with_kubeconfig() -> Teammate {
    let me = Teammate::new();
    me.write("kubeconfig", kubeconfig(&[(cluster(echo), json!({"token": "their-token"}))]));
    me
}

fn plugin(script: &str) -> Value {
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script], "interactiveMode": "Never"}})
}

#[test]
fn every_request_needs_the_token_of_this_run() {
    let [session, other_run] = [(); 2].map(|()| Session::start(with_kubeconfig(), "--kubeconfig kubeconfig"));
    let (mut connection, prefix, token) = session.connect(0);
    assert!(connection.0.get_ref().sock.peer_addr().unwrap().ip().is_loopback());
    let mut status = |path: &str, token: &str| {
        let header = if token.is_empty() { String::new() } else { format!("Authorization: Bearer {token}\r\n") };
        connection.send(request("GET", path, &header, b"")).unwrap().receive().unwrap().status()
    };
    assert_eq!(status(&prefix, &token), 200);
    for wrong in ["", "their-token", &token[1..], &other_run.connect(0).2] {
        assert_eq!(status(&prefix, wrong), 401);
    }
    assert_eq!(status("/version", &token), 404);

    assert_eq!(session.me.folder.path("proxied").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!session.me.read("proxied").contains("their-token") && !session.me.read("log").contains(&token));
}

#[test]
fn it_stops_if_it_cannot_tell_where_its_kubeconfig_is() {
    let Ok(full) = std::fs::OpenOptions::new().write(true).open("/dev/full") else { return };
    let me = with_kubeconfig();
    let output = me.command("ksp serve proxy --port 0 --kubeconfig kubeconfig").stdout(full).output().unwrap();
    says(&String::from_utf8_lossy(&output.stderr), "No space left");
    assert_eq!((output.status.code(), me.temporary_files()), (Some(2), 0));
}

#[test]
fn each_context_has_its_own_cluster_and_credentials() {
    let me = Teammate::new();
    me.write("token", "from-a-file\n");
    let (first, second) = (cluster(echo), cluster(echo));
    let below_a_path = with(&second, json!({"server": format!("{}/k8s/c-1/", second["server"].as_str().unwrap())}));
    let untrusted = with(&first, json!({"certificate-authority-data": base64(Authority::new().0.pem())}));
    let insecure = with(&first, json!({"certificate-authority-data": null, "insecure-skip-tls-verify": true}));
    let contexts = [
        (first.clone(), json!({"token": "inline", "as": "someone"})),
        (below_a_path, json!({"tokenFile": "token"})),
        (insecure, json!({"username": "me", "password": "pass"})),
        (untrusted, json!({"token": "inline"})),
        (first, plugin("echo hunter2; exit 3")),
    ];
    let session = session(me, &contexts);
    says(&get(&session, 0, "/version").text(), "authorization: Bearer inline\r\n");
    let arrived = get(&session, 1, "/version").text();
    says(&arrived, "GET /k8s/c-1/version ");
    says(&arrived, "authorization: Bearer from-a-file\r\n");
    says(&arrived, &second["server"].as_str().unwrap()["https://".len()..]);
    says(&get(&session, 2, "/version").text(), &format!("authorization: Basic {}", base64("me:pass")));
    says(&get(&session, 3, "/version").text(), "invalid peer certificate");
    let failed = get(&session, 4, "/version");
    assert_eq!(failed.status(), 502);
    assert!(failed.text().contains("its plugin sh failed") && !failed.text().contains("hunter2"), "{}", failed.text());

    let ours: Value = serde_json::from_str(&session.me.read("proxied")).unwrap();
    assert_eq!((&ours["current-context"], &ours["users"][0]["user"]["as"]), (&json!("context-0"), &json!("someone")));
    assert_eq!(ours["contexts"][1]["context"], json!({"cluster": "cluster-1", "user": "user-1", "namespace": "shop"}));
    assert_eq!(session.me.read("kubeconfig"), kubeconfig(&contexts));
}

#[test]
fn a_plugin_runs_once_and_again_when_its_token_is_refused() {
    let script = r#"printf x >> runs; echo "{\"kind\": \"ExecCredential\", \"status\": {\"token\": \"$(cat runs)\"}}""#;
    let picky = cluster(|request, stream| match request.head.starts_with("GET /expired") {
        true => mock::reply(stream, 401, "", b""),
        false => echo(request, stream),
    });
    let session = session(Teammate::new(), &[(picky, plugin(script))]);
    assert!(!session.me.folder.path("runs").exists());
    (0..2).for_each(|_| says(&get(&session, 0, "/version").text(), "Bearer x\r\n"));
    assert_eq!(get(&session, 0, "/expired").status(), 401);
    says(&get(&session, 0, "/version").text(), "Bearer xx\r\n");
}

#[test]
fn client_certificates_reach_the_server() {
    if !have(&["openssl"]) {
        return;
    }
    // An authority that is also the server's own certificate, and a client certificate without extensions.
    let me = Teammate::new();
    let new_key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    for line in [
        format!(
            "openssl req -x509 {new_key} -keyout ca.key -out ca.crt -subj /CN=ca -addext subjectAltName=IP:127.0.0.1"
        ),
        format!("openssl req {new_key} -keyout me.key -out me.csr -subj /CN=someone"),
        "openssl x509 -req -in me.csr -CA ca.crt -CAkey ca.key -set_serial 1 -out me.crt".into(),
    ] {
        me.run(&line).success();
    }
    let (chain, key) = Authority::new().issue();
    let credential =
        json!({"kind": "ExecCredential", "status": {"clientCertificateData": chain, "clientKeyData": key}});
    me.write("credential", credential.to_string());
    let address = mock::serve((me.read("ca.crt"), me.read("ca.key")), |_, stream| {
        let presented = stream.get_ref().conn.peer_certificates().map(|chain| base64(&chain[0])).unwrap_or_default();
        mock::reply(stream, 200, "", presented.as_bytes());
    });
    let server = json!({"server": format!("https://{address}"), "certificate-authority": "ca.crt"});
    let wanted = [me.read("me.crt"), me.read("me.crt"), chain];
    let users = [
        json!({"client-certificate": "me.crt", "client-key": "me.key"}),
        json!({"client-certificate-data": base64(me.read("me.crt")), "client-key-data": base64(me.read("me.key"))}),
        plugin("cat credential"),
    ];
    let mut contexts = users.map(|user| (server.clone(), user)).to_vec();
    contexts.push((with(&server, json!({"tls-server-name": "another.example"})), json!({})));
    let session = session(me, &contexts);
    for (context, pem) in wanted.iter().enumerate() {
        assert_eq!(
            get(&session, context, "/").text(),
            pem.lines().filter(|line| !line.starts_with('-')).collect::<String>()
        );
    }
    says(&get(&session, 3, "/").text(), "not valid for name");
}

#[test]
fn no_file_of_the_users_is_overwritten() {
    let me = with_kubeconfig();
    let before = me.read("kubeconfig");
    me.write("notes", "mine");
    std::os::unix::fs::symlink("kubeconfig", me.folder.path("link")).unwrap();
    let start = |path: &str| {
        me.run(&format!("ksp serve proxy --port 0 --kubeconfig kubeconfig --write-kubeconfig {path} -- true"))
    };
    for path in ["kubeconfig", "./link", "notes", "."] {
        says(&start(path).exits(2).stderr, "give --write-kubeconfig another path");
    }
    assert_eq!((me.read("kubeconfig"), me.read("notes")), (before, "mine".into()));
    (0..2).for_each(|_| _ = start("ours").success());
    says(&me.run("ksp serve proxy --port 0 --kubeconfig ours").exits(2).stderr, "one that a ksp proxy wrote");
}

#[test]
fn a_bad_kubeconfig_is_named_and_not_quoted() {
    let me = Teammate::new();
    me.write("broken", "users:\n- name: me\n  user: {token: hunter2\n");
    me.write("empty", "");
    for (file, complaint) in
        [("broken", "broken is not a valid kubeconfig"), ("empty", "no contexts"), ("none", "no kubeconfig at none")]
    {
        let message = me.run(&format!("ksp serve proxy --port 0 --kubeconfig {file} -- true")).exits(2).stderr;
        assert!(message.contains(complaint) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn one_command_is_run_and_its_status_returned() {
    let me = with_kubeconfig();
    let proxy = || {
        let mut command = me.command("ksp serve proxy --port 0 --");
        command.env("KUBECONFIG", "missing:kubeconfig");
        command
    };
    let output = run(proxy().args(["sh", "-c", r#"cat; grep -c 127.0.0.1 "$KUBECONFIG"; exit 7"#]), "input\n").exits(7);
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("input\n1\n", ""));
    says(&run(proxy().arg("no-such-program"), "").exits(2).stderr, "cannot run no-such-program");
    says(&run(proxy().args(["true", "--kubeconfig=kubeconfig"]), "").exits(2).stderr, "would not go through the proxy");
    for line in [["kubectl", "--server=127.0.0.1:1"], ["helm", "--kube-apiserver=127.0.0.1:1"]] {
        says(&run(proxy().args(line), "").exits(2).stderr, "would not go through the proxy");
    }

    let mut waiting =
        Process(proxy().args(["sh", "-c", "echo started; exec sleep 60"]).stdout(Stdio::piped()).spawn().unwrap());
    BufReader::new(waiting.0.stdout.take().unwrap()).lines().next();
    assert_eq!(waiting.terminate().code(), Some(128 + 15));
    assert_eq!(me.temporary_files(), 0);
}

#[test]
fn the_go_ksps_command_line_works() {
    let me = with_kubeconfig();
    me.run("ksp proxy --port 0 --config kubeconfig --injector-gpg --verbose -- true").success();
    let variables = [("PORT", "0"), ("CONFIG", "kubeconfig"), ("VERBOSE", "1"), ("INJECTOR_GPG", "true")];
    let variables = variables.map(|(name, value)| (format!("KSP_PROXY_{name}"), value));
    let output = run(me.command("ksp p -- sh -c").arg(r#"cat "$KUBECONFIG""#).envs(variables), "").success();
    assert!(!output.json()["clusters"][0]["cluster"]["server"].as_str().unwrap().contains(":8000/"));

    let mut session = Session::start(me, "--config kubeconfig");
    assert!(session.proxy.terminate().success());
}
