//! Which files make up the user's kubeconfig, by client-go's `ClientConfigLoadingRules`. They are only ever read.

use std::path::{Path, PathBuf};

use super::kubeconfig::{Cluster, Context, Kubeconfig, Named, User};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

#[derive(Clone)]
pub(crate) struct KubeconfigFiles {
    paths: Vec<PathBuf>,
    /// A file that the user has named must exist.
    is_named: bool,
}

impl KubeconfigFiles {
    /// The file that was named, or else those that kubectl would read.
    pub fn find(named: Option<PathBuf>) -> KubeconfigFiles {
        let is_named = named.is_some();
        let listed = std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        let paths = match (named, listed) {
            (Some(file), _) => vec![file],
            (None, Some(list)) => std::env::split_paths(&list).collect(),
            (None, None) => default_file().into_iter().collect(),
        };
        KubeconfigFiles { paths, is_named }
    }

    /// The files, merged. One of a list that does not exist is passed over.
    pub fn read(&self) -> Result<Kubeconfig, String> {
        let present: Vec<_> = self.paths.iter().filter(|file| file.try_exists().unwrap_or(true)).collect();
        let mut merged = Kubeconfig::default();
        for file in &present {
            merged.merge(Kubeconfig::read(file)?);
        }
        if merged.clusters.0.is_empty()
            && !self.is_named
            && let Some(own) = in_cluster(Path::new(SERVICE_ACCOUNT), |name| std::env::var(name).ok())
        {
            return Ok(own);
        }
        if present.is_empty() {
            let names: Vec<_> = self.paths.iter().map(|file| file.display().to_string()).collect();
            return Err(format!("there is no kubeconfig at {}: name one with --kubeconfig", names.join(" or ")));
        }
        Ok(merged)
    }

    /// Whether `path` leads to one of these files, or to `~/.kube/config`.
    pub fn includes(&self, path: &Path) -> bool {
        let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        self.paths.iter().chain(&default_file()).any(|file| real(file) == real(path))
    }
}

fn default_file() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(".kube/config"))
}

/// In a pod, kubectl falls back to the pod's own cluster and the service account that is mounted at `account`.
fn in_cluster(account: &Path, variable: impl Fn(&str) -> Option<String>) -> Option<Kubeconfig> {
    const NAME: &str = "in-cluster";
    let variable = |name| variable(name).filter(|value| !value.is_empty());
    let (host, port) = (variable("KUBERNETES_SERVICE_HOST")?, variable("KUBERNETES_SERVICE_PORT")?);
    let token_file = Some(account.join("token")).filter(|file| file.is_file())?;
    let server = if host.contains(':') { format!("https://[{host}]:{port}") } else { format!("https://{host}:{port}") };
    let namespace = variable("POD_NAMESPACE").or_else(|| std::fs::read_to_string(account.join("namespace")).ok());
    let namespace = namespace.unwrap_or_default().trim().to_owned();

    let cluster = Cluster { server, certificate_authority: account.join("ca.crt"), ..Cluster::default() };
    let context = Context { cluster: NAME.into(), user: NAME.into(), namespace, ..Context::default() };
    Some(Kubeconfig {
        current_context: NAME.into(),
        clusters: Named(vec![(NAME.into(), cluster)]),
        users: Named(vec![(NAME.into(), User { token_file, ..User::default() })]),
        contexts: Named(vec![(NAME.into(), context)]),
        extensions: Named::default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_uses_its_service_account() {
        let account = tempfile::tempdir().unwrap();
        let variable = |name: &str| match name {
            "KUBERNETES_SERVICE_HOST" => Some("::1".to_owned()),
            "KUBERNETES_SERVICE_PORT" => Some("443".to_owned()),
            _ => None,
        };
        assert!(in_cluster(account.path(), variable).is_none());
        std::fs::write(account.path().join("token"), "token").unwrap();
        std::fs::write(account.path().join("namespace"), "shop\n").unwrap();
        assert!(in_cluster(account.path(), |_| None).is_none());

        let kubeconfig = in_cluster(account.path(), variable).unwrap();
        let context = kubeconfig.contexts.get(&kubeconfig.current_context).unwrap();
        assert_eq!(context.namespace, "shop");
        assert_eq!(kubeconfig.clusters.get(&context.cluster).unwrap().server, "https://[::1]:443");
        assert_eq!(kubeconfig.users.get(&context.user).unwrap().token_file, account.path().join("token"));
    }
}
