//! What the proxy only passes on, between real clients and a real server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Stdio;

use serde_json::json;

use super::{SECRETS, Session};
use crate::serve::wire::{Authority, PATIENCE, Process};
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

/// Makes a running pod, on a node of the same name whose kubelet is a mock.
fn run_pod(session: &Session, name: &str, kubelet: SocketAddr) {
    let object = |kind: &str, field: &str, content| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, field: content});
    let status = json!({
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet.port()}},
    });
    session.kubectl("create", &object("Node", "status", status)).success();
    let spec = json!({"nodeName": name, "containers": [{"name": "web", "image": "web:1"}]});
    session.kubectl("create", &object("Pod", "spec", spec)).success();
    let running = json!({"status": {"phase": "Running"}});
    session.run(&format!("kubectl patch pod {name} --subresource status -p {running}")).success();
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
    run_pod(&session, "web", kubelet);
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

/// Just enough SPDY/3.1 for a kubelet: it accepts every stream, and sends back all data.
fn echo_streams(stream: &mut mock::Stream) {
    const SYN_STREAM: [u8; 4] = [0x80, 3, 0, 1];
    const SYN_REPLY: [u8; 4] = [0x80, 3, 0, 2];
    /// A count of zero headers in a stored block of zlib, and the empty block that flushes it.
    const NO_HEADERS: [u8; 14] = [0, 4, 0, 0xFB, 0xFF, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF];
    // The headers of all replies are one stream of zlib.
    let (mut zlib_header, mut head) = (vec![0x78, 1], [0; 8]);
    while stream.read_exact(&mut head).is_ok() {
        let mut body = vec![0; u32::from_be_bytes([0, head[5], head[6], head[7]]) as usize];
        stream.read_exact(&mut body).unwrap();
        if head.starts_with(&SYN_STREAM) {
            let reply = [&body[..4], &std::mem::take(&mut zlib_header), &NO_HEADERS].concat();
            mock::send(stream, [&SYN_REPLY[..], &(reply.len() as u32).to_be_bytes(), &reply].concat());
        } else if head[0] & 0x80 == 0 {
            mock::send(stream, [&head[..], &body].concat());
        }
    }
}

pub fn port_forward(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let kubelet = mock::serve(Authority::new().issue(), |_, stream| {
        let headers = "Connection: Upgrade\r\nUpgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: portforward.k8s.io";
        mock::send(stream, format!("HTTP/1.1 101 Switching Protocols\r\n{headers}\r\n\r\n"));
        echo_streams(stream);
    });
    run_pod(&session, "echo", kubelet);
    for (websockets, method) in [("true", "GET"), ("false", "POST")] {
        let mut command = session.command("kubectl port-forward --address 127.0.0.1 echo :80");
        command.env("KUBECTL_PORT_FORWARD_WEBSOCKETS", websockets).stdout(Stdio::piped());
        let (mut kubectl, mut line) = (Process(command.spawn().unwrap()), String::new());
        BufReader::new(kubectl.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address: SocketAddr = line.split(' ').nth(2).expect("Forwarding from ADDRESS").parse().unwrap();
        let mut socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        for sent in [b"ping".to_vec(), (0..=255).cycle().take(50_000).collect()] {
            let mut received = vec![0; sent.len()];
            socket.write_all(&sent).and_then(|()| socket.read_exact(&mut received)).unwrap();
            assert!(received == sent);
        }
        let is_upgrade = |line: &str| line.contains(method) && line.ends_with(r#"/portforward","status":101}"#);
        assert!(session.me.read("log").lines().any(is_upgrade), "{}", session.me.read("log"));
    }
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
