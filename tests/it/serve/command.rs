//! `ksp serve webhook`: ksplint's rules behind the library.

use serde_json::{Value, json};

use super::wire::{Daemon, eventually, review};
use super::{decide, load, pod, with};
use crate::support::Folder;

fn ask(daemon: &Daemon, operation: &str, object: &Value, old_object: &Value) -> Value {
    decide(&daemon.authority, daemon.address, &review(operation, object, old_object))
}

fn create(daemon: &Daemon, object: &Value) -> Value {
    ask(daemon, "CREATE", object, &Value::Null)
}

#[track_caller]
fn denial(response: Value) -> String {
    assert_eq!((&response["allowed"], &response["status"]["code"]), (&json!(false), &json!(403)), "{response}");
    response["status"]["message"].as_str().unwrap().to_owned()
}

fn unsafe_function() -> Value {
    with(&load::function(), json!({"spec": {"secrets": [{"name": "db", "namespace": "elsewhere"}]}}))
}

fn sealed_secret() -> Value {
    let metadata = json!({"name": "db", "namespace": "shop", "annotations": {"ksp/inject": "gpg"}});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"password": "aHVudGVyMg=="}})
}

fn crate_() -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Crate", "metadata": {"name": "a", "namespace": "shop"}, "spec": {"size": 9}})
}

pub const CRATES: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.example.com}
spec:
  group: example.com
  names: {kind: Crate, plural: crates}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer, maximum: 5}}}
";

#[test]
fn it_applies_the_rules_and_logs_no_body() {
    let folder = Folder::with(&[]);
    let mut daemon = Daemon::start(&folder.path(""), &[]);
    assert_eq!(create(&daemon, &load::function())["allowed"], true);
    assert!(denial(create(&daemon, &unsafe_function())).starts_with("spec.secrets[0].namespace: "));
    assert!(denial(create(&daemon, &sealed_secret())).contains("still marked `ksp/inject`: `gpg`"));
    let done = with(&sealed_secret(), json!({"metadata": {"annotations": {"ksp/inject": "done"}}}));
    assert_eq!(create(&daemon, &done), json!({"uid": create(&daemon, &done)["uid"], "allowed": true, "status": {}}));
    assert_eq!(denial(create(&daemon, &crate_())), "no validator is registered for example.com/v1.Crate");

    assert!(daemon.process.terminate().success());
    let log = daemon.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let fields =
        ["level", "kind", "operation", "namespace", "name", "user", "result"].map(|key| lines[3][key].as_str());
    assert_eq!(fields, ["warn", "v1.Secret", "CREATE", "shop", "db", "admin", "denied"].map(Some));
    assert!(!log.contains("aHVudGVyMg") && !log.contains("elsewhere"), "{log}");
}

#[test]
fn the_log_has_no_raw_control_character() {
    let folder = Folder::with(&[]);
    let daemon = Daemon::start(&folder.path(""), &[]);
    let name = "a\x1b\x7f\u{9b}\n";
    create(&daemon, &with(&pod(), json!({"metadata": {"name": name}})));
    let log = eventually("the review is logged", || Some(daemon.log()).filter(|log| log.contains("seconds")));
    let line = log.lines().last().unwrap();
    assert!(!line.contains(char::is_control), "{line:?}");
    assert_eq!(serde_json::from_str::<Value>(line).unwrap()["name"], name);
}

#[test]
fn the_flags_state_takes_the_place_of_the_configured_one() {
    let folder = Folder::with(&[("crds.yaml", CRATES), ("none.yaml", ""), (".ksp.yaml", "state: [crds.yaml]")]);
    for (arguments, is_known) in [(&[][..], true), (&["--state=none.yaml"], false)] {
        assert_eq!(create(&Daemon::start(&folder.path(""), arguments), &crate_())["allowed"], is_known);
    }
}

