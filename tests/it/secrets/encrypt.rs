//! `ksp gpg encrypt`: what it changes, what it refuses, and how it writes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{Teammate, assert_says, fixture, marked, masked, secret};
use crate::support::run;

const HEAD: &str = "apiVersion: v1\nkind: Secret\n";

#[test]
fn comments_and_layout_stay() {
    let ann = Teammate::with_key();
    let plain = String::from_utf8(fixture("reported/layout.yaml")).unwrap();
    let encrypted = ann.write_encrypted("secret.yaml", &plain);
    let expected = (plain.replace("stringData:", "data:").replace("invoicer", "X").replace("'example-only'", "X"))
        .replace("billing}\n", "billing}\n  annotations:\n    ksp/inject: gpg\n");
    assert_eq!(masked(&encrypted), expected);
    assert_eq!(ann.values("secret.yaml"), ["password=example-only", "user=invoicer"]);
    assert_eq!(ann.write_encrypted("secret.yaml", &encrypted), encrypted, "a second run changes nothing");
}

#[test]
fn values_that_look_like_numbers_are_kept_or_refused() {
    let ann = Teammate::with_key();
    ann.write_encrypted("strings.yaml", fixture("reported/strings.yaml"));
    assert_eq!(ann.values("strings.yaml"), ["account=700_113", "answer=no", "expires=2031-03-09", "pin=004217"]);

    ann.write("numbers.yaml", fixture("reported/numbers.yaml"));
    let refusal = ann.run("ksp gpg encrypt numbers.yaml").exits(2).stderr;
    assert_says(&refusal, &["numbers.yaml:6", "`account`", "`pin`", "`release`", "quotes"]);
    assert!(!refusal.contains("4217") && !refusal.contains("2191"));
    assert_eq!(ann.read("numbers.yaml").as_bytes(), fixture("reported/numbers.yaml"));
}

#[test]
fn each_layout_changes_only_where_it_must() {
    let ann = Teammate::with_key();
    for (plain, expected) in [
        // The two sections become one, and comments go with their lines.
        (
            "metadata: {name: a}\nstringData: # text\n    # about b\n    b: |  # pem\n      x\n\n      y\ndata:\n  a: YQ==\n\ntype: Opaque",
            "metadata: {name: a, annotations: {ksp/inject: gpg}}\n# text\ndata:\n  a: X\n  # about b\n  b: X  # pem\n\ntype: Opaque",
        ),
        // No copy stays: not an overridden value, an anchor, or kubectl's annotation.
        (
            "metadata:\n    name: a\n    annotations:\n        kubectl.kubernetes.io/last-applied-configuration: |\n            {\"a\": \"new\"}\n\
             data:\n    a: b2xk\nstringData:\n    a: &shared new\n    b: *shared\n",
            "metadata:\n    name: a\n    annotations:\n        ksp/inject: gpg\ndata:\n    a: X\n    b: X\n",
        ),
        (
            "metadata:\n  annotations: {}\n  name: a\ndata: {a: YQ==}\nstringData: {b: \"b\",\n  c: c}\n",
            "metadata:\n  annotations: {ksp/inject: gpg}\n  name: a\ndata: {a: X, b: X, c: X}\n",
        ),
        // In a patch, a null removes its key.
        (
            "metadata:\n  name: a\n  annotations:\n    ksp/inject: done\ndata:\n  gone: null\n  a: \"\"\n",
            "metadata:\n  name: a\n  annotations:\n    ksp/inject: gpg\ndata:\n  gone: null\n  a: X\n",
        ),
    ] {
        assert_eq!(masked(&ann.write_encrypted("a.yaml", format!("{HEAD}{plain}"))), format!("{HEAD}{expected}"));
    }
    let json = "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Secret\",\n\t\"metadata\": {\n\t\t\"name\": \"a\"\n\t},\n\t\"stringData\": {\"a\": \"b\"}\n}";
    let expected = json.replace("\"a\"\n", "\"a\",\n\t\t\"annotations\": {\"ksp/inject\": \"gpg\"}\n");
    assert_eq!(
        masked(&ann.write_encrypted("a.json", json)),
        expected.replace("stringD", "d").replace("\"b\"", "\"X\"")
    );
}

