//! Parsed expressions, which are shared by the whole process.

use std::sync::Arc;

use super::parser;
use super::syntax::{Invalid, Tree};
use crate::cache::Cache;

/// A generous guess at the bytes of an entry, and at those of its tree for each byte of the source.
const ENTRY_WEIGHT: usize = 256;
const WEIGHT_PER_BYTE: usize = 48;

const BACKTICKS_SINCE: u8 = 37;

static PROGRAMS: Cache<Program> = Cache::new(32 << 20);

/// An expression as it was parsed, with or without success.
#[derive(Debug)]
pub(crate) struct Program {
    tree: Result<Tree, Invalid>,
    /// Whether it reads `oldSelf`, which makes a CRD's rule a transition rule.
    pub reads_old_self: bool,
}

impl Program {
    /// The tree that Kubernetes 1.`minor` reads.
    pub(super) fn tree(&self, minor: u8) -> Result<&Tree, Invalid> {
        let tree = self.tree.as_ref().map_err(Invalid::clone)?;
        match tree.escape_at.filter(|_| minor < BACKTICKS_SINCE) {
            Some(at) => Err(Invalid::new(at, format!("backticks can be used from Kubernetes 1.{BACKTICKS_SINCE} on"))),
            None => Ok(tree),
        }
    }

    /// Why it does not parse there, if it does not.
    pub fn syntax_fault(&self, minor: u8) -> Option<Invalid> {
        self.tree(minor).err()
    }
}

/// Parses an expression, once for the process.
pub(crate) fn compiled(source: &str) -> Arc<Program> {
    PROGRAMS.get(source, |source| {
        let tree = parser::parse(source);
        let reads_old_self = tree.as_ref().is_ok_and(|tree| tree.root.mentions("oldSelf"));
        (Program { tree, reads_old_self }, ENTRY_WEIGHT + source.len() * WEIGHT_PER_BYTE)
    })
}
