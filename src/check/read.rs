//! From one file's text to its objects, and to findings about the text itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Input, Object, fission};
use crate::document::{Document, FieldPath, Node, Span};
use crate::finding::{Finding, Rule, Scaffold, Severity, rules};
use crate::report::{Diagnostic, Place, Report, Visible};
use crate::rules::decode::closest;
use crate::rules::placeholder;
use crate::sources::classify::{self, Class};
use crate::sources::{Entry, Skip, Source};
use crate::yaml::{self, Parsed, Piece, SyntaxError};

/// A file with more documents than this is shared among the threads.
const PIECES_PER_TASK: usize = 32;

rules! {
    /// kubectl cannot read the file as YAML or JSON. The text near the fault is not shown if it may be a Secret's.
    SYNTAX = Error "yaml/syntax" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nannotations:\n  note: warning: hot",
    good: "name: settings\nannotations:\n  note: \"warning: hot\"";

    /// A map has a key twice. kubectl keeps the last value without a word, so the first is lost. A repeated
    /// `apiVersion` or `kind` usually means that a `---` is missing between two objects.
    DUPLICATE_KEY = Warning "yaml/duplicate-key" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nlabels: {app: web}\nlabels: {tier: front}",
    good: "name: settings\nlabels: {app: web, tier: front}";

    /// kubectl stops reading at a document's end, and goes on only after the next `---`. A document ends at `...`, at
    /// its closing brace, or at a line that is indented less than its first.
    IGNORED_TEXT = Warning "yaml/ignored-text" in Scaffold::FILE,
    bad: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}",
    good: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}";

    /// kubectl reads UTF-8, and UTF-16 that starts with a byte order mark. It replaces any other byte with U+FFFD,
    /// which changes the value that it stands in. That is an error where the value is a Secret's.
    ENCODING = Warning "yaml/encoding" in Scaffold::FILE,
    bad: "",
    good: "";

    /// Each document of a manifest has to be a map with an `apiVersion` and a `kind`. A file in which no document
    /// looks like a Kubernetes object is skipped instead.
    NOT_AN_OBJECT = Error "yaml/not-an-object" in Scaffold::FILE,
    bad: "kind: ConfigMap\nmetadata:\n  name: settings",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings";

    /// A manifest holds a document that is for a tool and not for the cluster, such as a kubeconfig or an object marked
    /// `config.kubernetes.io/local-config`. A file with nothing else in it is skipped without a word.
    TOOL_CONFIG = Unchecked "unchecked/tool-config" in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n---\napiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings";

    /// A file is past a limit on size, nesting or aliases, and is not read. The limits are far above what a cluster
    /// takes. `exclude` in `.ksp.yaml` leaves out a large file that is no manifest.
    LIMIT = Error "yaml/limit" in Scaffold::FILE,
    bad: "",
    good: "";
}

/// What reading and judging some documents gave. `T` is what the caller collects.
pub(super) struct Reading<T> {
    pub report: Report,
    pub collected: Vec<T>,
    /// Findings that count only if the file turns out to be a manifest.
    strays: Vec<Diagnostic>,
    is_manifest: bool,
}

impl<T> Default for Reading<T> {
    fn default() -> Self {
        Reading { report: Report::default(), collected: Vec::new(), strays: Vec::new(), is_manifest: false }
    }
}

impl<T> Reading<T> {
    pub fn skipped(why: Skip) -> Reading<T> {
        Reading { report: Report { skipped: [(why, 1)].into(), ..Report::default() }, ..Reading::default() }
    }

    pub fn merge(mut self, mut other: Reading<T>) -> Reading<T> {
        self.report.append(other.report);
        self.collected.append(&mut other.collected);
        self.strays.append(&mut other.strays);
        self.is_manifest |= other.is_manifest;
        self
    }
}

fn finding(rule: &'static Rule, message: impl Into<String>, help: impl Into<String>) -> Finding {
    let mut finding = Finding::new(rule, FieldPath::default(), message);
    finding.help(help);
    finding
}

