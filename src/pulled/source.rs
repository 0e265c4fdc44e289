//! The things that a tree takes from elsewhere, and how they are called where no credential may stand.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha256};

/// A chart, as the repository writes it. An empty version stands for the newest, and an empty reference for `HEAD`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Chart {
    /// In an HTTP or OCI repository of charts. The version may be a range.
    Repository { url: String, name: String, version: String },
    /// At a whole `oci://` address. The version is a tag, a range or a digest.
    Oci { url: String, version: String },
    /// In a folder of a git repository. The reference is a tag, a branch, a commit or a range of tags.
    Git { url: String, reference: String, path: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SourceKind {
    /// An archive that helm fetches.
    Chart,
    /// All the files of a commit.
    Git,
    /// One file over HTTP.
    File,
    /// Only the CRDs of a commit, which go to `.ksp/` and not to the cache.
    Crds,
}

/// One thing to fetch. It is shown without its credentials.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Source {
    pub kind: SourceKind,
    /// As it is written, with any credentials.
    pub url: String,
    /// A chart's name in an HTTP repository, and else empty.
    pub name: String,
    /// As it is written.
    pub version: String,
}

impl Source {
    pub fn new(kind: SourceKind, url: &str, version: &str) -> Source {
        let url = url.trim().trim_end_matches('/').to_owned();
        Source { kind, url, name: String::new(), version: version.trim().to_owned() }
    }

    /// What has to be fetched for `chart`, and the chart's path in it.
    pub fn of_chart(chart: &Chart) -> (Source, &str) {
        match chart {
            Chart::Repository { url, name, version } if url.starts_with("oci://") => {
                (Source::new(SourceKind::Chart, &format!("{}/{name}", url.trim_end_matches('/')), version), "")
            }
            Chart::Repository { url, name, version } => {
                (Source { name: name.clone(), ..Source::new(SourceKind::Chart, url, version) }, "")
            }
            Chart::Oci { url, version } => (Source::new(SourceKind::Chart, url, version), ""),
            Chart::Git { url, reference, path } => (Source::new(SourceKind::Git, url, reference), path),
        }
    }

    /// What the lock calls it, in whichever version.
    pub fn id(&self) -> String {
        let kind = match self.kind {
            SourceKind::Chart => "chart",
            SourceKind::Git => "git",
            SourceKind::File => "file",
            SourceKind::Crds => "crds",
        };
        let slash = if self.name.is_empty() { "" } else { "/" };
        // A query may hold a token, and may also be all that tells two files apart.
        let query = self.url.split_once('?').map(|(_, query)| format!("#{}", &sha256(query)[..8]));
        format!("{kind} {}{}{slash}{}", without_credentials(&self.url), query.unwrap_or_default(), self.name)
    }

    /// The last word of its address: a chart's or a repository's name.
    pub fn short_name(&self) -> &str {
        let address = if self.name.is_empty() { self.url.split('?').next().unwrap_or_default() } else { &self.name };
        address.rsplit('/').next().unwrap_or_default().trim_end_matches(".git")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = if self.version.is_empty() { "" } else { " " };
        write!(formatter, "{}{space}{}", self.id(), self.version)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// `text` without the user, the password and the query of any URL in it.
pub(crate) fn without_credentials(text: &str) -> String {
    static URL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"://(?:[^/\s]*@)?([^\s?"]*)(?:\?[^\s"]*)?"#).expect("a valid pattern"));
    URL.replace_all(text, "://$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_shown_without_credentials() {
        let shown = |url| Source::new(SourceKind::File, url, "").to_string();
        assert_eq!(shown("https://me:p@ss@example.com/a@b.yaml"), "file https://example.com/a@b.yaml");
        assert!(!shown("https://example.com/a.yaml?token=hunter2").contains("hunter2"));
        assert_ne!(shown("https://example.com/a?v=1"), shown("https://example.com/a?v=2"));
        assert_eq!(without_credentials("Get \"http://t0ken@host/x?sig=1\": no"), "Get \"http://host/x\": no");
    }
}
