//! `ksp diff`, offline.

use serde_json::json;

use super::{Teammate, assert_says, marked, secret};

#[test]
fn a_revision_is_compared_by_its_plaintext() {
    let ann = Teammate::with_key();
    ann.write_encrypted("app/db.yaml", secret("db", &["same: one", "changed: hunter2", "removed: three"]));
    ann.folder.commit();
    ann.run("ksp gpg rekey").success();
    assert_eq!(ann.run("ksp diff --since HEAD").success().stdout, "");

    ann.write_encrypted("app/db.yaml", secret("db", &["same: one", "changed: \"new\\e\\n\"", "added: four"]));
    ann.write_encrypted("app/new.yaml", secret("new", &["a: b"]));
    let masked = ann.run("ksp diff app --since HEAD").exits(1).stdout;
    let expected =
        "Secret db (app/db.yaml)\n  + added\n  ~ changed\n  - removed\nSecret new (app/new.yaml) is new\n  + a\n";
    assert_eq!(masked, expected);
    let shown = ann.run("ksp diff app --since HEAD --show-values").exits(1).stdout;
    assert_says(&shown, &["+ added: \"four\"", "~ changed: \"hunter2\" -> \"new\\u{1b}\\n\"", "- removed: \"three\""]);

    let patch = "ksp diff app --since HEAD --format merge-patch";
    assert_says(&ann.run(patch).exits(2).stderr, &["--show-values"]);
    assert_says(&ann.run(&format!("{patch} --show-values")).exits(2).stderr, &["--secret"]);
    assert_says(&ann.run(&format!("{patch} --show-values --secret new")).exits(2).stderr, &["does not exist"]);
    assert_eq!(
        ann.run(&format!("{patch} --show-values --secret db")).exits(1).json(),
        json!({"data": {"added": "Zm91cg==", "changed": "bmV3Gwo=", "removed": null}})
    );
    assert_says(&ann.run("ksp diff --since HEAD --secret other").exits(2).stderr, &["`other`"]);
}

#[test]
fn a_dump_of_the_cluster_says_whose_keys_are_whose() {
    let ann = Teammate::with_key();
    ann.write_encrypted(
        "app/db.yaml",
        secret("db", &["a: new"]).replace("name: db", "name: db\n  labels: {tier: gold}"),
    );
    let last_applied = json!({"data": {"a": "aHVudGVyMg==", "mine": "aHVudGVyMg=="}}).to_string();
    let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": last_applied});
    let metadata = json!({"name": "db", "namespace": "default", "uid": "1", "annotations": annotations});
    let data = json!({"a": "aHVudGVyMg==", "mine": "aHVudGVyMg==", "theirs": "eA=="});
    ann.write(
        "live.json",
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data}).to_string(),
    );
    let expected = "Secret db (app/db.yaml)\n  + label tier\n  ~ a\n  - mine\n    theirs stays: apply did not put it there\n    the last-applied annotation holds a plaintext copy\n";
    assert_eq!(ann.run("ksp diff app --state live.json").exits(1).stdout, expected);
    ann.write("live.json", ann.read("live.json").replace("last-applied-configuration", "other"));
    assert_says(&ann.run("ksp diff app --state live.json").exits(1).stderr, &["--show-managed-fields"]);
}

#[test]
fn nothing_is_guessed_of_a_secret_that_the_server_would_refuse() {
    let ann = Teammate::with_key();
    ann.write("old.yaml", secret("db", &["a: b"]));
    for (right, wrong, key) in [
        ("name: db", "name: db\n  labels: {release: 2}", "`release`"),
        ("\n  a: b", " a", "`stringData`"),
        ("stringData", "data", "`a`"),
    ] {
        ann.write("db.yaml", secret("db", &["a: b"]).replace(right, wrong));
        assert_says(&ann.run("ksp diff db.yaml --state old.yaml").exits(2).stderr, &[key, "not valid"]);
    }
    ann.write("db.yaml", marked("db", "a", &ann.gpg_encrypt("", "b")).replace("inject: gpg", "inject: ''"));
    for line in ["ksp diff db.yaml --state old.yaml", "ksp render db.yaml --no-check"] {
        assert_says(&ann.run(line).exits(2).stderr, &["not marked to be decrypted"]);
    }
}

#[test]
fn ciphertext_in_the_cluster_is_reported() {
    let ann = Teammate::with_key();
    let stored = marked("db", "a", &ann.gpg_encrypt("", "same"));
    ann.write("app/db.yaml", &stored);
    ann.write("earlier.yaml", &stored);
    ann.run("ksp diff app --state earlier.yaml").success();
    ann.write("live.yaml", stored.replace("name: db", "name: db\n  uid: \"1\""));
    assert_says(&ann.run("ksp diff app --state live.yaml").exits(1).stdout, &["~ a", "holds ciphertext"]);
    assert_says(&ann.run("ksp diff app").exits(2).stderr, &["kubeconfig", "--state"]);
}
