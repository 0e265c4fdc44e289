//! What applying a Secret over a stored one changes, and the patches that make the same change.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::document::{Document, Node, encode_base64};
use crate::sealed::marker::{INJECT, LAST_APPLIED, marker};
use crate::sealed::packets::leading_base64;

/// The part of a Secret that a change is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// `type` and `immutable`.
    Top,
    Labels,
    Annotations,
    Data,
}

impl Part {
    fn path(self) -> &'static [&'static str] {
        match self {
            Part::Top => &[],
            Part::Labels => &["metadata", "labels"],
            Part::Annotations => &["metadata", "annotations"],
            Part::Data => &["data"],
        }
    }

    fn of(self, secret: Node<'_>) -> Node<'_> {
        self.path().iter().fold(secret, |node, key| node.get(key))
    }

    /// The part's entries as the server would store them. Values of `data` are in canonical base64.
    fn entries(self, secret: Node<'_>) -> BTreeMap<&str, Json> {
        let map = self.of(secret);
        match self {
            Part::Top => {
                let kind = Some(map.get("type").str()).filter(|kind| !kind.is_empty()).unwrap_or("Opaque");
                BTreeMap::from([("type", json!(kind)), ("immutable", json!(map.get("immutable").bool()))])
            }
            Part::Labels => map.entries().map(|(key, value)| (key, json!(value.str()))).collect(),
            // These two say how the Secret got there, not what it is. The second also holds a copy of every value.
            Part::Annotations => (map.entries().filter(|(key, _)| ![INJECT, LAST_APPLIED].contains(key)))
                .map(|(key, value)| (key, json!(value.str())))
                .collect(),
            Part::Data => {
                let data = map.entries().map(|(key, value)| (key, leading_base64(value.str().as_bytes()).bytes));
                let text = secret.get("stringData").entries().map(|(key, value)| (key, value.str().into()));
                data.chain(text).map(|(key, bytes)| (key, json!(encode_base64(&bytes)))).collect()
            }
        }
    }
}

/// Which of the stored keys are the applier's to remove.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Owner<'a> {
    /// The stored Secret is an earlier manifest, so all of them are.
    Everything,
    /// Those that a client-side apply would remove, and those that a server-side apply by this field manager would.
    Manager(&'a str),
}

/// One key that is added, changed or removed. It has no `Debug`, since it holds values.
pub(crate) struct Change {
    pub part: Part,
    pub key: String,
    pub old: Option<Json>,
    pub new: Option<Json>,
}

/// The difference that an apply makes.
pub(crate) struct Patch {
    pub changes: Vec<Change>,
    /// Keys of `data` that the manifest lacks and that stay, since they are another writer's.
    pub foreign: Vec<String>,
    /// Goes along with any change, so that a Secret which gets plaintext does not stay marked `gpg`.
    marker: Option<Change>,
    /// Parts that the stored Secret has no map for.
    absent: Vec<Part>,
}

impl Patch {
    /// Compares two Secrets whose values are both plaintext. `stored` is nothing if the apply would create it.
    pub fn between(stored: Option<&Document>, wanted: &Document, owner: Owner) -> Patch {
        let nothing = Document::from_json(&json!({}));
        let stored = stored.unwrap_or(&nothing);
        let last_applied = Part::Annotations.of(stored.root()).get(LAST_APPLIED).str();
        let last_applied = Document::from_json(&serde_json::from_str(last_applied).unwrap_or_default());
        let mut patch = Patch { changes: Vec::new(), foreign: Vec::new(), marker: None, absent: Vec::new() };
        for part in [Part::Top, Part::Labels, Part::Annotations, Part::Data] {
            let (mut old, mut new) = (part.entries(stored.root()), part.entries(wanted.root()));
            let is_ours = |key: &str| match owner {
                Owner::Everything => true,
                Owner::Manager(manager) => {
                    let was_text = part == Part::Data && last_applied.root().get("stringData").find(key).is_some();
                    // Without `managedFields`, as in most dumps, the last apply is taken to be the only writer.
                    part.of(last_applied.root()).find(key).is_some()
                        || is_applied_only_by(manager, stored, part, key).unwrap_or(was_text)
                }
            };
            for key in old.keys().chain(new.keys()).copied().collect::<BTreeSet<&str>>() {
                let (old, new) = (old.remove(key), new.remove(key));
                let is_unsaid = if part == Part::Top { !wanted.root().get(key).is_set() } else { new.is_none() };
                if is_unsaid && !is_ours(key) {
                    if part == Part::Data {
                        patch.foreign.push(key.to_owned());
                    }
                } else if old != new {
                    patch.changes.push(Change { part, key: key.to_owned(), old, new });
                }
            }
            if !part.of(stored.root()).is_map() {
                patch.absent.push(part);
            }
        }
        let [old, new] = [stored, wanted].map(|secret| marker(secret).as_str().map(Json::from));
        if !patch.changes.is_empty() && new.is_some() && old != new {
            patch.marker = Some(Change { part: Part::Annotations, key: INJECT.to_owned(), old, new });
        }
        patch
    }

