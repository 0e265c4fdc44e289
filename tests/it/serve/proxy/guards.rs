//! What the proxy refuses, hides and points out.

use serde_json::json;

use super::{SECRETS, Session, base64};
use crate::serve::{says, with};
use crate::support::Cluster;

pub fn what_cannot_be_decrypted_is_refused(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let secret = session.sealed("guarded", &[("a", "one")]);
    session.kubectl("apply", &secret).success();
    let value = session.encrypt("two");
    let for_a_stranger = format!("{}AAAA{}", &value[..8], &value[12..]);
    for (change, complaint) in [
        (json!({"data": {"a": for_a_stranger}}), "the value of `a`"),
        (json!({"data": {"a": value[..160]}}), "the value of `a`"),
        (json!({"stringData": {"b": "hunter2"}}), "the value of `b`"),
        (json!({"metadata": {"annotations": null}}), "would be stored that way"),
    ] {
        // With a refusal of 409 or 422, `--force` would delete the Secret.
        let refused = || session.kubectl("apply --force", &with(&secret, change)).exits(1).stderr;
        let message = session.leaves_alone("guarded", refused);
        says(&message, "(BadRequest)");
        says(&message, complaint);
    }
    let pasted = with(&session.stored("guarded"), json!({"data": {"a": value}}));
    session.leaves_alone("guarded", || session.kubectl("replace", &pasted).exits(1));
    let in_protobuf = session.run(&format!("kubectl create secret generic unmarked --from-literal=a={value}"));
    says(&in_protobuf.exits(1).stderr, "would be stored that way");
    assert!(!session.me.read("log").contains("hunter2"));
}

pub fn errors_hold_no_plaintext(cluster: &Cluster) {
    let session = Session::on(cluster, "");
    let secret = session.sealed("echoed", &[("a", "first-hunter2"), ("other", "other-hunter2")]);
    session.kubectl("apply", &secret).success();
    let mistyped = json!({"data": {"a": session.encrypt("second-hunter2")}, "tpye": "Opaque"});
    let strictly = |of_type: &str, patch: String| {
        let header = format!("Content-Type: application/{of_type}+json\r\nAccept-Encoding: gzip\r\n");
        session.http("PATCH", &format!("{SECRETS}/echoed?fieldValidation=Strict"), &header, patch).text()
    };
    let steps = json!([{"op": "add", "path": "/tpye", "value": "Opaque"}]);
    for message in [
        session.kubectl("apply", &with(&secret, mistyped.clone())).exits(1).stderr,
        strictly("strategic-merge-patch", mistyped.to_string()),
        strictly("merge-patch", mistyped.to_string()),
        strictly("merge-patch", json!({"tpye": "Opaque"}).to_string()),
        strictly("json-patch", steps.to_string()),
    ] {
        says(&message, "[redacted]");
        says(&message, "tpye");
        for value in ["first-hunter2", "second-hunter2", "other-hunter2"] {
            assert!(!message.contains(&base64(value)) && !message.contains(value), "{message}");
        }
    }
}

/// The test's server does not have this policy, so every finding is the proxy's own.
const POLICY: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: owned}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - {expression: "has(object.data) && 'owner' in object.data", message: 'name an "owner" \ équipe'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: owned}
spec: {policyName: owned, validationActions: [Deny]}
"#;

pub fn validation(cluster: &Cluster) {
    let folder = crate::support::Folder::with(&[("policy.yaml", POLICY)]);
    let start =
        |flags: &str| Session::on(cluster, &format!("--state {} {flags}", folder.path("policy.yaml").display()));
    let map =
        |name: &str, data| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data});
    let (owned, unowned, complaint) = (json!({"owner": "me"}), json!({"a": "b"}), r#"name an "owner" \ équipe"#);

    assert_eq!(start("--validate off").kubectl("apply", &map("off", &unowned)).success().stderr, "");
    let warned = start("").kubectl("apply", &map("warned", &unowned)).success().stderr;
    says(&warned, "Warning: ksp: ConfigMap warned: ");
    says(&warned, complaint);

    let session = start("--validate deny");
    says(&session.kubectl("create", &map("denied", &unowned)).exits(1).stderr, complaint);
    says(&session.kubectl("apply --server-side", &map("denied", &unowned)).exits(1).stderr, complaint);
    session.kubectl("apply", &map("denied", &owned)).success();
    for verb in ["apply --force", "replace"] {
        says(&session.kubectl(verb, &map("denied", &unowned)).exits(1).stderr, complaint);
    }
    // Wrong as an object, and right as a part of one.
    session.kubectl("apply --server-side --field-manager=other", &map("denied", &unowned)).success();
    assert_eq!(session.run("kubectl get configmap denied -o json").json()["data"], json!({"a": "b", "owner": "me"}));
    says(&session.run("kubectl auth can-i get pods").success().stdout, "yes");
}
