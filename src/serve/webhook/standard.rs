//! `ksp serve webhook`: ksplint's rules as the validators of every kind that they know.

use std::sync::Arc;

use serde_json::json;

use super::registry::{Generation, Registry, key, unregistered};
use super::reload::Watcher;
use super::server::Webhook;
use super::validator::{Decision, ValidationError, Validator};
use crate::document::{Document, quoted};
use crate::finding::{Finding, Severity};
use crate::request::{Operation, Request};
use crate::rules::common::api;
use crate::schema::builtin;
use crate::sealed::marker::{INJECT, is_sealed, marker};
use crate::secrets::Failure;
use crate::serve::log::Log;
use crate::serve::rulebook::{RuleSources, Rulebook, describe};

/// What becomes of a kind that has no rules. `unknown-kinds` in `.ksp.yaml` has no say in it: quieting ksplint in a
/// repository must not open a cluster's webhook.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum UnknownKinds {
    Deny,
    Warn,
    Allow,
}

/// Runs `webhook` with ksplint's rules in its registry, and keeps them in step with their files.
pub(crate) fn run(mut webhook: Webhook, sources: RuleSources, unknown: UnknownKinds, log: Log) -> Result<(), Failure> {
    webhook.log = log.clone();
    webhook.never_blocks = true;
    let (registry, metrics) = (webhook.registry.clone(), webhook.metrics.clone());
    // First, so that a change during loading is not missed.
    let watcher = Watcher::new(sources.clone());
    load(&registry, &sources, unknown)?;
    watcher.spawn(move || {
        let loaded = load(&registry, &sources, unknown);
        metrics.reloaded(loaded.is_ok());
        match loaded {
            Ok(()) => log.info("using the changed state and configuration", ()),
            Err(error) => {
                log.warn("keeping the last good state and configuration", json!({"error": error.to_string()}))
            }
        }
    })?;
    Ok(webhook.run()?)
}

fn load(registry: &Registry, sources: &RuleSources, unknown: UnknownKinds) -> Result<(), Failure> {
    let rulebook = Arc::new(sources.load()?);
    let mut generation = Generation::new();
    let built_in = builtin::kinds().iter().map(|kind| key(kind.group, kind.version, kind.kind));
    let custom = api::custom_kinds(&rulebook.state.cluster)
        .into_iter()
        .map(|(group, version, kind)| key(&group, &version, &kind));
    for kind in built_in.chain(custom) {
        generation.register(&kind, Known(rulebook.clone()))?;
    }
    generation.fallback(Unknown(unknown, Known(rulebook)));
    registry.replace(generation);
    Ok(())
}

struct Known(Arc<Rulebook>);

impl Validator for Known {
    fn validate(&self, request: &Request<'_>) -> Result<Decision, ValidationError> {
        // A status is a controller's report on the object, and cannot change what the rules look at.
        if lets_go(request) || request.operation == Operation::Connect || request.subresource == "status" {
            return Ok(Decision::allow());
        }
        if let Some(secret) = request.object.filter(|_| request.group.is_empty() && request.kind == "Secret")
            && is_sealed(secret)
        {
            return Ok(Decision::deny(format!(
                "this Secret is still marked `{INJECT}`: {}, so its values have not been decrypted; \
                 apply it with `ksp render | kubectl apply -f -`, or through `ksp serve proxy`",
                quoted(marker(secret).str())
            )));
        }
        let mut findings = self.0.judge(request);
        if let Some(old) = request.old_object.filter(|_| drops_finalizer(request)) {
            // The update changes more than finalizers. It answers for that, and not for what was wrong before.
            let before = self.0.judge(&Request { object: Some(old), ..*request });
            findings.retain(|now| !before.iter().any(|was| was.rule() == now.rule() && was.field() == now.field()));
        }
        let (errors, warnings): (Vec<Finding>, _) =
            findings.into_iter().partition(|finding| finding.severity() == Severity::Error);
        let decision = match describe(&errors).as_slice() {
            [] => Decision::allow(),
            [error] => Decision::deny(error),
            errors => Decision::deny(format!("\n* {}", errors.join("\n* "))),
        };
        Ok(describe(&warnings).into_iter().fold(decision, Decision::warn))
    }
}

/// For the kinds that have no CRD. A JSON schema is found only once an object names its kind.
struct Unknown(UnknownKinds, Known);

impl Validator for Unknown {
    fn validate(&self, request: &Request<'_>) -> Result<Decision, ValidationError> {
        let Unknown(unknown, known) = self;
        if known.0.state.has_json_schema(request) {
            return known.validate(request);
        }
        Ok(match unknown {
            _ if lets_go(request) || drops_finalizer(request) => Decision::allow(),
            UnknownKinds::Allow => Decision::allow(),
            UnknownKinds::Warn => Decision::allow().warn(unregistered(request)),
            UnknownKinds::Deny => Decision::deny(unregistered(request)),
        })
    }
}

/// Whether the request is a step in getting rid of an object. However wrong that is, it must be able to go.
fn lets_go(request: &Request<'_>) -> bool {
    let only_finalizers = |(new, old): (&Document, &Document)| {
        let holds_all = |a: &Document, b: &Document| {
            a.root().entries().all(|(key, value)| key == "metadata" || value.same(b.root().get(key)))
        };
        old.root().dig("metadata.deletionTimestamp").is_set() || holds_all(new, old) && holds_all(old, new)
    };
    request.operation == Operation::Delete
        || matches!(request.subresource, "eviction" | "finalize")
        || drops_finalizer(request) && request.object.zip(request.old_object).is_some_and(only_finalizers)
}

fn drops_finalizer(request: &Request<'_>) -> bool {
    request.object.zip(request.old_object).is_some_and(|(new, old)| {
        let [new, old] =
            [new, old].map(|object| object.root().dig("metadata.finalizers").items().map(|name| name.str()));
        let kept: std::collections::HashSet<&str> = new.collect();
        old.into_iter().any(|name| !kept.contains(name))
    })
}