#[test]
fn what_would_leave_plaintext_behind_is_refused() {
    let ann = Teammate::with_key();
    for (rest, cause) in [
        ("metadata: {name: a}\nstringData:\n  a: hunter2\n  a: other\n", "already set on line 5"),
        ("metadata: {name: a, labels: {b: &p hunter2}}\nstringData: {a: *p}\n", "anchor elsewhere"),
        ("metadata: {name: a, labels: {b: &p hunter2}}\nstringData: {a: *p, c: &p other}\n", "anchor elsewhere"),
        ("stringData: {a: &p hunter2}\nmetadata: {name: a, labels: {b: *p}}\n", "without anchors"),
        ("metadata: {name: a}\nstringData:\n  <<: {a: hunter2}\n", "anchor elsewhere"),
        ("metadata: {name: a}\nstringdata: {a: hunter2}\n", "no field `stringdata`"),
        ("metadata:\n  name: a\n  stringData: {a: hunter2}\n", "`stringData` has no place"),
        ("metadata:\n  name: a\n  labels:\n    stringData: {a: hunter2}\n", "`stringData` has no place"),
        ("metadata: {name: a}\ndata: {a: hunter2}\n", "is not base64"),
        ("metadata: {name: a}\nstringData:\n  a: {{hunter2\n", "if it is a template"),
        ("metadata: {name: a}\nstringData: hunter2\n", "must be a map"),
        ("metadata: {name: a}\nstringData:\n  a: 'hunter2\n", "quote"),
    ] {
        ann.write("a.yaml", format!("{HEAD}{rest}"));
        let refusal = ann.run("ksp gpg encrypt").exits(2).stderr;
        assert_says(&refusal, &["a.yaml:", cause]);
        assert!(!refusal.contains("hunter2"), "{refusal}");
        assert_eq!(ann.read("a.yaml"), format!("{HEAD}{rest}"));
    }
    for (right, wrong) in [("Secret", "secret"), ("v1", "core/v1")] {
        ann.write("a.yaml", secret("a", &["a: hunter2"]).replace(right, wrong));
        assert_says(&ann.run("ksp gpg encrypt").exits(2).stderr, &["a.yaml:1", "write `kind: Secret`"]);
    }
    ann.write("a.yaml", secret("a", &["a: correct-horse # was correct-horse"]));
    assert_says(&ann.run("ksp gpg encrypt").exits(2).stderr, &["a.yaml:", "still holds the value of `a`"]);
}

#[test]
fn a_walk_touches_only_secrets_and_the_files_that_the_configuration_names() {
    let ann = Teammate::with_key();
    let others = [
        ("prod/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b}\n".to_owned()),
        ("prod/package.json", "{\"name\": \"a\"}".into()),
        ("prod/settings.env", "A=b\n".into()),
        ("prod/broken.yaml", "a: [".into()),
        ("prod/sops.yaml", secret("b", &["a: ENC[AES256_GCM,data:x]"]) + "sops: {mac: x}\n"),
        ("chart/Chart.yaml", "name: chart\n".into()),
        ("chart/templates/secret.yaml", secret("c", &["a: \"{{ .Values.a }}\""])),
    ];
    others.iter().for_each(|(name, text)| ann.write(name, text));
    ann.write(".ksp.yaml", "secrets:\n- paths: ['**', 'prod/*.secret.env']\n  recipients: [key.asc]\n");
    ann.write("prod/db.secret.env", "A=b\n");
    ann.write("prod/mixed.yaml", format!("{}---\n{}", others[0].1, secret("a", &["a: b"])));
    assert_says(&ann.run("ksp gpg encrypt .").success().stderr, &["2 values in 2 files", "sops.yaml"]);
    others.iter().for_each(|(name, text)| assert_eq!(&ann.read(name), text));
    assert_eq!(masked(&ann.read("prod/db.secret.env")), "A=X\n");
    assert!(ann.read("prod/mixed.yaml").starts_with(&others[0].1));
    assert_says(&ann.run("ksp gpg encrypt prod/map.yaml").exits(2).stderr, &["no Secret"]);
    assert_says(&ann.run("ksp gpg encrypt prod/sops.yaml").exits(2).stderr, &["sops"]);
    assert_says(&ann.run("ksp gpg encrypt missing.yaml").exits(2).stderr, &["missing.yaml"]);
}

