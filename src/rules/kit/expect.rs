//! The few kinds of expectation that most rules are made of, each with its message.
//!
//! The server tells a field that is absent from one that holds `""` only where its type is a pointer. So a check
//! comes in three forms: the plain one requires a value, `_if_set` skips an absent field, and `_if_filled` skips an
//! empty one too.

use std::hash::Hash;
use std::ops::RangeInclusive;

use super::context::Context;
use super::lookup::Lookup;
use super::syntax::{PORT_NAME, Syntax};
use crate::document::{Node, Value, quoted};
use crate::finding::{Finding, Rule};

pub(crate) const PORTS: RangeInclusive<i64> = 1..=65535;
pub(crate) const NOT_NEGATIVE: RangeInclusive<i64> = 0..=i64::MAX;
pub(crate) const POSITIVE: RangeInclusive<i64> = 1..=i64::MAX;
pub(crate) const PERCENT: RangeInclusive<i64> = 0..=100;
pub(crate) const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];

pub(crate) trait Filled {
    /// Whether the field holds more than its type's zero value. A map counts, since most are optional structs.
    fn is_filled(&self) -> bool;
}

impl Filled for Node<'_> {
    fn is_filled(&self) -> bool {
        match self.value() {
            Value::Absent | Value::Null | Value::Str("") | Value::Int(0) | Value::Bool(false) => false,
            Value::List => !self.is_empty(),
            _ => true,
        }
    }
}

/// How a message names a field: `` `port` ``, or ``an item of `verbs` ``.
pub(crate) fn subject(node: Node) -> String {
    match node.parent() {
        Some(list) if node.exists() && list.is_list() => format!("an item of {}", quoted(list.key())),
        _ => quoted(node.key()),
    }
}

/// `` `a`, `b` or `c` ``.
pub(crate) fn either(words: &[&str]) -> String {
    match words {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [rest @ .., last] => format!("`{}` or `{last}`", rest.join("`, `")),
    }
}

/// Follows "is" in a message: a scalar's value, or "set".
fn state_of(node: Node) -> String {
    if node.is_map() || node.is_list() { "set".into() } else { node.shown() }
}

