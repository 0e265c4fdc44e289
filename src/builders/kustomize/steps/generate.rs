//! `configMapGenerator` and `secretGenerator`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::nearest;
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::fault::{Fault, Outcome, Stop, doubt, fail};
use crate::builders::kustomize::loader::unreadable;
use crate::builders::kustomize::objects::resource::{Memory, Resource};
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::rules;
use crate::builders::kustomize::shape::field;
use crate::document::{Document, FileId, New, Node, NodeId, Origin, Span, Style, Value, encode_base64};
use crate::files::{ReadError, Source, from_here};
use crate::yaml;

/// The longest line that kustomize reads of a file of variables. At a longer one it stops in silence.
const LONGEST_LINE: usize = (64 << 10) - 2;
/// The length of a line of the base64 that it writes.
const BASE64_LINE: usize = 70;

/// One generator.
pub(crate) struct Generator<'a> {
    pub kind: &'static str,
    pub entry: Node<'a>,
    /// The kustomization's `generatorOptions`, for an entry that stands in it. A plugin has none, and has no `env`.
    pub shared_options: Option<Node<'a>>,
}

/// The generated keys, each with its content and the line that gives it.
#[derive(Default)]
struct Pairs {
    values: BTreeMap<String, (Vec<u8>, Option<Origin>)>,
    files: Vec<FileId>,
    is_partial: bool,
}

impl Pairs {
    fn add(&mut self, key: &str, value: Vec<u8>, origin: Option<Origin>) -> Outcome {
        match self.values.insert(key.to_owned(), (value, origin)) {
            Some((_, first)) => {
                let fault =
                    Fault::new(origin.map(key_of), "the generator has this key already").help("keep one of them");
                Err(fault.related(first.map(key_of), "first here").fails())
            }
            None => Ok(()),
        }
    }

    /// Reads the `KEY=value` lines of a file. Quotes are part of the value.
    fn add_lines(&mut self, source: &Source, entry: Node) -> Outcome {
        if source.is_utf16 || source.damaged_at.is_some() {
            return fail(entry, "this file is not valid UTF-8", "save it as UTF-8");
        }
        let (file, mut end) = (source.id, 0);
        for line in source.text.split_inclusive('\n') {
            if line.len() > LONGEST_LINE {
                return doubt(entry, "this file has a line of more than 64 KiB, at which kustomize stops reading");
            }
            end += line.len();
            let start = end - line.trim_start().len();
            let line = line.strip_suffix('\n').unwrap_or(line);
            let line = line.strip_suffix('\r').unwrap_or(line).trim_start();
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            if !key.is_empty() && !key.starts_with('#') {
                let (span, key_span) = (Span::new(start, start + line.len()), Span::new(start, start + key.len()));
                self.add(key, value.into(), Some(Origin { file, span, key_span: Some(key_span) }))?;
            }
        }
        Ok(())
    }
}

fn key_of(origin: Origin) -> Origin {
    Origin { span: origin.key_span.unwrap_or(origin.span), ..origin }
}

impl<'a> Generator<'a> {
    pub fn run(&self, cx: Context, so_far: &mut Accumulation) -> Outcome {
        let pairs = self.pairs(cx, so_far)?;
        let mut resource = Resource::new(Arc::new(self.document(&pairs)?));
        let needs_hash = !self.options("disableNameSuffixHash").any(Node::bool);
        resource.memory = Memory { needs_hash, is_annotated: true, ..Memory::default() };
        resource.is_generated = true;
        resource.files.extend(&pairs.files);
        let at = self.absorb(so_far, resource)?;
        so_far.leave_out(at.filter(|_| pairs.is_partial).into_iter().collect());
        Ok(())
    }

