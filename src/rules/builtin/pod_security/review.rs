//! One pod, held to one version of the standards.

use std::collections::HashSet;

use crate::document::{FieldPath, Node, quoted};
use crate::finding::Rule;
use crate::rules::builtin::pod::containers;
use crate::rules::kit::Context;
use crate::rules::kit::expect::subject;

/// What a violation leads to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Refused,
    /// The workload is admitted, and its pods are refused.
    NeverStarts,
    Warned,
}

pub(super) struct Review<'r, 'c, 'a> {
    pub cx: &'r mut Context<'c>,
    pub spec: Node<'a>,
    /// The minor number of the standards' version.
    pub version: u64,
    /// The standard that is being checked.
    pub rule: &'static Rule,
    pub namespace: &'r str,
    pub outcome: Outcome,
    /// Each fault is reported once, although two standards and two modes may find it.
    pub reported: &'r mut HashSet<(FieldPath, String)>,
}

impl<'a> Review<'_, '_, 'a> {
    /// Reports a violation. `fault` is the subject of the message.
    pub fn violation(&mut self, node: Node, fault: String, help: &str) {
        if !self.reported.insert((node.path(), fault.clone())) {
            return;
        }
        let (kind, namespace) = (self.cx.request.kind, quoted(self.namespace));
        let outcome = match self.outcome {
            Outcome::Refused => format!("which the Namespace {namespace} enforces"),
            Outcome::NeverStarts => format!("so the pods of this {kind} will never start in {namespace}"),
            Outcome::Warned => format!("which the Namespace {namespace} warns about"),
        };
        let level = self.rule.id.trim_start_matches("pod-security/");
        let finding = self.cx.report(self.rule, node, format!("{fault} breaks the `{level}` standard, {outcome}"));
        finding.help(help);
        if self.outcome != Outcome::Refused {
            finding.warning();
        }
    }

    /// Reports a field or an item that the standard does not allow.
    pub fn forbid(&mut self, node: Node, help: &str) {
        let fault = match node.parent() {
            _ if node.is_map() => subject(node),
            Some(list) if list.is_list() => format!("{} in {}", node.shown(), subject(list)),
            _ => format!("{} set to {}", subject(node), node.shown()),
        };
        self.violation(node, fault, help);
    }

    /// The security contexts of the pod and of its containers.
    pub fn contexts(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        [self.spec].into_iter().chain(containers(self.spec)).map(|holder| holder.get("securityContext"))
    }

    /// Whether the pod's root is not the node's, which the standards trust from 1.35.
    pub fn has_own_users(&self) -> bool {
        self.version >= 35 && self.spec.get("hostUsers").as_bool() == Some(false)
    }
}
