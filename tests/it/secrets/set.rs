//! `ksp gpg set`.

use super::{Teammate, assert_says, masked, secret};
use crate::support::{have, run};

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
    for mistake in ["key hunter2", "key=hunter2"] {
        assert!(!outsider.run(&format!("ksp gpg set a.yaml {mistake}")).exits(2).stderr.contains("hunter2"));
    }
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
    assert_eq!(ann.run("ksp get a.yaml k --secret prod/db").success().stdout, "v");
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

/// Runs a shell command on a terminal, and types each further argument once a prompt has turned the echo off.
const TERMINAL: &str = r#"
import os, pty, select, sys, termios
child, terminal = pty.fork()
if not child:
    os.execvp("sh", ["sh", "-c", sys.argv[1]])
answers, screen, answered = sys.argv[2:], b"", 0
while True:
    try:
        if select.select([terminal], [], [], 0.02)[0]:
            screen += os.read(terminal, 4096) or os.read(-1, 0)
    except OSError:
        break
    is_hidden = not termios.tcgetattr(terminal)[3] & termios.ECHO
    if answers and is_hidden and screen[answered:].endswith(b": "):
        answered = len(screen)
        os.write(terminal, answers.pop(0).encode() + b"\n")
sys.stdout.buffer.write(screen)
"#;

#[test]
fn on_a_terminal_values_and_passphrases_are_asked_for_and_not_shown() {
    if !have(&["python3"]) {
        return;
    }
    let ann = Teammate::new();
    ann.make_key("ann", "future-default", "--pinentry-mode loopback --passphrase=open-sesame");
    ann.run("gpgconf --reload gpg-agent").success();
    ann.write("a.env", "");
    let ksp = env!("CARGO_BIN_EXE_ksp");
    let script = format!("'{ksp}' gpg set a.env A --keys ann.asc && '{ksp}' gpg get a.env A | cat >got");
    let answers = ["hunter2", "hunter2", "open-sesame"];
    let screen = run(ann.command("python3 -c").args([TERMINAL, &script]).args(answers), "").success().stdout;
    assert_says(&screen, &["Value of A: ", "Passphrase for "]);
    assert!(answers.iter().all(|answer| !screen.contains(answer)), "{screen}");
    assert_eq!(ann.read("got"), "hunter2");
}
