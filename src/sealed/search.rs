//! Finding ciphertext wherever it stands: as a whole value or inside a longer one, bare or under layers of base64.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::framing::{Flaw, Reader, Scheme};
use super::marker::{ALLOW_CIPHERTEXT, INJECT, LAST_APPLIED, SECTIONS, names_an_injector};
use super::message::Message;
use super::{age, openpgp, packets, sops};
use crate::document::Node;

/// Of base64, as around the `auth` of a `.dockerconfigjson` in `data` that was made of a stored value.
const MOST_LAYERS: usize = 4;
/// Every whole message is longer, and tools wrap base64 at this many digits or more.
const SHORTEST: usize = 60;

/// Something encrypted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ciphertext {
    /// An OpenPGP message or an age file.
    Ours {
        /// Who can open it, unless it is damaged.
        readers: Result<Vec<Reader>, Flaw>,
        /// It stands in armor, which ksp reads and other programs write.
        is_armored: bool,
    },
    Sops,
}

/// A field of an object that holds ciphertext.
pub(crate) struct Found<'a> {
    pub node: Node<'a>,
    pub ciphertext: Ciphertext,
}

/// The ciphertext that a cluster would store if it got `object`, which may be of any kind, or a patch.
///
/// Left out are the values of a Secret that names an injector, kubectl's copy of the manifest, and an object that
/// has [`ALLOW_CIPHERTEXT`]. sops's comes first, since sops wraps its own key in messages like ours.
pub(crate) fn stray_ciphertext(object: Node<'_>) -> Option<Found<'_>> {
    let annotations = object.get("metadata").get("annotations");
    let is_secret = object.get("kind").str() == "Secret" && !object.get("apiVersion").str().contains('/');
    let has_none = || object.document().long_strings(SHORTEST).all(|text| ciphertexts(text.as_bytes()).is_empty());
    if annotations.get(ALLOW_CIPHERTEXT).str() == "true" || !is_secret && has_none() {
        return None;
    }
    let is_sealed = is_secret && names_an_injector(annotations.get(INJECT).str());
    let mut found = Vec::new();
    for field in object.children() {
        match (is_secret && SECTIONS.contains(&field.key()), is_sealed) {
            (true, true) => {}
            // A Secret's value is known for a message even if very little of it is left.
            (true, false) => collect(field, 0, &mut found),
            (false, _) => collect(field, SHORTEST, &mut found),
        }
    }
    let first = found.iter().position(|each| each.ciphertext == Ciphertext::Sops).unwrap_or(0);
    found.into_iter().nth(first)
}

fn collect<'a>(node: Node<'a>, shortest: usize, found: &mut Vec<Found<'a>>) {
    node.visit_strings(shortest, &mut |node| {
        if node.key() != LAST_APPLIED {
            let text = node.str().as_bytes();
            let inside = ciphertexts(text).into_iter().next().map(|(_, ciphertext)| ciphertext);
            let stump = || whole(text).filter(|_| shortest == 0);
            found.extend(inside.or_else(stump).map(|ciphertext| Found { node, ciphertext }));
        }
    });
}

/// All ciphertext in some bytes of any format, each with the offset where it, or the base64 around it, begins. Of
/// what sops has encrypted, only the first value is given.
pub(crate) fn ciphertexts(bytes: &[u8]) -> Vec<(usize, Ciphertext)> {
    search(bytes, MOST_LAYERS)
}

fn search(bytes: &[u8], layers_left: usize) -> Vec<(usize, Ciphertext)> {
    if let Some(at) = sops::find(bytes) {
        return vec![(at, Ciphertext::Sops)];
    }
    let mut found = binary_messages(bytes);
    for run in base64_runs(bytes).filter(|_| layers_left > 0) {
        let is_armored = is_in_armor(&bytes[..run.start]);
        let inside = in_base64(&run.digits, layers_left - 1).into_iter().map(|ciphertext| match ciphertext {
            Ciphertext::Ours { readers, .. } if is_armored => Ciphertext::Ours { readers, is_armored },
            other => other,
        });
        found.extend(inside.map(|ciphertext| (run.start, ciphertext)));
    }
    found
}

