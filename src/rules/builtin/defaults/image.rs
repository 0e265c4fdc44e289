//! Image references, which the server reads only to choose a pull policy.

use crate::rules::kit::syntax::is_digits;

/// An image cannot be named like the id of one.
const IMAGE_ID_LENGTH: usize = 64;
const LONGEST_PATH: usize = 255;

/// An image that can move, being `latest` or untagged, is pulled every time. One that does not parse is not.
pub(super) fn pull_policy(image: &str) -> &'static str {
    let (rest, digest) = image.split_once('@').map_or((image, None), |(rest, digest)| (rest, Some(digest)));
    let tagged = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((rest, None), |(name, tag)| (name, Some(tag)));
    let can_move = matches!((tag, digest), (Some("latest"), _) | (None, None));
    if can_move && is_name(name) && digest.is_none_or(is_digest) && !is_hex(image, IMAGE_ID_LENGTH) {
        "Always"
    } else {
        "IfNotPresent"
    }
}

fn is_name(name: &str) -> bool {
    let path = name.split_once('/').filter(|(first, _)| is_registry(first)).map_or(name, |(_, path)| path);
    path.len() <= LONGEST_PATH && path.split('/').all(is_path_step)
}

fn is_registry(text: &str) -> bool {
    let with_port = text.rsplit_once(':').filter(|(_, port)| is_digits(port));
    let host = with_port.map_or(text, |(host, _)| host);
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    host.split('.').all(is_label) || host.starts_with('[') && host.ends_with(']')
}

/// Runs of lower-case letters and digits, joined by a dot, one or two underscores, or dashes.
fn is_path_step(step: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_joint = |joint: &str| matches!(joint, "." | "_" | "__") || joint.bytes().all(|byte| byte == b'-');
    step.starts_with(is_plain) && step.ends_with(is_plain) && step.split(is_plain).all(is_joint)
}

fn is_digest(digest: &str) -> bool {
    [("sha256:", 64), ("sha384:", 96), ("sha512:", 128)]
        .iter()
        .any(|(algorithm, length)| digest.strip_prefix(algorithm).is_some_and(|hash| is_hex(hash, *length)))
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
