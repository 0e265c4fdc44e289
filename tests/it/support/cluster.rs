//! A real etcd and kube-apiserver on loopback.

use std::path::PathBuf;
use std::process::Command;

use super::{Folder, Output, have, project, run};

/// A control plane that ends with the test. It takes seconds to start, so let one test ask it many things.
pub struct Cluster(Folder);

impl Cluster {
    /// Returns nothing, and says so, if the programs are not on PATH.
    pub fn start() -> Option<Cluster> {
        have(&["etcd", "kube-apiserver", "kubectl", "openssl", "curl", "python3"]).then(|| {
            let cluster = Cluster(Folder::with(&[]));
            cluster.script("up").success();
            cluster
        })
    }

    fn script(&self, verb: &str) -> Output {
        run(Command::new(project("scripts/cluster")).arg(verb).arg(self.0.path("")), "")
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.0.path("kubeconfig")
    }

    pub fn kubectl(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        let mut command = self.0.command("kubectl");
        run(
            command.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.0.path("cache")).args(arguments),
            stdin,
        )
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.script("down");
    }
}
