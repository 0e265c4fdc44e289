//! Reading the address of a remote base or file as kustomize does (`api/internal/git/repospec.go`).

use super::source::{Source, SourceKind};

/// What has to be fetched for the entry `text` of a kustomization, and the path in it.
pub(super) fn source_of(text: &str) -> (Source, String) {
    let text = text.strip_prefix("git::").unwrap_or(text);
    let (address, query) = text.split_once('?').unwrap_or((text, ""));
    let parameter = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let reference = parameter("ref").or(parameter("version"));
    if reference.is_none() && is_http_file(address) {
        return (Source::new(SourceKind::File, text, ""), String::new());
    }
    let address = match address.strip_prefix("github.com").and_then(|rest| rest.strip_prefix(['/', ':'])) {
        Some(rest) => format!("https://github.com/{rest}"),
        None => address.to_owned(),
    };
    let (url, path) = address.split_at(repository_length(&address));
    let reference = reference.unwrap_or_default().replace("%2F", "/").replace("%2f", "/");
    (Source::new(SourceKind::Git, url, &reference), path.trim_matches('/').to_owned())
}

/// kustomize tries a download first, and git if that gives no manifest. Offline, the name has to tell.
fn is_http_file(address: &str) -> bool {
    let Some(("http" | "https", rest)) = address.split_once("://") else { return false };
    let has_extension = [".yaml", ".yml", ".json"].iter().any(|extension| rest.ends_with(extension));
    let is_marked_as_git = rest.ends_with(".git") || [".git/", "//", "/_git/"].iter().any(|mark| rest.contains(mark));
    !is_marked_as_git
        && (has_extension || rest.contains("/releases/") || rest.starts_with("raw.") || rest.split('/').count() < 3)
}

/// Where the repository's address ends and the path in it starts.
fn repository_length(address: &str) -> usize {
    let after = |mark: &str, from: usize| address[from..].find(mark).map(|at| from + at + mark.len());
    let step_end = |from: usize| after("/", from).map_or(address.len(), |next| next - 1);
    let host = after("://", 0);
    let path = host.map_or_else(|| after(":", 0).or(after("/", 0)), |host| after("/", host)).unwrap_or(address.len());
    let marked = (after("_git/", path).map(step_end))
        .or(after("//", path).map(|next| next - "//".len()))
        .or(after(".git/", path).map(|next| next - "/".len()));
    match marked {
        Some(end) => end,
        None if address.starts_with("file://") || address.ends_with(".git") => address.len(),
        None => after("/", path).map_or(address.len(), step_end),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_address_is_split() {
        for (text, source, path) in [
            ("github.com/o/r/config/default?ref=v1", "git https://github.com/o/r v1", "config/default"),
            ("https://github.com/o/r//a/b/?timeout=9&ref=x%2Fy", "git https://github.com/o/r x/y", "a/b"),
            ("https://host/group/sub/r.git/a?version=v2", "git https://host/group/sub/r.git v2", "a"),
            ("git@host:o/r/a", "git git@host:o/r", "a"),
            ("ssh://git@host:22/o/r", "git ssh://host:22/o/r", ""),
            ("git::https://host/o/p/_git/r/a?ref=main", "git https://host/o/p/_git/r main", "a"),
            ("file:///srv/git/r//a?ref=v1", "git file:///srv/git/r v1", "a"),
            ("https://host/o/r/releases/download/v1/a.yaml", "file https://host/o/r/releases/download/v1/a.yaml", ""),
        ] {
            let (found, found_path) = source_of(text);
            assert_eq!((found.to_string().as_str(), found_path.as_str()), (source, path), "{text}");
        }
    }
}
