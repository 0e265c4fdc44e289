//! The kubeconfig that leads clients to the proxy, and the way back from their requests to the user's own entries.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use rand::RngCore;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::kubeconfig::EXTENSION;
use crate::client::kubeconfig::{Cluster, Context, Kubeconfig};

/// The user of a context that has none. Its requests need a token too.
const ANONYMOUS: &str = "ksp-anonymous";

/// How a request names the cluster and the user that it is meant for: by its URL, and by its token.
///
/// The two are apart so that `--context`, `--cluster` and `--user` all mean what they do without the proxy.
pub(super) struct Routes {
    theirs: Kubeconfig,
    /// Each id with the cluster's name.
    clusters: Vec<(String, String)>,
    /// Each token with the user's name.
    users: Vec<(String, String)>,
}

impl Routes {
    pub fn new(mut theirs: Kubeconfig) -> Result<Routes, String> {
        if theirs.contexts.0.is_empty() {
            return Err("the kubeconfig has no contexts, so there is no cluster to forward to".into());
        }
        let mut names: BTreeSet<String> = theirs.users.0.iter().map(|(name, _)| name.clone()).collect();
        for (_, context) in &mut theirs.contexts.0 {
            if context.user.is_empty() {
                context.user = ANONYMOUS.to_owned();
            }
            names.insert(context.user.clone());
        }
        let users = names.into_iter().map(|name| (new_token(), name)).collect();
        let clusters = theirs.clusters.0.iter().map(|(name, cluster)| (id_of(name, cluster), name.clone())).collect();
        Ok(Routes { theirs, clusters, users })
    }

    /// The names that the proxy's certificate has to have.
    pub fn host_names(&self) -> Vec<String> {
        self.clusters.iter().map(|(id, _)| host_name(id)).chain(["127.0.0.1".into(), "localhost".into()]).collect()
    }

    pub fn user(&self, token: &[u8]) -> Option<&str> {
        self.users.iter().find(|(ours, _)| ours.as_bytes().ct_eq(token).into()).map(|(_, name)| name.as_str())
    }

    /// The cluster's name, and the path without the part that named it.
    ///
    /// `kubectl get --raw` drops the path of the server's URL, so the name in the TLS handshake tells the same.
    pub fn cluster<'a>(&self, path: &'a str, host: Option<&str>) -> Option<(&str, &'a str)> {
        let by_path = self.clusters.iter().find_map(|(id, name)| {
            let rest = path.strip_prefix('/')?.strip_prefix(id.as_str())?;
            (rest.is_empty() || rest.starts_with('/')).then_some((name.as_str(), rest))
        });
        let by_host = || self.clusters.iter().find(|(id, _)| Some(host_name(id).as_str()) == host);
        by_path.or_else(|| by_host().map(|(_, name)| (name.as_str(), path)))
    }

    /// The user's contexts, with every cluster and every credential replaced by the proxy's.
    pub fn kubeconfig(&self, address: SocketAddr, certificate: &str) -> Json {
        let cluster = |(name, theirs): &(String, Cluster)| {
            let id = id_of(name, theirs);
            let cluster = json!({
                "server": format!("https://{address}/{id}"),
                "tls-server-name": host_name(&id),
                "certificate-authority-data": BASE64_STANDARD.encode(certificate),
                "disable-compression": theirs.disable_compression,
            });
            entry(name, "cluster", cluster)
        };
        let user = |(token, name): &(String, String)| {
            let theirs = self.theirs.users.get(name).cloned().unwrap_or_default();
            // The client does the impersonating, so that `--as` still overrides it.
            let user = json!({
                "token": token,
                "as": theirs.as_user,
                "as-uid": theirs.as_uid,
                "as-groups": theirs.as_groups,
                "as-user-extra": theirs.as_user_extra,
            });
            entry(name, "user", user)
        };
        let context = |(name, theirs): &(String, Context)| {
            let Context { cluster, user, namespace, extensions } = theirs;
            let context = json!({"cluster": cluster, "user": user, "namespace": namespace, "extensions": extensions});
            entry(name, "context", context)
        };
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": self.theirs.clusters.0.iter().map(cluster).collect::<Json>(),
            "users": self.users.iter().map(user).collect::<Json>(),
            "contexts": self.theirs.contexts.0.iter().map(context).collect::<Json>(),
            "current-context": self.theirs.current_context,
            "extensions": [entry(EXTENSION, "extension", json!({}))],
        })
    }
}

/// A named entry of a kubeconfig, without the fields that are not set.
fn entry(name: &str, field: &str, mut content: Json) -> Json {
    let unset = [json!(""), json!(false), json!([]), json!({})];
    if let Some(fields) = content.as_object_mut() {
        fields.retain(|_, value| !unset.contains(value));
    }
    json!({"name": name, field: content})
}

/// kubectl caches what a server offers by its URL, so an id has to mean the same cluster from run to run.
fn id_of(name: &str, cluster: &Cluster) -> String {
    format!("ksp-{:.16x}", Sha256::digest(format!("{name}\n{}", cluster.server)))
}

fn host_name(id: &str) -> String {
    format!("{id}.localhost")
}

fn new_token() -> String {
    let mut bytes = [0; 32];
    rand::rngs::OsRng.fill_bytes(&mut bytes);
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
