//! A patch that removes a key from `stringData` does nothing once the values are encrypted, and so in `data`.

use std::sync::Arc;

use crate::document::Document;
use crate::files::{Place, Source, classify};
use crate::sealed::generator::secret_generators;
use crate::sealed::marker::is_sealed;
use crate::yaml;

/// The keys that the patches of one build remove from `stringData`, each with the name of its Secret.
pub(super) struct Removals(Vec<(String, String)>);

impl Removals {
    pub fn of(files: impl Iterator<Item = Arc<Source>>) -> Removals {
        let mut removals = Vec::new();
        for document in files
            .filter(|file| file.text.contains("stringData"))
            .flat_map(|file| yaml::documents(&file.text).collect::<Vec<_>>())
        {
            let entries = ["patches", "patchesStrategicMerge"].map(|field| document.root().get(field).items());
            let inline = entries.into_iter().flatten().map(|entry| entry.find("patch").unwrap_or(entry).str());
            let inline: Vec<Document> = inline.flat_map(|text| Document::parse(text).unwrap_or_default()).collect();
            for patch in inline.iter().chain([&document]).filter(|patch| patch.is_secret()) {
                let nulls = patch.root().get("stringData").entries().filter(|(_, value)| !value.is_set());
                removals.extend(nulls.map(|(key, _)| (patch.name().to_owned(), key.to_owned())));
            }
        }
        Removals(removals)
    }

    /// The keys that a built Secret, which is defined at `place`, still has though a patch means to remove them.
    pub fn missed(&self, secret: &Document, place: &Place) -> Vec<String> {
        if self.0.is_empty() || !secret.is_secret() {
            return Vec::new();
        }
        let names = [first_name(place), secret.name().to_owned()];
        let is_left = |key: &str| is_sealed(secret) && secret.root().get("data").find(key).is_some();
        self.0.iter().filter(|(own, key)| names.contains(own) && is_left(key)).map(|(_, key)| key.clone()).collect()
    }
}

/// What a built object is called where it is defined, before any prefix or hash.
fn first_name(Place { source, span }: &Place) -> String {
    let documents = classify::objects(yaml::documents(&source.text));
    let mut nodes = documents.iter().flat_map(|document| {
        let generators = secret_generators(document.root()).map(|node| node.get("name"));
        generators.chain([document.root().dig("metadata.name")])
    });
    let name = nodes.find(|name| name.span().is_some_and(|own| own.start >= span.start));
    name.map(|name| name.str().to_owned()).unwrap_or_default()
}
