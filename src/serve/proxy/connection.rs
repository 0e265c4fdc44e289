//! Reading from a cluster without a proxy in between, by the same way that the proxy takes.

use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use http::header::ACCEPT;
use http::{Request, StatusCode};
use kube_client::Config;
use kube_client::client::ConfigExt;
use kube_client::client::middleware::ExtraHeadersLayer;
use tokio::runtime::{Builder, Runtime};
use tower::{Layer, ServiceExt, service_fn};

use super::body::full;
use super::forward::{JSON, collect};
use super::kubeconfig::Files;
use super::status::Refusal;
use super::upstream::Upstream;

const PATIENCE: Duration = Duration::from_secs(30);

/// One context of a kubeconfig. Its methods block.
pub(crate) struct Connection {
    upstream: Upstream,
    /// The kubeconfig's `as`. Behind the proxy, the client sends that.
    impersonation: ExtraHeadersLayer,
    namespace: Option<String>,
    runtime: Runtime,
}

impl Connection {
    /// Without `kubeconfig` or `context`, takes the one that kubectl would.
    pub fn open(kubeconfig: Option<PathBuf>, context: Option<&str>) -> Result<Connection, String> {
        let files = Files::find(kubeconfig);
        let kubeconfig = files.read()?;
        let name = context.or(kubeconfig.current_context.as_deref()).filter(|name| !name.is_empty());
        let name = name.ok_or("the kubeconfig has no current context")?;
        let context =
            kubeconfig.contexts.iter().find(|named| named.name == name).and_then(|named| named.context.clone());
        let context = context.ok_or_else(|| format!("the kubeconfig has no context {name:?}"))?;
        let user = context.user.unwrap_or_default();

        let mut as_user = Config::new(Default::default());
        let named = kubeconfig.auth_infos.iter().find(|named| named.name == user);
        as_user.auth_info = named.and_then(|named| named.auth_info.clone()).unwrap_or_default();
        Ok(Connection {
            upstream: Upstream::open(&files, &context.cluster, &user).map_err(|refusal| refusal.message)?,
            impersonation: as_user.extra_headers_layer().map_err(|error| error.to_string())?,
            namespace: context.namespace.filter(|namespace| !namespace.is_empty()),
            runtime: Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?,
        })
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    /// Asks for JSON at a path such as `/api/v1/namespaces/shop/secrets/db`.
    pub fn get(&self, path: &str) -> Result<(StatusCode, Bytes), String> {
        let ask = async {
            let request = Request::get(path).header(ACCEPT, JSON).body(full("")).map_err(Refusal::bad_request)?;
            let response =
                self.impersonation.layer(service_fn(|request| self.upstream.send(request))).oneshot(request).await?;
            Ok::<_, Refusal>((response.status(), collect(response.into_body()).await?))
        };
        let answer = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, ask).await });
        answer.map_err(|_| "it does not answer")?.map_err(|refusal| refusal.message)
    }
}
