//! Picking objects: by patterns for the parts of their ids, and by labels and annotations.

use std::sync::Arc;

use super::resource::{Id, Resource};
use super::set::ResourceSet;
use crate::builders::kustomize::fault::{Outcome, doubt};
use crate::builders::kustomize::shape::field;
use crate::document::Node;
use crate::go::names::Format;
use crate::go::regexp::{self, Alphabet, Compiled};

/// A regular expression. Nearly all are plain names, which are not compiled.
pub(crate) enum Pattern<'a> {
    Any,
    /// Nothing in it is special, apart from dots.
    Plain(&'a str),
    /// The same, followed by `.*`.
    Prefix(&'a str),
    Compiled(Arc<Compiled>),
}

pub(crate) fn is_plain(pattern: &str) -> bool {
    !pattern.contains(['\\', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'])
}

/// What is left of `text` after a start that the plain `pattern` matches.
pub(crate) fn strip_plain<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    let mut rest = text.chars();
    let is_match = pattern.chars().all(|wanted| rest.next().is_some_and(|c| c == wanted || wanted == '.' && c != '\n'));
    is_match.then_some(rest.as_str())
}

impl<'a> Pattern<'a> {
    /// A pattern that must match a whole text.
    fn whole(node: Node<'a>) -> Outcome<Pattern<'a>> {
        match (node.str(), node.str().strip_suffix(".*")) {
            ("", _) => Ok(Pattern::Any),
            (text, _) if is_plain(text) => Ok(Pattern::Plain(text)),
            (_, Some(start)) if is_plain(start) => Ok(Pattern::Prefix(start)),
            (text, _) => Pattern::compile(&format!("^(?:{text})$"), node),
        }
    }

    pub fn compile(pattern: &str, at: Node) -> Outcome<Pattern<'a>> {
        let compiled = regexp::compiled(pattern, Alphabet::Unicode);
        if compiled.regex.is_err() {
            return doubt(at, "kustomize reads this as a regular expression, and it is not a valid one");
        }
        Ok(Pattern::Compiled(compiled))
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Pattern::Any => true,
            Pattern::Plain(pattern) => strip_plain(pattern, text) == Some(""),
            Pattern::Prefix(pattern) => strip_plain(pattern, text).is_some_and(|rest| !rest.contains('\n')),
            Pattern::Compiled(compiled) => compiled.regex.as_ref().is_ok_and(|regex| regex.is_match(text)),
        }
    }

    /// The one text that it matches, if there is just one.
    fn literal(&self) -> Option<&'a str> {
        if let Pattern::Plain(text) = self { Some(*text).filter(|text| !text.contains('.')) } else { None }
    }
}

/// One comma-separated part of a label selector.
struct Requirement<'a> {
    key: &'a str,
    /// Nothing if any value will do.
    values: Option<Vec<&'a str>>,
    is_negated: bool,
}

impl<'a> Requirement<'a> {
    fn parse(text: &'a str) -> Option<Requirement<'a>> {
        let text = text.trim();
        let (key, values, is_negated) = if let Some((head, list)) = text.split_once('(') {
            let (key, operator) = head.trim_end().split_once(' ')?;
            let is_negated = ["in", "notin"].iter().position(|known| *known == operator.trim())? == 1;
            (key, Some(list.strip_suffix(')')?.split(',').map(str::trim).collect()), is_negated)
        } else if let Some((key, value)) = text.split_once("!=") {
            (key, Some(vec![value.trim()]), true)
        } else if let Some((key, value)) = text.split_once("==").or(text.split_once('=')) {
            (key, Some(vec![value.trim()]), false)
        } else {
            (text.strip_prefix('!').unwrap_or(text), None, text.starts_with('!'))
        };
        let key = key.trim();
        let is_valid = Format::Qualified.accepts(key)
            && !key.starts_with("internal.config.kubernetes.io/")
            && values.iter().flatten().all(|value| Format::LabelValue.accepts(value));
        is_valid.then_some(Requirement { key, values, is_negated })
    }

    fn all_of(selector: Node<'a>) -> Outcome<Vec<Requirement<'a>>> {
        let mut is_in_list = false;
        let ends_one = |c: char| {
            is_in_list = c == '(' || is_in_list && c != ')';
            c == ',' && !is_in_list
        };
        if selector.str().trim().is_empty() {
            return Ok(Vec::new());
        }
        let parsed: Option<Vec<_>> = selector.str().split(ends_one).map(Requirement::parse).collect();
        parsed.map_or_else(|| doubt(selector, "this is no valid selector, or a rare form of one"), Ok)
    }

    fn holds(&self, map: Node) -> bool {
        let is_wanted = |value: Node| self.values.as_ref().is_none_or(|values| values.contains(&&*value.text()));
        map.find(self.key).is_some_and(is_wanted) != self.is_negated
    }
}

/// A patch's `target`, or a replacement's `select` or `reject`.
pub(crate) struct Selector<'a> {
    group: Pattern<'a>,
    version: Pattern<'a>,
    kind: Pattern<'a>,
    name: Pattern<'a>,
    namespace: Pattern<'a>,
    labels: Vec<Requirement<'a>>,
    annotations: Vec<Requirement<'a>>,
}

impl<'a> Selector<'a> {
    pub fn of(node: Node<'a>) -> Outcome<Selector<'a>> {
        let pattern = |name| Pattern::whole(field(node, name));
        Ok(Selector {
            group: pattern("group")?,
            version: pattern("version")?,
            kind: pattern("kind")?,
            name: pattern("name")?,
            namespace: pattern("namespace")?,
            labels: Requirement::all_of(field(node, "labelSelector"))?,
            annotations: Requirement::all_of(field(node, "annotationSelector"))?,
        })
    }

    pub fn name(&self) -> Option<&'a str> {
        self.name.literal()
    }

    fn matches_type(&self, id: &Id) -> bool {
        self.kind.matches(&id.kind) && self.group.matches(id.group()) && self.version.matches(id.version())
    }

    /// Whether one id matches, with its namespace as it is written.
    pub fn matches_id(&self, id: &Id) -> bool {
        self.name.matches(&id.name) && self.matches_type(id) && self.namespace.matches(&id.namespace)
    }

    pub fn asks_for_id(&self) -> bool {
        let patterns = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        patterns.iter().any(|pattern| !matches!(pattern, Pattern::Any))
    }

    pub fn asks_for_metadata(&self) -> bool {
        !self.labels.is_empty() || !self.annotations.is_empty()
    }

    pub fn matches_metadata(&self, resource: &Resource) -> bool {
        let map = |name| resource.document.root().get("metadata").get(name);
        self.labels.iter().all(|each| each.holds(map("labels")))
            && self.annotations.iter().all(|each| each.holds(map("annotations")))
    }

    /// The targets of a patch. The name and the namespace may each be the current or the first one.
    pub fn select(&self, set: &ResourceSet) -> Vec<usize> {
        set.find(self.name(), None, |resource| {
            let ids = [&resource.id, resource.first_id()];
            self.matches_type(&resource.id)
                && ids.iter().any(|id| self.name.matches(&id.name))
                && ids.iter().any(|id| self.namespace.matches(id.scope()))
                && self.matches_metadata(resource)
        })
    }
}
