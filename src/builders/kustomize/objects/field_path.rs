//! The dotted paths of replacements and vars, such as `spec.containers.[name=web].image`.

use super::field_spec::{MOST_STEPS, split_path};
use super::scalar;
use super::selector::{Pattern, is_plain};
use crate::builders::kustomize::fault::{Fault, Outcome, doubt, fail};
use crate::document::{Document, New, Node, NodeId, Style, Value, quoted};

pub(crate) struct Path<'a> {
    pub steps: Vec<String>,
    pub text: &'a str,
    /// Where it is written, or would be.
    pub at: Node<'a>,
}

enum Step<'a> {
    Index(usize),
    /// `[key=value]`, or `[=value]` for a list of scalars.
    Item(&'a str, &'a str),
    Every,
    Key(&'a str),
}

impl<'a> Path<'a> {
    /// The path in the string `at`. If there is none, it is `metadata.name`.
    pub fn of(at: Node<'a>) -> Path<'a> {
        let text = if at.str().is_empty() { "metadata.name" } else { at.str() };
        let (mut steps, mut parts) = (Vec::new(), split_path(text, '.').into_iter());
        while let Some(mut step) = parts.next() {
            // Brackets keep dots from splitting, in a match or in a key.
            if step.starts_with('[') && !step.ends_with(']') {
                while let Some(part) = (!step.ends_with(']')).then(|| parts.next()).flatten() {
                    step = format!("{step}.{part}");
                }
                if !step.contains('=') {
                    step = step.trim_matches(['[', ']']).to_owned();
                }
            }
            steps.push(step);
        }
        Path { steps, text, at }
    }

    fn step<'s>(&self, step: &'s str) -> Outcome<Step<'s>> {
        match step.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).map(|inner| inner.split_once('=')) {
            Some(Some((key, value))) => Ok(Step::Item(key, value)),
            Some(None) => fail(
                self.at,
                format!("{} has no `=`", quoted(step)),
                "write an index as `.0`, or a match as `[name=web]`",
            ),
            None if step == "*" => Ok(Step::Every),
            None => Ok(step.parse().map_or(Step::Key(step), Step::Index)),
        }
    }

    fn expect(&self, node: Node, wanted: Value) -> Outcome {
        if node.value() == wanted || !node.is_set() {
            return Ok(());
        }
        let message =
            format!("{} does not fit the object, which has {} on the way", quoted(self.text), node.type_name());
        let help = "a list takes an index, `*` or a match such as `[name=web]`, and a map takes a key";
        Err(Fault::new(self.at, message).help(help).related(node, "here").fails())
    }

    /// The one node that a source or a var names. A match compares whole values.
    pub fn lookup<'d>(&self, mut node: Node<'d>) -> Outcome<Option<Node<'d>>> {
        for step in self.steps.iter().map(|step| step.trim()).filter(|step| !step.is_empty()) {
            let step = self.step(step)?;
            let is_key = matches!(step, Step::Key(key) if key != "-");
            self.expect(node, if is_key { Value::Map } else { Value::List })?;
            let next = match step {
                Step::Every => return fail(self.at, "a source cannot have a `*` in its path", "name one item"),
                Step::Key("-") => node.items().next_back(),
                Step::Key(key) if key.parse::<i64>().is_ok() => return doubt(self.at, "this index is negative"),
                Step::Key(key) => node.find(key),
                Step::Index(index) => node.item(index),
                Step::Item("", value) => node.items().find(|item| item.text() == value),
                Step::Item(key, value) => {
                    node.items().find(|item| item.find(key).is_some_and(|own| own.text() == value))
                }
            };
            let Some(next) = next else { return Ok(None) };
            node = next;
        }
        Ok(Some(node))
    }

    /// The nodes that a target names. A match is a regular expression that may match any part of a value. With `create`,
    /// what is missing is added, and the last step gets that value.
    pub fn targets(&self, document: &mut Document, create: Option<Value>) -> Outcome<Vec<NodeId>> {
        if self.steps.len() > MOST_STEPS || self.steps.iter().any(|step| step.is_empty() || step.trim() != step) {
            return doubt(self.at, "this path is very long, or has an empty step or a blank");
        }
        let mut nodes = vec![document.root_id()];
        for (position, step) in self.steps.iter().enumerate() {
            let step = self.step(step)?;
            let create = match self.steps.get(position + 1).map(|next| self.step(next)) {
                Some(Ok(Step::Index(_) | Step::Item(..))) => create.and(Some(Value::List)),
                Some(_) => create.and(Some(Value::Map)),
                None => create,
            };
            let mut next = Vec::new();
            for id in nodes {
                self.follow(document, id, &step, create, &mut next)?;
            }
            nodes = next;
        }
        Ok(nodes)
    }

    fn follow(
        &self,
        document: &mut Document,
        id: NodeId,
        step: &Step,
        create: Option<Value>,
        next: &mut Vec<NodeId>,
    ) -> Outcome {
        let (node, origin) = (document.node(id), self.at.origin());
        if node.is_scalar() {
            return doubt(self.at, "this path leads into a scalar, whose text kustomize then reads as YAML or JSON");
        }
        self.expect(node, if matches!(step, Step::Key(_)) { Value::Map } else { Value::List })?;
        let found: Vec<NodeId> = match *step {
            Step::Key(key) => node.find(key).and_then(Node::id).into_iter().collect(),
            Step::Every => node.items().filter_map(Node::id).collect(),
            Step::Index(index) if index > node.len() || index == node.len() && create.is_none() => {
                let fault = Fault::new(self.at, format!("the list has {} items, and no index {index}", node.len()));
                return Err(fault.help("the first item has the index 0").related(node, "this list").fails());
            }
            Step::Index(index) => node.item(index).and_then(Node::id).into_iter().collect(),
            Step::Item(key, pattern) => self.matching(node, key, pattern)?,
        };
        let Some(value) = create.filter(|_| found.is_empty()) else {
            next.extend(found);
            return Ok(());
        };
        let push = |document: &mut Document, value| {
            let item = document.push(id, New::Value(value));
            document.set_origin(item, origin);
            item
        };
        match *step {
            Step::Every => {}
            Step::Key(key) => next.push(scalar::add_entry(document, id, key, value, origin)?),
            Step::Index(_) => {
                let item = push(document, value);
                if value == Value::Null {
                    scalar::set_untagged(document, item, "", None);
                }
                next.push(item);
            }
            Step::Item(_, pattern) if !is_plain(pattern) => {
                return doubt(self.at, "an item is to be made from a pattern");
            }
            Step::Item(key, text) => {
                let item = push(document, if key.is_empty() { Value::Null } else { Value::Map });
                let named =
                    if key.is_empty() { item } else { scalar::add_entry(document, item, key, Value::Null, origin)? };
                scalar::set_untagged(document, named, text, None);
                next.push(item);
            }
        }
        Ok(())
    }

    fn matching(&self, list: Node, key: &str, pattern: &str) -> Outcome<Vec<NodeId>> {
        let is_literal = is_plain(pattern) && !pattern.contains('.');
        let compiled = if is_literal { None } else { Some(Pattern::compile(pattern, self.at)?) };
        let mut found = Vec::new();
        for item in list.items() {
            let Some(value) = (if key.is_empty() { Some(item) } else { item.find(key) }) else { continue };
            // kustomize matches against the value as YAML.
            let text = match value.style() {
                _ if !value.is_scalar() => return doubt(value, "a replacement's path matches against this collection"),
                Style::SingleQuoted => format!("'{}'", value.text()).into(),
                Style::DoubleQuoted => format!("\"{}\"", value.text()).into(),
                _ => value.text(),
            };
            if compiled.as_ref().map_or_else(|| text.contains(pattern), |compiled| compiled.matches(&text)) {
                found.extend(item.id());
            }
        }
        Ok(found)
    }
}
