//! Findings on text that kubectl cannot read, or reads otherwise than it looks.

use std::sync::Arc;

use super::object::Object;
use crate::document::{Document, Duplicate, Node, Span, quoted};
use crate::files::{Entry, Place, Source, classify};
use crate::finding::{Edit, Finding, Fix, Scaffold, Severity, rules};
use crate::report::{Diagnostic, Visible};
use crate::rules::common::decode::closest;
use crate::rules::common::placeholder;
use crate::schema::builtin;
use crate::yaml::{self, SyntaxError};

rules! {
    /// kubectl cannot read the file as YAML or JSON. The text near the fault is not shown if it may be a Secret's.
    SYNTAX = Error "yaml/syntax" at Read in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nannotations:\n  note: warning: hot",
    good: "name: settings\nannotations:\n  note: \"warning: hot\"";

    /// A map has a key twice. kubectl keeps the last value without a word, so the first is lost. A repeated
    /// `apiVersion` or `kind` usually means that a `---` is missing between two objects.
    DUPLICATE_KEY = Warning "yaml/duplicate-key" at Read in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nlabels: {app: web}\nlabels: {tier: front}",
    good: "name: settings\nlabels: {app: web, tier: front}";

    /// kubectl stops reading at a document's end, and goes on only after the next `---`. A document ends at `...`, at
    /// its closing brace, or at a line that is indented less than its first.
    IGNORED_TEXT = Warning "yaml/ignored-text" at Read in Scaffold::FILE,
    bad: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}",
    good: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}";

    /// kubectl reads UTF-8, and UTF-16 that starts with a byte order mark. It replaces any other byte with U+FFFD,
    /// which changes the value that it stands in. That is an error where the value is a Secret's.
    ENCODING = Warning "yaml/encoding" at Read in Scaffold::FILE,
    bad: "",
    good: "";

    /// Each document of a manifest has to be a map with an `apiVersion` and a `kind`. A file in which no document
    /// looks like a Kubernetes object is skipped instead.
    NOT_AN_OBJECT = Error "yaml/not-an-object" at Read in Scaffold::FILE,
    bad: "kind: ConfigMap\nmetadata:\n  name: settings",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings";

    /// A manifest holds a document that is for a tool and not for the cluster, such as a kubeconfig or an object marked
    /// `config.kubernetes.io/local-config`. A file with nothing else in it is skipped without a word.
    TOOL_CONFIG = Unchecked "unchecked/tool-config" at Read in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n---\napiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings";

    /// A file is past a limit on size, nesting or aliases, and is not read. The limits are far above what a cluster
    /// takes. `exclude` in `.ksp.yaml` leaves out a large file that is no manifest.
    LIMIT = Error "yaml/limit" at Read in Scaffold::FILE,
    bad: "",
    good: "";
}

/// Whether the finding says that kubectl could not read something.
pub(super) fn is_about_reading(finding: &Finding) -> bool {
    [SYNTAX.id, NOT_AN_OBJECT.id, IGNORED_TEXT.id, TOOL_CONFIG.id].contains(&finding.rule())
}

pub(super) fn too_large(entry: &Entry) -> Diagnostic {
    let source = Arc::new(Source::new(entry.name.clone(), entry.origin.clone(), Vec::new()));
    let error = SyntaxError::too_large();
    Diagnostic::bare(
        Finding::whole(&LIMIT, error.message, "split it, or name it under `exclude` in .ksp.yaml"),
        &source,
        Span::default(),
    )
}

/// A manifest in UTF-32, or in UTF-16 without its mark, has NULs between its letters.
pub(super) fn wide_text(source: &Arc<Source>) -> Option<Diagnostic> {
    const LOOKED_AT: usize = 64 << 10;
    let head = &source.text[..source.text.floor_char_boundary(LOOKED_AT)];
    (head.contains('\0') && classify::looks_like_manifest(&head.replace(['\0', '\u{FFFD}'], ""))).then(|| {
        let message = "this file is UTF-32, or UTF-16 without a byte order mark";
        Diagnostic::bare(Finding::whole(&SYNTAX, message, "save it as UTF-8"), source, Span::default())
    })
}

/// The finding for the document in `span`, which does not parse.
pub(super) fn unreadable(source: &Arc<Source>, span: Span, error: SyntaxError, allow_placeholders: bool) -> Diagnostic {
    let at = Span::new(error.offset, source.text.ceil_char_boundary(error.offset + 1));
    let line = &source.text[source.line_range(source.line(at.start))];
    let finding = if error.is_limit {
        Finding::whole(&LIMIT, error.message, error.help)
    } else if classify::is_json_after_a_comment(&source.text[span.range()]) {
        Finding::whole(&SYNTAX, "JSON has no comments, so kubectl cannot read this", "remove the comment at the top")
    } else if placeholder::is_in(line) && allow_placeholders {
        let message = "this document is YAML only once its `${...}` is filled in";
        Finding::whole(&placeholder::PLACEHOLDER, message, "put the placeholder in quotes")
    } else if placeholder::is_in(line) {
        Finding::whole(&SYNTAX, error.message, format!("{}; {}", error.help, placeholder::ADVICE))
    } else if line.contains("{{") {
        let help = "if this is a template, check its output instead, and name it under `exclude` in .ksp.yaml";
        Finding::whole(&SYNTAX, error.message, help)
    } else {
        Finding::whole(&SYNTAX, error.message, error.help)
    };
    // Text that does not parse cannot be masked by its structure.
    let visible = if is_surely_no_secret(&source.text[span.range()]) { Visible::All(span) } else { Visible::Nothing };
    Diagnostic { visible, ..Diagnostic::bare(finding, source, at) }
}

