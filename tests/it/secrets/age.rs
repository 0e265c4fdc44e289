//! age, beside the stock tool.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::teammate::data_of;
use super::{Teammate, assert_says, fixture, marked, secret};
use crate::support::{have, run};

/// Makes the identity `NAME.key` and its recipients file `NAME.pub`.
fn make_key(who: &Teammate, name: &str, kind: &str) {
    if kind.starts_with("-t") {
        run(who.command(&format!("ssh-keygen -q {kind} -f {name}.key -N")).arg(""), "").success();
        who.run(&format!("mv {name}.key.pub {name}.pub")).success();
    } else {
        who.run(&format!("age-keygen {kind} -o {name}.key")).success();
        who.write(format!("{name}.pub"), who.run(&format!("age-keygen -y {name}.key")).success().stdout);
    }
}

#[test]
fn the_stock_age_reads_our_values_and_we_read_its() {
    if !have(&["age", "age-keygen", "ssh-keygen"]) {
        return;
    }
    let ann = Teammate::new();
    let values = [&b""[..], b"line\r\n\n", &(0..=255).collect::<Vec<u8>>(), &[7; 64 << 10], &[7; (64 << 10) + 1]];
    let lines: Vec<String> =
        (0..).zip(values).map(|(key, value)| format!("k{key}: \"{}\"", BASE64_STANDARD.encode(value))).collect();
    for (name, kind) in [("x", ""), ("pq", "-pq"), ("ed", "-t ed25519"), ("rsa", "-t rsa -b 2048")] {
        make_key(&ann, name, kind);
        let inline = ann.read(&format!("{name}.pub"));
        ann.write(".ksp.yaml", format!("secrets:\n- paths: [a.yaml]\n  recipients: ['{}']\n", inline.trim()));
        let text = ann.write_encrypted("a.yaml", secret("a", &[&lines.join("\n  ")]).replace("stringData", "data"));
        assert_says(&text, &["ksp/inject: age"]);
        for (message, value) in data_of(&ksp::Document::parse(&text).unwrap()[0].root().to_json()).values().zip(values)
        {
            assert_eq!(ann.pipe(&format!("age -d -i {name}.key"), message).success().bytes, value, "{name}");
        }
        assert_eq!(ann.run("ksplint check --format json a.yaml").findings(), [""; 0]);
        for armor in ["", "--armor"] {
            let theirs = ann.pipe(&format!("age {armor} -R {name}.pub"), "theirs").success().bytes;
            ann.write("b.yaml", marked("b", "a", &BASE64_STANDARD.encode(theirs)).replace("gpg", "age"));
            assert_eq!(
                ann.run_with("KSP_AGE_KEY_FILE", format!("{name}.key"), "ksp get b.yaml a").success().stdout,
                "theirs"
            );
        }
    }
    ann.write("a.env", "A=b\n");
    assert_says(&ann.run("ksp encrypt a.env --keys x.pub,pq.pub").exits(2).stderr, &["post-quantum"]);
    assert_says(&ann.run("ksp encrypt a.env --keys x.key").exits(2).stderr, &["private key"]);
}

#[test]
fn readers_are_compared_without_a_key() {
    if !have(&["age", "age-keygen"]) {
        return;
    }
    let ann = Teammate::with_age_key();
    make_key(&ann, "bob", "");
    let check = |status| ann.colleague().run("ksplint check --format short a.yaml").exits(status).stdout;
    for keys in ["age.txt,bob.pub", "bob.pub"] {
        ann.write("a.yaml", secret("a", &["a: b"]));
        ann.run(&format!("ksp encrypt a.yaml --keys {keys}")).success();
        assert_says(&check(1), &["secret/recipients", "does not list"]);
    }
    assert_says(&ann.run("ksp render a.yaml").exits(2).stderr, &["needs a private key", "keys.txt"]);
    let theirs = BASE64_STANDARD.encode(ann.pipe("age -R age.txt -R bob.pub", "b").success().bytes);
    ann.write("a.yaml", marked("a", "a", &theirs));
    check(1);
    ann.run("ksp rekey").success();
    check(0);
    let whole = ann.read("a.yaml");
    ann.write("a.yaml", &whole[..whole.len() - 9]);
    assert_says(&check(1), &["secret/damaged"]);
}

