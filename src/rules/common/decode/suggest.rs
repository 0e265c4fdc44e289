//! What was meant by a field that does not exist: another spelling, another depth, or another release.

use super::faults::UNKNOWN_FIELD;
use super::misindented::{self, could_hold};
use crate::document::{Node, quoted};
use crate::finding::{Edit, Finding};
use crate::rules::kit::Context;
use crate::schema::builtin::Struct;

/// A word may differ from what it is taken for by one edit for each three letters, up to this many.
const MOST_EDITS: usize = 3;
/// Up to this many known fields are listed when none is close.
const MOST_LISTED: usize = 8;

/// The one of `known` that `word` is most likely a slip for.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    ranked(word, known).map(|(_, name)| name)
}

/// The closest name with its number of edits, where case, `-`, `_` and blanks do not count.
fn ranked<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(usize, &'a str)> {
    let plain = |name: &str| name.replace(|c: char| matches!(c, '-' | '_') || c.is_whitespace(), "").to_lowercase();
    let word = plain(word);
    let allowed = (word.len() / 3).clamp(1, MOST_EDITS);
    let candidates = known
        .into_iter()
        .map(|name| (plain(name), name))
        .filter(|(name, _)| name.len().abs_diff(word.len()) <= allowed);
    candidates
        .map(|(plain, name)| (strsim::osa_distance(&word, &plain), name))
        .filter(|(edits, _)| *edits <= allowed)
        .min()
}

/// Reports the field `node`, whose map knows only the names in `known`.
pub(crate) fn unknown_field<'a>(cx: &mut Context, node: Node, known: impl IntoIterator<Item = &'a str>) {
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    match closest(node.key(), known.iter().copied()) {
        Some(meant) => misspelled(cx, node, meant, known.iter().copied()),
        None if (1..=MOST_LISTED).contains(&known.len()) => {
            report(cx, node, format!("the fields here are `{}`", known.join("`, `")));
        }
        // Server-side apply takes an object without fields for a map. The server then prunes it without a word.
        None if known.is_empty() && cx.request.manner.is_server_side() => {
            report(cx, node, "remove it: the server drops it".into()).warning();
        }
        None => {
            report(cx, node, "remove it, or check its indentation".into());
        }
    }
}

fn report<'a>(cx: &'a mut Context, node: Node, help: String) -> &'a mut Finding {
    let message = match node.parent().map(Node::path).filter(|path| !path.is_root()) {
        Some(parent) => format!("`{parent}` has no field {}", quoted(node.key())),
        None => format!("{} has no field {}", cx.request.kind, quoted(node.key())),
    };
    cx.report(&UNKNOWN_FIELD, node, message).on_key().help(help)
}

fn misspelled<'a>(cx: &mut Context, node: Node, meant: &str, known: impl Iterator<Item = &'a str>) {
    let has_odd_blank = node.key().contains(|c: char| c.is_whitespace() && c != ' ');
    let help = if has_odd_blank {
        "indent with plain spaces: this line has other blanks".into()
    } else {
        format!("did you mean `{meant}`?")
    };
    let (finding, rename) = (report(cx, node, help), Edit::Rename(meant.to_owned()));
    // A CRD may have two fields that differ only in case.
    if known.filter(|name| name.eq_ignore_ascii_case(node.key())).eq([meant]) {
        finding.safe_fix(rename);
    } else if !has_odd_blank {
        finding.unsafe_fix(rename);
    }
    cx.unreadable.extend(node.parent().filter(|map| map.find(meant).is_none()).map(|map| map.path().join(meant)));
}

/// `ancestors` ends with the struct that `node` stands in.
#[cold]
pub(super) fn unknown_builtin_field(cx: &mut Context, node: Node, ancestors: &[(Node, &'static Struct)]) {
    let Some(&(_, shape)) = ancestors.last() else { return };
    let version = cx.cluster.version();
    if let Some(field) = shape.field(node.key()) {
        let when = match field.releases.first > version.minor() {
            true => format!("came with Kubernetes 1.{}", field.releases.first),
            false => format!("was last in Kubernetes 1.{}", field.releases.last),
        };
        report(cx, node, format!("it {when}, and this check is for {version}: see `--kubernetes-version`"));
        return;
    }
    let fields = shape.fields().iter().filter(|field| field.releases.contains(version));
    let slip =
        ranked(node.key(), fields.clone().filter(|field| could_hold(field.of(), node)).map(|field| field.name()));
    if let Some((0..=1, meant)) = slip {
        return misspelled(cx, node, meant, fields.map(|field| field.name()));
    }
    match misindented::find(node, ancestors, version) {
        Some(home) => {
            report(cx, node, format!("it belongs {}: check its indentation", home.place()))
                .unsafe_fix(Edit::Move(home.path.clone()));
            cx.unreadable.push(home.path.join(node.key()));
        }
        None => unknown_field(cx, node, fields.map(|field| field.name())),
    }
}
