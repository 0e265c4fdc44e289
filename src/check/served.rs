//! What `--state` is to the servers, which judge one request at a time and have no repository.

use std::path::PathBuf;

use super::gather::{lacks_schema, load_cluster};
use super::json_schemas::JsonSchemas;
use super::options::Error;
use super::{doubt, state};
use crate::admission::admit_with_every_rule;
use crate::cluster::Cluster;
use crate::finding::Finding;
use crate::request::Request;
use crate::version::Version;

#[derive(Default)]
pub(crate) struct ServedState {
    pub cluster: Cluster,
    schemas: JsonSchemas,
}

impl ServedState {
    pub fn load(version: Version, paths: &[PathBuf]) -> Result<ServedState, Error> {
        Ok(ServedState {
            cluster: load_cluster(version, paths)?,
            schemas: JsonSchemas::read(state::json_schemas(paths))?,
        })
    }

    /// Whether a JSON schema stands in for the CRD of the request's kind.
    pub fn has_json_schema(&self, request: &Request) -> bool {
        self.with_json_schema(request).is_some()
    }

    pub fn judge(&self, request: &Request) -> Vec<Finding> {
        let converted = self.with_json_schema(request);
        let cluster = converted.as_ref().unwrap_or(&self.cluster);
        let mut findings = admit_with_every_rule(request, cluster).findings;
        if let Some(object) = request.object {
            doubt::weigh_alone(object, cluster, &mut findings);
        }
        findings
    }

    fn with_json_schema(&self, request: &Request) -> Option<Cluster> {
        let object = request.object.or(request.old_object).filter(|_| !self.schemas.is_empty())?;
        let crd = lacks_schema(&self.cluster, object).then(|| self.schemas.definition(object).ok()?)??;
        Some(self.cluster.with([crd]))
    }
}
