//! Every place where a secret lives, and the daily work on it.

use super::{Teammate, assert_says, masked, secret};
use crate::support::have;

const VALUES: &str = "# shop\nreplicas: 2\ndb:\n  host: db # public\n  password: \"004217\"\n  auth:\n    pin: 0x1F\n    tls: yes\n    \
                      none: null\n    pem: |\n      one\n      two\nusers:\n- {name: ann, password: a b}\n- name: bob\n  auth:\n  - x\n  - 1.50\n";

fn with_fields() -> Teammate {
    let ann = Teammate::with_age_key();
    ann.write(".ksp.yaml", "secrets:\n- paths: ['values.*']\n  fields: [password, auth]\n  recipients: [age.txt]\n");
    ann
}

#[test]
fn nested_values_keep_their_types_and_their_layout() {
    let ann = with_fields();
    ann.write("values.yaml", VALUES);
    assert_eq!(ann.run("ksplint check --format json").findings().len(), 7);
    ann.run("ksp encrypt").success();
    assert_says(
        &masked(&ann.read("values.yaml")),
        &["host: db # public\n  password: X\n", "pin: number:X\n    tls: bool:X\n", "- X\n  - number:X\n"],
    );
    ann.run("ksplint check --fail-on warning").success();
    ann.run("ksp rekey").success();
    assert_eq!(ann.run("ksp decrypt values.yaml").success().stdout, VALUES.replace("a b", "\"a b\""));

    let json = "{\"a\": {\"password\": \"b\", \"auth\": [1, true, \"c\"]}, \"d\": 1}\n";
    let encrypted = ann.write_encrypted("values.json", json);
    assert!(serde_json::from_str::<serde_json::Value>(&encrypted).is_ok(), "{encrypted}");
    assert_eq!(ann.run("ksp decrypt values.json").success().stdout, json);
}

/// A YAML value of any shape, as a block below a key at `indent`, or else on that key's line.
fn random_value(random: &mut fastrand::Rng, indent: usize) -> String {
    const SCALARS: [&str; 16] = [
        "plain words",
        "'no'",
        "no",
        "007",
        "'007'",
        "1e3",
        "-1.50",
        "null",
        "''",
        "2031-03-09",
        r#""a\n\n""#,
        r#""\t#\"é""#,
        "'number:1'",
        "{}",
        "[a, 1, {b: true}]",
        "x # remark",
    ];
    let margin = format!("\n{}", " ".repeat(indent + 2));
    match random.usize(..if indent < 6 { 6 } else { 4 }) {
        0..=2 => format!(" {}", random.choice(SCALARS).unwrap()),
        3 => format!(" {}{margin}one{margin}# two", random.choice(["|", "|-", ">"]).unwrap()),
        4 => {
            (0..random.usize(1..4)).map(|key| format!("{margin}k{key}:{}", random_value(random, indent + 2))).collect()
        }
        _ => (0..random.usize(1..4)).map(|_| format!("{margin}-{}", random_value(random, indent + 2))).collect(),
    }
}

#[test]
fn any_nested_file_comes_back_as_it_was() {
    let (ann, mut random) = (with_fields(), fastrand::Rng::with_seed(19));
    let data = |text: &str| ksp::Document::parse(text).unwrap()[0].root().to_json();
    let text = |_| format!("auth:{}\npublic:{}\n", random_value(&mut random, 0), random_value(&mut random, 0));
    let files: Vec<String> = (0..60).map(text).collect();
    (0..).zip(&files).for_each(|(index, text)| ann.write(format!("{index}/values.yaml"), text));
    for line in ["ksp encrypt", "ksplint check", "ksp rekey", "ksp decrypt -i"] {
        ann.run(line).success();
    }
    for (index, text) in (0..).zip(&files) {
        assert_eq!(data(&ann.read(&format!("{index}/values.yaml"))), data(text), "{text}");
    }
}

#[test]
fn a_nested_value_is_named_by_its_path() {
    let ann = with_fields();
    ann.write_encrypted("values.yaml", VALUES);
    assert_eq!(ann.run("ksp get values.yaml users.0.password").success().stdout, "a b");
    for (path, value) in [("db.auth.pin", "7"), ("db.password", "8"), ("mail.smtp.password", "new")] {
        ann.pipe(&format!("ksp set values.yaml {path}"), value).success();
    }
    ann.run("ksp unset values.yaml users.1.auth.0").success();
    ann.run_with("EDITOR", "sed -i.old s/yes/false/", "ksp edit values.yaml").success();
    let expected =
        ["pin: 7\n    tls: false\n", "password: \"8\"", "auth:\n  - 1.50\nmail:\n  smtp:\n    password: new\n"];
    assert_says(&ann.run("ksp decrypt values.yaml").success().stdout, &expected);
    let renamed = ann.run_with("EDITOR", "sed -i.old 's/password: new/pasword: new/'", "ksp edit values.yaml");
    assert_says(&renamed.exits(2).stderr, &["`mail.smtp.pasword`", "`fields`"]);

    ann.run("ksp set new/values.yaml db.password --generate").success();
    assert_eq!(masked(&ann.read("new/values.yaml")), "db:\n  password: X\n");
    ann.write("other.yaml", VALUES);
    assert_says(&ann.run("ksp encrypt other.yaml").exits(2).stderr, &["`fields`"]);
}

