//! Manifests that were exported from a cluster, and still have what its server wrote.

use super::object::Object;
use crate::finding::{Edit, Finding, Scaffold, rules};
use crate::report::Diagnostic;

rules! {
    /// The manifest has a `uid`, a `resourceVersion` or `managedFields`, as `kubectl get -o yaml` leaves them. They
    /// describe one stored object at one moment. Creating from the file works, but applying it to an object that has
    /// changed since, or to its namesake in another cluster, is refused.
    SERVER_WRITTEN = Warning "metadata/server-written" at Read in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\nresourceVersion: \"4711\"\nuid: 6f1c0b1e-52a4-4c6e-9d0a-0d6f0c7b2a11",
    good: "name: settings";
}

pub(super) fn check(object: &Object) -> Option<Diagnostic> {
    let metadata = object.document.root().get("metadata");
    let fields = [metadata.get("resourceVersion"), metadata.get("uid"), metadata.get("managedFields")];
    let field = fields.into_iter().find(|field| !field.str().is_empty() || !field.is_empty())?;
    let mut finding =
        Finding::new(&SERVER_WRITTEN, field.path(), format!("`{}` is the server's to write", field.key()));
    finding.on_key().help("remove it, and the other fields that an export has").safe_fix(Edit::RemoveServerFields);
    Some(object.diagnostic(finding))
}
