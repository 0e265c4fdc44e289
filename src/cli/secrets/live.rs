//! Reading Secrets from the cluster, for `ksp diff`.

use std::path::PathBuf;
use std::time::Duration;

use kube_client::config::{KubeConfigOptions, Kubeconfig};
use kube_client::{Client, Config};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::Runtime;

use super::Failure;
use super::tree::title;
use crate::document::Document;

const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Live {
    runtime: Runtime,
    client: Client,
    /// For Secrets that name none.
    namespace: String,
}

impl Live {
    pub fn connect(
        kubeconfig: Option<PathBuf>,
        context: Option<&str>,
        namespace: Option<String>,
    ) -> Result<Live, Failure> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let connect = async {
            let kubeconfig = kubeconfig.map_or_else(Kubeconfig::read, Kubeconfig::read_from)?;
            let options = KubeConfigOptions { context: context.map(str::to_owned), ..KubeConfigOptions::default() };
            Ok(Client::try_from(Config::from_custom_kubeconfig(kubeconfig, &options).await?)?)
        };
        let client = runtime.block_on(connect).map_err(|error: Failure| {
            format!(
                "cannot use the kubeconfig: {error}\nto compare without a cluster, pass --since REF or --state PATH"
            )
        })?;
        Ok(Live { namespace: namespace.unwrap_or_else(|| client.default_namespace().to_owned()), runtime, client })
    }

    /// The stored Secret that `manifest` would be applied over.
    pub fn secret(&self, manifest: &Document) -> Result<Option<Document>, Failure> {
        if manifest.name().is_empty() {
            return Ok(None);
        }
        let names = [manifest.namespace().unwrap_or(&self.namespace), manifest.name()];
        let [namespace, name] = names.map(|name| utf8_percent_encode(name, NON_ALPHANUMERIC));
        let request = http::Request::get(format!("/api/v1/namespaces/{namespace}/secrets/{name}")).body(Vec::new())?;
        let answer =
            self.runtime.block_on(async { tokio::time::timeout(PATIENCE, self.client.request_text(request)).await });
        let fail = |why: String| format!("cannot get {} from the cluster: {why}", title(manifest));
        match answer.map_err(|_| fail("it does not answer".into()))? {
            Ok(text) => Ok(Some(crate::yaml::json(text.into()).map_err(|_| fail("its answer is not JSON".into()))?)),
            Err(kube_client::Error::Api(status)) if status.reason == "NotFound" => Ok(None),
            Err(kube_client::Error::Api(status)) => Err(fail(status.message).into()),
            Err(error) => Err(fail(error.to_string()).into()),
        }
    }
}
