//! Pointing at the objects that an entry with no match may have meant.

use crate::builders::kustomize::fault::Fault;
use crate::builders::kustomize::objects::set::ResourceSet;

/// How many objects are pointed at.
const MOST_SHOWN: usize = 3;
/// How many are looked at, so that many entries without a match stay cheap in a large build.
const MOST_COMPARED: usize = 500;

/// Adds the objects that are nearest to `kind` and `name`. Without `is_loose`, only those that are nearly the same.
pub(super) fn suggest(fault: Fault, set: &ResourceSet, kind: &str, name: &str, is_loose: bool) -> Fault {
    let candidates = set.iter().map(|(_, resource)| resource);
    let candidates = candidates.filter(|resource| *resource.id.kind == *kind || *resource.id.name == *name);
    let mut ranked: Vec<_> = candidates
        .take(MOST_COMPARED)
        .filter_map(|resource| {
            let is_near = |own: &str| is_loose || own.len().abs_diff(name.len()) <= 2;
            let distance =
                resource.ids().filter(|id| is_near(&id.name)).map(|id| strsim::osa_distance(&id.name, name)).min()?;
            Some((distance + usize::from(*resource.id.kind != *kind), resource))
        })
        .filter(|(distance, _)| is_loose || *distance <= 2)
        .collect();
    ranked.sort_by_key(|(distance, _)| *distance);
    ranked.iter().take(MOST_SHOWN).fold(fault, |fault, (_, resource)| {
        fault.related(resource.home, format!("the build has {}, in `{}`", resource.id, resource.id.api_version))
    })
}
