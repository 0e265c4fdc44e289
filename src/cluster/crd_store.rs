//! CRDs that are looked up by their kind, so that a check pays for none that it does not need.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenBTreeMap;

use super::definition::LazyDefinition;
use super::keys::GroupKind;
use super::namesakes::Namesakes;
use crate::document::Document;

/// Where CRDs are kept. No method may use the thread pool.
pub(crate) trait CrdStore: Send + Sync {
    fn kinds(&self) -> Vec<GroupKind>;

    /// Each CRD of `kind`, with the absolute path of its file.
    fn read(&self, kind: &GroupKind) -> Vec<(PathBuf, Document)>;
}

/// Asks a store each question once.
pub(super) struct StoredCrds {
    store: Box<dyn CrdStore>,
    kinds: OnceLock<Vec<GroupKind>>,
    by_kind: FrozenBTreeMap<GroupKind, Box<OnceLock<Namesakes<LazyDefinition>>>>,
}

impl StoredCrds {
    pub fn new(store: Box<dyn CrdStore>) -> StoredCrds {
        StoredCrds { store, kinds: OnceLock::new(), by_kind: FrozenBTreeMap::new() }
    }

    pub fn kinds(&self) -> &[GroupKind] {
        self.kinds.get_or_init(|| self.store.kinds())
    }

    pub fn of_kind(&self, kind: GroupKind) -> &Namesakes<LazyDefinition> {
        let known = self.by_kind.get(&kind).unwrap_or_else(|| self.by_kind.insert(kind.clone(), Box::default()));
        let with_definition = |(path, crd): (PathBuf, Document)| {
            let definition = LazyDefinition::new(path.as_path().into(), move || Some(Arc::new(crd)));
            (path, definition)
        };
        known.get_or_init(|| self.store.read(&kind).into_iter().map(with_definition).collect())
    }
}

impl fmt::Debug for StoredCrds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("stored CRDs")
    }
}
