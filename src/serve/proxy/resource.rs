//! What a request is aimed at, as the API server would read its path.

use percent_encoding::percent_decode_str;

/// A collection of objects, or one of them. Of subresources, only those that store what they are sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ResourcePath {
    pub group: String,
    pub namespace: Option<String>,
    pub resource: String,
    pub name: Option<String>,
    pub is_subresource: bool,
}

impl ResourcePath {
    /// Reads a path at least as leniently as the server does, since a write that we miss would store ciphertext.
    pub fn of(path: &str) -> Option<ResourcePath> {
        let path = percent_decode_str(path).decode_utf8_lossy();
        let mut segments = Vec::new();
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." => _ = segments.pop(),
                _ => segments.push(segment),
            }
        }
        let (group, rest) = match segments.as_slice() {
            ["api", _version, rest @ ..] => ("", rest),
            ["apis", group, _version, rest @ ..] => (*group, rest),
            _ => return None,
        };
        let (namespace, rest) = match rest {
            ["namespaces", _, "status" | "finalize"] => return None,
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (Some(namespace.to_string()), rest),
            _ => (None, rest),
        };
        let (resource, name) = match rest {
            [resource] => (resource, None),
            [resource, name] | [resource, name, "status" | "ephemeralcontainers"] => (resource, Some(name.to_string())),
            _ => return None,
        };
        Some(ResourcePath {
            group: group.to_owned(),
            namespace,
            resource: resource.to_string(),
            name,
            is_subresource: rest.len() > 2,
        })
    }

    pub fn is_secret(&self) -> bool {
        self.group.is_empty() && self.resource == "secrets"
    }

    /// Whether a write here only asks a question, as `kubectl auth can-i` does, and stores nothing.
    pub fn is_review(&self) -> bool {
        ["authentication.k8s.io", "authorization.k8s.io"].contains(&self.group.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_secrets_path_is_seen() {
        for path in [
            "/api/v1/namespaces/shop/secrets",
            "/api/v1/namespaces/shop/secrets/",
            "/api/v1/namespaces/shop/%73ecrets/db",
            "/api/v1/namespaces/shop%2Fsecrets/db/",
            "//api/v1/./namespaces/x/../shop/secrets/status",
        ] {
            let target = ResourcePath::of(path).unwrap();
            assert!(target.is_secret() && target.namespace.as_deref() == Some("shop"), "{path}");
        }
    }

    #[test]
    fn other_things_called_secrets_are_not() {
        for path in [
            "/api/v1/namespaces/secrets",
            "/api/v1/namespaces/secrets/configmaps/secrets",
            "/apis/example.com/v1/namespaces/shop/secrets/db",
        ] {
            assert!(!ResourcePath::of(path).unwrap().is_secret(), "{path}");
        }
        for path in ["/version", "/api/v1/namespaces/shop/finalize", "/api/v1/namespaces/shop/pods/web/proxy/secrets"] {
            assert_eq!(ResourcePath::of(path), None, "{path}");
        }
    }
}