#[test]
fn modes_and_links_stay_and_one_bad_file_stops_all() {
    let ann = Teammate::with_key();
    let (plain, path) = (secret("a", &["a: b"]), |name| ann.folder.path(name));
    ann.write("real/a.yaml", &plain);
    fs::set_permissions(path("real/a.yaml"), fs::Permissions::from_mode(0o440)).unwrap();
    symlink("real/a.yaml", path("link.yaml")).unwrap();
    ann.write("z.yaml", marked("z", "a", &ann.gpg_encrypt("", "x")[..140]));
    assert_says(&ann.run("ksp gpg encrypt").exits(2).stderr, &["z.yaml:8", "cut short"]);
    assert_eq!(ann.read("real/a.yaml"), plain);

    ann.run("ksp gpg encrypt link.yaml real").success();
    assert!(path("link.yaml").is_symlink());
    assert_eq!(fs::metadata(path("real/a.yaml")).unwrap().permissions().mode() & 0o777, 0o440);
    assert_eq!(ann.values("real"), ["a=b"]);
}

#[test]
fn a_write_that_fails_leaves_every_file_as_it_was() {
    let ann = Teammate::with_key();
    let files = [
        ("out/a.yaml", secret("a", &["a: b"])),
        ("out/b.yaml", secret("b", &[&format!("a: {}", "x".repeat(300_000))])),
    ];
    files.iter().for_each(|(name, text)| ann.write(name, text));
    // A limit on the size of files makes a write fail as a full disk does.
    let script = format!("ulimit -f 200; exec '{}' gpg encrypt out", env!("CARGO_BIN_EXE_ksp"));
    let failure = run(ann.command("sh -c").arg(script), "").exits(2);
    assert_says(&failure.stderr, &["out/b.yaml", "no file was changed"]);
    files.iter().for_each(|(name, text)| assert_eq!(&ann.read(name), text));
    assert_eq!(fs::read_dir(ann.folder.path("out")).unwrap().count(), 2);
}

#[test]
fn files_keep_the_way_they_were_saved() {
    let ann = Teammate::with_key();
    let plain = secret("a", &["# café", "a: |", "  né", "  e", "b: ü"]).trim_end().replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, start) in [(format!("\u{feff}{plain}").into_bytes(), &b"\xEF\xBB\xBFa"[..]), (utf16, b"\xFF\xFEa\0")] {
        ann.write("ünï [1].yaml", bytes);
        ann.run("ksp gpg encrypt").success();
        let saved = fs::read(ann.folder.path("ünï [1].yaml")).unwrap();
        let count = |wanted| saved.iter().filter(|&&byte| byte == wanted).count();
        assert!(saved.starts_with(start) && count(b'\r') == count(b'\n') && !saved.ends_with(b"\n"));
        assert_eq!(ann.values("."), ["a=né\ne\n", "b=ü"]);
    }
    ann.write("latin.env", b"A=caf\xE9\n");
    assert_says(&ann.run("ksp gpg encrypt latin.env").exits(2).stderr, &["latin.env:1", "UTF-8"]);
}

#[test]
fn what_a_shell_would_take_off_an_env_value_is_pointed_out() {
    let ann = Teammate::with_key();
    ann.write("a.env", "A='a'\nB=b # note\nC=c \nD= d\nE=e e\n");
    let warnings = ann.run("ksp gpg encrypt a.env").success().stderr;
    assert_says(&warnings, &["`A`", "`B`", "`C`", "`D`"]);
    assert!(!warnings.contains("`E`"), "{warnings}");
    assert_eq!(ann.run("ksp gpg get a.env C").stdout, "c ");
}

#[test]
fn standard_input_goes_to_standard_output() {
    let ann = Teammate::with_key();
    for plain in [secret("a", &["a: b"]).as_str(), "A=b\n", "{\"a\": \"b\"}"] {
        let encrypted = ann.pipe("ksp gpg encrypt - --keys key.asc", plain).success().stdout;
        assert!(masked(&encrypted).contains('X'));
        let decrypted = ann.pipe("ksp gpg decrypt -", encrypted).success().stdout;
        assert_eq!(decrypted.replace("  annotations:\n    ksp/inject: done\n", ""), plain);
    }
}
