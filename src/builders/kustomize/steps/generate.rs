//! `configMapGenerator` and `secretGenerator`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::absorb::{absorb, map_in, put};
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::fault::{Fault, Outcome, Stop, doubt, fail};
use crate::builders::kustomize::loader::unreadable;
use crate::builders::kustomize::objects::resource::{Memory, Resource};
use crate::builders::kustomize::objects::scalar;
use crate::builders::kustomize::shape::field;
use crate::document::{Document, FileId, New, Node, Origin, Span, Style, encode_base64};
use crate::files::{ReadError, Source, from_here};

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
        let at = absorb(so_far, resource, self.identity("name"), field(self.entry, "behavior"))?;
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
}

/// Base64 that does not fit on one line has a line break after each.
fn wrapped_base64(bytes: &[u8]) -> String {
    let text = encode_base64(bytes);
    if text.len() < BASE64_LINE {
        return text;
    }
    (0..text.len()).step_by(BASE64_LINE).flat_map(|at| [&text[at..text.len().min(at + BASE64_LINE)], "\n"]).collect()
}
