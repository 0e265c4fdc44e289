//! Pairing bindings with their policies.

use crate::cluster::POLICY_GROUP;
use crate::document::Document;
use crate::rules::kit::Context;

/// Each binding of this kind of policy, with its policy if that is known.
pub(super) fn bindings<'a>(
    cx: &Context<'a>,
    binding_kind: &'static str,
) -> impl Iterator<Item = (&'a Document, Option<&'a Document>)> + use<'a> {
    let (cluster, origin, policy_kind) =
        (cx.cluster, cx.request.origin, binding_kind.strip_suffix("Binding").unwrap_or_default());
    let policies = cluster.objects(POLICY_GROUP, policy_kind, origin);
    let bindings = cluster.objects(POLICY_GROUP, binding_kind, origin).all_in("").into_iter().map(|it| &*it.document);
    bindings.map(move |binding| (binding, policies.get("", policy_name(binding)).map(|it| &*it.document)))
}

pub(super) fn policy_name(binding: &Document) -> &str {
    binding.root().dig("spec.policyName").str()
}
