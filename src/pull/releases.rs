//! Telling releases by their tags.

use semver::{Version, VersionReq};

/// The release that `name` stands for: `prefix`, perhaps a `v`, and two or three numbers. A pre-release is none.
pub(super) fn release_of(name: &str, prefix: &str) -> Option<Version> {
    let numbers = name.strip_prefix(prefix)?.trim_start_matches('v').split('.').map(|number| number.parse().ok());
    match numbers.collect::<Option<Vec<u64>>>()?[..] {
        [major, minor] => Some(Version::new(major, minor, 0)),
        [major, minor, patch] => Some(Version::new(major, minor, patch)),
        _ => None,
    }
}

/// The releases among `names`, the newest first.
pub(super) fn releases<'a>(names: impl Iterator<Item = &'a str>, prefix: &str) -> Vec<(Version, &'a str)> {
    let mut releases: Vec<_> = names.filter_map(|name| Some((release_of(name, prefix)?, name))).collect();
    // Among whole versions, a tag of two numbers is a stray one or one that moves.
    let is_whole = |(_, name): &(Version, &str)| name[prefix.len()..].split('.').count() == 3;
    if releases.iter().any(is_whole) {
        releases.retain(is_whole);
    }
    releases.sort_by(|a, b| b.cmp(a));
    releases
}

/// Whether `version` is within a range as Helm, Flux and Argo CD write it. A whole version is a range of one.
pub(super) fn is_within(version: &Version, range: &str) -> bool {
    range.split("||").any(|choice| requirement(choice).is_some_and(|it| it.matches(version)))
}

/// Cargo wants commas between the bounds, no `v`, and `=` before a bare version.
fn requirement(range: &str) -> Option<VersionReq> {
    let range = match range.split_once(" - ") {
        Some((low, high)) => format!(">={low} <={high}"),
        None => range.to_owned(),
    };
    let (mut bounds, mut operator) = (Vec::new(), String::new());
    for word in range.split([' ', ',']) {
        let number = word.trim_start_matches(['<', '>', '=', '~', '^']);
        operator += &word[..word.len() - number.len()];
        if !number.is_empty() {
            let is_bare = operator.is_empty() && !number.starts_with(['*', 'x', 'X']);
            bounds.push(format!("{}{}", if is_bare { "=" } else { &operator }, number.trim_start_matches('v')));
            operator.clear();
        }
    }
    VersionReq::parse(&bounds.join(",")).ok()
}

/// A key that sorts API versions from the oldest to the newest: `v1alpha1`, `v1beta2`, `v1`, `v2alpha1`.
pub(super) fn api_age(version: &str) -> (u32, u8, u32) {
    let mut numbers = version.split(char::is_alphabetic).filter_map(|number| number.parse().ok());
    let stability = if version.contains("alpha") { 0 } else { 1 + u8::from(!version.contains("beta")) };
    (numbers.next().unwrap_or(0), stability, numbers.next().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_as_helm_reads_them() {
        let version = Version::new(1, 4, 2);
        for range in ["v1.4.2", "1.4", "1.x", "*", ">= 1.0.0 <2.0.0", ">=v1.4,<1.5", "~1.4.0", "0.1 || ^1", "1.0 - 1.5"]
        {
            assert!(is_within(&version, range), "{range}");
        }
        for range in ["1.4.1", "1.3", "2.x", ">1.4.2", "main", ""] {
            assert!(!is_within(&version, range), "{range}");
        }
    }

    #[test]
    fn only_final_releases_count() {
        let names = ["v1.9.0", "v1.10.0", "v2.0.0-rc.1", "api/v3.0.0", "latest", "608.3"];
        assert!(releases(names.into_iter(), "").iter().map(|it| it.1).eq(["v1.10.0", "v1.9.0"]));
        assert!(["v1alpha1", "v1beta1", "v1beta2", "v1", "v2alpha1"].map(api_age).is_sorted());
    }
}
