//! Running credential plugins, as client-go's `plugin/pkg/client/auth/exec` does.

use std::collections::HashMap;
use std::io::{ErrorKind, IsTerminal};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use chrono::DateTime;
use rustls::sign::CertifiedKey;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::kubeconfig::{Cluster, Exec, decode};
use super::tls;
use crate::document::encode_base64;
use crate::sync::lock;
use crate::yaml;

const API_VERSIONS: [&str; 2] = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];
/// The extension of a cluster that is handed to plugins.
const CLUSTER_EXTENSION: &str = "client.authentication.k8s.io/exec";

/// What a plugin has returned: a token, a client certificate, or both.
pub(super) struct ExecCredential {
    pub token: String,
    pub identity: Option<Arc<CertifiedKey>>,
    expires: Option<SystemTime>,
    is_refused: AtomicBool,
}

impl ExecCredential {
    pub fn is_valid(&self) -> bool {
        !self.is_refused.load(Ordering::Relaxed) && self.expires.is_none_or(|end| SystemTime::now() <= end)
    }

    /// The server has answered 401, so the credential has expired early.
    pub fn mark_refused(&self) {
        self.is_refused.store(true, Ordering::Relaxed);
    }
}

/// Locked while its plugin runs, so that many requests at once ask for one login.
type Slot = Arc<Mutex<Option<Arc<ExecCredential>>>>;

/// The last credential of each plugin, by its configuration and by what it is told of the cluster.
#[derive(Default)]
pub(super) struct Plugins(Mutex<HashMap<(Exec, Option<Json>), Slot>>);

impl Plugins {
    /// Runs the plugin, unless its last credential is still valid. It blocks for as long as a login takes.
    pub fn credential(&self, exec: &Exec, cluster: &Cluster) -> Result<Arc<ExecCredential>, String> {
        let cluster = exec.provide_cluster_info.then(|| cluster_info(cluster)).transpose()?;
        let slot = lock(&self.0).entry((exec.clone(), cluster.clone())).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(credential) = slot.as_ref().filter(|credential| credential.is_valid()) {
            return Ok(credential.clone());
        }
        let credential = run(exec, cluster).and_then(|output| parse(output, &exec.api_version));
        let credential = credential.map_err(|why| format!("its plugin {} {why}", exec.command.display()))?;
        Ok(slot.insert(Arc::new(credential)).clone())
    }
}

fn cluster_info(cluster: &Cluster) -> Result<Json, String> {
    let extension = cluster.extensions.iter().find(|extension| extension["name"] == CLUSTER_EXTENSION);
    let mut info = json!({
        "server": cluster.server,
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": encode_base64(&cluster.authority()?.unwrap_or_default()),
        "proxy-url": cluster.proxy_url,
        "disable-compression": cluster.disable_compression,
        "config": extension.map(|extension| &extension["extension"]),
    });
    if let Some(fields) = info.as_object_mut() {
        fields.retain(|_, value| *value != "" && *value != false);
    }
    Ok(info)
}

/// Returns what the plugin has printed. An error completes "its plugin ...".
fn run(exec: &Exec, cluster: Option<Json>) -> Result<Vec<u8>, String> {
    if !API_VERSIONS.contains(&exec.api_version.as_str()) {
        return Err(format!("must have the apiVersion {}", API_VERSIONS.join(" or ")));
    }
    let has_terminal = std::io::stdin().is_terminal();
    let is_interactive = match exec.interactive_mode.as_str() {
        "Never" => false,
        "" | "IfAvailable" => has_terminal,
        "Always" if has_terminal => true,
        "Always" => return Err("has interactiveMode Always, and standard input is not a terminal".into()),
        _ => return Err("must have the interactiveMode Never, IfAvailable or Always".into()),
    };
    let mut spec = json!({"interactive": is_interactive});
    if let Some(cluster) = cluster {
        spec["cluster"] = cluster;
    }
    let request = json!({"kind": "ExecCredential", "apiVersion": exec.api_version, "spec": spec});

    let output = Command::new(&exec.command)
        .args(&exec.args)
        .envs(exec.env.iter().map(|variable| (&variable.name, &variable.value)))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        // Piped input is not the plugin's: it may be the manifest of `kubectl apply -f -`.
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit())
        .output();
    match output {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("failed ({})", output.status)),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let hint = exec.install_hint.replace(|c: char| c.is_control() && c != '\n', " ");
            Err(format!("is not installed\n{hint}").trim_end().to_owned())
        }
        Err(error) => Err(format!("cannot be run: {error}")),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Output {
    api_version: String,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    token: String,
    client_certificate_data: String,
    client_key_data: String,
    expiration_timestamp: Option<String>,
}

/// No error quotes the output, which may be a credential.
fn parse(output: Vec<u8>, api_version: &str) -> Result<ExecCredential, String> {
    let json = yaml::read(output).ok().and_then(|file| Some(file.documents.first()?.document.root().to_json()));
    let Output { api_version: printed, status } = json.and_then(decode).ok_or("did not print an ExecCredential")?;
    if !printed.is_empty() && printed != api_version {
        return Err(format!("did not answer in {api_version}, which the kubeconfig asks for"));
    }
    let identity = match (status.client_certificate_data.as_bytes(), status.client_key_data.as_bytes()) {
        ([], []) if status.token.is_empty() => return Err("returned neither a token nor a certificate".into()),
        ([], []) => None,
        (chain, key) => Some(tls::identity(chain, key).map_err(|why| format!("returned a certificate, but {why}"))?),
    };
    let expires = status.expiration_timestamp.as_deref().map(DateTime::parse_from_rfc3339).transpose();
    let expires = expires.map_err(|_| "returned an expirationTimestamp that is not in RFC 3339")?.map(Into::into);
    Ok(ExecCredential { token: status.token, identity, expires, is_refused: AtomicBool::new(false) })
}
