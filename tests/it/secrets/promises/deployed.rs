//! Encrypting never changes what is deployed.

use std::collections::BTreeMap;

use super::MARKED_GENERATOR;
use crate::secrets::{Teammate, assert_says, secret};
use crate::support::have;

#[test]
fn a_key_that_an_overlay_drops_stays_dropped() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_key();
    ann.write("base/kustomization.yaml", "resources: [db.yaml]\n");
    ann.write("base/db.yaml", secret("db", &["user: app", "admin: root"]));
    ann.write("dev/kustomization.yaml", "resources: [../base]\npatches: [{path: drop.yaml}]\n");
    ann.write("dev/drop.yaml", secret("db", &["admin: null"]));
    assert_says(&ann.run("ksp encrypt base").exits(2).stderr, &["what dev deploys", "get back the key `admin`"]);
    ann.run("ksp encrypt").success();
    assert_eq!(ann.values("dev"), ["user=app"]);

    // The same patch, written once the base is encrypted.
    ann.write("dev/drop.yaml", secret("db", &["admin: null"]));
    ann.write("dev/kustomization.yaml", ann.read("dev/kustomization.yaml") + "namePrefix: dev-\n");
    assert_says(&super::refusal_to_render(&ann, "dev"), &["`admin` would stay"]);
    ann.run("ksp encrypt dev").success();
    assert_eq!(ann.values("dev"), ["user=app"]);
}

#[test]
fn a_value_that_would_be_read_differently_is_refused() {
    let ann = Teammate::with_key();
    ann.write("app/kustomization.yaml", MARKED_GENERATOR);
    ann.write("app/mail.env", format!("BIG={}\nAFTER=needed\n", "x".repeat(50_000)));
    assert_says(&ann.run("ksp encrypt app").exits(2).stderr, &["mail.env:1", "64 KiB"]);
    ann.write("a.yaml", secret("a", &["pem: |", "  one", "  two"]).replace('\n', "\r\r\n"));
    assert_says(&ann.run("ksp encrypt a.yaml").exits(2).stderr, &["two carriage returns"]);
}

/// Writes a base and an overlay that set, replace, drop and copy the keys `a` to `c` in the ways that kustomize has.
fn write_overlay(ann: &Teammate, folder: &str, random: &mut fastrand::Rng) {
    let (mut random_key, mut random) = (random.fork(), random.fork());
    let mut key = move || random_key.choice(["a", "b", "c"]).unwrap();
    let write = |name: &str, text: String| ann.write(format!("{folder}/{name}"), text);
    let block = |section: &str, lines: &[&str]| secret("s", lines).replace("stringData", section);
    let is_generated = random.bool();
    if is_generated {
        write(
            "base/kustomization.yaml",
            "secretGenerator:\n- name: s\n  literals: [a=YQ11]\n  envs: [b.env]\n  files: [c]\n".into(),
        );
        write("base/b.env", "b=\"two\" # words\n".into());
        write("base/c", "line\r\n\n".into());
    } else {
        write("base/kustomization.yaml", "resources: [s.yaml]\n".into());
        write("base/s.yaml", block(random.choice(["data", "stringData"]).unwrap(), &["a: YQ11", "b: Yg22", "c: Yw33"]));
    }
    let section = random.choice(["data", "stringData"]).unwrap();
    let step = match random.usize(..7) {
        0..=2 => {
            let value = random.choice(["null", "bmV3"]).unwrap();
            write("dev/patch.yaml", block(section, &[&format!("{}: {value}", key())]));
            "patches: [{path: patch.yaml}]".into()
        }
        3 => {
            let patch = block(section, &[&format!("{}: {}", key(), random.choice(["null", "bmV3"]).unwrap())]);
            format!("patches: [{{patch: {patch:?}}}]")
        }
        4 => format!(
            "patches: [{{target: {{kind: Secret}}, patch: '[{{\"op\": \"remove\", \"path\": \"/{section}/{}\"}}]'}}]",
            key()
        ),
        5 => format!(
            "secretGenerator: [{{name: s, behavior: {}, literals: [{}=new]}}]",
            random.choice(["merge", "replace"]).unwrap(),
            key()
        ),
        _ => format!(
            "configMapGenerator: [{{name: m, literals: [x=y]}}]\n\
             replacements: [{{source: {{kind: Secret, fieldPath: {section}.{}}}, targets: [{{select: {{kind: ConfigMap}}, fieldPaths: [data.x]}}]}}]",
            key()
        ),
    };
    write("dev/kustomization.yaml", format!("resources: [../base]\n{step}\n"));
}

/// Each object's values, as a server would store them.
fn deployed(ann: &Teammate, folder: &str) -> Option<Vec<BTreeMap<String, Vec<u8>>>> {
    let output = Some(ann.run(&format!("ksp render --no-check {folder}/dev"))).filter(|output| output.status == 0)?;
    let values = |object: &ksp::Document| {
        let is_secret = object.kind() == "Secret";
        let mut values =
            if is_secret { crate::secrets::teammate::data_of(&object.root().to_json()) } else { BTreeMap::new() };
        let texts = object.root().get(if is_secret { "stringData" } else { "data" }).entries();
        values.extend(texts.map(|(key, value)| (key.to_owned(), value.str().into())));
        values
    };
    Some(ksp::Document::parse(&output.stdout).unwrap().iter().map(values).collect())
}

#[test]
fn every_overlay_renders_the_same_or_encrypting_is_refused() {
    if !have(&["kubectl"]) {
        return;
    }
    let (mut random, mut encrypted, mut refused) = (fastrand::Rng::with_seed(12), 0, 0);
    for round in 0..40 {
        let ann = Teammate::with_age_key();
        ann.write(".ksp.yaml", "{}");
        write_overlay(&ann, "app", &mut random);
        let Some(before) = deployed(&ann, "app") else { continue };
        let part = random.choice(["app", "app", "app/base"]).unwrap();
        let output = ann.run(&format!("ksp encrypt {part} --keys age.txt"));
        if output.status == 0 {
            encrypted += 1;
        } else {
            refused += 1;
            assert_says(&output.stderr, &["encrypting would change what app/dev deploys"]);
        }
        assert_eq!(deployed(&ann, "app"), Some(before), "round {round}: {}", ann.read("app/dev/kustomization.yaml"));
    }
    assert!(encrypted >= 10 && refused >= 5, "{encrypted} encrypted and {refused} refused");
}
