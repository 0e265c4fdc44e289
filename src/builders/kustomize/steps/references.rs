//! Name references: a field that names an object follows it to its new name.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::unhashed::Generated;
use crate::builders::kustomize::accumulation::Accumulation;
use crate::builders::kustomize::config::Config;
use crate::builders::kustomize::fault::{Fault, Outcome, doubt, fail};
use crate::builders::kustomize::objects::field_spec::{FieldSpec, Types};
use crate::builders::kustomize::objects::resource::{Id, Memory, NO_NAMESPACE, Resource};
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::rules;
use crate::document::{Document, Node, NodeId, Origin, Style, Value, quoted};
use crate::yaml;

pub(super) fn follow_names(so_far: &mut Accumulation) -> Outcome {
    let (config, mut changed) = (so_far.config(), Vec::new());
    let resources: Vec<(usize, &Arc<Resource>)> = so_far.set.iter().collect();
    let index = Index::of(resources.iter().map(|(_, resource)| &***resource));
    let generated = Generated::of(resources.iter().map(|(_, resource)| &***resource));
    let mut fields_by_type = HashMap::default();
    for (at, resource) in resources {
        let first = resource.first_id();
        let fields =
            fields_by_type.entry((&first.api_version, &first.kind)).or_insert_with(|| fields_of(first, &config));
        let mut referrer = Referrer::of(resource, &index)?;
        let mut known = Vec::new();
        for &(target, spec) in fields.iter() {
            let outcome = referrer.follow(target, spec, &mut known);
            outcome.map_err(|stop| stop.related(resource.home, format!("in {}", resource.id)))?;
        }
        if !so_far.status.is_partial {
            let missed = generated.missed_by(&resource.id, &referrer.document, &known);
            so_far.log.warnings.extend(missed.into_iter().map(|fault| (&rules::UNHASHED, fault)));
        }
        if !Arc::ptr_eq(&referrer.document, &resource.document) {
            changed.push((at, referrer.document));
        }
    }
    for (at, document) in changed {
        so_far.set.change(at, None::<Origin>, |resource| {
            resource.document = document;
            if !Id::of(&resource.document).same(&resource.id) {
                return doubt(resource.home, "a name reference changes this object's own name");
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// The fields of objects like `id` that name others, each with the type that it names.
fn fields_of<'c>(id: &Id, config: &'c Config) -> Vec<(&'c Types, &'c FieldSpec)> {
    let all = config.name_references.iter().flat_map(|(target, specs)| specs.iter().map(move |spec| (target, &**spec)));
    all.filter(|(_, spec)| spec.types.covers(id)).collect()
}

/// The objects that have had another id. Only those are followed.
#[derive(Default)]
struct Index<'a> {
    all: Vec<&'a Resource>,
    /// Their positions in `all` by each earlier name, alone and with their current scope.
    by_name: HashMap<(&'a str, Option<&'a str>), Vec<usize>>,
    /// The first scope of every object, alone and with its current one.
    first_scopes: HashSet<(&'a str, Option<&'a str>)>,
}

impl<'a> Index<'a> {
    fn of(resources: impl Iterator<Item = &'a Resource>) -> Index<'a> {
        let mut index = Index::default();
        for (position, resource) in resources.enumerate() {
            index.all.push(resource);
            for scope in [None, Some(resource.id.scope())] {
                index.first_scopes.insert((resource.first_id().scope(), scope));
                for id in &resource.memory.earlier_ids {
                    let namesakes = index.by_name.entry((&id.name, scope)).or_default();
                    if namesakes.last() != Some(&position) {
                        namesakes.push(position);
                    }
                }
            }
        }
        index
    }
}

struct Referrer<'a> {
    resource: &'a Resource,
    index: &'a Index<'a>,
    /// Its document, with the references that have been followed so far.
    document: Arc<Document>,
    /// The scopes whose objects it can name. Nothing stands for all.
    scopes: Vec<Option<&'a str>>,
}

impl<'a> Referrer<'a> {
    fn of(resource: &'a Resource, index: &'a Index<'a>) -> Outcome<Referrer<'a>> {
        let id = &resource.id;
        let mut scopes = if id.is_cluster_scoped { vec![None] } else { vec![Some(id.scope()), Some(NO_NAMESPACE)] };
        for subject in resource.document.root().get("subjects").items().filter(|_| &*id.kind == "RoleBinding") {
            let (kind, namespace) = (subject.get("kind"), subject.get("namespace"));
            if !subject.is_map() || namespace.exists() && kind.exists() && kind.as_str().is_none() {
                return doubt(subject, "this is no subject");
            }
            match namespace.as_str() {
                _ if kind.str() != "ServiceAccount" || !namespace.exists() => {}
                None => {
                    return fail(
                        namespace,
                        "this subject's `namespace` is no string",
                        "name the namespace, or remove the line",
                    );
                }
                Some(namespace) => scopes.push(Some(if namespace.is_empty() { "default" } else { namespace })),
            }
        }
        scopes.sort_unstable();
        scopes.dedup();
        Ok(Referrer { resource, index, document: resource.document.clone(), scopes })
    }

    /// Follows the names at `spec`. Those that stay as they are go into `known`, with the kind that they name.
    fn follow<'c>(&mut self, target: &'c Types, spec: &FieldSpec, known: &mut Vec<(NodeId, &'c str)>) -> Outcome {
        for found in spec.find(&mut self.document, None)? {
            let node = self.document.node(found);
            let references: Vec<NodeId> =
                if node.is_list() { node.items().filter_map(Node::id).collect() } else { vec![found] };
            for id in references {
                match self.document.node(id).value() {
                    Value::Null => {}
                    Value::List => {
                        return fail(
                            self.document.node(id),
                            "kustomize looks for a name here, and this is a list",
                            "name one object",
                        );
                    }
                    Value::Map => self.follow_map(id, target, spec)?,
                    _ => match self.referral(self.document.node(id), None, target, spec)? {
                        Some(referral) => self.set(id, &referral.id.name),
                        None if spec.path.ends_with("resourceNames") => known.push((id, "")),
                        None => known.push((id, &target.kind)),
                    },
                }
            }
        }
        Ok(())
    }

    /// Follows a reference with a `name` and perhaps a `namespace`.
    fn follow_map(&mut self, map: NodeId, target: &Types, spec: &FieldSpec) -> Outcome {
        let node = self.document.node(map);
        let (name, namespace) = (node.get("name"), node.get("namespace"));
        let Some(name_id) = name.id() else {
            return fail(node, format!("kustomize looks for a `name` here, at {}", quoted(&spec.path)), "add it");
        };
        let (namespace_id, origin) = (namespace.id(), node.origin());
        let Some(referral) = self.referral(name, Some(namespace), target, spec)? else { return Ok(()) };
        self.set(name_id, &referral.id.name);
        match (namespace_id, &*referral.id.namespace) {
            (_, "") => {}
            (Some(id), text) => self.set(id, text),
            (None, text) => {
                let document = Arc::make_mut(&mut self.document);
                let id = scalar::add_entry(document, map, "namespace", Value::Null, origin)?;
                if yaml::resolve(text).is_some() {
                    document.set_style(id, Style::DoubleQuoted);
                }
                self.set(id, text);
            }
        }
        Ok(())
    }

    fn set(&mut self, id: NodeId, text: &str) {
        if self.document.node(id).as_str() != Some(text)
            || yaml::resolve(text).is_some() && !self.document.node(id).is_quoted()
        {
            scalar::set_untagged(Arc::make_mut(&mut self.document), id, text, None);
        }
    }

    /// The object that has been called `name`. A reference that is a map has a `namespace`, which may be absent.
    fn referral(
        &self,
        name: Node,
        namespace: Option<Node>,
        target: &Types,
        spec: &FieldSpec,
    ) -> Outcome<Option<&'a Resource>> {
        let text = name.text();
        let namesakes = self.scopes.iter().filter_map(|scope| self.index.by_name.get(&(&*text, *scope)));
        let mut positions: Vec<usize> = namesakes.flatten().copied().collect();
        positions.sort_unstable();
        let mut found: Vec<&Resource> = positions.into_iter().map(|at| self.index.all[at]).collect();
        found.retain(|each| self.can_name(each, target));
        if let Some(wanted) = namespace.filter(|namespace| namespace.exists()).map(Node::text) {
            // The namespace is taken for a first one if any object in reach started there, and else for a current one.
            let is_first = self.scopes.iter().any(|scope| self.index.first_scopes.contains(&(&*wanted, *scope)));
            found.retain(|each| if is_first { each.first_id().scope() } else { each.id.scope() } == wanted);
        }
        let role = self.document.root().get("roleRef");
        if spec.path.ends_with("roleRef/name") && role.get("apiGroup").exists() && role.get("kind").exists() {
            let [group, kind] = ["apiGroup", "kind"].map(|key| role.get(key).text().into());
            let types = Types { group, kind, version: "".into() };
            found.retain(|each| each.memory.earlier_ids.iter().any(|id| types.covers(id)));
        }
        for is_lenient in [true, false] {
            if found.len() > 1 {
                found.retain(|each| has_like_affixes(&each.memory, &self.resource.memory, is_lenient));
            }
        }
        let differs = |other: &&&Resource| {
            other.id.name != found[0].id.name || namespace.is_some() && other.id.namespace != found[0].id.namespace
        };
        match found.iter().find(differs) {
            None => Ok(found.first().copied()),
            Some(other) => {
                let fault = Fault::new(
                    name,
                    format!("kustomize cannot tell whether this names {} or {}", found[0].id, other.id),
                );
                let fault = fault.help("give the objects different names in their bases");
                Err(fault.related(found[0].home, "one").related(other.home, "the other").fails())
            }
        }
    }

    fn can_name(&self, other: &Resource, target: &Types) -> bool {
        let (own, id) = (&self.resource.id, &other.id);
        let is_subject = || {
            let mut subjects = self.resource.document.root().get("subjects").items();
            subjects.any(|subject| {
                subject.get("kind").str() == "ServiceAccount"
                    && subject.get("namespace").as_str() == Some(&id.namespace)
            })
        };
        other.memory.earlier_ids.iter().any(|id| target.covers(id))
            && (own.is_cluster_scoped
                || id.is_cluster_scoped
                || id.scope() == own.scope()
                || &*id.kind == "ServiceAccount" && is_subject())
    }
}

/// Whether two objects have got the same prefixes and suffixes from the overlays that they are both in.
fn has_like_affixes(one: &Memory, other: &Memory, is_lenient: bool) -> bool {
    let are_alike = |one: &[Arc<str>], other: &[Arc<str>]| match one.is_empty() || other.is_empty() {
        true => is_lenient || one.len() == other.len(),
        false => one.ends_with(other) || other.ends_with(one),
    };
    are_alike(&one.prefixes, &other.prefixes) && are_alike(&one.suffixes, &other.suffixes)
}