pub(crate) trait Expect {
    fn found(&mut self, rule: &'static Rule, node: Node, message: String) -> &mut Finding;

    /// Returns whether the field is filled.
    fn required(&mut self, rule: &'static Rule, node: Node) -> bool {
        let is_filled = node.is_filled();
        if !is_filled {
            let name = subject(node);
            let help = match node.value() {
                Value::List => format!("give {name} at least one item"),
                _ if node.exists() => format!("give {name} a value"),
                _ => format!("add {name}"),
            };
            self.missing(rule, node, help);
        }
        is_filled
    }

    /// Reports a field that is absent or empty.
    fn missing(&mut self, rule: &'static Rule, node: Node, help: String) -> &mut Finding {
        let state = match node.value() {
            Value::Absent | Value::Null => "is required",
            Value::Int(_) => "cannot be 0",
            _ => "cannot be empty",
        };
        self.found(rule, node, format!("{} {state}", subject(node))).help(help)
    }

    /// Returns whether the field holds one of `values`.
    fn choice(&mut self, rule: &'static Rule, node: Node, values: &[&str]) -> bool {
        let is_known = values.contains(&node.str());
        if !is_known {
            let help = match values.iter().find(|value| value.eq_ignore_ascii_case(node.str())) {
                Some(value) => format!("write `{value}`: the case matters"),
                None => format!("write {}", either(values)),
            };
            if node.is_filled() {
                self.found(rule, node, format!("{} cannot be {}", subject(node), node.shown()))
                    .help(help)
                    .choices(values);
            } else {
                self.missing(rule, node, help);
            }
        }
        is_known
    }

    fn choice_if_set(&mut self, rule: &'static Rule, node: Node, values: &[&str]) {
        if node.is_set() {
            self.choice(rule, node, values);
        }
    }

    /// Returns whether the field's text has the syntax.
    fn text(&mut self, rule: &'static Rule, node: Node, syntax: impl Syntax) -> bool {
        let Some(fault) = syntax.fault(node.str()) else { return true };
        if node.is_filled() {
            let message = format!("{} is {}, which {fault}", subject(node), node.shown());
            self.found(rule, node, message).help(syntax.advice());
        } else {
            self.missing(rule, node, format!("give {} a value: {}", subject(node), syntax.advice()));
        }
        false
    }

    fn text_if_set(&mut self, rule: &'static Rule, node: Node, syntax: impl Syntax) {
        if node.is_set() {
            self.text(rule, node, syntax);
        }
    }

    fn text_if_filled(&mut self, rule: &'static Rule, node: Node, syntax: impl Syntax) {
        if node.is_filled() {
            self.text(rule, node, syntax);
        }
    }

    /// Checks the key under which `node` stands in a map.
    fn key(&mut self, rule: &'static Rule, node: Node, syntax: impl Syntax) -> bool {
        let Some(fault) = syntax.fault(node.key()) else { return true };
        self.found(rule, node, format!("the key {} {fault}", quoted(node.key()))).on_key().help(syntax.advice());
        false
    }

    /// Returns whether the number is in `range`. An absent one counts as 0.
    fn number(&mut self, rule: &'static Rule, node: Node, range: RangeInclusive<i64>) -> bool {
        let is_within = range.contains(&node.int());
        if !is_within {
            let wanted = match range.into_inner() {
                (least, i64::MAX) => format!("{least} or more"),
                (least, most) => format!("between {least} and {most}"),
            };
            let help = format!("write a number that is {wanted}");
            if node.is_set() {
                self.found(rule, node, format!("{} must be {wanted}, not {}", subject(node), node.int())).help(help);
            } else {
                self.missing(rule, node, help);
            }
        }
        is_within
    }

    fn number_if_set(&mut self, rule: &'static Rule, node: Node, range: RangeInclusive<i64>) {
        if node.is_set() {
            self.number(rule, node, range);
        }
    }

    /// A port's number or its name.
    fn port(&mut self, rule: &'static Rule, node: Node) {
        match node.as_str() {
            None => _ = self.number(rule, node, PORTS),
            Some(text) if text.parse::<u16>().is_ok() => {
                let message = format!("{} is in quotes, so it is read as a port's name", subject(node));
                self.found(rule, node, message).help(format!("write {text} without quotes"));
            }
            Some(_) => _ = self.text(rule, node, PORT_NAME),
        }
    }

    /// Limits the length of a string.
    fn at_most_bytes(&mut self, rule: &'static Rule, node: Node, most: usize) {
        let length = node.str().len();
        if length > most {
            let message = format!("{} is {length} bytes long, where the limit is {most}", subject(node));
            self.found(rule, node, message).help("shorten it");
        }
    }

    /// Requires a list that has either names or a lone `*`.
    fn names_or_wildcard(&mut self, rule: &'static Rule, list: Node) {
        self.required(rule, list);
        if let Some(wildcard) = list.items().find(|item| item.str() == "*" && list.len() > 1) {
            self.found(rule, wildcard, format!("`*` must be the only item of {}", subject(list)))
                .help("remove `*`, or the other items");
        }
    }

    /// Limits the items of a list or the entries of a map.
    fn at_most(&mut self, rule: &'static Rule, list: Node, most: usize) {
        if list.len() > most {
            let message = format!("{} has {} items, where the limit is {most}", subject(list), list.len());
            self.found(rule, list, message).on_key().help(format!("remove {} of them", list.len() - most));
        }
    }

    /// Reports a field that must go. `why` follows "cannot be set", as in "on a Windows pod".
    fn forbid(&mut self, rule: &'static Rule, node: Node, why: &str) -> &mut Finding {
        let name = subject(node);
        self.found(rule, node, format!("{name} cannot be set {why}")).on_key().help(format!("remove {name}"))
    }

    /// Reports a field that the value of `other` rules out.
    fn conflict(&mut self, rule: &'static Rule, node: Node, other: Node) -> &mut Finding {
        let (name, other_name) = (subject(node), subject(other));
        let state = if other.is_set() { state_of(other) } else { "not set".into() };
        self.found(rule, node, format!("{name} is not allowed when {other_name} is {state}"))
            .related(other, "this rules it out")
            .help(format!("remove {name}, or change {other_name}"))
    }

    /// Reports a field that is absent or empty although the value of `other` calls for it.
    fn needs(&mut self, rule: &'static Rule, node: Node, other: Node) -> &mut Finding {
        let (name, other_name) = (subject(node), subject(other));
        let state = state_of(other);
        self.found(rule, node, format!("{name} is required when {other_name} is {state}"))
            .related(other, "this calls for it")
            .help(format!("set {name}, or change {other_name}"))
    }

    /// Requires a field if `other` has the `value`, and rules it out if not. Returns whether it is rightly set.
    fn only_with(&mut self, rule: &'static Rule, node: Node, other: Node, value: &str) -> bool {
        match (other.str() == value, node.is_set()) {
            (true, true) => return true,
            (true, false) => _ = self.needs(rule, node, other),
            (false, true) => _ = self.conflict(rule, node, other),
            (false, false) => {}
        }
        false
    }

    /// Reports all but the first of fields that exclude each other. Returns the first.
    fn exclusive<'a>(&mut self, rule: &'static Rule, fields: impl IntoIterator<Item = Node<'a>>) -> Option<Node<'a>> {
        let mut fields = fields.into_iter();
        let first = fields.next()?;
        for other in fields {
            self.found(rule, other, format!("{} and {} exclude each other", subject(first), subject(other)))
                .on_key()
                .related(first, "this is set too")
                .help("keep one of them");
        }
        Some(first)
    }

    /// Returns the one of `keys` that `parent` must have.
    fn one_of<'a>(&mut self, rule: &'static Rule, parent: Node<'a>, keys: &[&str]) -> Option<Node<'a>> {
        let first = self.exclusive(rule, keys.iter().filter_map(|key| parent.find(key)));
        if first.is_none() {
            let message = format!("{} needs {}", subject(parent), either(keys));
            self.found(rule, parent, message).on_key().help("add one of them");
        }
        first
    }

    /// Returns the one of two fields that must be filled. The `help` is for when neither is.
    fn one_filled<'a>(&mut self, rule: &'static Rule, fields: [Node<'a>; 2], help: &str) -> Option<Node<'a>> {
        let filled = self.exclusive(rule, fields.into_iter().filter(Node::is_filled));
        if filled.is_none() {
            self.missing(rule, fields[0], help.into());
        }
        filled
    }

    /// Reports each node whose key an earlier one has. `what` names it, as in "the port name".
    fn unique<'a, K: Hash + Eq>(
        &mut self,
        rule: &'static Rule,
        what: &str,
        keyed: impl Iterator<Item = (K, Node<'a>)>,
    ) {
        for (first, again) in repeats(keyed) {
            let value = if again.is_map() { String::new() } else { format!(" {}", again.shown()) };
            self.found(rule, again, format!("{what}{value} is used twice"))
                .related(first, "first used here")
                .help("change or remove one of them");
        }
    }

    /// [`unique`](Expect::unique) by the text of the nodes. Empty ones are left to the rule that requires them.
    fn unique_text<'a>(&mut self, rule: &'static Rule, what: &str, nodes: impl Iterator<Item = Node<'a>>) {
        self.unique(rule, what, nodes.map(|node| (node.str(), node)).filter(|(text, _)| !text.is_empty()));
    }
}

impl Expect for Context<'_> {
    #[cold]
    fn found(&mut self, rule: &'static Rule, node: Node, message: String) -> &mut Finding {
        self.report(rule, node, message)
    }
}

/// The field `key` of each item of a list.
pub(crate) fn each<'a>(list: Node<'a>, key: &'a str) -> impl Iterator<Item = Node<'a>> + Clone {
    list.items().map(move |item| item.get(key))
}

/// Whether a list holds the string `text`.
pub(crate) fn has(list: Node, text: &str) -> bool {
    list.items().any(|item| item.str() == text)
}

/// Each node whose key came before, after the first node with that key.
pub(crate) fn repeats<'a, K: Hash + Eq>(keyed: impl Iterator<Item = (K, Node<'a>)>) -> Vec<(Node<'a>, Node<'a>)> {
    let mut seen = Lookup::default();
    keyed.filter_map(|(key, node)| seen.insert(key, node).map(|first| (first, node))).collect()
}
