//! The user's kubeconfig, which is only ever read, and the one that leads clients to the proxy.

use std::collections::BTreeSet;
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use kube_client::config::{
    AuthInfo, Cluster, Kubeconfig, KubeconfigError, NamedAuthInfo, NamedCluster, NamedExtension,
};
use rand::RngCore;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// Marks a kubeconfig as ours. Unlike a comment, an extension survives `kubectl config use-context`.
const EXTENSION: &str = "ksp/proxy";
/// The user of a context that has none. Its requests need a token too.
const ANONYMOUS: &str = "ksp-anonymous";

/// The files that make up the user's kubeconfig. Of two entries with one name, the first counts.
#[derive(Clone)]
pub(crate) struct Files(Vec<PathBuf>);

impl Files {
    /// The file that was named, or else those that kubectl would read.
    pub fn find(named: Option<PathBuf>) -> Files {
        let listed = std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        Files(match (named, listed) {
            (Some(file), _) => vec![file],
            (None, Some(list)) => std::env::split_paths(&list).collect(),
            (None, None) => default_file().into_iter().collect(),
        })
    }

    pub(super) fn read(&self) -> Result<Kubeconfig, String> {
        // kubectl passes over a file of the list that does not exist.
        let mut present = self.0.iter().filter(|file| file.exists()).peekable();
        if present.peek().is_none() {
            let names: Vec<_> = self.0.iter().map(|file| file.display().to_string()).collect();
            return Err(format!("there is no kubeconfig at {}: name one with --kubeconfig", names.join(" or ")));
        }
        present.try_fold(Kubeconfig::default(), |merged, file| {
            Kubeconfig::read_from(file).and_then(|next| merged.merge(next)).map_err(|error| match error {
                // The parser's message shows the lines around the fault, which may hold a token.
                KubeconfigError::Parse(error) => {
                    let place = error.location().map(|place| format!(", at line {}", place.line()));
                    format!("{} is not a valid kubeconfig{}", file.display(), place.unwrap_or_default())
                }
                other => format!("{}: {other}", file.display()),
            })
        })
    }

    /// Whether a proxy wrote it, as in a shell where its `export` line was run.
    pub fn lead_to_a_proxy(&self) -> bool {
        self.read().is_ok_and(is_ours)
    }

    /// Writes `ours` to `path` for the owner's eyes only, unless that would replace a file which is not ours.
    pub(super) fn write_beside(&self, ours: &Kubeconfig, path: &Path) -> Result<(), String> {
        let place = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let is_users = self.0.iter().chain(&default_file()).any(|file| place(file) == place(path));
        let is_taken = path.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0);
        if is_users || is_taken && !(path.is_file() && Kubeconfig::read_from(path).is_ok_and(is_ours)) {
            let what = if is_users { "your own kubeconfig" } else { "a file that the proxy did not write" };
            return Err(format!("{} is {what}: give --write-kubeconfig another path", path.display()));
        }
        let write = || -> std::io::Result<()> {
            // It has mode 0600 from the start, and no client ever sees half of it.
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
            file.write_all(&serde_json::to_vec_pretty(ours)?)?;
            Ok(file.persist(path).map(drop)?)
        };
        write().map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}

fn is_ours(kubeconfig: Kubeconfig) -> bool {
    kubeconfig.extensions.iter().flatten().any(|extension| extension.name == EXTENSION)
}

fn default_file() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(".kube/config"))
}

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
        if theirs.contexts.is_empty() {
            return Err("the kubeconfig has no contexts, so there is no cluster to forward to".into());
        }
        let mut names: BTreeSet<String> = theirs.auth_infos.iter().map(|user| user.name.clone()).collect();
        for context in theirs.contexts.iter_mut().filter_map(|named| named.context.as_mut()) {
            let user = context.user.take().filter(|user| !user.is_empty()).unwrap_or_else(|| ANONYMOUS.to_owned());
            names.insert(context.user.insert(user).clone());
        }
        let users = names.into_iter().map(|name| (new_token(), name)).collect();
        let clusters = theirs.clusters.iter().map(|named| (id_of(named), named.name.clone())).collect();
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
    pub fn kubeconfig(&self, address: SocketAddr, certificate: &str) -> Kubeconfig {
        let cluster = |((id, name), theirs): (&(String, String), &NamedCluster)| {
            let cluster = Cluster {
                server: Some(format!("https://{address}/{id}")),
                tls_server_name: Some(host_name(id)),
                certificate_authority_data: Some(BASE64_STANDARD.encode(certificate)),
                disable_compression: theirs.cluster.as_ref().and_then(|theirs| theirs.disable_compression),
                ..Cluster::default()
            };
            NamedCluster { name: name.clone(), cluster: Some(cluster), ..NamedCluster::default() }
        };
        let user = |(token, name): &(String, String)| {
            let theirs = self.theirs.auth_infos.iter().find(|user| user.name == *name);
            let theirs = theirs.and_then(|user| user.auth_info.clone()).unwrap_or_default();
            // The client does the impersonating, so that `--as` still overrides it.
            let user = AuthInfo {
                token: Some(token.as_str().into()),
                impersonate: theirs.impersonate,
                impersonate_uid: theirs.impersonate_uid,
                impersonate_groups: theirs.impersonate_groups,
                impersonate_user_extra: theirs.impersonate_user_extra,
                ..AuthInfo::default()
            };
            NamedAuthInfo { name: name.clone(), auth_info: Some(user), ..NamedAuthInfo::default() }
        };
        Kubeconfig {
            api_version: Some("v1".into()),
            kind: Some("Config".into()),
            clusters: self.clusters.iter().zip(&self.theirs.clusters).map(cluster).collect(),
            auth_infos: self.users.iter().map(user).collect(),
            contexts: self.theirs.contexts.clone(),
            current_context: self.theirs.current_context.clone(),
            extensions: Some(vec![NamedExtension { name: EXTENSION.into(), extension: serde_json::json!({}) }]),
            ..Kubeconfig::default()
        }
    }
}

/// kubectl caches what a server offers by its URL, so an id has to mean the same cluster from run to run.
fn id_of(named: &NamedCluster) -> String {
    let server = named.cluster.as_ref().and_then(|cluster| cluster.server.as_deref()).unwrap_or_default();
    format!("ksp-{:.16x}", Sha256::digest(format!("{}\n{server}", named.name)))
}

fn host_name(id: &str) -> String {
    format!("{id}.localhost")
}

fn new_token() -> String {
    let mut bytes = [0; 32];
    rand::rngs::OsRng.fill_bytes(&mut bytes);
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