/// Whether the finding says that kubectl could not read something.
pub(super) fn is_about_reading(finding: &Finding) -> bool {
    [SYNTAX.id, NOT_AN_OBJECT.id, IGNORED_TEXT.id, TOOL_CONFIG.id].contains(&finding.rule())
}

pub(super) fn too_large(entry: &Entry) -> Diagnostic {
    let source = Arc::new(Source::new(entry.name.clone(), entry.origin.clone(), Vec::new()));
    let error = SyntaxError::too_large();
    Diagnostic::bare(
        finding(&LIMIT, error.message, "split it, or name it under `exclude` in .ksp.yaml"),
        &source,
        Span::default(),
    )
}

/// Reads one file.
pub(super) struct Reader<'a> {
    pub input: &'a Input,
    pub allow_placeholders: bool,
    /// If given, only the documents that hold one of these offsets are read.
    pub only_at: Option<BTreeSet<u32>>,
}

impl Reader<'_> {
    /// Hands each object to `visit`, and counts the file as a manifest or as skipped.
    pub fn read<T: Send>(&self, visit: impl Fn(Object, &mut Reading<T>) + Sync) -> Reading<T> {
        let source = &self.input.source;
        let mentions = |word: &str| source.text.contains(word);
        if !source.is_stdin() && !mentions("kind") && !mentions("piVersion") {
            return self.wide_text().unwrap_or_else(|| Reading::skipped(Skip::NotManifest));
        }
        if mentions("#@") && classify::is_ytt_template(&source.text) {
            return Reading::skipped(Skip::Template);
        }
        let read_piece = |mut reading: Reading<T>, piece| {
            self.read_piece(piece, &mut reading, &visit);
            reading
        };
        let mut pieces = yaml::split(&source.text);
        if let Some(offsets) = &self.only_at {
            pieces.retain(|piece| offsets.range(piece.span.start..piece.span.end).next().is_some());
        }
        let mut reading = if pieces.len() <= PIECES_PER_TASK {
            pieces.into_iter().fold(Reading::default(), read_piece)
        } else {
            pieces
                .into_par_iter()
                .with_min_len(PIECES_PER_TASK)
                .fold(Reading::default, read_piece)
                .reduce(Reading::default, Reading::merge)
        };
        // A chart may keep templates outside `templates`, and pull them in with `tpl`.
        if self.input.site.in_chart && !reading.strays.is_empty() && mentions("{{") {
            return Reading::skipped(Skip::Template);
        }
        if !reading.is_manifest && !source.is_stdin() {
            return Reading::skipped(Skip::NotManifest);
        }
        let unchecked = reading.strays.iter().filter(|stray| stray.finding.is_unchecked()).count();
        reading.report.objects += unchecked;
        reading.report.unchecked += unchecked;
        reading.report.diagnostics.append(&mut reading.strays);
        reading.report.files.push(source.clone());
        reading.is_manifest = false;
        reading
    }

    /// A manifest in UTF-32, or in UTF-16 without its mark, has NULs between its letters.
    fn wide_text<T>(&self) -> Option<Reading<T>> {
        let source = &self.input.source;
        let head = &source.text[..source.text.floor_char_boundary(1 << 16)];
        (head.contains('\0') && classify::looks_like_manifest(&head.replace(['\0', '\u{FFFD}'], ""))).then(|| {
            let finding =
                finding(&SYNTAX, "this file is UTF-32, or UTF-16 without a byte order mark", "save it as UTF-8");
            let diagnostics = vec![Diagnostic::bare(finding, source, Span::default())];
            Reading {
                report: Report { diagnostics, files: vec![source.clone()], ..Report::default() },
                ..Reading::default()
            }
        })
    }

    fn read_piece<T: Send>(
        &self,
        piece: Piece,
        reading: &mut Reading<T>,
        visit: &(impl Fn(Object, &mut Reading<T>) + Sync),
    ) {
        let (source, span) = (&self.input.source, piece.span);
        let Parsed { mut document, span, duplicates, ignored } = match piece.parse(&source.text) {
            Ok(Some(parsed)) => parsed,
            Ok(None) => return,
            Err(error) => return self.unreadable(error, span, reading),
        };
        // Two objects that ran together, or one that ended early, may have a Secret's text under another's kind.
        if (ignored.is_some() || duplicates.iter().any(|duplicate| document.node(duplicate.node).key() == "kind"))
            && yaml::mentions_secret_kind(&source.text[span.range()])
        {
            document.taint();
        }
        let in_specs = self.input.site.fission_specs.is_some();
        let class = if in_specs { fission::classify_spec(&document) } else { classify::classify(document.root()) };
        reading.is_manifest |= matches!(class, Class::Object | Class::List | Class::Broken | Class::Local);
        let whole = Object { document, source: source.clone(), span, in_list: false, layers: None };
        if class != Class::ToolConfig {
            reading.strays.extend(repeated_keys(&whole, &duplicates));
            reading.strays.extend(ignored.map(|at| {
                let finding = finding(
                    &IGNORED_TEXT,
                    "kubectl ignores this, since the document ended before it",
                    "put `---` before it, or fix the indentation",
                );
                Diagnostic::bare(finding, source, Span::new(at, at))
            }));
            reading.strays.extend(source.damaged_at.and_then(|at| damaged(&whole, at)));
        }
        match class {
            Class::ToolConfig => reading.strays.push(tool_config(&whole)),
            Class::Local => {}
            Class::Object => visit(whole, reading),
            Class::List => unpack(&whole, reading, visit),
            Class::Broken | Class::Other if !whole.document.root().is_set() => {}
            Class::Broken | Class::Other => {
                reading.strays.extend(whole.diagnostics(not_an_object(whole.document.root())))
            }
        }
    }

    fn unreadable<T>(&self, error: SyntaxError, span: Span, reading: &mut Reading<T>) {
        let source = &self.input.source;
        let text = &source.text[span.range()];
        reading.is_manifest |= classify::looks_like_manifest(text);
        let at = Span::new(error.offset, source.text.ceil_char_boundary(error.offset + 1));
        let line = &source.text[source.line_range(source.line(at.start))];
        let finding = match (placeholder::is_in(line), line.contains("{{")) {
            _ if error.is_limit => finding(&LIMIT, error.message, error.help),
            (true, _) if self.allow_placeholders => finding(
                &placeholder::PLACEHOLDER,
                "this document is YAML only once its `${...}` is filled in",
                "put the placeholder in quotes",
            ),
            (true, _) => finding(&SYNTAX, error.message, format!("{}; {}", error.help, placeholder::ADVICE)),
            (_, true) => finding(
                &SYNTAX,
                error.message,
                "if this is a template, check its output instead, and name it under `exclude` in .ksp.yaml",
            ),
            _ => finding(&SYNTAX, error.message, error.help),
        };
        // Text that does not parse cannot be masked by its structure, so it is shown only if it is surely no Secret's.
        let has_kind = text.lines().any(|line| {
            line.strip_prefix("kind: ").is_some_and(|kind| !crate::schema::builtin::versions_of(kind.trim()).is_empty())
        });
        let is_safe = has_kind && !yaml::mentions_secret_kind(text) && !text.contains("stringData");
        let visible = if is_safe { Visible::All(span) } else { Visible::Nothing };
        reading.strays.push(Diagnostic { visible, ..Diagnostic::bare(finding, source, at) });
    }
}

