//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A Kubernetes release from [`Version::OLDEST`] on. It parses from `1.34`, and from what clusters print, such as
/// `v1.31.4-eks-1` and `1.31+`. One after [`Version::NEWEST`] is judged by that release's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u8);

impl Version {
    /// The oldest release that can be checked against.
    pub const OLDEST: Version = Version(30);
    /// The newest release that can be checked against, and the default.
    pub const NEWEST: Version = Version(37);

    /// The 34 of 1.34.
    pub fn minor(self) -> u8 {
        self.0
    }
}

impl Default for Version {
    fn default() -> Version {
        Version::NEWEST
    }
}

/// The text names no release, or one that is too old.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a Kubernetes version from {oldest} on, such as {newest}", oldest = Version::OLDEST, newest = Version::NEWEST)]
pub struct UnknownVersion(String);

impl FromStr for Version {
    type Err = UnknownVersion;

    fn from_str(text: &str) -> Result<Version, UnknownVersion> {
        let numbers = text.trim().strip_prefix('v').unwrap_or(text.trim());
        let minor = numbers.strip_prefix("1.").and_then(|rest| rest.split(['.', '+', '-']).next());
        let version = minor.and_then(|minor| minor.parse().ok()).map(Version);
        version.filter(|version| *version >= Version::OLDEST).ok_or_else(|| UnknownVersion(text.to_owned()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_clusters_print_is_read() {
        for text in ["1.31", "v1.31.4-eks-1", "1.31+", "v1.31.2+k3s1", "1.31-gke.100", "v1.31.0\n"] {
            assert_eq!(text.parse::<Version>().unwrap().minor(), 31, "{text}");
        }
        for text in ["", "1", "1.", "1.29", "2.31", "1.31x", "1.+31", "1.999"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_newer_release_is_judged_as_the_newest() {
        let newer: Version = "1.99".parse().unwrap();
        assert!(newer > Version::NEWEST);
        assert_eq!(crate::Cluster::new(newer, []).version(), Version::NEWEST);
    }
}
