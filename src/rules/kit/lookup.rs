//! Finding nodes by a key, without allocating for the short lists that manifests have.

use std::collections::HashMap;
use std::hash::Hash;

use crate::document::Node;

/// Up to this many items, comparing each with each is faster than hashing, and allocates nothing.
const FEW: usize = 12;

/// A map to the first node with each key, which allocates only when it grows large.
pub(crate) struct Lookup<'a, K> {
    few: [Option<(K, Node<'a>)>; FEW],
    more: Option<HashMap<K, Node<'a>>>,
}

impl<K> Default for Lookup<'_, K> {
    fn default() -> Self {
        Lookup { few: [const { None }; FEW], more: None }
    }
}

impl<'a, K: Hash + Eq> Lookup<'a, K> {
    pub fn get(&self, key: &K) -> Option<Node<'a>> {
        let among_few = self.few.iter().map_while(Option::as_ref).find(|(known, _)| known == key);
        among_few.map(|(_, node)| *node).or_else(|| self.more.as_ref()?.get(key).copied())
    }

    /// Returns the node that has the key already, if there is one.
    pub fn insert(&mut self, key: K, node: Node<'a>) -> Option<Node<'a>> {
        self.get(&key).or_else(|| {
            match self.few.iter_mut().find(|slot| slot.is_none()) {
                Some(slot) => *slot = Some((key, node)),
                None => drop(self.more.get_or_insert_default().insert(key, node)),
            }
            None
        })
    }
}

impl<'a> Lookup<'a, &'a str> {
    /// The nodes by their text.
    pub fn of(nodes: impl Iterator<Item = Node<'a>>) -> Self {
        let mut lookup = Lookup::default();
        for node in nodes {
            lookup.insert(node.str(), node);
        }
        lookup
    }
}