fn unpack<T: Send>(list: &Object, reading: &mut Reading<T>, visit: &(impl Fn(Object, &mut Reading<T>) + Sync)) {
    let items = list.document.root().get("items");
    if !items.is_list() {
        let mut finding = finding(
            &NOT_AN_OBJECT,
            format!("a {} needs a list of `items`", list.document.kind()),
            "write `items: []` if there are none",
        );
        finding.path = items.path();
        return reading.strays.push(list.diagnostic(finding));
    }
    let read_item = |mut reading: Reading<T>, document: Document| {
        let span = document.root().span().unwrap_or(list.span);
        let item = Object { document, source: list.source.clone(), span, in_list: true, layers: None };
        match classify::classify(item.document.root()) {
            Class::Object => visit(item, &mut reading),
            Class::ToolConfig | Class::Local => reading.strays.push(tool_config(&item)),
            Class::List => reading.strays.push(item.diagnostic(finding(
                &NOT_AN_OBJECT,
                "kubectl takes no list inside a list",
                "move its items up",
            ))),
            Class::Broken | Class::Other => {
                reading.strays.extend(item.diagnostics(not_an_object(item.document.root())))
            }
        }
        reading
    };
    let items = classify::items(&list.document).fold(Reading::default, read_item);
    *reading = std::mem::take(reading).merge(items.reduce(Reading::default, Reading::merge));
}

