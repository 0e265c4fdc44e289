//! Reading Secrets from the cluster, for `ksp diff`.

use std::path::PathBuf;

use http::StatusCode;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::connection::Connection;
use crate::document::Document;
use crate::secrets::Failure;
use crate::secrets::diff::Store;
use crate::secrets::names::title;
use crate::yaml;

pub(crate) struct Live {
    connection: Connection,
    /// For Secrets that name none.
    namespace: String,
}

impl Live {
    pub fn connect(
        kubeconfig: Option<PathBuf>,
        context: Option<&str>,
        namespace: Option<String>,
    ) -> Result<Live, Failure> {
        let connection = Connection::open(kubeconfig, context).map_err(|error| {
            format!(
                "cannot use the kubeconfig: {error}; to compare without a cluster, pass --since REF or --state PATH"
            )
        })?;
        Ok(Live { namespace: namespace.unwrap_or_else(|| connection.namespace().to_owned()), connection })
    }
}

impl Store for Live {
    fn secret(&self, manifest: &Document) -> Result<Option<Document>, Failure> {
        if manifest.name().is_empty() {
            return Ok(None);
        }
        let fail = |why: String| format!("cannot get {} from the cluster: {why}", title(manifest));
        let names = [manifest.namespace().unwrap_or(&self.namespace), manifest.name()];
        let [namespace, name] = names.map(|name| utf8_percent_encode(name, NON_ALPHANUMERIC));
        let (status, body) =
            self.connection.get(&format!("/api/v1/namespaces/{namespace}/secrets/{name}")).map_err(fail)?;
        let answer = yaml::json(String::from_utf8_lossy(&body).into_owned().into());
        match answer.map_err(|_| fail(format!("it answers {status}, and not as an API server does")))? {
            secret if status == StatusCode::OK && secret.is_secret() => Ok(Some(secret)),
            // Any web server can say 404, and that must not pass for "it is new".
            refusal if refusal.root().get("reason").str() == "NotFound" => Ok(None),
            refusal => Err(fail(format!("{status}: {}", refusal.root().get("message").str())).into()),
        }
    }
}