    /// The option `name` of the kustomization, and then that of the entry.
    fn options(&self, name: &'static str) -> impl Iterator<Item = Node<'a>> {
        self.shared_options.into_iter().chain([field(self.entry, "options")]).map(move |options| field(options, name))
    }

    /// The `name` or the `namespace`, which a plugin may also have in its metadata.
    fn identity(&self, name: &'static str) -> Node<'a> {
        let own = field(self.entry, name);
        if own.str().is_empty() && self.shared_options.is_none() {
            field(self.entry.get("metadata"), name)
        } else {
            own
        }
    }

    fn pairs(&self, cx: Context, so_far: &mut Accumulation) -> Outcome<Pairs> {
        let mut pairs = Pairs::default();
        let mut open = |pairs: &mut Pairs, text: &str, entry: Node| {
            let path = cx.file(text, entry, so_far);
            pairs.is_partial |= path.is_none();
            let source = path
                .map(|path| cx.loader.files.read(&path).map_err(|error| self.unreadable(&path, &error, entry)))
                .transpose()?;
            pairs.files.extend(source.as_ref().map(|source| source.id));
            Outcome::Ok(source)
        };
        let single =
            Some(field(self.entry, "env")).filter(|env| self.shared_options.is_some() && !env.str().is_empty());
        for entry in field(self.entry, "envs").items().chain(single) {
            if let Some(source) = open(&mut pairs, entry.str(), entry)? {
                pairs.add_lines(&source, entry).map_err(|stop| stop.related(entry, "named here"))?;
            }
        }
        for entry in field(self.entry, "literals").items() {
            let Some((key, value)) = entry.str().split_once('=').filter(|(key, _)| !key.is_empty()) else {
                return fail(entry, "this literal has no key", "write `key=value`");
            };
            let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
            pairs.add(key, unquoted.unwrap_or(value).into(), entry.origin())?;
        }
        for entry in field(self.entry, "files").items() {
            let name = entry.str().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let (key, path) = entry.str().split_once('=').unwrap_or((name, entry.str()));
            if key.is_empty() || path.is_empty() || path.contains('=') {
                return fail(
                    entry,
                    "this is neither a path nor `key=path`",
                    "neither may be empty, or have a `=` in it",
                );
            }
            if let Some(source) = open(&mut pairs, path, entry)? {
                let bytes = cx
                    .loader
                    .files
                    .bytes(&source.origin)
                    .map_err(|error| self.unreadable(&source.origin, &error, entry))?;
                pairs.add(key, bytes, entry.origin())?;
            }
        }
        Ok(pairs)
    }

    fn unreadable(&self, path: &Path, error: &ReadError, entry: Node) -> Stop {
        // What was meant as a literal may stand where a path should.
        let what = if self.kind == "Secret" {
            "the file that is named here".into()
        } else {
            from_here(path).display().to_string()
        };
        unreadable(&what, error, entry)
    }

    fn document(&self, pairs: &Pairs) -> Outcome<Document> {
        let (name, namespace) = (self.identity("name"), self.identity("namespace"));
        if name.str().is_empty() {
            return fail(self.entry, "this generator has no `name`", "give it one");
        }
        let (mut object, home) = (Document::new(New::MAP), name.origin());
        let (root, document) = (object.root_id(), &mut object);
        document.set_origin(root, home);
        put(document, root, "apiVersion", "v1", home)?;
        put(document, root, "kind", self.kind, home)?;
        let metadata = map_in(document, root, "metadata", home)?;
        put(document, metadata, "name", name.str(), home)?;
        if !namespace.str().is_empty() {
            put(document, metadata, "namespace", namespace.str(), namespace.origin())?;
        }
        for name in ["labels", "annotations"] {
            for (key, value) in self.options(name).flat_map(Node::entries) {
                let map = map_in(document, metadata, name, value.parent().and_then(Node::origin))?;
                let id = put(document, map, key, value.str(), value.origin())?;
                if name == "labels" {
                    document.set_style(id, Style::SingleQuoted);
                }
            }
        }
        if self.kind == "Secret" {
            let given = Some(field(self.entry, "type")).filter(|given| !given.str().is_empty());
            put(document, root, "type", given.map_or("Opaque", Node::str), given.map_or(home, Node::origin))?;
            map_in(document, root, "data", home)?;
        }
        for (key, (bytes, origin)) in &pairs.values {
            let (section, text) = match str::from_utf8(bytes) {
                _ if self.kind == "Secret" => ("data", wrapped_base64(bytes)),
                Ok(text) if scalar::is_unwritable(text) || text.starts_with('\t') && text.contains('\n') => {
                    return doubt(*origin, "this text has a character that kustomize may not get through");
                }
                Ok(text) => ("data", text.to_owned()),
                Err(_) => ("binaryData", wrapped_base64(bytes)),
            };
            let map = map_in(document, root, section, home)?;
            put(document, map, key, &text, *origin)?;
        }
        if let Some(immutable) = self.options("immutable").find(|option| option.bool()) {
            document.set(root, "immutable", immutable);
        }
        Ok(object)
    }

    /// Adds the object, or puts it in the place of the one that it merges into or replaces. Gives its position.
    fn absorb(&self, so_far: &mut Accumulation, new: Resource) -> Outcome<Option<usize>> {
        let (behavior, name) = (field(self.entry, "behavior"), self.identity("name"));
        let is_addition = !matches!(behavior.str(), "merge" | "replace");
        let namesakes = so_far.set.with_id(&new.id);
        let fault = match namesakes[..] {
            [] if is_addition => {
                let id = new.id.clone();
                so_far.set.push(Arc::new(new), name)?;
                return Ok(so_far.set.with_id(&id).pop());
            }
            [] if so_far.status.is_partial => {
                so_far.status.left_out += 1;
                return Ok(None);
            }
            [] => {
                let fault = Fault::new(behavior, format!("the build has no {} to {}", new.id, behavior.str()));
                let fault = fault.help("the name and the namespace must be those of an object of a base");
                return Err(nearest::suggest(fault, &so_far.set, self.kind, name.str(), true).fails());
            }
            [at] if !is_addition => {
                let lost = so_far.set.change(at, name, |old| combine(old, new, behavior.str() == "merge"))?;
                let warnings = lost.into_iter().map(|fault| (&rules::DROPPED, fault.related(behavior, "merged here")));
                so_far.log.warnings.extend(warnings);
                return Ok(Some(at));
            }
            [_] => Fault::new(name, format!("the build has {} already", new.id))
                .help("add `behavior: merge` or `behavior: replace`"),
            _ => Fault::new(name, format!("several objects have been {}", new.id))
                .help("use the name that one of them has now"),
        };
        let others = namesakes.iter().take(3).filter_map(|&at| so_far.set.get(at));
        Err(others.fold(fault, |fault, other| fault.related(other.home, other.id.to_string())).fails())
    }
}

/// Puts `new` in the place of `old`, with the old name, labels and annotations, and for a merge the old data. Gives what
/// a merge loses.
fn combine(old: &mut Resource, mut new: Resource, is_merge: bool) -> Outcome<Vec<Fault>> {
    old.check_flawless()?;
    let (before, document) = (old.document.root(), new.edit());
    let root = document.root_id();
    let metadata = map_in(document, root, "metadata", None)?;
    let sections =
        [(metadata, "metadata.labels"), (metadata, "metadata.annotations"), (root, "data"), (root, "binaryData")];
    for (parent, path) in sections.into_iter().take(if is_merge { 4 } else { 2 }) {
        let (section, name) = (before.dig(path), path.trim_start_matches("metadata."));
        if section.is_list() {
            return doubt(section, format!("`{name}` is a list, and must be a map"));
        }
        for (key, value) in section.entries() {
            let map = map_in(document, parent, name, section.origin())?;
            if document.node(map).find(key).is_none() {
                let text = if value.is_set() || parent == metadata { value.text() } else { "".into() };
                put(document, map, key, &text, value.origin())?;
            }
        }
        if document.node(parent).get(name).is_empty() {
            document.remove(parent, name);
        }
    }
    document.remove(metadata, "namespace");
    for (key, text) in
        [("name", &old.id.name), ("namespace", &old.id.namespace)].into_iter().filter(|(_, text)| !text.is_empty())
    {
        put(document, metadata, key, text, before.get("metadata").get(key).origin())?;
    }
    let is_lost = |(kept, own): &(Node, Node)| {
        let has_content = own.is_set() && (own.is_scalar() || !own.is_empty());
        is_merge
            && has_content
            && if own.key() == "type" {
                !kept.get("type").same(*own) && kept.get("type").str() == "Opaque"
            } else {
                !kept.get(own.key()).exists()
            }
    };
    let pairs = [(document.root(), before), (document.node(metadata), before.get("metadata"))];
    let fields = pairs.into_iter().flat_map(|(kept, own)| own.children().map(move |own| (kept, own)));
    let lost = fields.filter(is_lost).map(|(_, own)| {
        let fault = Fault::new(own.stretch(true), format!("a generator's merge drops `{}` of {}", own.key(), old.id));
        fault.help(
            "it keeps only `data`, `binaryData`, labels and annotations: repeat this in the generator, or use a patch",
        )
    });
    let lost = lost.collect();
    if old.document.is_tainted() {
        document.taint();
    }
    old.memory.needs_hash &= new.memory.needs_hash;
    (old.document, old.is_generated) = (new.document, true);
    old.shared_labels.clear();
    old.files.extend(new.files);
    Ok(lost)
}

fn map_in(document: &mut Document, parent: NodeId, key: &str, origin: Option<Origin>) -> Outcome<NodeId> {
    match document.node(parent).find(key).and_then(Node::id) {
        Some(map) => Ok(map),
        None => scalar::add_entry(document, parent, key, Value::Map, origin),
    }
}

fn put(document: &mut Document, map: NodeId, key: &str, text: &str, origin: Option<Origin>) -> Outcome<NodeId> {
    let id = scalar::add_entry(document, map, key, Value::Str(text), origin)?;
    if text.contains('\n') {
        document.set_style(id, Style::Literal);
    } else if !text.is_empty() && yaml::resolve(text).is_some() {
        document.set_style(id, Style::DoubleQuoted);
    }
    Ok(id)
}

/// Base64 that does not fit on one line has a line break after each.
fn wrapped_base64(bytes: &[u8]) -> String {
    let text = encode_base64(bytes);
    if text.len() < BASE64_LINE {
        return text;
    }
    (0..text.len()).step_by(BASE64_LINE).flat_map(|at| [&text[at..text.len().min(at + BASE64_LINE)], "\n"]).collect()
}
