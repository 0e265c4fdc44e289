//! The bytes that pass between a client and a mock server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::mpsc;

use serde_json::{Value, json};

use super::{SECRETS, Session, base64, chunk};
use crate::secrets::Teammate;
use crate::serve::wire::{Authority, Message};
use crate::serve::{mock, says, with};

/// A kubeconfig with a context `N` for each cluster and user.
pub fn kubeconfig(contexts: &[(Value, Value)]) -> String {
    let list = |kind: &str, entry: &dyn Fn(usize) -> Value| -> Value {
        (0..contexts.len()).map(|n| json!({"name": format!("{kind}-{n}"), kind: entry(n)})).collect()
    };
    let context = |n| json!({"cluster": format!("cluster-{n}"), "user": format!("user-{n}"), "namespace": "shop"});
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "context-0", "contexts": list("context", &context),
        "clusters": list("cluster", &|n| contexts[n].0.clone()), "users": list("user", &|n| contexts[n].1.clone()),
    });
    serde_yaml::to_string(&config).unwrap()
}

/// A kubeconfig's entry for a mock server.
pub fn cluster(answer: impl Fn(Message, &mut mock::Stream) + Send + Sync + 'static) -> Value {
    let authority = Authority::new();
    let address = mock::serve(authority.issue(), answer);
    json!({"server": format!("https://{address}"), "certificate-authority-data": base64(authority.0.pem())})
}

/// Answers with the request as it arrived.
pub fn echo(request: Message, stream: &mut mock::Stream) {
    mock::reply(stream, 200, "", &[request.head.as_bytes(), &request.body].concat());
}

pub fn session(me: Teammate, contexts: &[(Value, Value)]) -> Session {
    me.write("kubeconfig", kubeconfig(contexts));
    Session::start(me, "--kubeconfig kubeconfig")
}

fn session_with(answer: impl Fn(Message, &mut mock::Stream) + Send + Sync + 'static) -> Session {
    session(Teammate::with_key(), &[(cluster(answer), json!({"token": "theirs"}))])
}

