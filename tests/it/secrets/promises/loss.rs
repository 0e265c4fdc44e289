//! Nothing is lost by surprise.

use super::MARKED_GENERATOR;
use crate::secrets::{Teammate, assert_says, secret};
use crate::support::have;

#[test]
fn a_pipe_that_fails_erases_no_value() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: good"]));
    for nothing in ["", "\n"] {
        assert_says(&ann.pipe("ksp set a.yaml a", nothing).exits(2).stderr, &["--allow-empty"]);
    }
    assert_eq!(ann.values("a.yaml"), ["a=good"]);
    ann.run("ksp set a.yaml a --allow-empty").success();
    assert_eq!(ann.values("a.yaml"), ["a="]);
}

#[test]
fn diff_follows_a_generated_name_across_its_hash() {
    if !have(&["kubectl", "git"]) {
        return;
    }
    let ann = Teammate::with_key();
    ann.write("kustomization.yaml", MARKED_GENERATOR);
    ann.write_encrypted("mail.env", "USER=u\nPASS=p\n");
    ann.folder.commit();
    ann.run("ksp rekey").success();
    assert_eq!(ann.run("ksp diff --since HEAD").success().stdout, "");
    ann.pipe("ksp set mail.env PASS", "new").success();
    let shown = ann.run("ksp diff --since HEAD").exits(1).stdout;
    assert!(shown.contains("~ PASS") && !shown.contains("USER"), "{shown}");
}
