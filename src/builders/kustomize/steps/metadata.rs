//! The namespace, prefixes and suffixes of names, labels and annotations.

use std::sync::Arc;

use crate::builders::kustomize::fault::{Outcome, doubt, fail};
use crate::builders::kustomize::objects::field_spec::{Creation, FieldSpec};
use crate::builders::kustomize::objects::resource::{Resource, SharedLabel};
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::objects::set::ResourceSet;
use crate::document::{Document, Node, NodeId, Style, Value};
use crate::go::names::LONGEST_LABEL;
use crate::yaml;

/// Which subjects of a RoleBinding or a ClusterRoleBinding get the namespace.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subjects {
    NamedDefault,
    ServiceAccounts,
    None,
}

pub(super) struct Namespace<'a> {
    pub value: Node<'a>,
    pub specs: &'a [Arc<FieldSpec>],
    pub subjects: Subjects,
    /// Whether a namespace that is set is left as it is.
    pub unset_only: bool,
}

pub(super) fn expect_scalar(node: Node, what: &str) -> Outcome {
    if node.is_scalar() {
        return Ok(());
    }
    fail(node, format!("kustomize sets {what} here, and this is {}", node.type_name()), "make it a single value")
}

fn expect_map(node: Node, what: &str) -> Outcome {
    if node.is_map() {
        return Ok(());
    }
    fail(node, format!("kustomize looks for {what} here, and this is {}", node.type_name()), "write it as `key: value`")
}

