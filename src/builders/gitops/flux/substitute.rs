//! Flux's `postBuild`: filling in the variables of a built object.

use std::sync::Arc;

use super::envsubst::{self, Lookup, Malformed};
use super::rules::{SUBSTITUTION, TYPE_CHANGE, UNDEFINED};
use super::scalar::Quoting;
use super::variables::Variables;
use crate::builders::build::{Built, Remark};
use crate::document::{Document, Node, NodeId, Span, quoted};
use crate::files::{Files, Place};
use crate::finding::{Finding, Severity};
use crate::rules::common::decode::closest;

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";
const ESCAPE: &str = "if Flux must leave it alone, write `$${...}`";

pub(super) struct Substitution<'a> {
    pub variables: &'a Variables,
    pub files: &'a Files,
    /// An undefined variable fails the build.
    pub is_strict: bool,
    pub remarks: Vec<Remark>,
}

impl Substitution<'_> {
    pub fn apply(&mut self, built: &mut Built) {
        let original = built.document.clone();
        let metadata = original.root().get("metadata");
        let mut nodes = Vec::new();
        if ["labels", "annotations"].iter().all(|field| metadata.get(field).get(OPT_OUT).str() != "disabled") {
            collect(original.root(), &mut nodes);
        }
        // Children come first, since a new key moves its value.
        for (node, id) in nodes {
            if let Some(value) = self.fill(built, node, false) {
                let document = Arc::make_mut(&mut built.document);
                document.replace(id, value.root());
                document.set_origin(id, node.origin());
            }
            if let Some((key, map)) = self.fill(built, node, true).zip(node.parent().and_then(Node::id)) {
                let key = key.root().as_str().map_or_else(|| key.root().to_json().to_string(), str::to_owned);
                let document = Arc::make_mut(&mut built.document);
                let value = Document::new(document.node(id));
                document.remove(map, node.key());
                document.set(map, &key, value.root());
            }
        }
    }

    /// What a node's string, or its key, becomes. Nothing if it stays as it is.
    fn fill(&mut self, built: &mut Built, node: Node, is_key: bool) -> Option<Document> {
        let text = Some(if is_key { node.key() } else { node.str() }).filter(|text| has_dollar(text))?;
        let (quoting, variables) = (Quoting::of(text), self.variables);
        let written = quoting.write(text);
        let used = std::cell::RefCell::new(Vec::new());
        let lookup = |name: &str| -> Lookup {
            used.borrow_mut().extend(variables.get(name).and_then(|variable| variable.place.as_ref()));
            variables.lookup(name)
        };
        // Where a Secret's value is shown to hold an expression, even that may be a piece of a password.
        let shown = |text: &str| if node.is_hidden() { "an expression".into() } else { quoted(text) };
        let expanded = match envsubst::expand(&written, &lookup) {
            Ok(expanded) => expanded,
            Err(Malformed(rest)) => {
                let expression =
                    rest.split_inclusive(['}', '\n', '\\']).next().unwrap_or(rest).trim_end_matches(['\n', '\\']);
                let finding = Finding::whole(&SUBSTITUTION, format!("Flux cannot read {}", shown(expression)), ESCAPE);
                self.report(finding, built, node, expression, &[]);
                return None;
            }
        };
        let used = used.into_inner();
        built.files.extend(used.iter().map(|place| place.source.id));
        for name in &expanded.undefined {
            self.report(self.undefined(name, node.is_hidden()), built, node, &format!("${{{name}"), &[]);
        }
        if expanded.is_unknown {
            built.has_placeholders = true;
            return None;
        }
        let Some(value) = quoting.read(&expanded.text, is_key || node.parent().is_some_and(Node::is_map)) else {
            let help = "a variable's value has a character that means something in YAML; quote it within that value";
            let finding = Finding::whole(&SUBSTITUTION, "this is not YAML once Flux has filled in its variables", help);
            self.report(finding, built, node, "${", &used);
            return None;
        };
        let is_quoted = || self.place(built, node, "").text().starts_with(['"', '\'']);
        if !is_key && value.root().is_set() && value.root().as_str().is_none() && is_quoted() {
            let message = format!("Flux drops these quotes, so the value becomes {}", value.root().type_name());
            let help = "to keep it a string, put the quotes into the variable's value, as in `PORT: '\"8080\"'`";
            self.report(Finding::whole(&TYPE_CHANGE, message, help), built, node, "", &used);
        }
        Some(value)
    }

    fn undefined(&self, name: &str, is_hidden: bool) -> Finding {
        let variable = if is_hidden { "a variable".into() } else { format!("the variable {}", quoted(name)) };
        let consequence =
            if self.is_strict { "the build fails" } else { "Flux replaces it with nothing, and from 2.9 fails" };
        let mut names: Vec<&str> = self.variables.names().collect();
        names.sort_unstable();
        let help = match closest(name, names) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("define it under `postBuild` or, {ESCAPE}"),
        };
        let severity = if self.is_strict { Severity::Error } else { Severity::Warning };
        Finding { severity, ..Finding::whole(&UNDEFINED, format!("{variable} is not defined, so {consequence}"), help) }
    }

    fn report(&mut self, mut finding: Finding, built: &Built, node: Node, expression: &str, variables: &[&Place]) {
        finding.path = node.path();
        let related = variables.iter().map(|&place| (place.clone(), "the variable".into())).collect();
        self.remarks.push(Remark { finding, place: self.place(built, node, expression), related });
    }

    /// Where `expression` stands in the node's text, which may be a script of many lines.
    fn place(&self, built: &Built, node: Node, expression: &str) -> Place {
        let whole = node.origin().and_then(|origin| self.files.place(origin.file, origin.span));
        let Some(whole) = whole else { return built.place.clone() };
        let text = whole.text();
        let is_itself = |&(at, _): &(usize, &str)| {
            let is_longer_name = !expression.ends_with('}')
                && text[at + expression.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
            !text[..at].ends_with('$') && !is_longer_name
        };
        let found = text.match_indices(expression).find(is_itself).filter(|_| !expression.is_empty());
        let start = found.map(|(at, _)| whole.span.start as usize + at);
        Place { span: start.map_or(whole.span, |start| Span::new(start, start + expression.len())), ..whole }
    }
}

fn has_dollar(text: &str) -> bool {
    memchr::memchr_iter(b'$', text.as_bytes()).any(|at| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'$')))
}

fn collect<'a>(node: Node<'a>, found: &mut Vec<(Node<'a>, NodeId)>) {
    let entries = node.entries().chain(node.items().map(|item| ("", item)));
    for (key, child) in entries {
        collect(child, found);
        found.extend(child.id().filter(|_| has_dollar(key) || has_dollar(child.str())).map(|id| (child, id)));
    }
}
