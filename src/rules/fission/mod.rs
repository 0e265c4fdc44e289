//! Fission, which is known without its CRDs.
//!
//! A cluster judges a Fission object in layers: the CRD's schema and CEL rules, then a webhook, and last the
//! controllers, which can only set a Condition. A CRD among the files replaces the first layer and no other.

mod cli;
mod conditions;
mod decoding;
mod fields;
mod pods;
mod scaffolds;
mod schemas;
mod sent;
pub(crate) mod spec;
mod webhook;

use std::sync::OnceLock;

use super::crd::resource::{self, Served};
use crate::cluster::Definition;
use crate::document::{Document, Node};
use crate::finding::Rule;
use crate::rules::Context;
use crate::schema::Schema;

pub(super) const GROUP: &str = "fission.io";
pub(super) const VERSION: &str = "v1";

pub(super) struct Kind {
    pub name: &'static str,
    schema: OnceLock<Schema>,
}

pub(super) static KINDS: [Kind; 9] = [
    Kind::new("Function"),
    Kind::new("Environment"),
    Kind::new("Package"),
    Kind::new("HTTPTrigger"),
    Kind::new("KubernetesWatchTrigger"),
    Kind::new("MessageQueueTrigger"),
    Kind::new("TimeTrigger"),
    Kind::new("CanaryConfig"),
    Kind::new("FissionTenant"),
];

impl Kind {
    const fn new(name: &'static str) -> Kind {
        Kind { name, schema: OnceLock::new() }
    }

    pub fn plural(&self) -> String {
        self.name.to_ascii_lowercase() + "s"
    }

    pub fn is_namespaced(&self) -> bool {
        self.name != "FissionTenant"
    }

    fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| schemas::of_kind(self.name))
    }
}

pub(super) fn kind(group: &str, name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| group == GROUP && kind.name == name)
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [fields::RULES, pods::RULES, webhook::RULES, decoding::RULES, conditions::RULES, spec::RULES, cli::RULES].concat()
}

pub(super) fn judge(
    cx: &mut Context,
    kind: &Kind,
    crd: Option<&Definition>,
    object: &mut Document,
    mut old: Option<&mut Document>,
) {
    let request = cx.request;
    // Fission's webhook is not registered for subresources, and only this version is known.
    if !request.subresource.is_empty() || request.version != VERSION && request.from_server {
        return;
    }
    if !request.from_server {
        if kind.name == "Package" {
            decoding::mutate_package(cx, kind.schema(), object);
        }
        match crd {
            Some(crd) => resource::judge_by_definition(cx, crd, object, old.as_deref_mut()),
            None if request.version != VERSION => resource::report_version(cx, object.root(), &[VERSION]),
            None => {
                let served = Served { schema: kind.schema(), is_namespaced: kind.is_namespaced(), has_status: true };
                resource::judge(cx, &served, object, old.as_deref_mut());
            }
        }
    }
    let spec = object.root().get("spec");
    if request.version != VERSION || !spec.is_map() {
        return;
    }
    if crd.is_none() || request.from_server {
        fields::check(cx, spec, old.as_deref().map(|old| old.root().get("spec")));
    }
    webhook::check(cx, kind.schema(), object.root());
    conditions::check(cx, spec);
}

/// The `ExecutorType` in a Function's `spec`.
fn executor(spec: Node<'_>) -> Node<'_> {
    spec.dig("InvokeStrategy.ExecutionStrategy.ExecutorType")
}

/// Both archives of a Package's `spec`.
fn archives(spec: Node<'_>) -> [Node<'_>; 2] {
    [spec.get("source"), spec.get("deployment")]
}
