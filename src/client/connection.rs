//! Reading from a cluster without a proxy in between, by the same way that the proxy takes.

use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use http::header::ACCEPT;
use http::{Request, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::runtime::{Builder, Runtime};

use super::body::{JSON, full, read_response};
use super::kubeconfig::{Context, User};
use super::loading::KubeconfigFiles;
use super::pool::Pool;

const PATIENCE: Duration = Duration::from_secs(30);

/// One context of a kubeconfig. Its methods block.
pub(super) struct Connection {
    pool: Pool,
    context: Context,
    /// The headers for the kubeconfig's `as`. Behind the proxy, the client sends those.
    impersonation: Vec<(String, String)>,
    runtime: Runtime,
}

impl Connection {
    /// Without `kubeconfig` or `context`, takes the one that kubectl would.
    pub fn open(kubeconfig: Option<PathBuf>, context: Option<&str>) -> Result<Connection, String> {
        let files = KubeconfigFiles::find(kubeconfig);
        let kubeconfig = files.read()?;
        let name = context.filter(|name| !name.is_empty()).unwrap_or(&kubeconfig.current_context);
        if name.is_empty() {
            return Err("the kubeconfig has no current context".into());
        }
        let context = kubeconfig.contexts.get(name).ok_or_else(|| format!("the kubeconfig has no context {name:?}"))?;
        let runtime = Builder::new_current_thread().enable_all().build().map_err(|error| error.to_string())?;
        let pool = Pool::new(files);
        runtime.block_on(pool.get(&context.cluster, &context.user))?;
        let impersonation = kubeconfig.users.get(&context.user).map(impersonation).unwrap_or_default();
        Ok(Connection { pool, context: context.clone(), impersonation, runtime })
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        if self.context.namespace.is_empty() { "default" } else { &self.context.namespace }
    }

    /// Asks for JSON at a path such as `/api/v1/namespaces/shop/secrets/db`.
    pub fn get(&self, path: &str) -> Result<(StatusCode, Bytes), String> {
        let mut request = Request::get(path).header(ACCEPT, JSON);
        for (name, value) in &self.impersonation {
            request = request.header(name, value);
        }
        let request = request.body(full("")).map_err(|error| error.to_string())?;
        // A login has no time limit.
        let transport = self.runtime.block_on(self.pool.get(&self.context.cluster, &self.context.user))?;
        let ask = async {
            let response = transport.send(request).await?;
            Ok((response.status(), read_response(response.into_body()).await?))
        };
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, ask).await }).map_err(|_| "it does not answer")?
    }
}

fn impersonation(user: &User) -> Vec<(String, String)> {
    let single = [("user", &user.as_user), ("uid", &user.as_uid)].into_iter().filter(|(_, value)| !value.is_empty());
    let groups = user.as_groups.iter().map(|group| ("group", group));
    let mut headers: Vec<_> =
        single.chain(groups).map(|(name, value)| (format!("impersonate-{name}"), value.clone())).collect();
    for (key, values) in &user.as_user_extra {
        let name = format!("impersonate-extra-{}", utf8_percent_encode(key, NON_ALPHANUMERIC));
        headers.extend(values.iter().map(|value| (name.clone(), value.clone())));
    }
    headers
}
