//! `vars`: `$(NAME)` in some fields becomes a value of another object, once names are final.

use std::sync::Arc;

use foldhash::HashMap;

use crate::builders::kustomize::accumulation::Accumulation;
use crate::builders::kustomize::config::Purpose;
use crate::builders::kustomize::fault::{Fault, Outcome, doubt, fail};
use crate::builders::kustomize::objects::field_path::Path;
use crate::builders::kustomize::objects::resource::{Id, Resource};
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::shape::field;
use crate::document::{Document, Node, NodeId, Origin, Style, Value, quoted};

fn name_of(var: &Document) -> Node<'_> {
    field(var.root(), "name")
}

/// Adds a var, which is an entry of `vars` as a document of its own.
pub(crate) fn add(so_far: &mut Accumulation, var: Arc<Document>) -> Outcome {
    let name = name_of(&var);
    if let Some(first) = so_far.vars.iter().find(|known| name_of(known).str() == name.str()) {
        let fault = Fault::new(name, format!("the build has the var {} twice", quoted(name.str())));
        return Err(fault
            .help("a base with vars can be in a build only once")
            .related(name_of(first), "first here")
            .fails());
    }
    so_far.vars.push(var);
    Ok(())
}

/// Declares the var `entry`, and ties it to its object.
pub(crate) fn declare(so_far: &mut Accumulation, entry: Node) -> Outcome {
    let object = field(entry, "objref");
    let [api_version, mut group, mut version, kind, name, namespace] =
        ["apiVersion", "group", "version", "kind", "name", "namespace"].map(|key| field(object, key).str());
    match api_version.split('/').collect::<Vec<_>>()[..] {
        [only] if !only.is_empty() => version = only,
        [first, second] => (group, version) = (first, second),
        _ => {}
    }
    let is_meant = |id: &Id| {
        (id.group(), id.version(), &*id.kind, &*id.name) == (group, version, kind, name)
            && (namespace.is_empty() || id.scope() == namespace)
    };
    match so_far.set.find(Some(name), None, |resource| resource.ids().any(is_meant))[..] {
        [] => {}
        [at] => so_far.set.change(at, None::<Origin>, |resource| {
            resource.vars.push(field(entry, "name").str().into());
            Ok(())
        })?,
        _ => return fail(object, "several objects match this `objref`", "add a `namespace`"),
    }
    add(so_far, Arc::new(entry.to_document()))
}

/// A var's value, or nothing if it may be in a part that is not at hand.
type Values = HashMap<String, Option<Document>>;

pub(super) fn resolve(so_far: &mut Accumulation) -> Outcome {
    if so_far.vars.is_empty() {
        return Ok(());
    }
    let values = so_far.vars.iter().map(|var| Ok((name_of(var).str().to_owned(), value_of(so_far, var)?)));
    let (values, config): (Values, _) = (values.collect::<Outcome<_>>()?, so_far.config());
    for at in so_far.set.find(None, None, |_| true) {
        let is_unknown = so_far.set.change(at, None::<Origin>, |resource| {
            let (id, mut is_unknown) = (resource.id.clone(), false);
            for spec in config.specs(Purpose::Vars).iter().filter(|spec| spec.types.covers(&id)) {
                for found in spec.find(&mut resource.document, None)? {
                    for string in strings_of(resource.document.node(found))? {
                        is_unknown |= !expand(resource, string, &values)?;
                    }
                }
            }
            Ok(is_unknown)
        })?;
        so_far.leave_out(is_unknown.then_some(at).into_iter().collect());
    }
    Ok(())
}

fn value_of(so_far: &Accumulation, var: &Document) -> Outcome<Option<Document>> {
    let mut resources = so_far.set.iter().map(|(_, resource)| resource);
    let Some(resource) = resources.find(|resource| resource.vars.iter().any(|own| **own == *name_of(var).str())) else {
        let object = field(var.root(), "objref");
        let help = "its `apiVersion`, `kind` and `name` must all be those of one object";
        return if so_far.status.is_partial { Ok(None) } else { fail(object, "this `objref` matches no object", help) };
    };
    let mut path = Path::of(field(field(var.root(), "fieldref"), "fieldPath"));
    // Here an index may also be written as in `ports[0]`.
    let split_index = |step: String| match step.strip_suffix(']').and_then(|step| step.rsplit_once('[')) {
        Some((key, index)) if index.parse::<u32>().is_ok() => vec![key.to_owned(), index.to_owned()],
        _ => vec![step],
    };
    path.steps = path.steps.into_iter().flat_map(split_index).collect();
    let Some(node) = path.lookup(resource.document.root())? else {
        return fail(path.at, format!("{} has nothing at {}", resource.id, quoted(path.text)), "correct the path");
    };
    if node.spelling().is_some() || node.value() == Value::Null || node.is_untagged() && node.as_str().is_none() {
        return doubt(node, "a var takes this value, which is written in a rare way");
    }
    let mut value = Document::new(node);
    if node.is_hidden() {
        value.taint();
    }
    Ok(Some(value))
}

/// The strings that vars are looked for in, at a field that `varReference` lists.
fn strings_of(node: Node) -> Outcome<Vec<NodeId>> {
    let is_string = |node: &Node| node.is_untagged() || node.as_str().is_some() && node.spelling().is_none();
    if let Some(other) = node.items().find(|item| !is_string(item)) {
        return fail(
            other,
            format!("kustomize looks for vars here, and this is {}", other.type_name()),
            "put it in quotes",
        );
    }
    Ok(node.children().chain([node]).filter(is_string).filter_map(Node::id).collect())
}

/// How long a string may get.
const LONGEST: usize = 16 << 20;

/// Expands the vars in one string, and says whether all their values are known.
fn expand(resource: &mut Resource, id: NodeId, values: &Values) -> Outcome<bool> {
    let node = resource.document.node(id);
    // Every string here loses its style, which shows only in a folded one.
    if node.as_str().is_some_and(|text| !text.contains('$'))
        && node.style() != Style::Folded
        && node.spelling().is_none()
    {
        return Ok(true);
    }
    let old = node.text().into_owned();
    let (mut new, mut rest, mut whole) = (String::new(), old.as_str(), None);
    while let Some((before, after)) = rest.split_once('$') {
        new.push_str(before);
        let Some((name, next)) = after.strip_prefix('(').and_then(|inner| inner.split_once(')')) else {
            new.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match values.get(name) {
            Some(None) => return Ok(false),
            Some(Some(value)) if value.root().is_scalar() => {
                new.push_str(&value.root().text());
                whole = Some(value.root()).filter(|_| name.len() + 3 == old.len());
                if value.is_tainted() {
                    resource.edit().taint();
                }
            }
            _ => new.push_str(&format!("$({name})")),
        }
        if new.len() > LONGEST {
            return fail(
                resource.document.node(id),
                format!("this expands past the limit of {} MiB", LONGEST >> 20),
                "use shorter values",
            );
        }
        rest = next;
    }
    new.push_str(rest);
    let document = resource.edit();
    document.set_style(id, Style::Plain);
    match whole {
        Some(value) if value.as_str().is_none() => scalar::set_text(document, id, &new, None),
        _ => scalar::set_string(document, id, &new, None),
    }
    Ok(true)
}
