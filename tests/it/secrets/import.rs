//! `ksp import`, on repositories that the real sops has made.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Teammate, assert_says, fixture, secret};
use crate::support::{config_map, have};

/// Someone whose `.sops.yaml` gives every file their key of this scheme, `age` or `pgp`.
pub fn with_sops(scheme: &str) -> Option<Teammate> {
    have(&["sops", "gpg"]).then(|| {
        let ann = if scheme == "age" { Teammate::with_age_key() } else { Teammate::with_key() };
        let key = if scheme == "age" { recipient() } else { ann.fingerprints("fixture").remove(0) };
        ann.write(".sops.yaml", format!("creation_rules:\n- path_regex: .*\n  {scheme}: {key}\n"));
        std::fs::remove_file(ann.folder.path(".ksp.yaml")).unwrap();
        ann
    })
}

fn recipient() -> String {
    String::from_utf8(fixture("THROWAWAY-TEST-KEY.age-recipient.txt")).unwrap().trim().to_owned()
}

pub fn encrypt(who: &Teammate, name_and_options: &str, content: impl AsRef<[u8]>) {
    who.write(name_and_options.split(' ').next_back().unwrap(), content);
    who.run(&format!("sops encrypt --in-place {name_and_options}")).success();
}

#[test]
fn every_kind_of_file_comes_back_as_sops_decrypts_it() {
    for scheme in ["age", "pgp"] {
        let Some(ann) = with_sops(scheme).filter(|_| have(&["kubectl"])) else { return };
        let files = [
            ("", "mail.env", &b"USER=a b\nEMPTY=\nPASS=\"c\"\n"[..]),
            ("", "flat.json", br#"{"a": "b"}"#),
            ("", "nested.json", br#"{"a": {"b": [1, true, "c", null]}}"#),
            ("", "all/values.yaml", b"db:\n  port: 5432\n  pin: '007'\n  open_unencrypted: a\n"),
            ("--encrypted-regex ^pass", "some/values.yaml", b"host: db\npassword: a\n"),
            ("", "store.p12", b"\xFF\0binary"),
            ("", "app.ini", b"[db]\npassword = a\n"),
        ];
        files.iter().for_each(|(options, name, content)| encrypt(&ann, format!("{options} {name}").trim(), content));
        let of_sops = files.map(|(_, name, _)| ann.run(&format!("sops decrypt {name}")).success().bytes);
        encrypt(&ann, "app/a.env", "A=b\n");
        encrypt(&ann, "--encrypted-regex ^stringData$ app/db.yaml", secret("db", &["c: d"]));
        ann.write(
            "app/kustomization.yaml",
            "resources: [db.yaml]\nsecretGenerator:\n- {name: a, envs: [a.env], literals: [B=c]}\n",
        );
        assert_says(&ann.run("ksp import").success().stderr, &["in 9 files"]);
        for ((_, name, _), expected) in files.iter().zip(of_sops) {
            assert!(!ann.read(name).contains("ENC["), "{name}");
            assert_eq!(ann.run(&format!("ksp decrypt {name}")).success().bytes, expected, "{name}");
        }
        assert_eq!(
            ann.rendered("app").iter().map(super::teammate::as_lines).collect::<Vec<_>>(),
            [vec!["A=b", "B=c"], vec!["c=d"]]
        );
        assert_says(&ann.read("some/values.yaml"), &["host: db"]);
        for line in ["ksplint check --fail-on warning", "ksp rekey", "ksp decrypt -i", "ksp encrypt"] {
            ann.run(line).success();
        }
        assert!(!ann.read("nested.json").contains("true") && !ann.read("app.ini").contains("password"));
        assert_eq!(ann.temporary_files(), 0);
    }
}

#[test]
fn a_comment_that_sops_kept_encrypted_stays_encrypted() {
    let Some(ann) = with_sops("age") else { return };
    encrypt(
        &ann,
        "--encrypted-regex ^stringData$ a.yaml",
        format!("# public\n{}", secret("a", &["# was hunter2", "a: b"])),
    );
    encrypt(&ann, "a.env", "# was hunter2\nA=b\n");
    assert_says(&ann.run("ksp import").success().stderr, &["a.yaml: 1 comment", "a.env: 1 comment"]);
    ann.run("ksp rekey").success();
    assert_says(&ann.read("a.yaml"), &["# public"]);
    for text in ["a.yaml", "a.env"].map(|name| ann.read(name)) {
        let stored = text.split("# encrypted: ").nth(1).unwrap().lines().next().unwrap();
        assert!(!text.contains("hunter2") && BASE64_STANDARD.decode(stored).is_ok());
        assert_eq!(ann.pipe("ksp decrypt -", stored).success().stdout, "# was hunter2");
    }
}

#[test]
fn the_rules_become_entries_and_lost_recipients_are_named() {
    let Some(ann) = with_sops("age") else { return };
    encrypt(&ann, "prod/a.sops.yaml", secret("a", &["a: b"]));
    let rules = format!(
        "creation_rules:\n- path_regex: ^prod/.*\\.sops\\.yaml$\n  age: {}\n  kms: arn:aws:kms:example\n",
        recipient()
    );
    ann.write(".sops.yaml", rules);
    ann.write(".ksp.yaml", "namespace: shop # kept\n");
    assert_says(&ann.run("ksp import").success().stderr, &["arn:aws:kms:example has no counterpart", "metadata.name"]);
    let entry = format!("  - paths: [\"prod/**/*.sops.yaml\"]\n    recipients:\n      - {}\n", recipient());
    assert_eq!(ann.read(".ksp.yaml"), format!("namespace: shop # kept\nsecrets:\n{entry}"));
}

#[test]
fn one_file_that_cannot_move_stops_all() {
    let Some(ann) = with_sops("age") else { return };
    encrypt(&ann, "good/a.yaml", secret("a", &["a: b"]));
    encrypt(&ann, "map/a.yaml", config_map("a") + "data: {a: b}\n");
    encrypt(&ann, "apps/a.yaml", secret("a", &["a: b"]));
    let spec = "spec: {path: ./apps, decryption: {provider: sops}}";
    ann.write(
        "flux.yaml",
        format!("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: shop}}\n{spec}\n"),
    );
    ann.write("install.yaml", ann.read("flux.yaml").replace(spec, "spec: {sourceRef: {kind: OCIRepository}}"));
    ann.write("patch.yaml", ann.read("flux.yaml").replace("path: ./apps, ", ""));
    ann.folder.commit();
    for (arguments, cause) in [
        ("", "Flux decrypts apps/a.yaml"),
        ("good map", "ksp decrypts only Secrets"),
        (
            "good --keys age1ql3z7hjy54pw3hyww5ayyfg7zqgvc7w3j2elw8zmrj2kg5sfn9aqmcac8p",
            "a key of one of the recipients",
        ),
    ] {
        assert_says(&ann.run(&format!("ksp import {arguments}")).exits(2).stderr, &[cause]);
        assert_eq!(ann.run("git status --porcelain").stdout, "");
    }
    assert_says(&ann.colleague().run("ksp import good").exits(2).stderr, &["sops cannot decrypt good/a.yaml"]);
    ann.run("ksp import good").success();
}