#[test]
fn a_generators_literals_and_files_are_reached() {
    if !have(&["kubectl"]) {
        return;
    }
    let ann = Teammate::with_age_key();
    let generator = "secretGenerator:\n- name: a\n  literals:\n  - a='quoted' # kept\n  - b=\n  files: [key=tls.key]\n  envs: [a.env]\n";
    ann.write("app/kustomization.yaml", generator);
    ann.write("app/tls.key", b"\xFF\0binary");
    ann.write("app/a.env", "c=d\n");
    ann.run("ksp encrypt app/tls.key").success();
    assert_says(&masked(&ann.read("app/kustomization.yaml")), &["- a=X # kept\n", "ksp/inject: age"]);
    assert_eq!(masked(&(ann.read("app/tls.key") + &ann.read("app/a.env"))), "X\nc=X\n");
    assert_eq!(ann.run("ksp get app/tls.key").success().bytes, b"\xFF\0binary");
    assert_eq!(ann.values("app"), ["a=quoted", "b=", "c=d", "key=\u{fffd}\0binary"]);

    for (key, value) in [("key", "pem\n"), ("c", "e"), ("new", "'f'")] {
        ann.pipe(&format!("ksp set app/kustomization.yaml {key}"), value).success();
    }
    ann.run("ksp unset app/kustomization.yaml b").success();
    ann.run_with("EDITOR", "sed -i.old s/pem/PEM/", "ksp edit app/tls.key").success();
    ann.run_with("EDITOR", "sed -i.old s/quoted/edited/", "ksp edit app/kustomization.yaml").success();
    for line in ["ksp rekey", "ksp decrypt -i", "ksp encrypt", "ksplint check --fail-on warning"] {
        ann.run(line).success();
    }
    assert_eq!(ann.values("app"), ["a=edited", "c=e", "key=PEM\n", "new='f'"]);
}

#[test]
fn a_named_file_in_no_format_is_one_value() {
    let ann = Teammate::with_age_key();
    ann.write(".ksp.yaml", "secrets:\n- {paths: ['*.key', 'app/**', 'common/**'], recipients: [age.txt]}\n");
    ann.write("app/kustomization.yaml", "secretGenerator:\n- {name: a, files: [../common/token]}\n");
    let files = [("a.key", &b"c2VjcmV0cw==\n"[..]), ("b.key", b"\xFF=\0"), ("common/token", b"a=b")];
    files.iter().for_each(|(name, content)| ann.write(name, content));
    ann.run("ksp encrypt").success();
    for (name, content) in files {
        assert_eq!(masked(&ann.read(name)), "X\n");
        assert_eq!(ann.run(&format!("ksp decrypt {name}")).success().bytes, content);
    }
}

#[test]
fn a_secret_is_made_changed_and_emptied_without_plaintext_on_disk() {
    let ann = Teammate::with_age_key();
    let said = ann.run("ksp set prod/db.yaml password --generate").success();
    let made = ann.run("ksp get prod/db.yaml password").success().stdout;
    assert!(made.len() == 32 && !(said.stdout + &said.stderr).contains(&made));
    let expected = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  annotations:\n    ksp/inject: age\ndata:\n  password: X\n";
    assert_eq!(masked(&ann.read("prod/db.yaml")), expected);
    ann.colleague().run("ksp unset prod/db.yaml password").success();
    assert_eq!(ann.read("prod/db.yaml"), expected.replace("\n  password: X", " {}"));
    assert_says(&ann.run("ksp unset prod/db.yaml password").exits(2).stderr, &["is not there"]);

    ann.run_with("EDITOR", "true", "ksp edit prod/new.yaml").success();
    assert!(!ann.folder.path("prod/new.yaml").exists());
    ann.write("editor", "echo '  a: b' >>\"$1\"");
    ann.run_with("EDITOR", "sh editor", "ksp edit prod/new.yaml --secret shop/mail").success();
    assert_says(&masked(&ann.read("prod/new.yaml")), &["name: mail\n  namespace: shop\n", "a: X"]);

    for (name, text, left) in
        [("a.env", "A=b\r\nC=d\r\n", "C=X\r\n"), ("a.json", "{\"A\": \"b\", \"C\": \"d\"}", "{\"C\": \"X\"}")]
    {
        ann.write_encrypted(name, text);
        ann.run(&format!("ksp unset {name} A")).success();
        assert_eq!(masked(&ann.read(name)), left);
    }
}

#[test]
fn a_merge_conflict_is_told_by_its_keys() {
    let ann = Teammate::with_age_key();
    let text = ann.write_encrypted("a.yaml", secret("a", &["user: a", "password: b"]));
    let line = text.lines().last().unwrap();
    ann.write("a.yaml", text.replace(line, &format!("<<<<<<< HEAD\n{line}\n=======\n{line}\n>>>>>>> theirs")));
    for command in ["encrypt", "decrypt", "edit", "rekey", "render"] {
        assert_says(
            &ann.run(&format!("ksp {command} a.yaml")).exits(2).stderr,
            &["a.yaml:9", "conflict here over `password`;"],
        );
    }
}

#[test]
fn an_export_loses_the_servers_own_fields() {
    let ann = Teammate::with_age_key();
    let fields = "  uid: 1-2\n  resourceVersion: '7'\n  creationTimestamp: '2031-03-09T00:00:00Z'\n  managedFields:\n  - manager: kubectl\n";
    let exported = secret("a", &["a: b"]).replace("  name:", &format!("{fields}  name:"));
    assert_eq!(
        masked(&ann.write_encrypted("a.yaml", exported)),
        masked(&ann.write_encrypted("b.yaml", secret("a", &["a: b"])))
    );
}
