//! The walk over a value and its schema, and the keywords that weigh several values or schemas against each other.
//!
//! Follows `ValidateCustomResource` in `apiextensions-apiserver/pkg/apiserver/validation`.

use super::keywords::{self, ENUM, FORMAT, LENGTH, REQUIRED};
use super::ratcheting::{children, identity, is_unchanged, ratchet};
use super::scaffolds::QUEUE_SPEC;
use crate::cel::Meter;
use crate::document::{Node, quoted};
use crate::finding::{Finding, Severity, rules};
use crate::rules::common::decode;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{repeats, subject};
use crate::schema::{ListType, Schema, SchemaType};

rules! {
    /// A list of type `set` repeats an item, or two items of a list of type `map` have the same keys. Defaults count.
    DUPLICATE = Error "custom/duplicate" at Schema in QUEUE_SPEC,
    bad: "size: 3\nzones: [east, west, east]",
    good: "size: 3\nzones: [east, west]";

    /// A value does not meet the schema's `anyOf`, `oneOf` or `not`.
    ALTERNATIVES = Error "custom/alternatives" at Schema in QUEUE_SPEC,
    bad: "size: 3\nmode: durable\ntopic: orders",
    good: "size: 3\ntopic: orders";
}

/// Validates a defaulted value. Returns whether it is sound enough for CEL rules to be run on it.
pub(crate) fn check(cx: &mut Context, schema: &Schema, node: Node, old: Option<Node>, meter: &Meter) -> bool {
    let start = cx.findings.len();
    let duplicates = Validator::run(cx, meter, |validator| validator.value(schema, node, old));
    if !duplicates.is_empty() {
        let from = cx.findings.len();
        cx.findings.extend(duplicates);
        // One repeat anywhere in the stored object excuses all of them.
        let stored = &mut cx.scratch();
        if old.is_some_and(|old| {
            !Validator::run(stored, meter, |validator| validator.value(schema, old, None)).is_empty()
        }) {
            ratchet(cx, from);
        }
    }
    let blocking = [&decode::TYPE, &REQUIRED, &ENUM, &FORMAT, &LENGTH].map(|rule| rule.id);
    !cx.findings[start..]
        .iter()
        .any(|finding| finding.severity == Severity::Error && blocking.contains(&finding.rule()))
}

struct Validator<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    meter: &'a Meter,
    /// Repeated items, which an update is forgiven on other terms than the rest.
    duplicates: Vec<Finding>,
}

impl Validator<'_, '_> {
    /// Returns the repeated items, and reports all else.
    fn run(cx: &mut Context, meter: &Meter, work: impl FnOnce(&mut Validator)) -> Vec<Finding> {
        let mut validator = Validator { cx, meter, duplicates: Vec::new() };
        work(&mut validator);
        validator.duplicates
    }

    fn value(&mut self, schema: &Schema, node: Node, old: Option<Node>) {
        let (start, unreadable) = (self.cx.findings.len(), self.cx.unreadable.len());
        if keywords::has_type(self.cx, schema, node) {
            self.keywords(schema, node, old);
        }
        if self.cx.findings.len() > start && old.is_some_and(|old| is_unchanged(schema, node, old)) {
            ratchet(self.cx, start);
            self.cx.unreadable.truncate(unreadable);
        }
    }

    fn keywords(&mut self, schema: &Schema, node: Node, old: Option<Node>) {
        keywords::check(self.cx, schema, node, self.meter);
        if !node.is_set() {
            return;
        }
        self.repeated_items(schema, node);
        if !node.is_empty() {
            children(schema, node, old).for_each(|(of, child, old)| self.value(of, child, old));
        }
        self.alternatives(schema, node, old);
    }

    fn repeated_items(&mut self, schema: &Schema, node: Node) {
        if matches!(schema.list_type, ListType::Atomic) || node.items().len() < 2 {
            return;
        }
        for (first, again) in repeats(node.items().map(|item| (identity(item, &schema.list_type), item))) {
            let message = match &schema.list_type {
                ListType::Map(keys) => {
                    let key = |key: &str| format!("{} {}", quoted(key), again.get(key).shown());
                    let keys: Vec<String> = keys.iter().map(|name| key(name)).collect();
                    format!("two items of {} have {}", subject(node), keys.join(" and "))
                }
                _ => format!("{} has {} twice", subject(node), again.shown()),
            };
            self.duplicates
                .push_mut(Finding::new(&DUPLICATE, again.path(), message))
                .related(first, "first here")
                .help("change or remove one of them");
        }
    }

    /// Why `node` does not meet a branch, if it does not. A branch that cannot be judged is reported.
    fn fault(&mut self, branch: &Schema, node: Node, old: Option<Node>) -> Option<String> {
        let mut trial = self.cx.scratch();
        Validator::run(&mut trial, self.meter, |validator| validator.keywords(branch, node, old));
        self.cx.findings.extend(trial.findings.extract_if(.., |finding| finding.is_unchecked()));
        trial.findings.into_iter().find(|finding| finding.severity == Severity::Error).map(|finding| finding.message)
    }

    fn alternatives(&mut self, schema: &Schema, node: Node, old: Option<Node>) {
        // Past the limit, a pattern in a branch neither matches nor fails.
        if self.meter.is_exhausted() {
            return;
        }
        schema.all_of.iter().for_each(|branch| self.keywords(branch, node, old));
        self.some_of(&schema.any_of, usize::MAX, node, old);
        self.some_of(&schema.one_of, 1, node, old);
        if let Some(not) = &schema.not {
            self.not(not, node, old);
        }
    }

    /// Wants `node` to meet at least one of the branches, and at `most` so many.
    fn some_of(&mut self, branches: &[Schema], most: usize, node: Node, old: Option<Node>) {
        // The only branches that may have a type are the two of an int-or-string.
        if branches.first().is_none_or(|branch| branch.of != SchemaType::Any) {
            return;
        }
        let start = self.cx.findings.len();
        let faults: Vec<String> = branches.iter().filter_map(|branch| self.fault(branch, node, old)).collect();
        let (met, is_judged) = (branches.len() - faults.len(), self.cx.findings.len() == start);
        if is_judged && met == 0 {
            let message = format!("{} fits none of the forms that the schema offers", name_of(node));
            self.cx.report(&ALTERNATIVES, node, message).help(format!("settle one of these: {}", faults.join("; ")));
        } else if is_judged && met > most {
            let message = format!("{} fits {met} of the forms that the schema offers, not just one", name_of(node));
            self.cx.report(&ALTERNATIVES, node, message).help(required_by(branches));
        }
    }

    fn not(&mut self, branch: &Schema, node: Node, old: Option<Node>) {
        let start = self.cx.findings.len();
        let is_met = self.fault(branch, node, old).is_none();
        if is_met && self.cx.findings.len() == start {
            let message = format!("{} has a form that the schema's `not` rules out", name_of(node));
            self.cx.report(&ALTERNATIVES, node, message).help(required_by(std::slice::from_ref(branch)));
        }
    }
}

fn name_of(node: Node) -> String {
    if node.parent().is_some() { subject(node) } else { "this object".into() }
}

/// Advice for a value that meets too many branches, which most often differ in the fields that they require.
fn required_by(branches: &[Schema]) -> String {
    let fields: Vec<&str> = branches.iter().flat_map(|branch| &branch.required).map(|name| &**name).collect();
    match &fields[..] {
        [] => "change the value".into(),
        [only] => format!("remove `{only}`"),
        _ => format!("do not combine `{}`", fields.join("`, `")),
    }
}
