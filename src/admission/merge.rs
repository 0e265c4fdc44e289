//! What applying makes of a manifest and the object that is there.

use crate::document::{Document, Node};
use crate::merge::three_way::{self, Collision};
use crate::merge::{Shape, server_side};
use crate::request::Manner;
use crate::rules::builtin::update;
use crate::rules::kit::Context;
use crate::schema::builtin::Kind;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The names under which the tools that apply a repository manage fields.
const MANAGERS: [&str; 5] = ["kubectl", "kustomize-controller", "helm", "helm-controller", "argocd-controller"];

/// Who has set which fields of the old object, each in the form of a manifest.
pub(super) struct Managers {
    /// What the last manifest named. This one removes what it leaves out of that.
    last_applied: Document,
    others: Vec<Document>,
}

impl Managers {
    /// Gives nothing if the old object does not say.
    pub fn of(cx: &Context) -> Option<Managers> {
        let old = cx.request.old_object?;
        let only = |last_applied| Some(Managers { last_applied, others: Vec::new() });
        if !update::is_stored(old) {
            return only(old.clone());
        }
        let metadata = old.root().get("metadata");
        let is_ours =
            |entry: &Node| entry.get("operation").str() == "Apply" && MANAGERS.contains(&entry.get("manager").str());
        let (ours, others): (Vec<Node>, _) = metadata.get("managedFields").items().partition(is_ours);
        let named_by = |entry: Node| Document::from_json(&server_side::named_by(entry.get("fieldsV1")));
        match (cx.request.manner, &ours[..]) {
            // The rest of the object is another tool's, whatever its name.
            (Manner::Partial, _) => only(Document::from_json(&serde_json::Value::Null)),
            (Manner::ServerSide, &[entry]) => {
                Some(Managers { last_applied: named_by(entry), others: others.into_iter().map(named_by).collect() })
            }
            _ => {
                let text = metadata.get("annotations").get(LAST_APPLIED).as_str()?;
                only(Document::from_json(&serde_json::from_str(text).ok()?))
            }
        }
    }
}

/// Turns the decoded manifest `object` into what `kubectl apply` asks the server to store over the defaulted `old`.
pub(super) fn client_side<'a>(
    cx: &mut Context<'a>,
    kind: &Kind,
    object: &mut Document,
    old: &mut Document,
    managers: Option<&Managers>,
) -> Vec<Collision<'a>> {
    let Some(written) = cx.request.object else { return Vec::new() };
    let last_applied = managers.map(|managers| &managers.last_applied);
    let collisions = three_way::apply(object, written, old, last_applied, kind.shape);
    collisions.iter().for_each(|collision| update::report_collision(cx, collision));
    // No stored Secret has `stringData`, so a null there removes nothing and sets nothing.
    if let Some(text) = object.root().find("stringData").and_then(Node::id) {
        object.retain(text, |entry| written.root().get("stringData").find(entry.key()).is_some_and(Node::is_set));
    }
    collisions
}

/// What server-side apply makes of `manifest` and the defaulted `old`. It is yet to be decoded.
pub(super) fn server_side(
    cx: &mut Context,
    manifest: &Document,
    old: &Document,
    managers: &Managers,
    shape: Shape,
) -> Document {
    let mut merged = manifest.working_copy();
    server_side::merge(&mut merged, old.root(), shape);
    let keepers: Vec<Node> = managers.others.iter().chain([manifest]).map(Document::root).collect();
    server_side::prune(&mut merged, managers.last_applied.root(), &keepers, shape);
    cx.note_change(manifest.clone(), &merged, None);
    merged
}