fn is_surely_no_secret(text: &str) -> bool {
    let mut kinds = text.lines().filter_map(|line| line.strip_prefix("kind: "));
    kinds.any(|kind| !builtin::versions_of(kind.trim()).is_empty())
        && !yaml::mentions_secret_kind(text)
        && !text.contains("stringData")
}

pub(super) fn ignored_text(source: &Arc<Source>, at: usize) -> Diagnostic {
    let message = "kubectl ignores this, since the document ended before it";
    let finding = Finding::whole(&IGNORED_TEXT, message, "put `---` before it, or fix the indentation");
    Diagnostic::bare(finding, source, Span::new(at, at))
}

pub(super) fn tool_config(object: &Object) -> Diagnostic {
    let message = "this document configures a tool, and is not judged";
    object.diagnostic(Finding::whole(&TOOL_CONFIG, message, "move it to a file of its own"))
}

pub(super) fn list_without_items(list: &Object) -> Diagnostic {
    let message = format!("a {} needs a list of `items`", list.document.kind());
    let finding = Finding::whole(&NOT_AN_OBJECT, message, "write `items: []` if there are none");
    list.diagnostic(Finding { path: list.document.root().get("items").path(), ..finding })
}

pub(super) fn nested_list(list: &Object) -> Diagnostic {
    list.diagnostic(Finding::whole(&NOT_AN_OBJECT, "kubectl takes no list inside a list", "move its items up"))
}

pub(super) fn not_an_object(object: &Object) -> Diagnostic {
    let root = object.document.root();
    if root.is_map() {
        return object.diagnostic(lacks_type(root));
    }
    let help = if root.is_list() {
        "make each object a document of its own, or an item of a `kind: List`"
    } else {
        "remove it, or make it a comment"
    };
    let message = format!("this document is {}, not a Kubernetes object", root.type_name());
    object.diagnostic(Finding::whole(&NOT_AN_OBJECT, message, help))
}

pub(super) fn lacks_type(root: Node) -> Finding {
    let missing: Vec<&str> = ["apiVersion", "kind"].into_iter().filter(|key| root.get(key).str().is_empty()).collect();
    let misspelled = missing.iter().find_map(|&key| {
        let (_, value) = root.entries().find(|(found, _)| *found != key && closest(found, [key]).is_some())?;
        Some((key, value))
    });
    let help = match misspelled {
        Some((key, _)) => format!("did you mean `{key}`?"),
        None if missing.len() == 2 => "add them or, if it belongs to the document above, remove the `---`".into(),
        None => format!("set `{}` to a string", missing.concat()),
    };
    let at = misspelled.map(|(_, value)| value).or(missing.first().map(|key| root.get(key)));
    let finding =
        Finding::whole(&NOT_AN_OBJECT, format!("this document has no `{}`", missing.join("` and no `")), help);
    let rename = |(key, value): (&str, Node)| {
        Box::new(Fix { edit: Edit::Rename(key.into()), is_safe: key.eq_ignore_ascii_case(value.key()) })
    };
    Finding { path: at.map(Node::path).unwrap_or_default(), on_key: true, fix: misspelled.map(rename), ..finding }
}

pub(super) fn repeated_keys(object: &Object, duplicates: &[Duplicate]) -> Vec<Diagnostic> {
    let findings = duplicates.iter().map(|duplicate| {
        let node = object.document.node(duplicate.node);
        let help = match node.path().to_string().as_str() {
            "apiVersion" | "kind" => "if these are two objects, put `---` between them",
            _ => "keep one, or merge the two",
        };
        let key = quoted(&object.source.text[duplicate.second.range()]);
        let mut finding = Finding::whole(
            &DUPLICATE_KEY,
            format!("the key {key} is given twice, and only the last value counts"),
            help,
        );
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

/// Invalid bytes are reported at the first of a file, and in each Secret whose values they change.
pub(super) fn damaged(object: &Object) -> Option<Diagnostic> {
    fn has_replacement(node: Node) -> bool {
        node.str().contains(char::REPLACEMENT_CHARACTER) || node.children().any(has_replacement)
    }
    let first = object.source.damaged_at?;
    let is_secret = |document: &Document| document.is_sensitive() && has_replacement(document.root());
    let mut finding = Finding::whole(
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
