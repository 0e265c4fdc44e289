//! Telling from two paths of a repository whether they are meant for different clusters.

use std::ffi::OsStr;
use std::path::Path;

/// Words in a path that name an environment. Spellings of one stand together.
const ENVIRONMENTS: [&[&str]; 6] = [
    &["prod", "production", "prd", "live"],
    &["staging", "stage", "stg", "preprod"],
    &["dev", "development"],
    &["test", "testing"],
    &["qa", "uat"],
    &["preview", "sandbox"],
];

/// In a folder of such a name, each folder is for a cluster of its own, but for the `SHARED` ones.
const OF_VARIANTS: [&str; 4] = ["clusters", "overlays", "environments", "envs"];
const SHARED: [&str; 7] = ["base", "bases", "common", "shared", "components", "all", "global"];

/// Which of the environments a path names.
pub(crate) fn named_in(path: &Path) -> [bool; ENVIRONMENTS.len()] {
    let mut named = [false; ENVIRONMENTS.len()];
    for word in path.as_os_str().as_encoded_bytes().split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()) {
        let has_word = |names: &&[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        ENVIRONMENTS.iter().position(has_word).into_iter().for_each(|position| named[position] = true);
    }
    named
}

/// Whether what lies in `folder` is for another cluster than the file or build at `origin`.
pub(super) fn is_foreign(folder: &Path, origin: &Path) -> bool {
    let shared = folder.iter().zip(origin).take_while(|(theirs, ours)| theirs == ours).count();
    let (mut theirs, mut ours) = (folder.iter(), origin.iter());
    let last_shared = shared.checked_sub(1).and_then(|last| theirs.nth(last).and(ours.nth(last)));
    let (Some(last_shared), Some(their_top)) = (last_shared, theirs.clone().next()) else { return false };
    let is_variant = |top: &OsStr| !SHARED.iter().any(|name| top.to_string_lossy().trim_start_matches('_') == *name);
    if OF_VARIANTS.iter().any(|name| last_shared == *name) && ours.clone().next().is_some_and(is_variant) {
        return is_variant(their_top);
    }
    let theirs = named_in(theirs.as_path());
    theirs.contains(&true) && {
        let ours = named_in(ours.as_path());
        ours.contains(&true) && !theirs.iter().zip(ours).any(|(&theirs, ours)| theirs && ours)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_that_names_another_environment_or_variant_is_foreign() {
        for (folder, origin, expected) in [
            ("/r/overlays/dev", "/r/overlays/prod", true),
            ("/r/clusters/eu/limits", "/r/clusters/us/shop/web.yaml", true),
            ("/r/infra/staging", "/r/apps/prod-eu/web.yaml", true),
            ("/r/infra/production", "/r/apps/prod/smoke-test.yaml", false),
            ("/r/clusters/_base", "/r/clusters/prod", false),
            ("/r/clusters/prod", "/r/clusters/base/web.yaml", false),
            ("/r/clusters/eu/limits", "/r/clusters/eu/shop", false),
            ("/r/policies", "/r/apps/prod", false),
            ("/r/infra/prod", "/r/apps/web.yaml", false),
            ("/dev/r/policies", "/dev/r/prod/web.yaml", false),
            ("/r/overlays", "/r/overlays/prod", false),
        ] {
            assert_eq!(is_foreign(folder.as_ref(), origin.as_ref()), expected, "{folder} {origin}");
        }
    }
}
