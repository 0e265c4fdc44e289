//! `render` prints all that it was asked for, and only that.

use super::refusal_to_render;
use crate::secrets::{Teammate, assert_says, secret};
use crate::support::{deployment, have};

#[test]
fn nothing_is_left_out_in_silence() {
    let ann = Teammate::with_key();
    ann.write("web.yaml", deployment("web", "a"));
    ann.write_encrypted("db-secret.yaml", secret("db", &["a: b"]));
    ann.folder.commit();
    ann.write(".gitignore", "*secret*.yaml\n");
    assert_eq!(ann.values("."), ["a=b"], "git does not ignore a file that it tracks");
    ann.write(
        "a.json",
        "// generated\n{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}}\n",
    );
    assert_says(&refusal_to_render(&ann, "."), &["a.json"]);
}

#[test]
fn a_plain_secret_on_a_path_with_recipients_is_refused() {
    let ann = Teammate::with_key();
    ann.write("a.yaml", secret("a", &["a: plain"]));
    for arguments in ["a.yaml", "a.yaml --no-check"] {
        assert_says(&refusal_to_render(&ann, arguments), &["a.yaml:5", "not encrypted"]);
    }
    ann.write("a.yaml", format!("# ksplint: ignore secret/plaintext\n{}", secret("a", &["a: dummy"])));
    ann.run("ksp render a.yaml").success();
    if have(&["kubectl"]) {
        ann.write("app/kustomization.yaml", "secretGenerator:\n- {name: a, envs: [a.env]}\n");
        ann.write("app/a.env", "A=plain\n");
        assert_says(&refusal_to_render(&ann, "app"), &["a.env:1", "not encrypted"]);
    }
}

#[test]
fn the_namespace_flag_decides_where_objects_go() {
    let ann = Teammate::new();
    ann.write(
        "a.yaml",
        format!("{}---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: shop}}\n", deployment("web", "a")),
    );
    let items = ann.run("ksp render -n shop -o json").success().json()["items"].clone();
    assert_eq!([0, 1].map(|index| items[index]["metadata"]["namespace"].as_str()), [None, Some("shop")]);
}

#[test]
fn a_null_that_kustomize_would_drop_is_refused() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_age_key();
    let [base, patch] = ["base.yaml", "patch.yaml"].map(|name| ann.write_encrypted(name, secret("db", &["a: b"])));
    ann.write("kustomization.yaml", "resources: [base.yaml]\npatches: [{path: patch.yaml}]\n");
    ann.write("patch.yaml", patch.clone() + "  password: #Xy9\n");
    assert_says(&refusal_to_render(&ann, "."), &["patch.yaml:9", "`password`"]);
    ann.write("patch.yaml", patch);
    ann.write("base.yaml", base + "  password:\n");
    assert_says(&refusal_to_render(&ann, "."), &["base.yaml:9", "`password`"]);
}

#[test]
fn a_kustomization_gives_no_file_that_it_does_not_list() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_key();
    ann.write("prod/kustomization.yaml", "resources: [a.yaml]\n");
    ann.write_encrypted("prod/a.yaml", secret("a", &["a: listed"]));
    ann.write_encrypted("prod/retired.yaml", secret("retired", &["a: stray"]));
    assert_eq!(ann.values("prod"), ["a=listed"]);
}
