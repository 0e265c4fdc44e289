//! `ksp gpg edit`, with shell scripts for editors.

use super::{Teammate, assert_says, masked, secret};
use crate::support::Output;

/// Edits `file` with a script, in which `change EXPRESSION` runs sed on the temporary copy.
fn edit(who: &Teammate, file: &str, script: &str) -> Output {
    let change = "copy=$1\nchange() { text=$(sed \"$1\" \"$copy\"); printf '%s\\n' \"$text\" >\"$copy\"; }";
    who.write("editor", format!("{change}\n{script}\n"));
    let output = who.run_with("EDITOR", "sh editor", &format!("ksp gpg edit {file}"));
    assert_eq!(who.temporary_files(), 0, "the copy is gone");
    output
}

#[test]
fn only_what_changed_is_encrypted_again() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["kept: one # note", "changed: two", "removed: three"]));
    ann.pipe("ksp gpg set a.yaml binary", b"\xFF").success();
    let before = ann.read("a.yaml");
    edit(&ann, "a.yaml", "ls -ld \"$1\" \"${1%/*}\" >modes; cp \"$1\" seen").success();
    assert_eq!(ann.read("a.yaml"), before);
    assert_says(&masked(&ann.read("seen")), &["stringData:\n  kept: one # note\n", "binary: X"]);
    assert_says(&ann.read("modes"), &["drwx------", "-rw-------"]);

    edit(&ann, "a.yaml", "change 's/two/new/; s/removed: three/added: four/'").success();
    let after = ann.read("a.yaml");
    let new_lines: Vec<String> = after.lines().filter(|line| !before.contains(line)).map(masked).collect();
    assert_eq!(new_lines, ["  changed: X", "  added: X"]);
    assert_eq!(ann.values("a.yaml"), ["added=four", "binary=\u{fffd}", "changed=new", "kept=one"]);

    let before = ann.write_encrypted("a.env", "A=one\nB=two\n");
    edit(&ann, "a.env", "change s/two/new/").success();
    assert_eq!(ann.read("a.env").lines().next(), before.lines().next());
    assert_eq!(ann.run("ksp gpg decrypt a.env").stdout, "A=one\nB=new\n");
}

#[test]
fn a_mistake_reopens_the_editor_on_the_edit() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: one", "b: two"]));
    let script = "if grep -q oops \"$1\"; then change 's/.oops/004217/'\n\
                  elif grep -q 004217 \"$1\"; then change 's/004217/\"&\"/'\n\
                  else change 's/one/new/; s/two/[oops/'; fi";
    assert_says(&edit(&ann, "a.yaml", script).success().stderr, &["not closed", "quotes"]);
    assert_eq!(ann.values("a.yaml"), ["a=new", "b=004217"]);
}

#[test]
fn an_edit_that_is_given_up_changes_nothing() {
    let ann = Teammate::with_key();
    let before = ann.write_encrypted("a.yaml", secret("a", &["a: hunter2"]));
    for (script, cause) in [
        ("change s/hunter2/new/; exit 1", "editor"),
        ("change 's/: hunter2/: [hunter2/'", "not closed"),
        (": >\"$1\"", "empty"),
        // Without a `kind` the values would be written back in plain.
        ("change 's/kind: Secret/kind: Secrte/'", "no longer a Secret"),
        ("change 's/^  a: /  # a: /'", "a.yaml:8: this comment holds a value"),
        ("change /^stringData/d", "`a` has no place in `metadata`"),
        ("kill -TERM $PPID; exec sleep 30", "interrupted"),
    ] {
        let failure = edit(&ann, "a.yaml", script).exits(2).stderr;
        assert!(failure.contains(cause) && !failure.contains("hunter2"), "{failure}");
        assert_eq!(ann.read("a.yaml"), before);
    }
}

#[test]
fn a_value_that_an_edit_copies_elsewhere_is_refused() {
    let ann = Teammate::with_key();
    let before = ann.write_encrypted("a.yaml", secret("a", &["a: correct-horse", "b: x"]));
    for (script, key) in
        [("s/correct-horse/new # was &/", "`a`"), ("s/b: x/b: battery-staple # is battery-staple/", "`b`")]
    {
        assert_says(&edit(&ann, "a.yaml", &format!("change '{script}'")).exits(2).stderr, &["holds the value of", key]);
        assert_eq!(ann.read("a.yaml"), before);
    }
}

#[test]
fn a_value_that_is_itself_a_message_survives_a_new_name() {
    let ann = Teammate::with_key();
    let nested = ann.gpg_encrypt("", "inner");
    ann.write_encrypted("a.yaml", secret("a", &["a: b"]));
    ann.pipe("ksp gpg set a.yaml old", &nested).success();
    edit(&ann, "a.yaml", "change s/old:/new:/").success();
    assert_eq!(ann.run("ksp gpg get a.yaml new").success().stdout, nested);

    let decrypted = ann.run("ksp gpg decrypt a.yaml").success().stdout;
    for command in ["encrypt", "decrypt", "rekey"] {
        assert_says(
            &ann.pipe(&format!("ksp gpg {command} - --filename a.yaml"), &decrypted).exits(2).stderr,
            &["`new`", "marked `done`"],
        );
    }
}

#[test]
fn an_edit_is_kept_when_the_file_changed_meanwhile() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: one"]));
    let failure = edit(&ann, "a.yaml", "change s/one/new/; echo '# theirs' >>a.yaml").exits(2).stderr;
    assert!(ann.read("a.yaml").ends_with("# theirs\n"));
    let kept = regex::Regex::new(r"a\.yaml\.\w+\.edit").unwrap().find(&failure).expect(&failure).as_str();
    assert_eq!(ann.run(&format!("ksp gpg get {kept} a")).success().stdout, "new");
}