fn tool_config(object: &Object) -> Diagnostic {
    let help = "move it to a file of its own";
    object.diagnostic(finding(&TOOL_CONFIG, "this document configures a tool, and is not judged", help))
}

fn not_an_object(root: Node) -> Vec<Finding> {
    if !root.is_map() {
        let help = if root.is_list() {
            "make each object a document of its own, or an item of a `kind: List`"
        } else {
            "remove it, or make it a comment"
        };
        return vec![finding(
            &NOT_AN_OBJECT,
            format!("this document is {}, not a Kubernetes object", root.type_name()),
            help,
        )];
    }
    let missing: Vec<&str> = ["apiVersion", "kind"].into_iter().filter(|key| root.get(key).str().is_empty()).collect();
    let slip = missing.iter().find_map(|&key| {
        Some((key, root.entries().find(|(found, _)| *found != key && closest(found, [key]).is_some())?.1))
    });
    let help = match slip {
        Some((key, _)) => format!("did you mean `{key}`?"),
        None if missing.len() == 2 => "add them or, if it belongs to the document above, remove the `---`".into(),
        None => format!("set `{}` to a string", missing.concat()),
    };
    let mut finding = finding(&NOT_AN_OBJECT, format!("this document has no `{}`", missing.join("` and no `")), help);
    finding.path =
        slip.map(|(_, node)| node).or(missing.first().map(|key| root.get(key))).map(Node::path).unwrap_or_default();
    finding.on_key();
    vec![finding]
}

fn repeated_keys(object: &Object, duplicates: &[crate::document::Duplicate]) -> Vec<Diagnostic> {
    let findings = duplicates.iter().map(|duplicate| {
        let node = object.document.node(duplicate.node);
        let help = match node.path().to_string().as_str() {
            "apiVersion" | "kind" => "if these are two objects, put `---` between them",
            _ => "keep one, or merge the two",
        };
        let key = crate::document::quoted(&object.source.text[duplicate.second.range()]);
        let mut finding =
            finding(&DUPLICATE_KEY, format!("the key {key} is given twice, and only the last value counts"), help);
        finding.path = node.path();
        finding.label("this one counts").clone()
    });
    let place = |span| Place { source: object.source.clone(), span };
    let placed = object.diagnostics(findings.collect()).into_iter().zip(duplicates);
    placed
        .map(|(diagnostic, duplicate)| Diagnostic {
            place: place(duplicate.second),
            related: vec![(place(duplicate.first), "this one is lost".into())],
            ..diagnostic
        })
        .collect()
}

/// The finding for a file whose first invalid byte is at `first`, if it is for this document to make.
fn damaged(object: &Object, first: usize) -> Option<Diagnostic> {
    fn has_replacement(node: Node) -> bool {
        node.str().contains(char::REPLACEMENT_CHARACTER) || node.children().any(has_replacement)
    }
    let is_secret = |document: &Document| document.is_sensitive() && has_replacement(document.root());
    let mut finding = finding(
        &ENCODING,
        "this is not valid UTF-8, and kubectl would replace it with U+FFFD",
        "save the file as UTF-8",
    );
    if is_secret(&object.document) {
        finding.severity = Severity::Error;
    } else if !object.span.range().contains(&first) {
        return None;
    }
    let at = object.span.start as usize + object.source.text[object.span.range()].find(char::REPLACEMENT_CHARACTER)?;
    Some(Diagnostic::bare(finding, &object.source, Span::new(at, at)))
}
