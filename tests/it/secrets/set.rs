//! `ksp gpg set`.

use super::{Teammate, assert_says, masked, secret};

#[test]
fn a_value_is_set_by_someone_who_can_read_none() {
    let ann = Teammate::with_key();
    let before = ann.write_encrypted("a.yaml", secret("a", &["kept: one", "replaced: two # note"]));
    let outsider = ann.colleague();
    outsider.pipe("ksp gpg set a.yaml replaced", "004217").success();
    assert_says(&outsider.pipe("ksp gpg set a.yaml 1.new", "three\n").success().stderr, &["line break"]);
    let after = ann.read("a.yaml");
    assert_eq!(masked(&after), masked(&before) + "  \"1.new\": X\n");
    assert!(after.lines().take(8).eq(before.lines().take(8)));
    assert_eq!(ann.values("a.yaml"), ["1.new=three\n", "kept=one", "replaced=004217"]);
    assert_says(&outsider.pipe("ksp gpg set a.yaml a/b", "x").exits(2).stderr, &["`a/b`"]);
}

#[test]
fn the_secret_must_be_named_when_there_are_several() {
    let ann = Teammate::with_key();
    let empty = |name: &str| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: db, namespace: {name}}}\n");
    ann.write("a.yaml", [secret("web", &["a: b"]), empty("dev"), empty("prod")].join("---\n"));
    for choice in ["", "--secret db", "--secret other"] {
        assert_says(&ann.pipe(&format!("ksp gpg set a.yaml k {choice}"), "v").exits(2).stderr, &["web", "prod/db"]);
    }
    ann.pipe("ksp gpg set a.yaml k --secret prod/db", "v").success();
    assert!(ann.read("a.yaml").starts_with(&[secret("web", &["a: b"]), empty("dev")].join("---\n")));
    assert_eq!(ann.rendered("a.yaml")[2]["k"], b"v");
}

#[test]
fn without_a_configuration_a_file_keeps_its_recipients() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: b"]));
    ann.write(".ksp.yaml", "{}");
    ann.pipe("ksp gpg set a.yaml c", "d").success();
    assert_eq!(ann.values("a.yaml"), ["a=b", "c=d"]);
    assert_says(&ann.colleague().pipe("ksp gpg set a.yaml e", "f").exits(2).stderr, &["--keys"]);
}

#[test]
fn changes_to_different_keys_merge_in_git() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: old", "b: old", "c: old"]));
    ann.folder.commit();
    for (checkout, key) in [("git checkout -qb theirs", "a"), ("git checkout -q main", "c")] {
        ann.run(checkout).success();
        ann.pipe(&format!("ksp gpg set a.yaml {key}"), "new").success();
        ann.folder.commit();
    }
    ann.run("git -c user.name=test -c user.email=test@example.test merge --no-edit theirs").success();
    assert_eq!(ann.values("a.yaml"), ["a=new", "b=old", "c=new"]);
}
