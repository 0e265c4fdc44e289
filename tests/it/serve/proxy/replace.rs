//! `kubectl replace --force` deletes only what it can put back.

use serde_json::{Value, json};

use super::Session;
use super::ciphertext::{SOPS, object};
use crate::serve::{says, with};
use crate::support::{Cluster, run};

fn list(items: &[&Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

pub fn a_refused_replacement_deletes_nothing(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let (kept, other) = (session.sealed("kept", &[("a", "old")]), session.sealed("other", &[("a", "new")]));
    session.kubectl("create", &kept).success();
    let value = session.encrypt("new");
    let undecryptable = with(&kept, json!({"data": {"a": format!("{}AAAA{}", &value[..8], &value[12..])}}));
    let invalid = with(&kept, json!({"type": "kubernetes.io/tls"}));
    for replacement in [&undecryptable, &invalid, &list(&[&other, &undecryptable])] {
        let refused = session.leaves_alone("kept", || session.kubectl("replace --force", replacement).exits(1));
        says(&refused.stderr, "has not been deleted");
    }
    assert_eq!(session.values("other"), "a=new");

    let mut unnamed = session.command("kubectl replace --force -f -");
    unnamed.env("KUBECTL_COMMAND_HEADERS", "false");
    session.leaves_alone("kept", || run(&mut unnamed, undecryptable.to_string()).exits(1));

    session.kubectl("create", &object("ConfigMap", "kept", json!({"a": "old"}))).success();
    session.kubectl("replace --force", &object("ConfigMap", "kept", json!({"a": SOPS}))).exits(1);
    assert_eq!(session.run("kubectl get configmap kept -o json").json()["data"]["a"], "old");

    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "replaced"}});
    let inside = json!({"metadata": {"namespace": "replaced"}});
    session.kubectl("create", &list(&[&namespace, &with(&kept, inside.clone())])).success();
    session.kubectl("replace --force", &list(&[&namespace, &with(&undecryptable, inside)])).exits(1);
    assert_eq!(session.run("kubectl get namespace replaced -o json").json()["status"]["phase"], "Active");
}

pub fn a_good_replacement_is_a_new_object(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let frozen = |value| with(&session.sealed("renewed", &[("a", value)]), json!({"immutable": true}));
    let spec = json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": 30080}]});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "renewed"}, "spec": spec});
    for (flags, value) in [("", "one"), ("", "two"), ("--wait", "three")] {
        session.kubectl(&format!("replace --force {flags}"), &list(&[&frozen(value), &service])).success();
        assert_eq!(session.values("renewed"), format!("a={value}"));
    }
    session.run("kubectl delete secret renewed").success();
    assert_eq!(session.stored("renewed")["reason"], "NotFound");
}