#[test]
fn rekey_moves_a_path_from_one_scheme_to_the_other() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_key();
    ann.keep_age_identity(fixture("THROWAWAY-TEST-KEY.age-identity.txt"));
    ann.write("age.txt", fixture("THROWAWAY-TEST-KEY.age-recipient.txt"));
    ann.write("app/kustomization.yaml", "resources: [a.yaml]\nsecretGenerator:\n- {name: b, envs: [b.env]}\n");
    ann.write("app/a.yaml", secret("a", &["a: one"]));
    ann.write("app/b.env", "b=two\n");
    ann.run("ksp encrypt").success();
    let before = ann.rendered("app");
    for (recipient, marker) in [("age.txt", "ksp/inject: age"), ("key.asc", "ksp/inject: gpg")] {
        ann.write(".ksp.yaml", format!("secrets:\n- {{paths: ['**'], recipients: [{recipient}]}}\n"));
        ann.run("ksplint check").exits(1);
        ann.run("ksp rekey").success();
        ann.run("ksplint check --fail-on warning").success();
        ["app/a.yaml", "app/kustomization.yaml"].iter().for_each(|name| assert_says(&ann.read(name), &[marker]));
        assert_eq!(ann.rendered("app"), before);
    }
    assert_says(&ann.run("ksp rekey --keys age.txt,key.asc").exits(2).stderr, &["both GPG and age"]);
}

#[test]
fn an_identitys_passphrase_is_asked_for_once() {
    let ann = Teammate::with_age_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: b", "c: d", "e: f"]));
    ann.keep_age_identity(fixture("THROWAWAY-TEST-KEY.age-identity.locked"));
    // A pipe can be read only once.
    let render =
        |passphrase| run(ann.command("ksp render a.yaml").env("KSP_AGE_PASSPHRASE_FILE", "/dev/stdin"), passphrase);
    assert_says(&render("open-sesame\n").success().stdout, &["e: Zg=="]);
    assert_eq!(render("wrong\n").exits(2).stderr.matches("the passphrase is wrong").count(), 1);
}

/// A plugin that hides nothing: its stanza is the file key.
const PLUGIN: &str = r#"#!/bin/sh
while read -r line && [ "$line" != '-> done' ]; do
  case $line in '-> wrap-file-key' | '-> recipient-stanza 0 open') read -r key ;; esac
done
read -r _
case $1 in
  *recipient*) printf -- '-> recipient-stanza 0 open\n%s\n' "$key" ;;
  *) printf -- '-> file-key 0\n%s\n' "$key" ;;
esac
read -r _; read -r _
printf -- '-> done\n\n'
"#;

#[test]
fn a_plugin_wraps_and_unwraps_the_key() {
    let ann = Teammate::new();
    ann.write("a.env", "A=b\n");
    ann.write(".ksp.yaml", "secrets:\n- {paths: [a.env], recipients: [age1open1wgl5qq]}\n");
    assert_says(&ann.run("ksp encrypt").exits(2).stderr, &["age-plugin-open"]);
    ann.write("bin/age-plugin-open", PLUGIN);
    ann.run("chmod +x bin/age-plugin-open").success();
    ann.keep_age_identity("AGE-PLUGIN-OPEN-1LJEPJA\n");
    ann.run_with("PATH", ann.folder.path("bin"), "ksp encrypt").success();
    assert_eq!(ann.run_with("PATH", ann.folder.path("bin"), "ksp get a.env A").success().stdout, "b");
    ann.run("ksplint check --fail-on warning a.env").success();
}

#[test]
fn the_frozen_files_still_open() {
    let ann = Teammate::with_age_key();
    for (name, expected) in [
        ("secret.yaml", "  password: example-only\n"),
        ("values.yaml", "db:\n  host: db.example\n  password: example-only\n  port: 5432\n  tls: true\n"),
        ("kustomization.yaml", "- password=example-only\n"),
        ("tls.key", "example\nonly\n"),
    ] {
        ann.write(name, fixture(&format!("age-v1/{name}")));
        assert_says(&ann.run(&format!("ksp decrypt {name}")).success().stdout, &[expected]);
    }
}