#[test]
fn all_but_an_encrypted_secret_arrives_byte_for_byte() {
    let session = session_with(echo);
    for (method, path, content_type, body) in [
        ("GET", "/api/v1/pods?labelSelector=a%3Db&watch=1", "", ""),
        ("DELETE", SECRETS, "application/json", "{ }"),
        ("POST", SECRETS, "application/json", r#"{ "data": {"a": "YQ=="},  "z": 1.0 }"#),
        ("PATCH", "/api/v1/namespaces/a/configmaps/b", "application/merge-patch+json", "not even JSON"),
        ("POST", "/apis/apps/v1/namespaces/a/deployments", "application/vnd.kubernetes.protobuf", "k8s\0\x01"),
        ("PUT", "/api/v1/namespaces/a/pods/b/proxy/%2Fsecrets", "text/plain", "anything"),
    ] {
        let headers = format!("Content-Type: {content_type}\r\nImpersonate-Group: a\r\nImpersonate-Group: b\r\n");
        let arrived = Message::read(&mut session.http(method, path, &headers, body).body.as_slice()).unwrap();
        assert!(arrived.head.starts_with(&format!("{method} {path} HTTP/1.1\r\n")), "{}", arrived.head);
        assert_eq!(arrived.text(), body);
        assert_eq!(arrived.headers("impersonate-group").collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!(arrived.headers("authorization").collect::<Vec<_>>(), ["Bearer theirs"]);
    }
}

#[test]
fn a_body_streams_in_both_directions() {
    let session = session_with(|_, stream| {
        mock::send(stream, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
        // Each chunk goes back as it comes, with its framing.
        while let Some(part) = stream.fill_buf().ok().filter(|part| !part.is_empty()).map(<[u8]>::to_vec) {
            stream.consume(part.len());
            mock::send(stream, part);
        }
    });
    let (mut connection, prefix, token) = session.connect(0);
    let headers = format!("Host: a\r\nAuthorization: Bearer {token}\r\nTransfer-Encoding: chunked");
    connection
        .send(format!("POST {prefix}/api/v1/namespaces/a/pods/b/proxy HTTP/1.1\r\n{headers}\r\n\r\n1\r\na\r\n"))
        .unwrap();
    assert_eq!(connection.receive().unwrap().status(), 200);
    assert_eq!(chunk(&mut connection), b"a");
    assert_eq!(chunk(connection.send("1\r\nb\r\n").unwrap()), b"b");
}

#[test]
fn upgrades_become_tunnels() {
    let session = session_with(|request, stream| {
        let versions: Vec<_> = request.headers("x-stream-protocol-version").collect();
        let upgrade = request.headers("upgrade").next().unwrap();
        assert_eq!(request.headers("connection").next(), Some("Upgrade"));
        mock::send(
            stream,
            format!(
                "HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: {upgrade}\r\n\r\n{}\n",
                versions.join("+")
            ),
        );
        // The answer comes only after the client has closed its half, as with `kubectl exec -i ... < file`.
        let mut input = Vec::new();
        stream.read_to_end(&mut input).unwrap();
        mock::send(stream, format!("{} bytes\n", input.len()));
    });
    for (method, protocol) in [("GET", "websocket"), ("POST", "SPDY/3.1")] {
        let versions = "X-Stream-Protocol-Version: v4\r\nX-Stream-Protocol-Version: v3\r\n";
        let headers = format!("Connection: Upgrade\r\nUpgrade: {protocol}\r\n{versions}");
        let mut connection = session.send(0, method, "/api/v1/namespaces/a/pods/b/exec?command=hunter2", &headers, b"");
        let reply = connection.receive().unwrap();
        assert_eq!((reply.status(), reply.headers("upgrade").next()), (101, Some(protocol)));
        connection.send(vec![0xff; 1 << 20]).unwrap().0.get_mut().conn.send_close_notify();
        connection.send("").unwrap();
        let lines: Vec<_> = connection.0.lines().take(2).map(Result::unwrap).collect();
        assert_eq!(lines, ["v4+v3", "1048576 bytes"]);
    }
    assert!(!session.me.read("log").contains("hunter2"));
}

#[test]
fn a_patch_does_not_undo_what_another_writer_does_meanwhile() {
    let live = json!({"metadata": {"resourceVersion": "5", "annotations": {"ksp/inject": "done"}}, "data": {"theirs": "YQ=="}});
    let session = session_with(move |request, stream| match request.head.starts_with("GET") {
        true => mock::reply(stream, 200, "", live.to_string().as_bytes()),
        false => echo(request, stream),
    });
    let (path, patch) = (format!("{SECRETS}/db?dryRun=All"), json!({"data": {"a": session.encrypt("one")}}));
    let reply =
        session.http("PATCH", &path, "Content-Type: application/strategic-merge-patch+json\r\n", patch.to_string());
    let arrived = Message::read(&mut reply.body.as_slice()).unwrap();
    assert!(arrived.head.starts_with(&format!("PATCH {path} ")));
    assert_eq!(arrived.json(), json!({"data": {"a": base64("one")}}));
}

#[test]
fn whatever_quotes_a_value_is_redacted() {
    let session = session_with(|_, stream| {
        mock::reply(stream, 403, "Warning: 299 - \"hunter2 is weak\"\r\n", b"<p>blocked: aHVudGVyMg== (hunter2)</p>");
    });
    let reply = session.http("POST", SECRETS, "", session.sealed("db", &[("a", "hunter2")]).to_string());
    assert_eq!((reply.status(), reply.text().as_str()), (403, "<p>blocked: [redacted] ([redacted])</p>"));
    assert_eq!(reply.headers("warning").collect::<Vec<_>>(), [r#"299 - "[redacted] is weak""#]);
}

/// Joins a client of a mock proxy to the mock server that it asked for.
fn join(mut client: TcpStream, server: SocketAddr, go_ahead: &[u8]) {
    let mut server = TcpStream::connect(server).unwrap();
    client.write_all(go_ahead).unwrap();
    let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
    std::thread::spawn(move || std::io::copy(&mut from, &mut to));
    let _ = std::io::copy(&mut client, &mut server);
}

#[test]
fn a_proxy_url_is_gone_through() {
    let (used, uses) = mpsc::channel();
    let by_socks = used.clone();
    let http = mock::listen(move |client| {
        let request = Message::read(&mut BufReader::new(&client)).unwrap();
        used.send(request.headers("proxy-authorization").collect::<String>()).unwrap();
        join(client, request.head.split(' ').nth(1).unwrap().parse().unwrap(), b"HTTP/1.1 200 OK\r\n\r\n");
    });
    let socks = mock::listen(move |mut client| {
        let mut asked = [0; 10];
        client.read_exact(&mut asked[..3]).and_then(|()| client.write_all(&[5, 0])).unwrap();
        client.read_exact(&mut asked).unwrap();
        by_socks.send("socks".into()).unwrap();
        let server = ([127, 0, 0, 1], u16::from_be_bytes([asked[8], asked[9]]));
        join(client, server.into(), &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
    });
    let urls = [format!("http://me:pass@{http}"), format!("socks5://{socks}")];
    let session =
        session(Teammate::new(), &urls.map(|url| (with(&cluster(echo), json!({"proxy-url": url})), json!({}))));
    for context in 0..2 {
        says(&session.send(context, "GET", "/version", "", b"").receive().unwrap().text(), "GET /version");
    }
    assert_eq!(uses.try_iter().collect::<Vec<_>>(), [format!("Basic {}", base64("me:pass")), "socks".into()]);
}

#[test]
fn https_proxy_is_gone_through_unless_kubectl_would_not() {
    let on_loopback = cluster(echo);
    let server: SocketAddr = on_loopback["server"].as_str().unwrap()["https://".len()..].parse().unwrap();
    // This leads to the same mock, and does not count as loopback.
    let authority = format!("0.0.0.0:{}", server.port());
    let elsewhere =
        with(&on_loopback, json!({"server": format!("https://{authority}"), "tls-server-name": "127.0.0.1"}));
    let (used, uses) = mpsc::channel();
    let tunnel = mock::listen(move |client| {
        used.send(Message::read(&mut BufReader::new(&client)).unwrap().head).unwrap();
        join(client, server, b"HTTP/1.1 200 OK\r\n\r\n");
    });
    let (url, bare) = (format!("http://{tunnel}"), tunnel.to_string());
    for (entry, variables, is_used) in [
        (&elsewhere, &[("HTTPS_PROXY", url.as_str())][..], true),
        (&elsewhere, &[("https_proxy", &bare), ("NO_PROXY", "example.test")], true),
        (&elsewhere, &[("HTTPS_PROXY", &url), ("no_proxy", "example.test, 0.0.0.0/8")], false),
        (&elsewhere, &[("HTTPS_PROXY", &url), ("NO_PROXY", &authority)], false),
        (&elsewhere, &[("HTTPS_PROXY", &url), ("NO_PROXY", "0.0.0.0:1")], true),
        (&elsewhere, &[("HTTPS_PROXY", &url), ("NO_PROXY", "*")], false),
        (&elsewhere, &[("HTTP_PROXY", &url)], false),
        (&on_loopback, &[("HTTPS_PROXY", &url)], false),
    ] {
        let me = Teammate::new();
        me.write("kubeconfig", kubeconfig(&[(entry.clone(), json!({"token": "theirs"}))]));
        let unset = ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"].map(|name| (name, ""));
        let session = Session::with_variables(me, "--kubeconfig kubeconfig", &[&unset, variables].concat());
        says(&session.http("GET", "/version", "", "").text(), "Bearer theirs");
        let asked = uses.try_iter().collect::<String>();
        assert_eq!(asked.starts_with(&format!("CONNECT {authority} ")), is_used, "{variables:?}: {asked}");
        assert!(!asked.contains("theirs"), "{asked}");
    }
}

#[test]
fn no_token_is_sent_without_tls() {
    let server = mock::listen(|mut client| {
        let head = Message::read(&mut BufReader::new(&client)).unwrap().head;
        write!(client, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{head}", head.len()).unwrap();
    });
    let session =
        session(Teammate::new(), &[(json!({"server": format!("http://{server}")}), json!({"token": "theirs"}))]);
    let arrived = session.http("GET", "/version", "", "").text();
    assert!(arrived.starts_with("GET /version") && !arrived.contains("Bearer"), "{arrived}");
}
