//! The checks that need no key.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Teammate, assert_says, marked, secret};
use crate::support::have;

fn findings(who: &Teammate, path: &str) -> Vec<String> {
    who.run(&format!("ksplint check --format json {path}")).findings()
}

#[test]
fn a_marked_secret_must_hold_whole_messages() {
    let ann = Teammate::with_key();
    let stored = ann.gpg_encrypt("", "hunter2");
    for (text, expected) in [
        (marked("a", "a", &stored), &[][..]),
        (marked("a", "a", &BASE64_STANDARD.encode(ann.gpg_encrypt("--armor", "x"))), &[]),
        (marked("a", "a", &stored) + "  gone: null\n", &["a.yaml:9 error secret/no-value"]),
        (marked("a", "a", "aHVudGVyMg=="), &["a.yaml:8 error secret/not-encrypted"]),
        (marked("a", "a", "''"), &["a.yaml:8 error secret/not-encrypted"]),
        (marked("a", "a", &stored) + "stringData:\n  b: hunter2\n", &["a.yaml:10 error secret/not-encrypted"]),
        (marked("a", "a", &stored[..160]), &["a.yaml:8 error secret/damaged"]),
        (marked("a", "a", &stored).replace("ksp/inject", "other"), &["a.yaml:8 error secret/unmarked"]),
        (marked("a", "a", &stored).replace(": gpg", ": GPG"), &["a.yaml:6 warning secret/unknown-injector"]),
    ] {
        ann.write("a.yaml", &text);
        assert_eq!(findings(&ann, "a.yaml"), expected, "{text}");
        let shown = ann.run("ksplint check a.yaml").stdout;
        assert!(!shown.contains("hunter2") && !shown.contains("aHVudGVy"), "{shown}");
    }
}

#[test]
fn keys_and_the_type_are_checked_through_the_ciphertext() {
    let ann = Teammate::with_key();
    ann.write_encrypted("key.yaml", secret("a", &["a/b: c"]));
    ann.write_encrypted("tls.yaml", secret("b", &["tls.crt: c"]) + "type: kubernetes.io/tls\n");
    assert_says(&ann.run("ksplint check key.yaml").exits(1).stdout, &["secret/key"]);
    assert_says(&ann.run("ksplint check tls.yaml").exits(1).stdout, &["tls.key"]);
}

#[test]
fn a_plain_secret_is_an_error_where_it_should_be_encrypted() {
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "secrets:\n- paths: [prod/**]\n  recipients: [key.asc]\n");
    let decrypted = marked("done", "a", "Yg==").replace("gpg", "done");
    let annotation = "kubectl.kubernetes.io/last-applied-configuration: '{\"data\": {\"a\": \"Yg==\"}}'";
    ann.write(
        "dev/copy.yaml",
        marked("copy", "a", &ann.gpg_encrypt("", "b")).replace("\ndata:", &format!("\n    {annotation}\ndata:")),
    );
    ann.write("dev/done.yaml", &decrypted);
    ann.write("dev/plain.yaml", secret("plain", &["a: b"]));
    ann.write("prod/plain.yaml", secret("plain", &["a: b"]));
    ann.write(
        "prod/template.yaml",
        secret("template", &["a: ''", "b: ${TOKEN}", "c: <path:kv/shop#token>", "d: op://shop/db/token"]),
    );
    let expected =
        ["dev/copy.yaml:7 error", "dev/done.yaml:7 error", "dev/plain.yaml:5 warning", "prod/plain.yaml:5 error"];
    assert_eq!(findings(&ann, "."), expected.map(|start| format!("{start} secret/plaintext")));
    assert_eq!(ann.pipe("ksplint check --format json -", decrypted).findings(), [""; 0]);
}

#[test]
fn a_walk_finds_the_settings_that_naming_the_file_finds() {
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "");
    ann.write("team/.ksp.yaml", "secrets:\n- paths: ['**']\n  recipients: [../key.asc]\n");
    ann.write("team/other/.git/HEAD", "");
    let files = ["dev/a.yaml", "team/-/a.yaml", "team/app/deep/a.yaml", "team/other/a.yaml", "zoo/a.yaml"];
    files.iter().for_each(|file| ann.write(file, secret("plain", &["a: b"])));
    std::os::unix::fs::symlink("../team/app/deep/a.yaml", ann.folder.path("dev/link.yaml")).unwrap();
    let whole = findings(&ann, ".");
    let errors = whole.iter().filter_map(|finding| finding.strip_suffix(":5 error secret/plaintext"));
    assert_eq!(errors.collect::<Vec<_>>(), ["dev/link.yaml", "team/-/a.yaml", "team/app/deep/a.yaml"]);
    for path in files.into_iter().chain(["dev/link.yaml", "team/app"]) {
        let own: Vec<String> = whole.iter().filter(|finding| finding.starts_with(path)).cloned().collect();
        assert_eq!(findings(&ann, path), own);
    }
}

#[test]
fn a_generated_secret_is_held_to_the_same() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_key();
    let generator = "secretGenerator:\n- name: mail\n  envs: [mail.env]\n";
    ann.write("app/kustomization.yaml", generator);
    ann.write("app/mail.env", "A=b\n");
    assert_says(&ann.run("ksplint check app").exits(1).stdout, &["secret/plaintext"]);
    ann.run("ksp gpg encrypt app/mail.env").success();
    assert_eq!(findings(&ann, "app"), [""; 0]);
    ann.write("app/kustomization.yaml", generator);
    assert_says(&ann.run("ksplint check app").exits(1).stdout, &["secret/unmarked"]);
}

#[test]
fn recipients_are_compared_with_the_configured_ones() {
    let ann = Teammate::with_key();
    ann.make_key("bob", "future-default", "");
    ann.write_encrypted("a.yaml", secret("a", &["a: b", "c: d"]));
    for (recipients, expected) in [
        ("key.asc", &[][..]),
        ("fixture@example.test", &[]),
        ("key.asc, bob.asc", &["cannot be read by `bob@example.test`"]),
        ("bob.asc", &["cannot be read by", "can be read by 96F7B3D8299805F3"]),
        ("key.asc, bob@example.test", &["has 1 recipient where .ksp.yaml lists 2"]),
        ("keys/gone.asc", &["no file keys/gone.asc"]),
    ] {
        ann.write(".ksp.yaml", format!("secrets:\n- paths: [a.yaml]\n  recipients: [{recipients}]\n"));
        assert_eq!(findings(&ann, "a.yaml").len(), expected.len().min(1), "{recipients}");
        let status = i32::from(recipients == "bob.asc");
        assert_says(&ann.run("ksplint check --format short a.yaml").exits(status).stdout, expected);
    }
}