fn in_base64(digits: &[u8], layers_left: usize) -> Vec<Ciphertext> {
    // Text that joins the ciphertext, such as the path of a URL, may be made of base64's digits too.
    let decoded = (0..4).map(|skipped| packets::leading_base64(&digits[skipped..]).bytes);
    let inside = decoded.flat_map(|bytes| search(&bytes, layers_left)).map(|(_, ciphertext)| ciphertext);
    let inside: Vec<Ciphertext> = inside.collect();
    if inside.is_empty() { Vec::from_iter(whole(digits)) } else { inside }
}

fn whole(stored: &[u8]) -> Option<Ciphertext> {
    let readers = Message::read(stored).map(|message| message.recipients);
    (readers != Err(Flaw::Plain)).then_some(Ciphertext::Ours { readers, is_armored: false })
}

fn binary_messages(bytes: &[u8]) -> Vec<(usize, Ciphertext)> {
    let mut found = Vec::new();
    let mut read_all = |scheme: Scheme, starts: &mut dyn Iterator<Item = usize>| {
        let mut covered = 0;
        for at in starts {
            if at < covered {
                continue;
            }
            let framing = scheme.read(&bytes[at..]);
            covered = match &framing {
                Ok(framing) => at + framing.end.unwrap_or(framing.data_start),
                // Its end is not known, and trying each of its packets in turn would take quadratic time.
                Err(_) => bytes.len(),
            };
            let readers = framing.map(|framing| framing.readers);
            if readers != Err(Flaw::Plain) {
                found.push((at, Ciphertext::Ours { readers, is_armored: false }));
            }
        }
    };
    read_all(Scheme::Gpg, &mut openpgp::starts(bytes));
    static AGE: LazyLock<Finder> = LazyLock::new(|| Finder::new(age::START));
    read_all(Scheme::Age, &mut AGE.find_iter(bytes));
    found
}

/// Whether base64 that follows `before` is the body of an armored message.
fn is_in_armor(before: &[u8]) -> bool {
    /// Room for the opening line, a header or two, and their indentation.
    const REACH: usize = 200;
    let near = &before[before.len().saturating_sub(REACH)..];
    memchr::memmem::rfind(near, b"-----BEGIN ") > memchr::memmem::rfind(near, b"-----END ")
}

/// A stretch of base64, without its line breaks and escapes.
struct Run {
    start: usize,
    digits: Vec<u8>,
}

/// The runs that are long enough to hold ciphertext.
fn base64_runs(text: &[u8]) -> impl Iterator<Item = Run> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at + SHORTEST <= text.len() {
            // Prose is passed over many bytes at a time.
            let may_be_in_a_run =
                |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'%' | b'\\');
            if let Some(other) = text[at..at + SHORTEST].iter().rposition(|byte| !may_be_in_a_run(byte)) {
                at += other + 1;
                continue;
            }
            let start = at;
            let length = std::iter::from_fn(|| next_digit(text, &mut at)).count();
            if length >= SHORTEST {
                at = start;
                return Some(Run { start, digits: wrapped_digits(text, &mut at) });
            }
            at += 1;
        }
        None
    })
}

/// The digits from `at` on. They go on after a line break for as long as the lines are full.
fn wrapped_digits(text: &[u8], at: &mut usize) -> Vec<u8> {
    let mut digits = Vec::new();
    loop {
        let before = digits.len();
        digits.extend(std::iter::from_fn(|| next_digit(text, at)));
        let gap = match &text[*at..] {
            [b'\\', b'n', ..] => 2,
            rest @ [b'\r' | b'\n', ..] => rest.len() - rest.trim_ascii_start().len(),
            _ => 0,
        };
        if gap == 0 || digits.len() - before < SHORTEST {
            return digits;
        }
        *at += gap;
    }
}

