//! One known plaintext goes through every command, format and failure, and shows only where it is asked for.

use super::{Teammate, marked, secret};
use crate::support::{Output, have};

const PLANTED: &str = "planted-plaintext";
/// Its base64, less the end, which depends on what follows.
const ENCODED: &str = "cGxhbnRlZC1wbGFpbnRl";
const FORMATS: [&str; 6] = ["pretty", "short", "json", "sarif", "github", "junit"];

fn shows(text: &str) -> bool {
    text.contains(PLANTED) || text.contains(ENCODED)
}

#[track_caller]
fn hidden(line: &str, output: Output) -> i32 {
    assert!(!shows(&output.stdout) && !shows(&output.stderr), "{line}:\n{}{}", output.stdout, output.stderr);
    output.status
}

#[test]
fn a_planted_value_shows_only_where_it_is_asked_for() {
    if !have(&["gpg"]) {
        return;
    }
    let ann = Teammate::with_key();
    let stranger = ann.colleague();
    let value = format!("password: {PLANTED}");
    let sealed = ann.write_encrypted("good/a.yaml", secret("a", &[&value]));
    ann.write("old/a.yaml", secret("a", &[&format!("{value}-old"), &format!("gone: {PLANTED}")]));
    let ciphertext = ann.gpg_encrypt("", PLANTED);
    let faulty = [
        ("invalid", marked("A", "password", &ciphertext)),
        ("typed", marked("a", ".dockerconfigjson", &ciphertext) + "type: kubernetes.io/dockerconfigjson\n"),
        ("cut", marked("a", "password", &ciphertext[..ciphertext.len() / 8 * 4])),
        ("unencrypted", marked("a", "password", PLANTED)),
        ("broken", format!("{sealed}stringData:\n  other: {PLANTED}: x\n")),
        ("misspelled", format!("{sealed}stringdata:\n  {value}\n")),
    ];

    for (name, text) in &faulty {
        ann.write(format!("{name}/a.yaml"), text);
        for format in FORMATS {
            let (check, render) =
                (format!("ksplint check {name} --format {format}"), format!("ksp render {name} --format {format}"));
            hidden(&check, ann.run(&check));
            assert_ne!(hidden(&render, ann.run(&render)), 0, "{render}");
        }
        for command in [
            "diff --state old",
            "gpg encrypt",
            "gpg rekey",
            "serve webhook --bind 127.0.0.1 --cert-dir nowhere --state",
        ] {
            let line = format!("ksp {command} {name}");
            hidden(&line, ann.run(&line));
        }
    }
    for line in [
        "ksp render good",
        "ksp gpg decrypt good",
        "ksp gpg get good/a.yaml password",
        "ksp diff good --state old",
        "ksp gpg rekey good",
    ] {
        assert_eq!(hidden(line, stranger.run(line)), 2, "{line}");
    }
    for (line, status) in [
        ("ksplint check good --state old", 0),
        ("ksplint check old", 1),
        ("ksp diff good --state old", 1),
        ("ksp diff good --state old --format json-patch", 2),
        ("ksp diff good --state old --format merge-patch", 2),
        ("ksp gpg rekey good", 0),
    ] {
        assert_eq!(hidden(line, ann.run(line)), status, "{line}");
    }
    assert_eq!(hidden("set", ann.pipe("ksp gpg set good/a.yaml other", PLANTED)), 0);
    assert_eq!(hidden("set", ann.pipe("ksp gpg set good/a.yaml bad/key", PLANTED)), 2);
    assert_eq!(hidden("edit", ann.run_with("VISUAL", "false", "ksp gpg edit good/a.yaml")), 2);
    assert!(!shows(&ann.read("good/a.yaml")) && ann.temporary_files() == 0);

    for line in [
        "ksp render good",
        "ksp render good -o json",
        "ksp gpg decrypt good",
        "ksp gpg get good/a.yaml password",
        "ksp diff good --state old --show-values",
        "ksp diff good --state old --show-values --format json-patch",
    ] {
        let output = ann.run(line);
        assert!(shows(&output.stdout) && !shows(&output.stderr), "{line}: {}", output.stderr);
    }
}
