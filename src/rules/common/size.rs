//! How large an object may be.

use super::metadata::ANNOTATIONS_LIMIT;
use crate::document::Document;
use crate::finding::{Scaffold, rules};
use crate::request::Manner;
use crate::rules::kit::Context;

const KIB: usize = 1024;
const REQUEST_LIMIT: usize = 3 * 1024 * KIB;

rules! {
    /// The API server reads at most 3 MiB of a request. Above 256 KiB the finding is a warning: plain `kubectl apply`
    /// keeps a copy of the object in an annotation, which cannot hold more, so it needs `--server-side`.
    SIZE = Error "object/size" at Decode in Scaffold::FILE,
    bad: "",
    good: "";
}

pub(crate) fn check(cx: &mut Context, object: &Document) {
    // JSON is hardly twice as long as its YAML, so nearly no object has to be measured.
    if object.root().span().is_some_and(|span| span.range().len() < ANNOTATIONS_LIMIT / 2) {
        return;
    }
    let size = serde_json::to_vec(&object.root()).map_or(0, |json| json.len());
    let (kibibytes, root) = (size / KIB, object.root());
    if size > REQUEST_LIMIT {
        cx.report(&SIZE, root, format!("this object is {kibibytes} KiB as JSON, and the server reads only 3 MiB"))
            .help("split it");
    } else if size > ANNOTATIONS_LIMIT && cx.request.manner == Manner::ClientSide {
        let message = format!("this object is {kibibytes} KiB as JSON, too large for a client-side `kubectl apply`");
        cx.report(&SIZE, root, message).warning().help("apply it with `--server-side`");
    }
}
