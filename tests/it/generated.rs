//! Files that the binaries write about themselves. `UPDATE=1 cargo test generated` writes them anew.

use crate::support::{Folder, project};

fn assert_current(path: &str, command: &str) {
    let fresh = Folder::with(&[]).run(command).success().stdout;
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(project(path), &fresh).unwrap();
    }
    let is_current = std::fs::read_to_string(project(path)).is_ok_and(|committed| committed == fresh);
    assert!(is_current, "{path} is stale: run `UPDATE=1 cargo test generated`");
}

#[test]
fn the_rules_page_is_current() {
    assert_current("docs/rules.md", "ksplint explain --markdown");
}

#[test]
fn the_completions_are_current() {
    for program in ["ksplint"].into_iter().chain(cfg!(feature = "ksp").then_some("ksp")) {
        for (shell, file) in
            [("bash", format!("{program}.bash")), ("zsh", format!("_{program}")), ("fish", format!("{program}.fish"))]
        {
            assert_current(&format!("completions/{file}"), &format!("{program} completions {shell}"));
        }
    }
}

#[test]
fn explain_shows_one_rule_or_lists_all() {
    let folder = Folder::with(&[]);
    assert!(folder.run("ksplint explain").success().stdout.lines().any(|line| line.starts_with("pod/port-range")));
    assert!(folder.run("ksplint explain schema/type").success().stdout.contains("value: \"yes\""));
    assert!(folder.run("ksplint explain schema/typo").exits(2).stderr.contains("did you mean `schema/type`?"));
}
