//! What the proxy only passes on, between real clients and a real server.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::{SECRETS, Session};
use crate::serve::wire::{Authority, Process};
use crate::serve::{mock, says};
use crate::support::{Cluster, run};

/// Asserts that a command which does not end by itself prints `wanted`, once `action` has followed its first line.
fn follows(session: &Session, line: &str, action: impl FnOnce(), wanted: &str) {
    let mut process = Process(session.command(line).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.next().unwrap();
    action();
    assert!(lines.any(|line| line == wanted), "{line} did not print {wanted}");
}

pub fn watches_logs_and_exec(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let create = || _ = session.run("kubectl create namespace watched").success();
    follows(&session, "kubectl get namespaces --watch -o name", create, "namespace/watched");
    says(&session.run("kubectl get --raw /version").success().stdout, "gitVersion");

    session.kubectl("create", &session.sealed("large", &[("a", &"x".repeat(200_000))])).success();
    let reply = session.http("GET", &format!("{SECRETS}/large"), "Accept-Encoding: gzip\r\n", "");
    assert_eq!((reply.headers("content-encoding").next(), &reply.body[..2]), (Some("gzip"), &[0x1f, 0x8b][..]));

    let kubelet = mock::serve(Authority::new().issue(), |request, stream| {
        if request.head.starts_with("GET /containerLogs/") {
            mock::send(stream, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nd\r\nfirst\nsecond\n\r\n");
        } else {
            mock::reply(stream, 403, "", b"the kubelet was reached");
        }
    });
    let status = json!({
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet.port()}},
    });
    session
        .kubectl("create", &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "mock"}, "status": status}))
        .success();
    let spec = json!({"nodeName": "mock", "containers": [{"name": "web", "image": "web:1"}]});
    session
        .kubectl("create", &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec}))
        .success();
    follows(&session, "kubectl logs --follow web", || {}, "second");
    // Over a WebSocket, the server upgrades first, and then tells of the kubelet's answer in a frame.
    for websockets in ["true", "false"] {
        let mut exec = session.command("kubectl exec web -- true");
        says(
            &run(exec.env("KUBECTL_REMOTE_COMMAND_WEBSOCKETS", websockets), "").exits(1).stderr,
            "the kubelet was reached",
        );
    }
    says(&session.me.read("log"), r#"/pods/web/exec","status":101"#);
}

pub fn impersonation(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    session.kubectl("create", &session.sealed("blind", &[("a", "one")])).success();
    session.run("kubectl create role writer --verb=patch --resource=secrets").success();
    session.run("kubectl create rolebinding writer --role=writer --user=writer").success();
    says(&session.run("kubectl get secret blind --as writer").exits(1).stderr, "Forbidden");

    // The proxy's own look at the Secret is the writer's too, so it cannot learn that the Secret is `done`.
    let patch = |patch: &serde_json::Value| {
        let headers = "Content-Type: application/merge-patch+json\r\nImpersonate-User: writer\r\n";
        session.http("PATCH", &format!("{SECRETS}/blind"), headers, patch.to_string()).status()
    };
    let marked = session.sealed("blind", &[("b", "two")]);
    assert_eq!(patch(&json!({"data": marked["data"]})), 400);
    crate::serve::wire::eventually("the role is in force", || (patch(&marked) == 200).then_some(()));
    assert_eq!(session.values("blind"), "a=one b=two");
}