    fn steps(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(&self.marker)
    }

    /// The change as a JSON patch (RFC 6902), for `kubectl patch --type json`.
    pub fn json_patch(&self) -> Json {
        let pointer = |keys: &[&str]| -> String {
            keys.iter().flat_map(|key| ["/".to_owned(), key.replace('~', "~0").replace('/', "~1")]).collect()
        };
        let needed = self.absent.iter().filter(|&&part| self.steps().any(|change| change.part == part));
        let maps = needed.map(|part| json!({"op": "add", "path": pointer(part.path()), "value": {}}));
        let steps = self.steps().map(|change| {
            let path = pointer(&[change.part.path(), &[&change.key]].concat());
            match &change.new {
                None => json!({"op": "remove", "path": path}),
                // The old value of `type` or `immutable` may be a default that the stored object does not spell out.
                Some(new) if change.old.is_none() || change.part == Part::Top => {
                    json!({"op": "add", "path": path, "value": new})
                }
                Some(new) => json!({"op": "replace", "path": path, "value": new}),
            }
        });
        maps.chain(steps).collect()
    }

    /// The change as a merge patch (RFC 7386), for `kubectl patch --type merge`.
    pub fn merge_patch(&self) -> Json {
        let mut patch = json!({});
        for change in self.steps() {
            let map = change.part.path().iter().fold(&mut patch, |map, key| &mut map[key]);
            map[&change.key] = change.new.clone().unwrap_or_default();
        }
        patch
    }
}

/// Server-side apply removes a field that its manager stops sending, unless another manager owns it too. kubectl
/// first hands that manager all that client-side applies own. Returns nothing if the field has no owner.
fn is_applied_only_by(manager: &str, stored: &Document, part: Part, key: &str) -> Option<bool> {
    let owns = |entry: Node, part: Part, key: &str| {
        let mut path = part.path().iter().chain([&key]);
        path.try_fold(entry.get("fieldsV1"), |fields, key| fields.find(&format!("f:{key}"))).is_some()
    };
    let is_applier = |entry: Node| match entry.get("operation").str() {
        "Apply" => entry.get("manager").str() == manager,
        _ => owns(entry, Part::Annotations, LAST_APPLIED),
    };
    let owners = stored.root().dig("metadata.managedFields").items().filter(|entry| owns(*entry, part, key));
    owners.map(is_applier).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(stored: &Json, wanted: &Json, owner: Owner) -> Patch {
        Patch::between(Some(&Document::from_json(stored)), &Document::from_json(wanted), owner)
    }

    #[test]
    fn both_patches_give_the_wanted_secret() {
        let stored = json!({"metadata": {"name": "db"}, "data": {"same": "YQ==", "changed": "YQ==", "gone": "YQ=="}});
        let wanted = json!({
            "metadata": {"name": "db", "labels": {"a/b~c": "d"}, "annotations": {"ksp/inject": "done"}},
            "data": {"same": "YQ==", "changed": "Yg==", "new": ""},
            "immutable": true,
        });
        let patch = between(&stored, &wanted, Owner::Everything);
        let (mut by_steps, mut by_merge) = (stored.clone(), stored);
        let steps: json_patch::Patch = serde_json::from_value(patch.json_patch()).unwrap();
        json_patch::patch(&mut by_steps, &steps).unwrap();
        json_patch::merge(&mut by_merge, &patch.merge_patch());
        assert_eq!([by_steps, by_merge], [wanted.clone(), wanted]);
    }

    #[test]
    fn spelling_and_the_marker_are_no_change() {
        let stored = json!({"type": "Opaque", "data": {"a": "YW\nJj", "b": "YQ=="}});
        let wanted = json!({"metadata": {"annotations": {"ksp/inject": "done"}}, "data": {"a": "YWJj"}, "stringData": {"b": "a"}});
        assert_eq!(between(&stored, &wanted, Owner::Everything).merge_patch(), json!({}));
    }

    #[test]
    fn only_the_appliers_keys_are_removed() {
        let entry = |manager, operation, keys| json!({"manager": manager, "operation": operation, "fieldsV1": {"f:data": keys}});
        let stored = json!({
            "metadata": {
                "annotations": {LAST_APPLIED: r#"{"data": {"client": ""}, "stringData": {"text": ""}}"#},
                "managedFields": [
                    entry("kubectl", "Apply", json!({"f:server": {}, "f:shared": {}})),
                    entry("operator", "Update", json!({"f:theirs": {}, "f:shared": {}})),
                ],
            },
            "data": {"client": "", "text": "", "server": "", "shared": "", "theirs": ""},
        });
        let patch = between(&stored, &json!({}), Owner::Manager("kubectl"));
        assert_eq!(patch.merge_patch(), json!({"data": {"client": null, "server": null, "text": null}}));
        assert_eq!(patch.foreign, ["shared", "theirs"]);
    }
}
