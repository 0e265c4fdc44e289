//! Fetching a chart's archive with the user's helm.

use std::path::Path;
use std::process::Command;

use super::program::{check_address, output_of};
use crate::document::Document;
use crate::process::PrivateFolder;
use crate::pulled::Source;

/// The archive, and the chart's version. That is empty for a tag such as `latest`, which is meant to move.
pub(super) fn pull_chart(source: &Source) -> Result<(Vec<u8>, String), String> {
    check_address(&source.url, &["https", "http", "oci"])?;
    let folder = PrivateFolder::new().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let is_oci = source.url.starts_with("oci://");
    let is_named_tag = is_oci && source.version.trim_start_matches('v').starts_with(char::is_alphabetic);
    if is_oci {
        pull_from_registry(source, is_named_tag, folder.path())?;
    } else {
        pull_from_repository(source, folder.path())?;
    }
    let mut files = folder.path().read_dir().into_iter().flatten().flatten();
    let archive = files.next().ok_or("helm wrote no archive")?.path();
    // This also has helm refuse an archive that unpacks to too much, or to a path outside the chart.
    let metadata = helm(folder.path(), &["show", "chart", &archive.to_string_lossy()])?;
    let metadata = Document::parse(&String::from_utf8_lossy(&metadata)).map_err(|_| "its Chart.yaml does not parse")?;
    let version = metadata.first().filter(|_| !is_named_tag).map(|chart| chart.root().get("version").str());
    Ok((std::fs::read(&archive).map_err(|error| error.to_string())?, version.unwrap_or_default().to_owned()))
}

fn pull_from_registry(source: &Source, is_named_tag: bool, folder: &Path) -> Result<(), String> {
    let (address, version) = match source.version.as_str() {
        digest if digest.starts_with("sha256:") => (format!("{}@{digest}", source.url), ""),
        tag if is_named_tag => (format!("{}:{tag}", source.url), ""),
        version => (source.url.clone(), version),
    };
    // A tag cannot hold a `+`, so helm writes `_` there.
    let version = format!("--version={}", version.replace('_', "+"));
    let pulled = helm(folder, &["pull", &version, "--", &address]);
    let host = source.url["oci://".len()..].split([':', '/']).next();
    match pulled {
        // As for Docker, a registry on this machine may speak plain HTTP.
        Err(why) if matches!(host, Some("localhost" | "127.0.0.1")) && why.contains("HTTP response to HTTPS") => {
            helm(folder, &["pull", "--plain-http", &version, "--", &address]).map(drop)
        }
        pulled => pulled.map(drop),
    }
}

fn pull_from_repository(source: &Source, folder: &Path) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if !source.name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !source.name.chars().all(is_plain) {
        return Err("that is not the name of a chart".into());
    }
    let version = format!("--version={}", source.version);
    match added_as(&source.url, folder) {
        Some(alias) => {
            helm(folder, &["repo", "update", "--", &alias])?;
            helm(folder, &["pull", &version, "--", &format!("{alias}/{}", source.name)]).map(drop)
        }
        None => helm(folder, &["pull", &version, &format!("--repo={}", source.url), "--", &source.name]).map(drop),
    }
}

/// The name under which the user has added a repository. helm uses its credentials only when it is called by that.
fn added_as(url: &str, folder: &Path) -> Option<String> {
    let listed = helm(folder, &["repo", "list", "--output=json"]).ok()?;
    let repositories: Vec<serde_json::Value> = serde_json::from_slice(&listed).ok()?;
    let added = repositories.iter().find(|it| it["url"].as_str().is_some_and(|it| it.trim_end_matches('/') == url))?;
    added["name"].as_str().map(Into::into)
}

/// Runs where the tree's files cannot be taken for a chart.
fn helm(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    output_of(Command::new("helm").current_dir(folder).args(arguments), b"")
}