#[test]
fn a_json_schema_an_xrd_or_what_was_pulled_makes_a_kind_known() {
    let xrd = CRATES.replace("apiextensions.k8s.io", "apiextensions.crossplane.io").replace("Custom", "Composite");
    let folder = Folder::with(&[
        ("schemas/example.com/crate_v1.json", r#"{"type": "object"}"#),
        ("xrds/crates.yaml", &xrd),
        (".ksp/pull.lock", r#"{"format": 1, "sources": {}}"#),
        (".ksp/crds/example.com_Crate.crd", CRATES),
    ]);
    for state in ["--state=schemas", "--state=xrds", "--state=.ksp"] {
        let daemon = Daemon::start(&folder.path(""), &[state]);
        assert_eq!(create(&daemon, &crate_())["allowed"], true, "{state}");
        denial(create(&daemon, &with(&crate_(), json!({"kind": "Barrel"}))));
    }
    denial(create(&Daemon::start(&folder.path(""), &[]), &crate_()));
}

#[test]
fn what_the_tables_do_not_know_is_no_reason_to_deny() {
    let folder = Folder::with(&[("crds.yaml", CRATES)]);
    let daemon = Daemon::start(&folder.path(""), &["--state=crds.yaml", "--kubernetes-version=1.30"]);
    let container = json!({"name": "a", "image": "a", "imagePullPolicy": "Lazily"});
    let newer_strategy = json!({"ExecutionStrategy": {"ExecutorType": "wasm"}});
    for object in [
        with(&pod(), json!({"spec": {"containers": [container], "teleport": true}})),
        with(&load::function(), json!({"spec": {"streaming": {}, "InvokeStrategy": newer_strategy}})),
        with(&crate_(), json!({"spec": {"colour": "red"}})),
        json!({"apiVersion": "resource.k8s.io/v1", "kind": "DeviceClass", "metadata": {"name": "gpu"}, "spec": {}}),
    ] {
        let response = create(&daemon, &object);
        assert_eq!(response["allowed"], true, "{response}");
    }
}

#[test]
fn whatever_is_wrong_with_an_object_it_can_be_deleted() {
    let folder = Folder::with(&[]);
    let daemon = Daemon::start(&folder.path(""), &[]);
    let finalizers = |object: &Value, names: &[&str]| with(object, json!({"metadata": {"finalizers": names}}));
    for object in [unsafe_function(), sealed_secret(), crate_()] {
        let held = finalizers(&object, &["a/b", "a/c"]);
        let going = with(&held, json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}));
        let rewritten = with(&finalizers(&going, &[]), json!({"spec": {"defaulted": 0}}));
        assert_eq!(ask(&daemon, "DELETE", &Value::Null, &held)["allowed"], true);
        assert_eq!(ask(&daemon, "UPDATE", &finalizers(&held, &["a/c"]), &held)["allowed"], true);
        assert_eq!(ask(&daemon, "UPDATE", &rewritten, &going)["allowed"], true);
        denial(ask(&daemon, "UPDATE", &held, &object));
    }
    // Dropping a finalizer excuses the old faults, and is no way to bring in a new one.
    let bad = unsafe_function();
    let changed = with(&bad, json!({"spec": {"concurrency": 1}}));
    assert_eq!(ask(&daemon, "UPDATE", &changed, &finalizers(&bad, &["a/b"]))["allowed"], true);
    denial(ask(&daemon, "UPDATE", &bad, &finalizers(&load::function(), &["a/b"])));
}

#[test]
fn unknown_kinds_can_be_allowed() {
    for (setting, warnings) in
        [("allow", Value::Null), ("warn", json!(["no validator is registered for example.com/v1.Crate"]))]
    {
        let folder = Folder::with(&[]);
        let response = create(&Daemon::start(&folder.path(""), &["--unknown-kinds", setting]), &crate_());
        assert_eq!((&response["allowed"], &response["warnings"]), (&json!(true), &warnings));
    }
}

#[test]
fn a_change_is_taken_up_and_a_broken_one_is_not() {
    let folder = Folder::with(&[("state/empty.yaml", "")]);
    let daemon = Daemon::start(&folder.path(""), &["--state=state"]);
    let change = |file: &str, text: &str, result: &str| {
        let count = || daemon.metric(&format!(r#"reloads_total{{result="{result}"}}"#));
        let before = count();
        folder.write(file, text);
        eventually("the change is noticed", || (count() > before).then_some(()));
    };
    let message = denial(create(&daemon, &unsafe_function()));
    let rule = message.rsplit('[').next().unwrap().trim_end_matches(']');
    denial(create(&daemon, &crate_()));

    change("state/crds.yaml", CRATES, "ok");
    change(".ksp.yaml", &format!("rules: {{{rule}: warning}}"), "ok");
    change("state/crds.yaml", "{{{", "error");
    folder.write("state/crds.yaml", "");
    change(".ksp.yaml", "rulez: {}", "error");
    assert_eq!(create(&daemon, &crate_())["allowed"], true);
    let response = create(&daemon, &unsafe_function());
    assert_eq!((&response["allowed"], &response["warnings"]), (&json!(true), &json!([message])));
    eventually("the fault is logged", || daemon.log().contains("rulez").then_some(()));

    change(".ksp.yaml", "", "ok");
    denial(create(&daemon, &crate_()));
    denial(create(&daemon, &unsafe_function()));
}

#[test]
fn it_does_not_start_without_its_state() {
    let folder = Folder::with(&[]);
    super::wire::Authority::new().mount(&folder.path("certs"));
    let output = folder.run("ksp serve webhook --bind 127.0.0.1 --port 0 --cert-dir certs --state missing/");
    assert!(output.exits(2).stderr.contains("missing"));
}
