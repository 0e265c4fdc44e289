//! Encrypted Secrets: `ksp render`, `ksp diff`, `ksp gpg`, and the checks that need no key.

mod age;
mod checks;
mod cluster;
mod decrypt;
mod diff;
mod edit;
mod encrypt;
mod formats;
mod import;
mod keys;
mod layouts;
mod limits;
mod places;
mod planted;
mod promises;
mod render;
mod set;
mod teammate;

pub use teammate::Teammate;

/// A Secret manifest with these lines under `stringData`.
fn secret(name: &str, values: &[&str]) -> String {
    let values: String = values.iter().map(|line| format!("  {line}\n")).collect();
    format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\nstringData:\n{values}")
}

/// A Secret manifest that is marked `gpg`, with one value in `data` as it is given.
fn marked(name: &str, key: &str, stored: &str) -> String {
    let metadata = format!("metadata:\n  name: {name}\n  annotations:\n    ksp/inject: gpg\n");
    format!("apiVersion: v1\nkind: Secret\n{metadata}data:\n  {key}: {stored}\n")
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(crate::support::project("tests/fixtures/secrets").join(name)).unwrap()
}

/// A file's text with `X` for each value that ksp has encrypted.
fn masked(text: &str) -> String {
    regex::Regex::new("(w|YWdl)[A-Za-z0-9+/]{150,}=*").unwrap().replace_all(text, "X").into_owned()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
