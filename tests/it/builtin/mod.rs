//! The rules for built-in kinds, against the verdicts of a real API server.

mod applying;
mod catalog;
mod messages;
mod plugins;
mod releases;
mod updates;

use crate::support::{Folder, Output, replay};

/// Checks `new.yaml`, over `old.yaml` if there is one.
fn check(new: &str, old: Option<&str>, flags: &str) -> Output {
    let folder = Folder::with(&[("new.yaml", new), ("old.yaml", old.unwrap_or_default())]);
    let state = if old.is_some() { "--state old.yaml" } else { "" };
    folder.run(&format!("ksplint check new.yaml --format json {state} {flags}"))
}

/// One key of each finding.
fn column(output: &Output, key: &str) -> Vec<String> {
    output.json()["findings"].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn creates_get_the_recorded_verdicts() {
    replay("builtin");
}

#[test]
fn updates_get_the_recorded_verdicts() {
    replay("update");
}

#[test]
fn pod_security_gets_the_recorded_verdicts() {
    replay("podsecurity");
}

#[test]
fn rare_kinds_and_corners_get_the_recorded_verdicts() {
    replay("corners");
}

#[test]
fn mutants_get_the_recorded_verdicts() {
    replay("mutants");
}

#[test]
fn each_release_gets_its_own_recorded_verdicts() {
    replay("releases");
}
