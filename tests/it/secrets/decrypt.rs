//! `ksp gpg decrypt` and `ksp gpg get`.

use super::{Teammate, assert_says, masked, secret};

#[test]
fn decrypting_prints_unless_asked_to_write() {
    let ann = Teammate::with_key();
    let plain = secret("a", &["pin: \"004217\" # quoted", "pem: | # block", "  one\n", "    two", "word: \"no\""]);
    let encrypted = ann.write_encrypted("a.yaml", &plain);
    let expected = plain.replace("stringData", "  annotations:\n    ksp/inject: done\nstringData");
    assert_eq!(ann.run("ksp gpg decrypt a.yaml").success().stdout, expected);
    assert_eq!(ann.read("a.yaml"), encrypted);

    ann.write_encrypted("b.yaml", secret("b", &["a: b"]).trim_end());
    assert_eq!(ksp::Document::parse(&ann.run("ksp gpg decrypt").success().stdout).unwrap().len(), 2);

    assert_eq!(ann.run("ksp gpg decrypt -i").success().stdout, "");
    assert_eq!(ann.read("a.yaml"), expected);
    ann.run("ksp gpg encrypt").success();
    assert_eq!(masked(&ann.read("a.yaml")), masked(&encrypted));
}

#[test]
fn a_value_that_the_file_cannot_hold_is_refused_and_can_be_got() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: b"]));
    let nested = ann.gpg_encrypt("--armor", "inner");
    for (file, empty, value, cause) in [
        ("a.env", Some(""), &b"two\nlines"[..], "line break"),
        ("a.json", Some("{}"), b"\xFF\0", "binary"),
        ("a.yaml", None, nested.as_bytes(), "an encrypted message itself"),
    ] {
        empty.iter().for_each(|empty| ann.write(file, empty));
        ann.pipe(&format!("ksp gpg set {file} key"), value).success();
        assert_says(&ann.run(&format!("ksp gpg decrypt -i {file}")).exits(2).stderr, &[file, "`key`", cause]);
        assert_eq!(ann.run(&format!("ksp gpg get {file} key")).success().bytes, value);
    }
    assert_says(&ann.run("ksp gpg get a.yaml other").exits(2).stderr, &["`other`"]);
}

#[test]
fn one_file_that_cannot_be_read_stops_all() {
    let ann = Teammate::with_key();
    let encrypted = ann.write_encrypted("a.yaml", secret("a", &["a: b"]));
    let bob = ann.colleague();
    bob.make_key("bob", "future-default", "");
    ann.write("b.yaml", secret("b", &["a: b"]));
    ann.run("ksp gpg encrypt b.yaml --keys bob.asc").success();
    for line in ["ksp gpg decrypt", "ksp gpg decrypt -i", "ksp gpg rekey"] {
        let failure = ann.run(line).exits(2);
        assert_says(&failure.stderr, &["b.yaml:8", &bob.fingerprints("bob")[1][24..]]);
        assert_eq!((failure.stdout.as_str(), &ann.read("a.yaml")), ("", &encrypted));
    }
}
