//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A Kubernetes release that the built-in tables know. It parses from `1.34`, `v1.34` or `1.34.3`.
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

/// The text names no release that the built-in tables know.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a Kubernetes version from {oldest} to {newest}", oldest = Version::OLDEST, newest = Version::NEWEST)]
pub struct UnknownVersion(String);

impl FromStr for Version {
    type Err = UnknownVersion;

    fn from_str(text: &str) -> Result<Version, UnknownVersion> {
        let minor = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.").and_then(|rest| rest.split('.').next());
        let version = minor.and_then(|minor| minor.parse().ok()).map(Version);
        let known = Version::OLDEST..=Version::NEWEST;
        version.filter(|version| known.contains(version)).ok_or_else(|| UnknownVersion(text.to_owned()))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", self.0)
    }
}
