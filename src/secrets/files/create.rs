//! The empty Secret that `set` and `edit` start from where there is none yet.

use std::path::Path;

use super::search::{Reach, Search};
use super::target::Target;
use crate::check::secrets::Policies;
use crate::document::quoted;
use crate::go::names;
use crate::sealed::format::Format;
use crate::secrets::run::{Failure, Observer};
use crate::secrets::stored::Stored;
use crate::yaml::edit::inline;

/// Opens a file, or stands in an empty one if it does not exist. No Secret is added to a file that has others, since a
/// misspelt `secret` would then leave the old value in force. `key` is the one that is about to be set.
pub(in crate::secrets) fn open_or_create(
    path: &Path,
    secret: Option<&str>,
    key: Option<&str>,
    policies: &Policies,
    observer: &dyn Observer,
) -> Result<Target, Failure> {
    let policy = policies.of(path)?;
    if path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        let (format, text) = match Format::of(path, "", &policy.hints) {
            format @ (Format::Env | Format::Whole) => (format, String::new()),
            _ if secret.is_none() && !policy.hints.fields.is_empty() => {
                // Below a first key, what is added to YAML is written as a block.
                let top = key.filter(|_| is_yaml).and_then(|path| path.split('.').next());
                (Format::Nested, top.map_or("{}\n".into(), |top| format!("{}:\n", inline(top, false))))
            }
            Format::Json if secret.is_none() => (Format::Json, "{}\n".into()),
            _ if is_yaml && !policy.hints.is_kustomization => (Format::Manifests, manifest(path, secret)?),
            _ => return Err(format!("{} does not exist, and a new Secret needs a .yaml file", path.display()).into()),
        };
        let file = Stored::read_as(format, text.as_bytes(), &policy.hints)?;
        return Ok(Target { on_disk: None, ..Target::new(path, file, policy) });
    }
    Search::new(Reach::Plain, None, policies, observer).one(path)
}

/// The Secret is called as `secret` says, or else after its file.
fn manifest(path: &Path, secret: Option<&str>) -> Result<String, Failure> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let full_name = secret.unwrap_or(&stem);
    let (namespace, name) =
        full_name.split_once('/').map_or((None, full_name), |(namespace, name)| (Some(namespace), name));
    if !names::Format::Subdomain.accepts(name) || namespace.is_some_and(|each| !names::Format::Label.accepts(each)) {
        return Err(format!("a Secret cannot be called {}; give its name with --secret", quoted(full_name)).into());
    }
    let field = |key: &str, value: &str| format!("  {key}: {}\n", inline(value, false));
    let namespace = namespace.map(|namespace| field("namespace", namespace)).unwrap_or_default();
    Ok(format!("apiVersion: v1\nkind: Secret\nmetadata:\n{}{namespace}stringData:\n", field("name", name)))
}
