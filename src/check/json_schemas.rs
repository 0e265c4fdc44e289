//! kubeconform's JSON schemas under `--state`. A file's name has its kind in lower case, so an object has to ask.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use regex::bytes::Regex;

use crate::cluster::GroupKind;
use crate::document::Document;
use crate::files::Source;
use crate::pulled::{crd_of_schemas, schema_rank};
use crate::sync::lock;
use crate::yaml;

/// A CRD with the path of the file that it was made of, or why that file cannot be used.
type Converted = Result<Option<(PathBuf, Arc<Document>)>, String>;

#[derive(Default)]
pub(super) struct JsonSchemas {
    files: Vec<PathBuf>,
    converted: Mutex<HashMap<(GroupKind, String), Converted>>,
}

impl JsonSchemas {
    pub fn new(files: Vec<PathBuf>) -> JsonSchemas {
        JsonSchemas { files, ..JsonSchemas::default() }
    }

    /// For a server, which has to know at its start that each file can be used.
    #[cfg(feature = "ksp")]
    pub fn read(files: Vec<PathBuf>) -> Result<JsonSchemas, super::options::Error> {
        use rayon::prelude::*;
        let fault = files.par_iter().find_map_first(|path| parse(path).err());
        fault.map_or(Ok(JsonSchemas::new(files)), |fault| Err(super::options::Error::State(fault)))
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The CRD for the kind and version of `object`.
    pub fn definition(&self, object: &Document) -> Converted {
        let version = object.api_version().rsplit('/').next().unwrap_or_default();
        let key = (GroupKind::of(object), version.to_owned());
        lock(&self.converted).entry(key).or_insert_with_key(|(kind, version)| self.convert(kind, version)).clone()
    }

    fn convert(&self, kind: &GroupKind, version: &str) -> Converted {
        let ranked = self.files.iter().filter_map(|path| Some((schema_rank(path, kind, version)?, path)));
        let Some((_, path)) = ranked.min() else { return Ok(None) };
        let crd = crd_of_schemas(kind, vec![(version.into(), parse(path)?.root().to_json())]);
        Ok(Some((path.clone(), Arc::new(crd))))
    }
}

fn parse(path: &Path) -> Result<Document, String> {
    let unusable = |why: String| format!("cannot use the schema {}: {why}", path.display());
    let text = Source::read(path, path).map_err(|error| unusable(error.to_string()))?.text;
    yaml::json(text.clone()).map_err(|error| unusable(error.located(&text).to_string()))
}

/// Whether a file is named as a schema is, and starts with a keyword of JSON Schema. A catalog is too large to parse.
pub(super) fn is_json_schema(path: &Path) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)[_-]v[0-9][a-z0-9]*\.json$").expect("a valid pattern"));
    const KEYWORDS: &str =
        "$ additionalProperties allOf anyOf definitions description oneOf properties required title type x-";
    let mut head = Vec::new();
    path.extension().is_some_and(|extension| extension == "json")
        && NAME.is_match(path.as_os_str().as_encoded_bytes())
        && path.is_file()
        && std::fs::File::open(path).and_then(|file| file.take(128).read_to_end(&mut head)).is_ok()
        && yaml::decode(&head)
            .text
            .split('"')
            .nth(1)
            .is_some_and(|key| KEYWORDS.split(' ').any(|it| key.starts_with(it)))
}
