//! `ksp render`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;

use super::{Teammate, assert_says, marked, secret};
use crate::support::{have, run};

const MAP: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\ndata: {a: \"yes\", b: \"010\", c: \"x\\n\\n\"}\n";

fn objects(yaml: &str) -> Vec<Json> {
    ksp::Document::parse(yaml).unwrap().iter().map(|object| object.root().to_json()).collect()
}

#[test]
fn secrets_are_decrypted_and_the_rest_passes_with_namespaces_first() {
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "secrets:\n- paths: [b.yaml]\n  recipients: [key.asc]\n");
    ann.write("app/a.yaml", format!("{MAP}---\n{}", secret("plain", &["a: b"])));
    ann.write_encrypted("app/b.yaml", secret("db", &["a: b"]));
    ann.write("app/c.json", r#"{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}]}"#);
    ann.write("app/values.yaml", "replicas: 2\n");
    let rendered = objects(&ann.run("ksp render app").success().stdout);
    assert_eq!(rendered[0]["kind"], "Namespace");
    assert_eq!(rendered[1..3], objects(&ann.read("app/a.yaml")));
    assert_eq!(rendered[3..], objects(&marked("db", "a", "Yg==").replace("gpg", "done")));
    assert_eq!(ann.run("ksp render app -o json").success().json()["items"], Json::from(rendered));
    assert_eq!(objects(&ann.pipe("ksp render -", ann.read("app/b.yaml")).success().stdout)[0]["data"]["a"], "Yg==");
}

#[test]
fn whatever_the_stock_gpg_writes_is_read() {
    let ann = Teammate::with_key();
    let long = "line\n".repeat(20_000);
    for options in
        ["-z0", "--armor", "--textmode", "--sign", "--throw-keyids", "--compress-algo bzip2", "--cipher-algo TWOFISH"]
    {
        // The second copy is opened with the session key that the first has left.
        let stored = ann.gpg_encrypt(options, &long);
        ann.write("a.yaml", marked("a", "one", &stored) + &format!("stringData:\n  two: {stored}\n"));
        assert!(ann.values("a.yaml") == [format!("one={long}"), format!("two={long}")], "{options}");
    }
}

#[test]
fn any_failure_leaves_standard_output_empty() {
    let ann = Teammate::with_key();
    let bob = ann.colleague();
    bob.make_key("bob", "future-default", "");
    let stored = |who: &Teammate, line: &str| BASE64_STANDARD.encode(who.pipe(line, "hunter2").success().bytes);
    let flipped = |stored: &str| {
        let mut bytes = BASE64_STANDARD.decode(stored).unwrap();
        *bytes.iter_mut().nth_back(24).unwrap() ^= 1;
        BASE64_STANDARD.encode(bytes)
    };
    let sibling = ann.write_encrypted("app/a.yaml", secret("a", &["a: hunter2"]));
    let sibling = sibling.split_whitespace().last().unwrap();
    ann.write(".ksp.yaml", "secrets:\n- paths: ['**']\n  recipients: [key.asc, bob.asc]\n");
    let bobs = format!("{} (bob@example.test)", &bob.fingerprints("bob")[1][24..]);
    for (value, cause) in [
        (stored(&bob, "gpg --encrypt -r bob@example.test"), bobs.as_str()),
        (flipped(&ann.gpg_encrypt("-z0", "hunter2")), "damaged"),
        (flipped(sibling), "damaged"),
        (sibling[..160].to_owned(), "cut short"),
        (BASE64_STANDARD.encode("hunter2"), "not encrypted"),
        (stored(&ann, "gpg --store"), "not encrypted"),
        (ann.gpg_encrypt("--rfc2440", "hunter2"), "obsolete"),
        (ann.gpg_encrypt("--compress-algo bzip2", vec![0; 5 << 20]), "limit of 4 MiB"),
    ] {
        ann.write("app/z.yaml", marked("db", "password", &value));
        let failure = ann.run("ksp render app --no-check").exits(2);
        assert_says(&failure.stderr, &["app/z.yaml:", "Secret `db`", "`password`", cause]);
        assert!(failure.stdout.is_empty() && !failure.stderr.contains("hunter2"));
    }
    for (text, cause) in [
        (marked("db", "a", sibling).replace(": gpg", ": vault"), "`vault`"),
        (secret("db", &[&format!("a: {sibling}")]), "ksp/inject: gpg"),
        (
            secret("db", &["a: ENC[AES256_GCM,data:x]"]) + "sops: {mac: \"ENC[AES256_GCM,data:x]\", version: 3.9.0}\n",
            "sops",
        ),
        (ann.read("app/a.yaml"), "app/a.yaml"),
        (secret("db", &["a: [hunter2"]), "not closed"),
        ("apiVersion: v1\nmetadata: {name: a}\n---\n".to_owned() + MAP, "kind"),
    ] {
        ann.write("app/z.yaml", text);
        for line in ["ksp render app", "ksp render app --no-check"] {
            let failure = ann.run(line);
            assert_says(&failure.stderr, &["app/z.yaml", cause]);
            assert!(
                failure.status != 0 && failure.stdout.is_empty() && !failure.stderr.contains("hunter2"),
                "{failure:?}"
            );
        }
    }
    ann.write("empty/values.yaml", "a: b\n");
    assert_says(&ann.run("ksp render empty").exits(2).stderr, &["no Kubernetes object"]);
}

#[test]
fn many_compressed_values_cannot_fill_the_memory() {
    let ann = Teammate::with_key();
    let stored = ann.gpg_encrypt("--compress-algo zlib", vec![0; 4 << 20]);
    (0..12).for_each(|index| ann.write(format!("{index}.yaml"), marked(&format!("s{index}"), "a", &stored)));
    assert_eq!(ann.run("ksp render").exits(2).stderr.matches("limit of 32 MiB").count(), 1);
}

#[test]
fn the_decrypted_secret_is_judged() {
    let ann = Teammate::with_key();
    ann.write_encrypted(
        "a.yaml",
        secret("a", &[".dockerconfigjson: hunter2"]) + "type: kubernetes.io/dockerconfigjson\n",
    );
    ann.run("ksplint check a.yaml").success();
    let refusal = ann.run("ksp render a.yaml").exits(1);
    assert_says(&refusal.stderr, &["a.yaml:", ".dockerconfigjson"]);
    assert!(refusal.stdout.is_empty() && !refusal.stderr.contains("hunter2") && !refusal.stderr.contains("aHVudGVy"));
    assert_eq!(ann.values("a.yaml --no-check"), [".dockerconfigjson=hunter2"]);
}

#[test]
fn an_overlay_is_built_and_no_object_comes_twice() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_key();
    ann.write_encrypted("base/db.yaml", secret("db", &["user: app", "password: base"]));
    ann.write("base/kustomization.yaml", "resources: [db.yaml]\n");
    ann.write_encrypted("prod/patch.yaml", secret("db", &["password: prod"]));
    ann.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: patch.yaml}]\n");
    ann.write("dev/kustomization.yaml", "resources: [../base]\n");
    assert_eq!(ann.values("prod"), ["password=prod", "user=app"]);
    assert_eq!(ann.values("base"), ["password=base", "user=app"]);
    let twice = ann.run("ksp render").exits(2);
    assert_says(&twice.stderr, &["Secret `db`", "twice", "prod", "dev"]);
    assert_eq!(twice.stdout, "");

    for resource in ["missing.yaml", "https://example.invalid/base.git"] {
        ann.write("dev/kustomization.yaml", format!("resources: [../base, '{resource}']\n"));
        let unbuilt = ann.run("ksp render dev prod --no-check");
        assert!(unbuilt.status != 0 && unbuilt.stdout.is_empty() && unbuilt.stderr.contains("dev"), "{unbuilt:?}");
    }
}

#[test]
fn output_that_cannot_be_written_is_no_success() {
    let ann = Teammate::new();
    ann.write("a.yaml", secret("a", &[&format!("a: {}", "x".repeat(200_000))]));
    let shell = |tail: &str| {
        run(
            ann.command("sh -c").arg(format!("{{ '{}' render; echo $? >status; }} {tail}", env!("CARGO_BIN_EXE_ksp"))),
            "",
        )
    };
    assert_eq!((shell("| true").stderr.as_str(), ann.read("status").as_str()), ("", "2\n"));
    if cfg!(target_os = "linux") {
        assert_says(&shell(">/dev/full").stderr, &["No space left"]);
        assert_eq!(ann.read("status"), "2\n");
    }
}
