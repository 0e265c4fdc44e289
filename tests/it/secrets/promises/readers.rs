//! Only a path's recipients can read it.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::findings;
use crate::secrets::{Teammate, assert_says, fixture, marked, secret};

/// Ann reads `prod`, and Bob all the rest.
fn ann_and_bob() -> (Teammate, Teammate) {
    let ann = Teammate::with_key();
    let bob = ann.colleague();
    bob.make_key("bob", "future-default", "");
    ann.write(
        ".ksp.yaml",
        "secrets:\n- {paths: ['prod/**'], recipients: [key.asc]}\n- {paths: ['**'], recipients: [bob.asc]}\n",
    );
    (ann, bob)
}

fn reads(who: &Teammate, file: &str) -> bool {
    who.run(&format!("ksp get {file} a")).status == 0
}

#[test]
fn recipients_come_from_the_real_path_and_nothing_else() {
    let (ann, bob) = ann_and_bob();
    let plain = secret("db", &["a: b"]);
    ann.write("dev/keep", "");
    ann.write("prod/.ksp.yaml", "kubernetes-version: '1.34'\n");
    std::os::unix::fs::symlink("../prod/db.yaml", ann.folder.path("dev/db.yaml")).unwrap();
    for line in ["ksp encrypt", "ksp encrypt dev/db.yaml", "ksp set dev/db.yaml c --generate"] {
        ann.write("prod/db.yaml", &plain);
        ann.run_with("KSP_GPG_KEYS", "bob.asc", line).success();
        assert!(reads(&ann, "prod/db.yaml") && !reads(&bob, "prod/db.yaml"), "{line}");
        assert_eq!(findings(&ann, "dev"), [""; 0]);
    }
    assert_says(&ann.pipe("ksp encrypt -", &plain).exits(2).stderr, &["--filename"]);
    ann.write("prod/db.yaml", ann.pipe("ksp encrypt - --filename prod/db.yaml", &plain).success().stdout);
    assert!(reads(&ann, "prod/db.yaml") && !reads(&bob, "prod/db.yaml"));
    ann.run("ksp rekey prod --keys bob.asc").success();
    assert!(reads(&bob, "prod/db.yaml"), "--keys wins");
}

#[test]
fn an_extra_reader_is_an_error() {
    let (ann, _bob) = ann_and_bob();
    ann.write("prod/a.yaml", secret("a", &["a: b"]));
    ann.run("ksp encrypt prod --keys key.asc,bob.asc").success();
    let with_passphrase = ann.gpg_encrypt("--symmetric --pinentry-mode loopback --passphrase x --s2k-count 65536", "b");
    ann.write("prod/b.yaml", marked("b", "a", &with_passphrase));
    assert_eq!(
        findings(&ann, "prod"),
        ["prod/a.yaml:8 error secret/recipients", "prod/b.yaml:8 error secret/recipients"]
    );
    ann.run("ksp rekey prod").success();
    assert_eq!(findings(&ann, "prod"), [""; 0]);
}

#[test]
fn rekey_succeeds_only_if_nobody_else_can_read_anything() {
    let (ann, bob) = ann_and_bob();
    ann.write("prod/db-secret.yaml", secret("a", &["a: b"]));
    ann.run("ksp encrypt prod --keys key.asc,bob.asc").success();
    ann.folder.commit();
    ann.write(".gitignore", "*secret*\n");
    ann.run("ksp rekey prod").success();
    assert!(!reads(&bob, "prod/db-secret.yaml"), "git does not ignore a file that it tracks");

    let only_bobs = bob.pipe("gpg --encrypt --recipient bob@example.test", "x").success().bytes;
    let armor = bob.pipe("gpg --encrypt --armor --recipient bob@example.test", "x").success().bytes;
    for (name, content) in [
        ("values.yaml", format!("password: {}\n", BASE64_STANDARD.encode(&only_bobs)).into_bytes()),
        ("backup.gpg", only_bobs),
        ("notes.md", armor),
        ("plain.yaml", secret("plain", &["a: b"]).into_bytes()),
    ] {
        ann.write(format!("prod/{name}"), content);
        assert_says(&ann.run("ksp rekey prod").exits(1).stderr, &[name]);
        std::fs::remove_file(ann.folder.path("prod").join(name)).unwrap();
    }

    ann.write("stage/a.yaml", ann.read("prod/db-secret.yaml"));
    ann.write(".ksp.yaml", "secrets:\n- {paths: ['prod/**'], recipients: [key.asc]}\n");
    assert_says(&ann.run("ksp rekey").exits(2).stderr, &["stage/a.yaml", "no entry"]);
}

#[test]
fn subkeys_are_chosen_as_gnupg_chooses_them() {
    let ann = Teammate::new();
    ann.make_key("ann", "future-default default 20d", "");
    let add = format!("--batch --passphrase= --quick-add-key {} cv25519 encr never", ann.fingerprints("ann")[0]);
    ann.run(&format!("gpg --faked-system-time {} {add}", in_days(10))).success();
    ann.export("ann");
    ann.write("a.env", "A=b\n");
    let said = ann.run("ksp encrypt a.env --keys ann.asc").success().stderr;
    assert_says(&said, &[&ann.fingerprints("ann")[1][24..], "expires within 20 days"]);

    let backup = Teammate::with_key();
    backup.write("a.env", "A=b\n");
    backup.write("owner.asc", fixture("additional-subkey.public.asc"));
    backup.run("ksp encrypt a.env --keys owner.asc").success();
    assert_eq!(backup.run("ksp get a.env A").success().stdout, "b");
}

fn in_days(days: u64) -> String {
    (std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + days * 24 * 60 * 60).to_string()
}
