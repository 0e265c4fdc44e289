//! `images` and `replicas`.

use std::sync::Arc;

use super::metadata::expect_scalar;
use super::nearest;
use crate::builders::kustomize::accumulation::Accumulation;
use crate::builders::kustomize::fault::{Fault, Outcome, fail};
use crate::builders::kustomize::objects::field_spec::{Creation, FieldSpec};
use crate::builders::kustomize::objects::resource::Resource;
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::objects::selector::{Pattern, is_plain, strip_plain};
use crate::builders::kustomize::shape::field;
use crate::document::{Node, NodeId, Origin, Value, quoted};

/// One entry of `images`.
struct Change<'a> {
    entry: Node<'a>,
    name: &'a str,
    /// Only if `name`, which is a regular expression, is not plain.
    pattern: Option<Pattern<'a>>,
    has_matched: bool,
}

impl<'a> Change<'a> {
    fn of(entry: Node<'a>) -> Outcome<Change<'a>> {
        let name = field(entry, "name");
        let compile = || Pattern::compile(&format!("^{}(:{TAG})?(@sha256:{TAG})?$", name.str()), name);
        let pattern = (!is_plain(name.str())).then(compile).transpose()?;
        Ok(Change { entry, name: name.str(), pattern, has_matched: false })
    }

    fn matches(&self, image: &str) -> bool {
        if let Some(pattern) = &self.pattern {
            return pattern.matches(image);
        }
        let rest = strip_plain(self.name, image).map(|rest| skip_tag(skip_tag(rest, ":"), "@sha256:"));
        rest == Some("")
    }

    /// The new image, and the field of the entry that is most likely to be at fault if that is not valid.
    fn apply(&self, image: &str) -> (String, Node<'a>) {
        let host = image.find('/').unwrap_or(0);
        let (rest, digest) = image[host..].split_once('@').unwrap_or((&image[host..], ""));
        let (path, tag) = rest.split_once(':').unwrap_or((rest, ""));
        let fields = ["newName", "newTag", "digest", "tagSuffix"].map(|name| field(self.entry, name));
        let [new_name, new_tag, new_digest, suffix] = fields.map(Node::str);
        let (tag, digest) = match (new_tag, new_digest, suffix) {
            ("", "", "") => (tag.to_owned(), digest),
            ("", "", suffix) => (format!("{tag}{suffix}"), ""),
            (tag, digest, _) => (tag.to_owned(), digest),
        };
        let mut new = if new_name.is_empty() { &image[..host + path.len()] } else { new_name }.to_owned();
        for (mark, part) in [(':', tag.as_str()), ('@', digest)].into_iter().filter(|(_, part)| !part.is_empty()) {
            new.push(mark);
            new.push_str(part);
        }
        let mut given = fields.into_iter().filter(|field| !field.str().is_empty());
        let odd = given.clone().find(|field| field.str().contains(|c: char| !c.is_ascii_graphic()));
        (new, odd.or(given.next_back()).unwrap_or(self.entry))
    }
}

const TAG: &str = "[a-zA-Z0-9_.{}-]*";

/// What follows `mark` and the tag after it, if `text` starts with those.
fn skip_tag<'t>(text: &'t str, mark: &str) -> &'t str {
    let is_in_tag = |c: char| c.is_ascii_alphanumeric() || "_.{}-".contains(c);
    text.strip_prefix(mark).map_or(text, |rest| rest.trim_start_matches(is_in_tag))
}

/// The images of every list called `containers` or `initContainers`, at any depth.
fn find_containers(node: Node, images: &mut Vec<NodeId>) -> Outcome {
    for child in node.children().filter(|child| !child.is_empty()) {
        find_containers(child, images)?;
        for container in
            child.items().filter(|item| matches!(child.key(), "containers" | "initContainers") && item.is_set())
        {
            if !container.is_map() {
                let message =
                    format!("kustomize looks for a container's image here, and this is {}", container.type_name());
                return fail(container, message, "`images` needs each item of a list of this name to be a map");
            }
            images.extend(container.get("image").id());
        }
    }
    Ok(())
}

pub(super) fn set_images(so_far: &mut Accumulation, entries: &[Node], specs: &[Arc<FieldSpec>]) -> Outcome {
    let Some(&first) = entries.first() else { return Ok(()) };
    let mut changes: Vec<Change> = entries.iter().map(|entry| Change::of(*entry)).collect::<Outcome<_>>()?;
    for at in so_far.set.find(None, None, |resource| &*resource.id.kind != "CustomResourceDefinition") {
        // An image that both searches find is changed twice, as it is in kustomize.
        let images = so_far.set.change(at, None::<Origin>, |resource| {
            let mut images = Vec::new();
            find_containers(resource.document.root(), &mut images)?;
            for spec in specs.iter().filter(|spec| spec.types.covers(&resource.id)) {
                images.extend(spec.find(&mut resource.document, None)?);
            }
            images.iter().try_for_each(|&id| expect_scalar(resource.document.node(id), "an image"))?;
            Ok(images)
        });
        let images = images.map_err(|stop| stop.related(first, "applied here"))?;
        for change in changes.iter_mut().filter(|_| !images.is_empty()) {
            let is_match = |resource: &Resource, id| change.matches(&resource.document.node(id).text());
            if so_far.set.get(at).is_none_or(|resource| !images.iter().any(|&id| is_match(resource, id))) {
                continue;
            }
            so_far.set.change(at, change.entry, |resource| {
                for &id in &images {
                    if is_match(resource, id) {
                        let (image, author) = change.apply(&resource.document.node(id).text());
                        scalar::set_untagged(resource.edit(), id, &image, author.origin());
                    }
                }
                Ok(())
            })?;
            change.has_matched = true;
        }
    }
    for Change { entry, name, has_matched, .. } in changes {
        so_far.note_match(field(entry, "name"), has_matched, |_| {
            let fault =
                Fault::new(entry, format!("no container has the image {}, so this entry does nothing", quoted(name)));
            fault.help("give the name as the container has it at this step, with its registry and without its tag")
        });
    }
    Ok(())
}

pub(super) fn set_replicas(so_far: &mut Accumulation, entry: Node, specs: &[Arc<FieldSpec>]) -> Outcome {
    let (name, count) = (field(entry, "name"), field(entry, "count"));
    let (origin, mut is_found) = (count.origin().or(entry.origin()), false);
    for spec in specs {
        let is_meant = |resource: &Resource| resource.ids().any(|id| *id.name == *name.str() && spec.types.covers(id));
        for at in so_far.set.find(Some(name.str()), None, is_meant) {
            is_found = true;
            so_far.set.change(at, entry, |resource| {
                if !spec.types.covers(&resource.id) {
                    return Ok(());
                }
                for id in spec.find(&mut resource.document, Some(Creation { value: Value::Null, origin }))? {
                    expect_scalar(resource.document.node(id), "a number of replicas")?;
                    scalar::set_text(resource.edit(), id, &count.int().to_string(), origin);
                }
                Ok(())
            })?;
        }
    }
    if is_found || so_far.status.is_partial {
        return Ok(());
    }
    let fault = Fault::new(
        name,
        format!("the build has no workload called {} whose replicas kustomize can set", quoted(name.str())),
    );
    let fault =
        fault.help("it knows Deployments, StatefulSets, ReplicaSets and ReplicationControllers; patch any other kind");
    Err(nearest::suggest(fault, &so_far.set, "Deployment", name.str(), true).fails())
}
