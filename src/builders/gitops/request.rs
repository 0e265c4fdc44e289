//! An object that asks for a build: a Flux Kustomization, or an Argo CD Application.

use std::path::PathBuf;

use super::site::Site;
use crate::builders::build::{Built, Role};
use crate::builders::plan::{Applying, BuildName, Plan, Work};

#[derive(Clone)]
pub(super) struct SyncRequest {
    /// As the cluster gets it, with its parent's patches and variables.
    pub object: Built,
    /// The files that have made it so.
    pub settings: Vec<PathBuf>,
    /// No sync that we know of applies it.
    pub is_entry: bool,
}

/// What a request comes to.
pub(super) struct Recipe {
    /// The folder that is built, if there is one.
    pub folder: Option<PathBuf>,
    /// Its kustomization or its `Chart.yaml`.
    pub root: Option<PathBuf>,
    pub files: Vec<(PathBuf, Role)>,
    pub work: Work,
}

impl SyncRequest {
    /// Whether a `${...}` in the object reaches the cluster as it is.
    pub fn is_literal(&self) -> bool {
        // Something else may render an entry point before it is applied.
        let is_template = || self.object.document.root().dig("spec.postBuild").to_json().to_string().contains("${");
        !(self.object.has_placeholders || self.is_entry && is_template())
    }

    /// `noun` is the object's kind, and `part` tells its plans apart if it has several.
    pub fn plan(&self, noun: &'static str, part: &str, site: &Site, recipe: Recipe) -> Plan {
        let Recipe { folder, root, mut files, work } = recipe;
        let (document, file) = (&self.object.document, &self.object.place.source.origin);
        let namespace = document.namespace().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        let name =
            format!("{namespace}{}{part} of {}", document.name(), if site.name.is_empty() { "." } else { &site.name });
        // Without a folder there is nothing to select but the object's own file.
        let folder = folder.unwrap_or_else(|| file.clone());
        files.extend(self.settings.iter().map(|path| (path.clone(), Role::Setting)));
        Plan {
            root: root.unwrap_or_else(|| folder.join(crate::files::KUSTOMIZATIONS[0])),
            name: BuildName::new(folder, noun, name),
            requested_in: Some(file.clone()),
            files,
            applying: Applying::default(),
            work,
        }
    }
}
