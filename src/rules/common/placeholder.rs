//! Values with a `${VAR}`, which Flux or `envsubst` fills in before the cluster sees them.

use super::decode::UNKNOWN_FIELD;
use crate::document::{Document, Node, PathSet};
use crate::finding::{Finding, Scaffold, Severity, rules};
use crate::rules::kit::Context;

rules! {
    /// A value with a `${VAR}` is filled in later, so it is not judged, while the rest of the object is. This applies
    /// with `--allow-placeholders`, and when a Flux Kustomization in the repository has `postBuild`. A check also
    /// passes over one in a file that is called a template, over a value with code of Go's or Jinja's templates, over
    /// a reference such as `<path:...#key>` or `op://...`, and over a value with a `# kpt-set:` comment.
    PLACEHOLDER = Unchecked "unchecked/placeholder" in Scaffold::FILE,
    bad: "# file: .ksp.yaml\nallow-placeholders: true\n# file: settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${APP}-settings",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: shop-settings";
}

pub(crate) const ADVICE: &str = "if `${...}` is filled in before the apply, pass `--allow-placeholders`";

/// Whether `text` has a `${` with a variable's name after it.
pub(crate) fn is_in(text: &str) -> bool {
    text.as_bytes().windows(3).any(|bytes| matches!(bytes, [b'$', b'{', b'a'..=b'z' | b'A'..=b'Z' | b'_']))
}

/// Gathers the nodes below `node` that have a placeholder in their key or their value.
fn collect<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
    for child in node.children() {
        if is_in(child.str()) || is_in(child.key()) {
            found.push(child);
        }
        collect(child, found);
    }
}

fn is_substituted(cx: &Context, object: &Document) -> bool {
    cx.request.allow_placeholders
        && object.root().dig("metadata.annotations").get("kustomize.toolkit.fluxcd.io/substitute").str() != "disabled"
}

/// Whether the cluster will hold this object with another `spec` than it has here.
pub(crate) fn is_unfinished(cx: &Context, object: &Document) -> bool {
    let mut nodes = Vec::new();
    if is_substituted(cx, object) {
        collect(object.root().get("spec"), &mut nodes);
    }
    !nodes.is_empty()
}

/// Drops the findings on placeholders that a LimitRange or a class has given to the object. They are told there.
pub(crate) fn skip_given(cx: &mut Context, object: &Document) {
    if !cx.findings.iter().any(Finding::is_error) {
        return;
    }
    let places = |document: Option<&Document>| {
        let mut nodes = Vec::new();
        document.into_iter().for_each(|document| collect(document.root(), &mut nodes));
        nodes.into_iter().map(Node::path).collect::<PathSet>()
    };
    let (all, written) = (places(Some(object)), places(cx.request.object));
    cx.findings.retain(|finding| !all.covers(&finding.path) || written.covers(&finding.path));
}

/// Drops the findings that a placeholder may have caused or, where placeholders are not allowed, names the flag.
pub(crate) fn skip_placeholder_findings(cx: &mut Context, object: &Document) {
    let is_allowed = is_substituted(cx, object);
    if !is_allowed && cx.findings.is_empty() {
        return;
    }
    let mut nodes = Vec::new();
    collect(object.root(), &mut nodes);
    let Some(&first) = nodes.first() else { return };
    let places: PathSet = nodes.iter().map(|node| node.path()).collect();
    let is_caused = |finding: &Finding| match finding.rule() == UNKNOWN_FIELD.id {
        true => is_in(object.root().nearest(&finding.path).0.key()),
        false => finding.places().any(|place| if is_allowed { places.touches(place) } else { places.covers(place) }),
    };
    if is_allowed {
        cx.findings.retain(|finding| !is_caused(finding));
        cx.report(&PLACEHOLDER, first, "values with a `${...}` placeholder are not judged")
            .help("to judge them, fill them in and pipe the result into `ksplint check -`");
        return;
    }
    for finding in cx.findings.iter_mut().filter(|finding| finding.severity == Severity::Error && is_caused(finding)) {
        finding.help(ADVICE);
    }
}
