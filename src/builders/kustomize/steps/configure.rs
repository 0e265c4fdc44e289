//! What a kustomization tells kustomize about kinds: `configurations`, `crds` and `openapi`.

use std::sync::Arc;

use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::config::Config;
use crate::builders::kustomize::fault::{Outcome, doubt};
use crate::builders::kustomize::shape::{self, Reader, field};
use crate::document::Node;

/// Adds kustomize's own field specs, and those of `configurations`.
pub(crate) fn configure(cx: Context, so_far: &mut Accumulation, settings: Node) -> Outcome {
    let (list, mut own) = (field(settings, "configurations"), None);
    for entry in list.items() {
        let Some(path) = cx.file(entry.str(), entry, so_far) else { continue };
        let Some(document) = cx.loader.settings(&path, entry)? else { continue };
        let config =
            shape::CONFIGURATION.check(document.root(), Reader::Converting).and_then(|()| Config::of(document.root()));
        let config = Arc::new(config.map_err(|stop| stop.related(entry, "named here"))?);
        own = Some(Config::merged(own.as_ref(), &config, entry)?);
    }
    let standard = Config::standard();
    let own = own.map_or(Ok(standard.clone()), |own| Config::merged(Some(&standard), &own, list))?;
    so_far.config = Some(Config::merged(so_far.config.as_ref(), &own, list)?);
    Ok(())
}

/// Schemas are kustomize's own to read, once their files are known to be there.
pub(crate) fn check_schemas(cx: Context, so_far: &mut Accumulation, settings: Node) -> Outcome {
    let (crds, openapi) = (field(settings, "crds"), field(settings, "openapi"));
    for entry in crds.items().chain(openapi.find("path")) {
        if let Some(path) = cx.file(entry.str(), entry, so_far) {
            cx.loader.source(&path, entry)?;
        }
    }
    match [crds, openapi].into_iter().find(|schemas| !schemas.is_empty()) {
        Some(schemas) => doubt(schemas, format!("`{}` changes what kustomize knows about kinds", schemas.key())),
        None => Ok(()),
    }
}
