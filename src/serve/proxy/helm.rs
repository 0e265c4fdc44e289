//! Looking into the record of a release, which Helm stores before it applies anything.
//!
//! The record keeps the manifests as they were rendered, so a marked Secret stays encrypted there. Any other
//! ciphertext would be refused half way through the release. Refusing the record leaves the cluster untouched.

use std::io::Read;
use std::sync::Arc;

use flate2::read::GzDecoder;
use serde_json::Value as Json;

use super::ciphertext::Stray;
use crate::document::{Node, decode_base64};
use crate::yaml;

/// A record has 1 MiB at most, and manifests do not shrink this much.
const LARGEST_RELEASE: u64 = 64 << 20;

/// `secret` may be any Secret.
pub(super) fn stray_in_release(secret: &Json) -> Option<Stray> {
    let release = release(secret)?;
    let hooks = release["hooks"].as_array().into_iter().flatten();
    let mut manifests = std::iter::once(&release).chain(hooks).filter_map(|part| part["manifest"].as_str());
    manifests.find_map(|text| yaml::documents(&Arc::new(text.to_owned())).find_map(|object| stray(object.root())))
}

/// It is JSON in gzip, in base64 once more than a Secret's value always is.
fn release(secret: &Json) -> Option<Json> {
    let value = decode_base64(secret["data"]["release"].as_str()?)?;
    let compressed = decode_base64(str::from_utf8(&value).ok()?)?;
    let mut text = Vec::new();
    GzDecoder::new(compressed.as_slice()).take(LARGEST_RELEASE).read_to_end(&mut text).ok()?;
    serde_json::from_slice(&text).ok()
}

fn stray(object: Node<'_>) -> Option<Stray> {
    let kind = object.get("kind").str();
    if kind.ends_with("List") && object.get("items").is_list() {
        return object.get("items").items().find_map(stray);
    }
    let found = Stray::in_object(object)?;
    let place = format!("{} of the release's {kind} {}", found.place, object.dig("metadata.name").str());
    Some(Stray { place, ..found })
}
