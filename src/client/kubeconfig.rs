//! One kubeconfig file, with the fields of client-go's `clientcmd/api/v1`.
//!
//! As in Go, a field that is absent, null or empty is not set. No type has `Debug`, since they hold credentials.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::document::decode_base64;
use crate::yaml;

#[derive(Default)]
pub(crate) struct Kubeconfig {
    pub current_context: String,
    pub clusters: Named<Cluster>,
    pub users: Named<User>,
    pub contexts: Named<Context>,
    pub extensions: Named<Json>,
}

/// Entries with their names, in the order of the file.
#[derive(Default)]
pub(crate) struct Named<T>(pub Vec<(String, T)>);

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Cluster {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub certificate_authority: PathBuf,
    pub certificate_authority_data: String,
    pub proxy_url: String,
    pub disable_compression: bool,
    pub extensions: Vec<Json>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct User {
    pub client_certificate: PathBuf,
    pub client_certificate_data: String,
    pub client_key: PathBuf,
    pub client_key_data: String,
    pub token: String,
    #[serde(rename = "tokenFile")]
    pub token_file: PathBuf,
    pub username: String,
    pub password: String,
    pub auth_provider: Option<AuthProvider>,
    pub exec: Option<Exec>,
    #[serde(rename = "as")]
    pub as_user: String,
    pub as_uid: String,
    pub as_groups: Vec<String>,
    pub as_user_extra: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct AuthProvider {
    pub name: String,
    pub config: BTreeMap<String, String>,
}

/// How to run a credential plugin.
#[derive(Clone, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Exec {
    pub api_version: String,
    pub command: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<Variable>,
    pub install_hint: String,
    pub provide_cluster_info: bool,
    pub interactive_mode: String,
}

#[derive(Clone, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default)]
pub(crate) struct Variable {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Context {
    pub cluster: String,
    pub user: String,
    pub namespace: String,
    pub extensions: Vec<Json>,
}

impl Kubeconfig {
    /// No error quotes the file, since any line may hold a token.
    pub fn read(path: &Path) -> Result<Kubeconfig, String> {
        let unreadable = |error| format!("cannot read {}: {error}", path.display());
        let bytes = std::fs::read(path).map_err(unreadable)?;
        let invalid = |why| format!("{} is not a valid kubeconfig: {why}", path.display());
        let mut kubeconfig = Kubeconfig::parse(bytes).map_err(invalid)?;
        kubeconfig.resolve_paths(std::path::absolute(path).map_err(unreadable)?.parent().unwrap_or(path));
        Ok(kubeconfig)
    }

    fn parse(bytes: Vec<u8>) -> Result<Kubeconfig, String> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "kebab-case")]
        struct TopLevel {
            kind: String,
            current_context: String,
            clusters: Vec<Json>,
            users: Vec<Json>,
            contexts: Vec<Json>,
            extensions: Vec<Json>,
        }

        let file = yaml::read(bytes).map_err(|error| format!("it has a syntax error at line {}", error.line()))?;
        let Some(first) = file.documents.first() else { return Ok(Kubeconfig::default()) };
        let top: TopLevel = decode(first.document.root().to_json()).ok_or("a top-level field has the wrong type")?;
        if !matches!(top.kind.as_str(), "" | "Config") {
            return Err("its kind is not Config".into());
        }
        Ok(Kubeconfig {
            current_context: top.current_context,
            clusters: Named::decode(top.clusters, "cluster")?,
            users: Named::decode(top.users, "user")?,
            contexts: Named::decode(top.contexts, "context")?,
            extensions: Named::decode(top.extensions, "extension")?,
        })
    }

    /// A relative path starts at the folder of the file that has it.
    fn resolve_paths(&mut self, folder: &Path) {
        let mut paths = Vec::new();
        paths.extend(self.clusters.0.iter_mut().map(|(_, cluster)| &mut cluster.certificate_authority));
        for (_, user) in &mut self.users.0 {
            paths.extend([&mut user.client_certificate, &mut user.client_key, &mut user.token_file]);
            // A bare command is looked for in PATH.
            let command = user.exec.as_mut().map(|exec| &mut exec.command);
            paths.extend(command.filter(|command| command.components().count() > 1));
        }
        for path in paths.into_iter().filter(|path| is_set(path)) {
            *path = folder.join(&*path);
        }
    }

    /// Adds what a later file of the list has and this one lacks.
    pub fn merge(&mut self, later: Kubeconfig) {
        if self.current_context.is_empty() {
            self.current_context = later.current_context;
        }
        self.clusters.merge(later.clusters);
        self.users.merge(later.users);
        self.contexts.merge(later.contexts);
        self.extensions.merge(later.extensions);
    }
}

impl<T: Default + DeserializeOwned> Named<T> {
    /// Each entry has a `name`, and its content under `field`.
    fn decode(entries: Vec<Json>, field: &str) -> Result<Named<T>, String> {
        let (mut named, mut seen) = (Vec::new(), HashSet::new());
        for entry in entries {
            let name: String =
                decode(entry["name"].clone()).ok_or_else(|| format!("the name of a {field} is not a string"))?;
            if !seen.insert(name.clone()) {
                return Err(format!("it has the {field} {name:?} twice"));
            }
            let content = decode(entry[field].clone());
            let content = content.ok_or_else(|| format!("a field of the {field} {name:?} has the wrong type"))?;
            named.push((name, content));
        }
        Ok(Named(named))
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, entry)| entry)
    }

    /// An entry is taken whole from the first file that has its name.
    fn merge(&mut self, later: Named<T>) {
        let taken: HashSet<String> = self.0.iter().map(|(name, _)| name.clone()).collect();
        self.0.extend(later.0.into_iter().filter(|(name, _)| !taken.contains(name)));
    }
}

impl Cluster {
    /// The certificates of the server's authority, as PEM.
    pub fn authority(&self) -> Result<Option<Vec<u8>>, String> {
        file_or_data("certificate-authority", &self.certificate_authority, &self.certificate_authority_data)
    }
}

/// Reads JSON as Go would into a struct, where null is the zero value. serde's error is dropped: it quotes the value.
pub(super) fn decode<T: Default + DeserializeOwned>(mut json: Json) -> Option<T> {
    if json.is_null() {
        return Some(T::default());
    }
    remove_nulls(&mut json);
    serde_json::from_value(json).ok()
}

fn remove_nulls(json: &mut Json) {
    match json {
        Json::Object(map) => {
            map.retain(|_, value| !value.is_null());
            map.values_mut().for_each(remove_nulls);
        }
        Json::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

pub(super) fn is_set(path: &Path) -> bool {
    !path.as_os_str().is_empty()
}

/// What is given either in the file that `field` names, or as base64 in `field-data`.
pub(super) fn file_or_data(field: &str, file: &Path, data: &str) -> Result<Option<Vec<u8>>, String> {
    let data = decode_base64(data).ok_or_else(|| format!("its {field}-data is not base64"))?;
    let content = match (is_set(file), data.is_empty()) {
        (true, false) => return Err(format!("it has both {field} and {field}-data: remove one")),
        (true, true) => std::fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))?,
        (false, _) => data,
    };
    Ok(Some(content).filter(|content| !content.is_empty()))
}
