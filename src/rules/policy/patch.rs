//! Applying what one mutation gives: a JSON patch, or an apply configuration.
//!
//! Follows `jsonPatcher.Patch` and `ApplyStructuredMergeDiff` in `apiserver/pkg/admission/plugin/policy/mutating/patch`.

use super::view::{READS_SECRET, builtin_kind, perhaps_added};
use crate::cel::Stop;
use crate::document::{Document, Node};
use crate::finding::{Finding, Stage};
use crate::merge::json_patch::{self, PatchFault};
use crate::merge::{Shape, server_side};
use crate::rules::common::decode;
use crate::rules::crd::resource;
use crate::rules::kit::Context;
use crate::schema::Schema;

/// From this release on, an object whose own lists repeat a key can take an apply configuration.
const REPEATS_ALLOWED_SINCE: u8 = 35;

/// Why a policy has not changed an object. Each text completes "because ...".
pub(super) enum Failure {
    /// The policy's `failurePolicy` says what follows.
    Error(String),
    /// The server refuses the object in any case.
    Fatal(String),
    Unknown(String),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        let reason = stop.reason().to_owned();
        if stop.is_certain() { Failure::Error(reason) } else { Failure::Unknown(reason) }
    }
}

/// `schema` is that of a custom resource, which is not decoded strictly after a JSON patch.
pub(super) fn by_json_patch(
    cx: &Context,
    object: &Document,
    operations: Node,
    schema: Option<&Schema>,
) -> Result<Document, Failure> {
    if object.is_sensitive() && operations.items().any(|operation| operation.get("from").is_set()) {
        return Err(Stop::Unknown(READS_SECRET).into());
    }
    let mut patched = object.clone();
    match json_patch::apply(&mut patched, operations) {
        Ok(()) => {}
        Err(error) if error.fault == PatchFault::TestFailed => return Ok(object.clone()),
        Err(error) => {
            let path =
                operations.item(error.operation).map(|operation| operation.get("path").str()).unwrap_or_default();
            return Err(match error.fault {
                PatchFault::TooLarge => Stop::Exhausted.into(),
                _ if path.split('/').any(|key| perhaps_added(cx, object).contains(&key)) => Stop::PERHAPS_ADDED.into(),
                fault => Failure::Error(format!("its JSON patch does not apply: {fault}")),
            });
        }
    }
    match decoding_fault(cx, &mut patched.clone(), None).filter(|_| schema.is_none()) {
        Some(fault) => Err(Failure::Fatal(format!("its JSON patch gives an object that cannot be read{fault}"))),
        None => Ok(patched),
    }
}

pub(super) fn by_apply_configuration(
    cx: &Context,
    object: &Document,
    mut patch: Document,
    schema: Option<&Schema>,
) -> Result<Document, Failure> {
    patch.set(patch.root_id(), "apiVersion", object.api_version());
    patch.set(patch.root_id(), "kind", object.kind());
    let shape = shape_of(object, schema);
    let fault = if let Some(fault) = decoding_fault(cx, &mut patch.clone(), schema) {
        format!("its apply configuration cannot be read{fault}")
    } else if !server_side::faults(patch.root(), shape).is_empty() {
        "a list of its apply configuration has an item whose key is repeated or missing".into()
    } else if let Some(atomic) = server_side::first_atomic(patch.root(), shape) {
        format!("an apply configuration cannot set `{}`, which is replaced whole; a JSON patch can", atomic.path())
    } else if !cx.since(REPEATS_ALLOWED_SINCE) && !server_side::faults(object.root(), shape).is_empty() {
        "a list of this object has an item whose key is repeated or missing".into()
    } else {
        server_side::merge(&mut patch, object.root(), shape);
        return Ok(patch);
    };
    Err(Failure::Error(fault))
}

fn shape_of<'a>(object: &Document, schema: Option<&'a Schema>) -> Shape<'a> {
    let of_builtin = || builtin_kind(object).map_or(Shape::Unknown, |kind| Shape::of_struct(kind.shape));
    schema.map_or_else(of_builtin, Shape::Custom)
}

/// Gives a field of the wrong name or type, as a colon and a sentence. Of a Secret it gives only that there is one.
fn decoding_fault(cx: &Context, object: &mut Document, schema: Option<&Schema>) -> Option<String> {
    let trial = &mut cx.scratch();
    if let Some(schema) = schema {
        resource::decode(trial, schema, object);
        resource::check_values(trial, schema, object.root(), None, &cx.meter());
    } else {
        decode::object(trial, object, builtin_kind(object)?.shape);
    }
    let is_fault = |finding: &&Finding| {
        finding.is_error() && finding.rule.stage == Stage::Decode && finding.rule() != decode::LIST_ITEM.id
    };
    let fault = trial.findings.iter().find(is_fault)?;
    Some(if object.is_sensitive() { String::new() } else { format!(": {}", fault.message) })
}
