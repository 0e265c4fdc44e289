//! A transport for each cluster and user that has been asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::loading::KubeconfigFiles;
use super::plugin::Plugins;
use super::transport::Transport;
use crate::sync::lock;

/// Locked while it is filled, so that many requests at once share one transport.
type Slot = Arc<tokio::sync::Mutex<Option<Arc<Transport>>>>;

/// Each is set up on first use, so a context that is broken, or that asks for a login, troubles only its own requests.
pub(crate) struct Pool {
    files: KubeconfigFiles,
    plugins: Arc<Plugins>,
    slots: Mutex<HashMap<(String, String), Slot>>,
}

impl Pool {
    pub fn new(files: KubeconfigFiles) -> Pool {
        Pool { files, plugins: Arc::default(), slots: Mutex::default() }
    }

    /// Reads the kubeconfig again if the last transport has failed, or its credentials have expired.
    pub async fn get(&self, cluster: &str, user: &str) -> Result<Arc<Transport>, String> {
        let names = (cluster.to_owned(), user.to_owned());
        let slot = lock(&self.slots).entry(names.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(transport) = slot.as_ref().filter(|transport| transport.is_usable()) {
            return Ok(transport.clone());
        }
        let (files, plugins) = (self.files.clone(), self.plugins.clone());
        let opened = tokio::task::spawn_blocking(move || open(&files, &names.0, &names.1, &plugins)).await;
        let transport = opened.unwrap_or_else(|_| Err("an internal error occurred".into()));
        let transport = transport.map_err(|why| format!("cannot use cluster {cluster:?} as user {user:?}: {why}"))?;
        Ok(slot.insert(Arc::new(transport)).clone())
    }
}

fn open(files: &KubeconfigFiles, cluster: &str, user: &str, plugins: &Plugins) -> Result<Transport, String> {
    let kubeconfig = files.read()?;
    let cluster = kubeconfig.clusters.get(cluster).ok_or("the kubeconfig has no such cluster")?;
    // To kubectl, a user without an entry is one without credentials.
    Transport::new(cluster, &kubeconfig.users.get(user).cloned().unwrap_or_default(), plugins)
}
