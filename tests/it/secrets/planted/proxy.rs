//! A running proxy, before a server that quotes whatever it gets.

use std::sync::mpsc;

use serde_json::{Value, json};

use super::{NOSY_POLICY, PLANTED, as_numbers, assert_hidden, base64, shows};
use crate::secrets::Teammate;
use crate::serve::mock;
use crate::serve::proxy::transport::{cluster, kubeconfig};
use crate::serve::proxy::{SECRETS, Session};
use crate::serve::wire::Message;

/// The ways to refuse or to warn, which a request picks by its query.
const ANSWERS: [&str; 4] = ["status", "page", "warning", "protobuf"];

fn quote(request: &Message, stream: &mut mock::Stream) {
    let is_asked = |answer: &str| request.head.contains(&format!("answer={answer}"));
    let value = format!("{PLANTED} {} [{}]", base64(PLANTED), as_numbers(PLANTED.as_bytes()));
    let message = format!("{value}: {}", request.text());
    if request.head.starts_with("GET") {
        let metadata = json!({"name": "a", "annotations": {"ksp/inject": "done"}});
        mock::reply(
            stream,
            200,
            "",
            json!({"metadata": metadata, "data": {"old": base64(PLANTED)}}).to_string().as_bytes(),
        );
    } else if is_asked("status") {
        let status =
            json!({"kind": "Status", "message": message, "details": {"causes": [{"message": value, "field": value}]}});
        mock::reply(stream, 422, "", status.to_string().as_bytes());
    } else if is_asked("warning") {
        mock::reply(stream, 200, &format!("Warning: 299 - \"{value}\"\r\n"), b"{}");
    } else if is_asked("protobuf") && request.headers("accept").any(|accept| accept.contains("protobuf")) {
        mock::reply(stream, 403, "", format!("k8s\0{message}").as_bytes());
    } else {
        mock::reply(stream, 403, "", format!("<p>{message}</p>").as_bytes());
    }
}

/// A field of a message in protobuf.
fn field(number: u8, content: impl AsRef<[u8]>) -> Vec<u8> {
    let (content, mut bytes) = (content.as_ref(), vec![number << 3 | 2]);
    bytes.extend([content.len() as u8 | 0x80, (content.len() >> 7) as u8]);
    [&bytes, content].concat()
}

/// Every form of write that gives `password` this stored value, as its method, its media type and its body.
fn writes(stored: &str) -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let metadata = json!({"name": "a", "annotations": {"ksp/inject": "gpg"}});
    let whole = |section: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, section: {"password": stored}});
    let steps = json!([
        {"op": "add", "path": "/metadata/annotations/ksp~1inject", "value": "gpg"},
        {"op": "add", "path": "/data/password", "value": stored},
    ]);
    let entry = |key: &str, value: &str| [field(1, key), field(2, value)].concat();
    let secret = [field(1, field(12, entry("ksp/inject", "gpg"))), field(4, entry("password", stored))].concat();
    let text = |json: Value| json.to_string().into_bytes();
    vec![
        ("POST", "json", text(whole("data"))),
        ("PUT", "json", text(whole("stringData"))),
        ("POST", "yaml", serde_yaml::to_string(&whole("data")).unwrap().into()),
        ("POST", "vnd.kubernetes.protobuf", [&b"k8s\0"[..], &field(2, secret)].concat()),
        ("PATCH", "apply-patch+yaml", text(whole("data"))),
        ("PATCH", "strategic-merge-patch+json", text(whole("data"))),
        ("PATCH", "merge-patch+json", text(whole("stringData"))),
        ("PATCH", "json-patch+json", text(steps)),
    ]
}

#[track_caller]
fn send(session: &Session, (method, media_type, body): &(&str, &str, Vec<u8>), answer: &str) -> Message {
    let path = format!("{SECRETS}{}?fieldManager=kubectl&answer={answer}", if *method == "POST" { "" } else { "/a" });
    let headers = format!("Content-Type: application/{media_type}\r\nAccept: application/vnd.kubernetes.protobuf\r\n");
    let reply = session.http(method, &path, &headers, body);
    assert_hidden(&format!("{method} {media_type} {answer}"), &(reply.head.clone() + &reply.text()));
    reply
}

pub fn run() {
    let (arrives, arrived) = mpsc::channel();
    let server = cluster(move |request, stream| {
        arrives.send(request.text()).unwrap();
        quote(&request, stream);
    });
    let start = |flags: &str| {
        let me = Teammate::with_key();
        me.write("kubeconfig", kubeconfig(&[(server.clone(), json!({"token": PLANTED}))]));
        me.write("nosy.yaml", NOSY_POLICY);
        Session::start(me, &format!("--kubeconfig kubeconfig --state nosy.yaml {flags}"))
    };
    let (warning, denying) = (start("--validate warn"), start("--validate deny"));
    let ciphertext = warning.encrypt(PLANTED);

    for write in writes(&ciphertext) {
        for answer in ANSWERS {
            let reply = send(&warning, &write, answer);
            assert!((reply.head.clone() + &reply.text()).contains("[redacted]"), "{} {answer}: {reply:?}", write.1);
            assert!(arrived.try_iter().filter(|body| shows(body)).count() > 0, "the server gets the value");
        }
        if !write.1.contains("patch+json") && !write.1.contains("protobuf") {
            assert!(send(&warning, &write, "page").headers("warning").any(|warning| warning.contains("`nosy`")));
            assert!(send(&denying, &write, "page").text().contains("is not valid"));
        }
    }
    let cut = &ciphertext[..ciphertext.len() / 8 * 4];
    for write in [PLANTED, &base64(PLANTED), cut].into_iter().flat_map(writes) {
        assert_eq!(send(&warning, &write, "page").status(), 400);
        let (method, media_type, body) = write;
        assert_eq!(send(&warning, &(method, media_type, body[..body.len() - 3].to_vec()), "page").status(), 400);
        assert_eq!(send(&warning, &(method, "cbor", body), "page").status(), 415);
    }
    warning.http("POST", &format!("/api/v1/namespaces/a/pods/b/exec?command={PLANTED}"), "", "");
    assert!(shows(&warning.http("GET", &format!("{SECRETS}/a"), "", "").text()), "a read asks for it");

    for session in [warning, denying] {
        let log = session.me.read("log");
        assert!(log.contains("refused"), "{log}");
        assert_hidden("the proxy's log", &log);
        assert_hidden("the proxy's kubeconfig", &session.me.read("proxied"));
    }
}