/// Steps over one digit of base64, which may be escaped as in a URL or in JSON.
fn next_digit(text: &[u8], at: &mut usize) -> Option<u8> {
    let (digit, width) = match text[*at..] {
        [digit @ (b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/'), ..] => (digit, 1),
        [b'%', b'2', b'B' | b'b', ..] => (b'+', 3),
        [b'%', b'2', b'F' | b'f', ..] => (b'/', 3),
        [b'\\', b'/', ..] => (b'/', 2),
        _ => return None,
    };
    *at += width;
    Some(digit)
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde_json::json;

    use super::*;
    use crate::document::Document;

    const SOPS: &str = "ENC[AES256_GCM,data:cGSS,iv:DDgiCcrt6GQL9tonT2YfX8DR,tag:2XoH/MJuYEdmM4qRYnO/Sg==,type:str]";

    fn wrapped(bytes: impl AsRef<[u8]>) -> String {
        BASE64_STANDARD.encode(bytes)
    }

    fn stored_values() -> [String; 2] {
        let gpg = [&[0xC1, 94, 3, 1, 2, 3, 4, 5, 6, 7, 8, 18, 1, 7][..], &[0xFB; 82], &[0xD2, 60, 1], &[0xFF; 59]];
        let age = [&b"age-encryption.org/v1\n-> X25519 a\nb\n-> ksp 3 ann\n\n--- mac\n"[..], &[0xFB; 35]];
        [wrapped(gpg.concat()), wrapped(age.concat())]
    }

    fn in_lines(text: &str) -> String {
        text.as_bytes().chunks(70).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n  ")
    }

    #[test]
    fn a_message_is_found_with_its_readers_however_it_is_embedded() {
        for value in stored_values() {
            let readers = Ok(Message::read(value.as_bytes()).unwrap().recipients);
            let url = format!("postgres://app:{value}@db/app");
            for text in [
                value.clone(),
                format!("https://example.com/hook/{value}/more"),
                url.replace('+', "%2B").replace('/', "%2F"),
                in_lines(&wrapped(&url)),
                wrapped(format!(r#"{{"auth": "{}"}}"#, wrapped(format!("u:{value}")))),
                url,
            ] {
                let found: Vec<_> = ciphertexts(text.as_bytes()).into_iter().map(|(_, each)| each).collect();
                assert_eq!(found, [Ciphertext::Ours { readers: readers.clone(), is_armored: false }], "{text}");
            }
            let cut = ciphertexts(format!("a:{}@b", &value[..80]).as_bytes());
            assert_eq!(cut, [(2, Ciphertext::Ours { readers: Err(Flaw::CutShort), is_armored: false })]);
        }
    }

    #[test]
    fn random_bytes_and_prose_hold_none() {
        let mut random = fastrand::Rng::with_seed(1);
        let bytes: Vec<u8> = (0..300_000).map(|_| random.u8(..)).collect();
        assert_eq!(ciphertexts(wrapped(bytes).as_bytes()), []);
        let prose =
            "See age-encryption.org/v1. Values look like ENC[AES256_GCM,data:...] or -----BEGIN PGP MESSAGE-----";
        assert_eq!(ciphertexts(prose.as_bytes()), []);
    }

    #[test]
    fn only_what_nothing_will_decrypt_is_stray() {
        let [value, _] = stored_values();
        let field = |kind: &str, annotations: serde_json::Value, data: serde_json::Value| {
            let object =
                json!({"apiVersion": "v1", "kind": kind, "metadata": {"annotations": annotations}, "data": data});
            stray_ciphertext(Document::from_json(&object).root()).map(|found| found.node.key().to_owned())
        };
        assert_eq!(field("Secret", json!({INJECT: "gpg", LAST_APPLIED: value}), json!({"a": value})), None);
        assert_eq!(field("ConfigMap", json!({ALLOW_CIPHERTEXT: "true"}), json!({"a": value})), None);
        assert_eq!(field("Secret", json!({INJECT: "gpg", "note": value}), json!({})).unwrap(), "note");
        assert_eq!(field("Secret", json!({INJECT: "done"}), json!({"a": value[..24]})).unwrap(), "a");
        assert_eq!(field("ConfigMap", json!({INJECT: "gpg"}), json!({"a": value})).unwrap(), "a");
        assert_eq!(field("Secret", json!({}), json!({"a": value, "b": wrapped(SOPS)})).unwrap(), "b");
    }
}
