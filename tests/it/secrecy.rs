//! No Secret's value shows in a report, however the Secret is broken.

use crate::support::{Folder, config_map, have};

const PLANTED: &str = "hunter2";
const HEAD: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: Login\n";

fn assert_hidden(folder: &Folder, what: &str) {
    for format in ["pretty", "short", "json", "sarif", "github", "junit"] {
        let output = folder.run(&format!("ksplint check --fail-on warning --format {format}")).exits(1);
        assert!(
            !(output.stdout.clone() + &output.stderr).contains(PLANTED),
            "{what}\n{}{}",
            output.stdout,
            output.stderr
        );
    }
}

#[test]
fn broken_secrets_keep_their_values() {
    let tails = [
        "stringData:\n  a: hunter2\n  b: 1\n  c: hunter2",
        "data: {a: hunter2!}",
        "stringData:\n  # a: hunter2\n  b: yes # hunter2",
        "stringData:\n  a: hunter2\n  a: hunter2",
        "stringData:\n  a: hunter2: x",
        "stringData:\n  a: \"hunter2\n  b: c",
        "stringData:\n  a: *hunter2",
        "stringData:\n  a: !!int hunter2",
        "stringData: hunter2",
        "stringData:\n  a=hunter2:\n  b: [hunter2]\n  c: {hunter2: x}",
        "stringData: {a:hunter2, b: x,hunter2!}",
        "stringdata:\n  a: hunter2",
        "  stringData:\n    a: hunter2",
        "stringData:\na: hunter2",
        "stringData:\n  a: |\n-----hunter2\nhunter2: x",
        "stringData:\n  a: |\n    x\n---\nhunter2: x",
        "  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: '{\"stringData\":{\"a\":\"hunter2\"}}'\n    a b: c",
        "  labels: {a: &v hunter2 x}\nstringData: {a: *v}",
        "type: kubernetes.io/dockerconfigjson\nstringData:\n  .dockerconfigjson: '{hunter2'",
        "data:\n  a: hunter2\napiVersion: v1\nkind: ConfigMap\nimmutable: x",
        "data:\n  a: hunter2\n...\n  b: hunter2",
    ];
    for tail in tails {
        assert_hidden(&Folder::with(&[("a.yaml", &format!("{HEAD}{tail}\n"))]), tail);
    }
}

#[test]
fn a_secret_beside_the_finding_stays_hidden() {
    let secret = r#"{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"a":"hunter2"}}"#;
    let bad = r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"Bad"}}"#;
    let files = [
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{secret},{bad},{secret}]}}"#),
        format!("{secret}{bad}{secret}"),
        format!("{secret}\n{bad},\n"),
        format!("apiVersion: v1\nkind: List\nitems:\n- {secret}\n- {bad}\n- {secret}\nitems: 1\n"),
        format!("- {secret}\n"),
        format!("{HEAD}stringData: {{a: hunter2}}\n---\nkind: Configmap\napiVersion: v1\n"),
        "kind: secret\ndata: {a: hunter2}\napiVersion: v1\n".into(),
        "data: {a: hunter2}\napiVersion: v1\nmetadata: {name: a}\n".into(),
    ];
    for file in files {
        assert_hidden(&Folder::with(&[("a.yaml", &file)]), &file);
    }
}

#[test]
fn an_update_does_not_show_the_old_or_the_new_value() {
    let secret =
        |value: &str| format!("{}immutable: true\nstringData: {{a: {value}}}\n", HEAD.replace("Login", "login"));
    let folder = Folder::with(&[
        ("a.yaml", &secret("hunter2b")),
        ("state/a.yaml", &secret("hunter2a")),
        (".ksp.yaml", "state: [state]\nexclude: [state]"),
    ]);
    assert_hidden(&folder, "an immutable Secret");
    assert!(!folder.run("ksplint check").stdout.contains("aHVudGVy"));
}

#[test]
fn kustomize_does_not_give_a_secret_away() {
    if !have(&["kubectl"]) {
        return;
    }
    let kustomizations = [
        "secretGenerator:\n- name: Bad\n  literals: [a=hunter2]",
        "secretGenerator:\n- name: a\n  literals: [hunter2]",
        "secretGenerator:\n- name: a\n  files: [a=hunter2]",
        "resources: [a.yaml]\nnamespace: Bad\nsecretGenerator: [{name: a, literals: [a=hunter2]}]",
        "resources: [a.yaml, s.yaml]\npatches:\n- target: {kind: Secret}\n  patch: |\n    - {op: add, path: /data, value: {a: hunter2!}}",
    ];
    for kustomization in kustomizations {
        let folder = Folder::with(&[
            ("kustomization.yaml", kustomization),
            ("a.yaml", &config_map("a")),
            ("s.yaml", &HEAD.replace("Login", "login")),
        ]);
        assert_hidden(&folder, kustomization);
    }
}
