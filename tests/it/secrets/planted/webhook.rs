//! A running webhook, which is never asked for a value.

use serde_json::{Value, json};

use super::{NOSY_POLICY, PLANTED, assert_hidden, base64};
use crate::secrets::secret;
use crate::serve::wire::{Connection, Daemon, eventually, review};
use crate::serve::with;
use crate::support::Folder;

pub fn run() {
    let folder = Folder::with(&[("state/nosy.yaml", NOSY_POLICY)]);
    let mut daemon = Daemon::start(&folder.path(""), &["--state=state"]);
    let connect = || Connection::open(daemon.address, &daemon.authority.client()).unwrap();
    let post = |body: String| {
        let reply = connect().post("/validate", &body).unwrap();
        assert_hidden(&body, &(reply.head.clone() + &reply.text()));
        reply
    };
    let plain = json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "shop"},
        "data": {"password": base64(PLANTED)},
    });
    for change in [
        json!({}),
        json!({"metadata": {"annotations": {"ksp/inject": "gpg"}}}),
        json!({"metadata": {"annotations": {"ksp/inject": "done"}}, "immutable": true}),
        json!({"type": "kubernetes.io/dockerconfigjson", "data": {".dockerconfigjson": base64(PLANTED)}}),
        json!({"data": {"password": PLANTED}, "stringData": PLANTED}),
        json!({"kind": "Secrets"}),
    ] {
        let (secret, none) = (&with(&plain, change), &Value::Null);
        for (operation, new, old) in [("CREATE", secret, none), ("UPDATE", secret, &plain), ("DELETE", none, secret)] {
            let reply = post(review(operation, new, old).to_string());
            assert_eq!(reply.json()["response"]["allowed"], operation == "DELETE", "{}", reply.text());
        }
    }

    let sound = review("CREATE", &plain, &Value::Null);
    let mut malformed = vec![PLANTED.to_owned(), json!(PLANTED).to_string(), sound.to_string().replace("\"}}", "}}")];
    for field in ["object", "oldObject", "operation", "kind", "userInfo"] {
        malformed.push(with(&sound, json!({"request": {field: PLANTED}})).to_string());
    }
    for field in ["apiVersion", "kind", "request"] {
        malformed.push(with(&sound, json!({field: PLANTED})).to_string());
    }
    malformed.into_iter().for_each(|body| assert_eq!(post(body).status(), 400));
    assert_hidden("a wrong path", &connect().get(&format!("/{PLANTED}")).unwrap().text());

    folder.write("state/broken.yaml", secret("a", &[&format!("password: {PLANTED}: x")]));
    eventually("the change is refused", || (daemon.metric(r#"reloads_total{result="error"}"#) > 0).then_some(()));
    assert_hidden("the metrics", &connect().get("/metrics").unwrap().text());
    assert!(daemon.process.terminate().success());
    let log = daemon.log();
    assert!(["denied", "request rejected", "broken.yaml"].iter().all(|part| log.contains(part)), "{log}");
    assert_hidden("the webhook's log", &log);
}
