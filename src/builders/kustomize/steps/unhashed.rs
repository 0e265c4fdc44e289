//! Finding references that keep the plain name of a generated object, while the object gets a hash.

use foldhash::{HashMap, HashSet};

use crate::builders::kustomize::fault::Fault;
use crate::builders::kustomize::objects::resource::{Id, Resource};
use crate::document::{Document, Node, NodeId, quoted};
use crate::schema::builtin;

pub(super) struct Generated<'a> {
    /// The objects that have got a hash, by each name that they have had before and by their namespace.
    by_name: HashMap<&'a str, HashMap<&'a str, Vec<&'a Resource>>>,
    /// The kinds and names that objects have now, if any has got a hash.
    present: HashSet<(&'a str, &'a str)>,
}

impl<'a> Generated<'a> {
    pub fn of(resources: impl Iterator<Item = &'a Resource> + Clone) -> Generated<'a> {
        let mut by_name: HashMap<&str, HashMap<&str, Vec<&Resource>>> = HashMap::default();
        for resource in resources.clone().filter(|resource| resource.memory.needs_hash) {
            for id in &resource.memory.earlier_ids {
                by_name.entry(&id.name).or_default().entry(&resource.id.namespace).or_default().push(resource);
            }
        }
        let namesakes = resources.filter(|resource| by_name.contains_key(&*resource.id.name));
        let present = namesakes.map(|resource| (&*resource.id.kind, &*resource.id.name)).collect();
        Generated { by_name, present }
    }

    /// The references of one object that miss. `known` has the fields that kustomize has looked at and left as they are,
    /// with the kind that each names.
    pub fn missed_by(&self, id: &Id, document: &Document, known: &[(NodeId, &str)]) -> Vec<Fault> {
        if self.by_name.is_empty() {
            return Vec::new();
        }
        let mut missed = Vec::new();
        for &(node, kind) in known {
            let help = "kustomize follows a name only within one namespace: give both objects the same one";
            missed.extend(self.check(document.node(node), kind, id).map(|fault| fault.help(help)));
        }
        if builtin::versions_of(&id.kind).iter().all(|known| known.group != id.group()) {
            let mut unknown = Vec::new();
            self.search(document.root().get("spec"), &mut unknown);
            for (node, kind) in
                unknown.into_iter().filter(|(node, _)| known.iter().all(|(known, _)| node.id() != Some(*known)))
            {
                let help = "add this field to a `nameReference` in `configurations`, or set `disableNameSuffixHash`";
                missed.extend(self.check(node, kind, id).map(|fault| fault.help(help)));
            }
        }
        missed
    }

    fn check(&self, reference: Node, kind: &str, referrer: &Id) -> Option<Fault> {
        let name = reference.as_str().filter(|name| !self.present.contains(&(kind, name)))?;
        let namespaces = self.by_name.get(name)?;
        // Objects in two namespaces that are both named have nothing to do with each other.
        let own = reference
            .parent()?
            .get("namespace")
            .as_str()
            .filter(|_| reference.key() == "name")
            .unwrap_or(&referrer.namespace);
        let is_kind = |resource: &&&Resource| *resource.id.kind == *kind;
        let generated = match own {
            "" => namespaces.values().flatten().filter(is_kind).min_by_key(|resource| &resource.id.namespace),
            own => [own, ""].iter().filter_map(|namespace| namespaces.get(namespace)).flatten().find(is_kind),
        }?;
        let message = format!("this stays {}, while the generated {kind} gets a hash added to its name", quoted(name));
        Some(Fault::new(reference, message).related(generated.home, "generated here"))
    }

    /// The strings in a custom resource that are a generated object's name, and whose keys say that they name its kind.
    fn search<'d>(&self, node: Node<'d>, found: &mut Vec<(Node<'d>, &'static str)>) {
        node.children().for_each(|child| self.search(child, found));
        let Some(parent) = node.parent().filter(|_| node.as_str().is_some_and(|text| self.by_name.contains_key(text)))
        else {
            return;
        };
        let holder = if parent.key().is_empty() { parent.parent().unwrap_or(parent) } else { parent };
        let hint = match node.key() {
            "name" => parent.get("kind").as_str().unwrap_or(holder.key()),
            key => key,
        };
        let hint = hint.to_ascii_lowercase();
        let subject =
            hint.trim_end_matches('s').trim_end_matches("name").trim_end_matches("ref").trim_end_matches("key");
        let kind = ["ConfigMap", "Secret"].into_iter().find(|kind| subject.ends_with(&kind.to_ascii_lowercase()));
        found.extend(kind.filter(|_| node.key() == "name" || !hint.ends_with("key")).map(|kind| (node, kind)));
    }
}
