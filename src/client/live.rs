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

impl Live {
    /// Gets what lies at `rest` below the Secrets of the manifest's namespace, if it is of the `kind` that is expected.
    fn get(&self, manifest: &Document, rest: &str, kind: &str) -> Result<Option<Document>, Failure> {
        let fail = |why: String| format!("cannot get {} from the cluster: {why}", title(manifest));
        let namespace = utf8_percent_encode(manifest.namespace().unwrap_or(&self.namespace), NON_ALPHANUMERIC);
        let (status, body) =
            self.connection.get(&format!("/api/v1/namespaces/{namespace}/secrets{rest}")).map_err(fail)?;
        let answer = yaml::json(String::from_utf8_lossy(&body).into_owned().into());
        match answer.map_err(|_| fail(format!("it answers {status}, and not as an API server does")))? {
            found if status == StatusCode::OK && found.kind() == kind => Ok(Some(found)),
            // Any web server can say 404, and that must not pass for "it is new".
            refusal if refusal.root().get("reason").str() == "NotFound" => Ok(None),
            refusal => Err(fail(format!("{status}: {}", refusal.root().get("message").str())).into()),
        }
    }
}

impl Store for Live {
    fn secret(&self, manifest: &Document) -> Result<Option<Document>, Failure> {
        if manifest.name().is_empty() {
            return Ok(None);
        }
        self.get(manifest, &format!("/{}", utf8_percent_encode(manifest.name(), NON_ALPHANUMERIC)), "Secret")
    }

    fn secrets_beside(&self, manifest: &Document) -> Result<Vec<Document>, Failure> {
        // Helm's records of releases are large, and none of them is generated.
        let list = self.get(manifest, "?fieldSelector=type%21%3Dhelm.sh%2Frelease.v1", "SecretList")?;
        Ok(crate::files::classify::objects(list))
    }
}