impl Namespace<'_> {
    pub fn apply(&self, set: &mut ResourceSet) -> Outcome {
        if self.value.str().is_empty() {
            return Ok(());
        }
        for at in set.find(None, None, |resource| !resource.memory.is_from_chart) {
            set.change(at, self.value, |resource| self.apply_to(resource))?;
        }
        set.check_renamed(self.value)
    }

    fn apply_to(&self, resource: &mut Resource) -> Outcome {
        resource.remember_id()?;
        let Resource { document, id, .. } = resource;
        if let Some(metadata) = document.root().get("metadata").id().filter(|_| !id.is_cluster_scoped) {
            self.set_in(document, metadata)?;
        }
        let is_binding = matches!(&*id.kind, "RoleBinding" | "ClusterRoleBinding");
        if is_binding && self.subjects != Subjects::None {
            for subject in self.subjects_of(document.root().get("subjects"))? {
                self.set_in(document, subject)?;
            }
        }
        let is_left_out = |spec: &FieldSpec| match &*spec.path {
            "metadata/namespace" => true,
            "metadata/name" => &*id.api_version != "v1",
            "subjects/namespace" => is_binding && !spec.types.kind.is_empty(),
            _ => false,
        };
        for spec in self.specs.iter().filter(|spec| spec.types.covers(id) && !is_left_out(spec)) {
            for node in spec.find(document, Some(Creation { value: Value::Null, origin: self.value.origin() }))? {
                self.set(document, node)?;
            }
        }
        Ok(())
    }

    fn subjects_of(&self, subjects: Node) -> Outcome<Vec<NodeId>> {
        if subjects.is_set() && !subjects.is_list() {
            return fail(subjects, "`subjects` must be a list", "start each subject with `-`");
        }
        let (key, wanted) =
            if self.subjects == Subjects::NamedDefault { ("name", "default") } else { ("kind", "ServiceAccount") };
        let mut found = Vec::new();
        for subject in subjects.items().filter(|subject| subject.is_set()) {
            expect_map(subject, "a subject")?;
            subject.find(key).map_or(Ok(()), |value| expect_scalar(value, "a subject's namespace by what stands"))?;
            found.extend(subject.id().filter(|_| subject.get(key).str() == wanted));
        }
        Ok(found)
    }

    fn set_in(&self, document: &mut Arc<Document>, map: NodeId) -> Outcome {
        let node = match document.node(map).find("namespace").and_then(Node::id) {
            Some(node) => node,
            None => scalar::add_entry(Arc::make_mut(document), map, "namespace", Value::Null, None)?,
        };
        self.set(document, node)
    }

    fn set(&self, document: &mut Arc<Document>, id: NodeId) -> Outcome {
        let node = document.node(id);
        expect_scalar(node, "a namespace")?;
        if !(self.unset_only && node.is_set() && !node.text().is_empty()) {
            scalar::set_string(Arc::make_mut(document), id, self.value.str(), self.value.origin());
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Affix {
    Prefix,
    Suffix,
}

pub(super) fn add_affix(set: &mut ResourceSet, affix: Affix, value: Node, specs: &[Arc<FieldSpec>]) -> Outcome {
    if value.str().contains(',') {
        return doubt(value, "kustomize cannot keep track of a name with a comma");
    }
    let keeps_name = |resource: &Resource| {
        let id = resource.first_id();
        matches!(
            (id.group(), &*id.kind),
            (_, "CustomResourceDefinition" | "Namespace") | ("apiregistration.k8s.io", "APIService")
        )
    };
    let is_covered = |resource: &Resource| specs.iter().any(|spec| spec.types.covers(resource.first_id()));
    for at in set.find(None, None, |resource| !keeps_name(resource) && is_covered(resource)) {
        set.change(at, value, |resource| {
            let first_id = resource.first_id().clone();
            specs
                .iter()
                .filter(|spec| spec.types.covers(&first_id))
                .try_for_each(|spec| affix_one(resource, affix, value, spec))
        })?;
    }
    Ok(())
}

fn affix_one(resource: &mut Resource, affix: Affix, value: Node, spec: &FieldSpec) -> Outcome {
    let text = value.str();
    if &*spec.path == "metadata/name" && !text.is_empty() {
        let name = resource.document.root().dig("metadata.name").text();
        let name: Arc<str> = if *name == *resource.id.name { resource.id.name.clone() } else { name.into() };
        resource.remember_id()?;
        let memory = &mut resource.memory;
        memory.earlier_ids.last_mut().into_iter().for_each(|id| id.name = name.clone());
        if affix == Affix::Prefix { &mut memory.prefixes } else { &mut memory.suffixes }.push(text.into());
    }
    if !spec.types.covers(&resource.id) {
        return Ok(());
    }
    for id in spec.find(&mut resource.document, Some(Creation { value: Value::Null, origin: value.origin() }))? {
        let node = resource.document.node(id);
        expect_scalar(node, "a name")?;
        let old = node.text();
        let new = if affix == Affix::Prefix { format!("{text}{old}") } else { format!("{old}{text}") };
        // A name that is at fault by itself stays where it was written.
        let is_sound = |text: &str| text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let is_to_blame = is_sound(&old) && old.len() <= LONGEST_LABEL || !is_sound(text);
        scalar::set_untagged(resource.edit(), id, &new, value.origin().filter(|_| is_to_blame));
    }
    Ok(())
}

/// Sets the entries of `pairs`, which are labels or annotations, in each map that `specs` name.
pub(super) fn add_pairs(set: &mut ResourceSet, pairs: Node, specs: &[Arc<FieldSpec>]) -> Outcome {
    if pairs.is_empty() {
        return Ok(());
    }
    for at in set.find(None, None, |resource| specs.iter().any(|spec| spec.types.covers(&resource.id))) {
        set.change(at, pairs, |resource| {
            if specs.iter().any(|spec| !spec.create && &*spec.path == "metadata/annotations") {
                resource.make_room_for_annotations();
            }
            let mut maps = Vec::new();
            for spec in specs.iter().filter(|spec| spec.types.covers(&resource.id)) {
                maps.extend(
                    spec.find(&mut resource.document, Some(Creation { value: Value::Map, origin: pairs.origin() }))?,
                );
            }
            maps.retain(|&map| resource.document.node(map).is_set());
            maps.iter().try_for_each(|&map| expect_map(resource.document.node(map), "labels or annotations"))?;
            pairs.entries().try_for_each(|(key, value)| add_pair(resource, &maps, key, value))
        })?;
    }
    Ok(())
}

fn add_pair(resource: &mut Resource, maps: &[NodeId], key: &str, value: Node) -> Outcome {
    let (text, origin, mut added) = (value.str(), value.origin(), Vec::new());
    for &map in maps {
        let document = resource.edit();
        let id = match document.node(map).find(key).and_then(Node::id) {
            Some(id) => id,
            None => {
                let id = scalar::add_entry(document, map, key, Value::Str(""), origin)?;
                if !text.is_empty() && yaml::resolve(text).is_some() {
                    document.set_style(id, Style::DoubleQuoted);
                }
                added.push(id);
                id
            }
        };
        scalar::set_string(document, id, text, origin);
    }
    if added.len() > 1 {
        resource.shared_labels.push(SharedLabel { nodes: added, text: text.to_owned(), origin });
    }
    Ok(())
}
