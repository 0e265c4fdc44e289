//! How kustomize pairs and orders the items of a list that it merges.
//!
//! With one key that is plain: the patch's items come first, then the object's others. A port has two keys, of which
//! `protocol` is often left out, and then kustomize ignores, repeats or drops items. All of that is followed here.

use foldhash::{HashMap, HashSet};

use crate::document::{Node, NodeId};

/// What tells an item from the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub first: String,
    /// Nothing if the list has one key, or the item leaves the second out.
    pub second: Option<String>,
}

impl Key {
    /// Nothing if the item lacks its first key, or has a key that is no usable scalar.
    pub fn of(item: Node, keys: &[&str]) -> Option<Key> {
        let text = |node: Node| Some(node.text().into_owned()).filter(|text| node.is_set() && !text.is_empty());
        let Some(first) = keys.first() else { return Some(Key { first: text(item)?, second: None }) };
        let second = match keys.get(1).and_then(|key| item.find(key)) {
            Some(second) => Some(text(second)?),
            None => None,
        };
        Some(Key { first: text(item.find(first)?)?, second })
    }

    /// Whether looking for this key finds `item`. A second key that is left out matches any item's.
    pub fn finds(&self, item: &Key) -> bool {
        self.first == item.first && (self.second.is_none() || self.second == item.second)
    }

    /// Whether setting or deleting by this key hits `item`. Where some items have a second key, it must have one too.
    pub fn hits(&self, item: &Key, uses_second: bool) -> bool {
        self.finds(item) && (!uses_second || item.second.is_some())
    }
}

/// The keys to merge by, in their order. One that lacks its second part borrows it from a namesake.
pub(super) fn turns<'a>(keys: impl Iterator<Item = &'a Key>) -> Vec<Key> {
    let mut seen = HashSet::default();
    let mut turns: Vec<Key> = keys.filter(|key| seen.insert(*key)).cloned().collect();
    let mut namesakes: HashMap<String, Vec<usize>> = HashMap::default();
    if turns.iter().any(|key| key.second.is_some()) {
        turns.iter().enumerate().for_each(|(at, key)| namesakes.entry(key.first.clone()).or_default().push(at));
    }
    for group in namesakes.values() {
        for &one in group {
            let own = turns[one].second.clone();
            for &other in group {
                if own.is_none() || turns[other].second.is_none() || own == turns[other].second {
                    let second = own.clone().or(turns[other].second.clone());
                    (turns[one].second, turns[other].second) = (second.clone(), second);
                }
            }
        }
    }
    turns
}

/// Items in their order, with quick access to those that share a first key.
pub(super) struct Items<T> {
    /// A removed item leaves a gap.
    all: Vec<Option<(Key, T)>>,
    by_first: HashMap<String, Vec<usize>>,
}

impl<T: Copy> Items<T> {
    pub fn new() -> Items<T> {
        Items { all: Vec::new(), by_first: HashMap::default() }
    }

    pub fn push(&mut self, key: Key, item: T) {
        self.by_first.entry(key.first.clone()).or_default().push(self.all.len());
        self.all.push(Some((key, item)));
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Key, T)> {
        self.all.iter().flatten()
    }

    /// The most items that have had one first key.
    pub fn most_namesakes(&self) -> usize {
        self.by_first.values().map(Vec::len).max().unwrap_or_default()
    }

    fn positions(&self, key: &Key, is_wanted: impl Fn(&Key) -> bool) -> Vec<usize> {
        let namesakes = self.by_first.get(&key.first).into_iter().flatten().copied();
        namesakes.filter(|&at| self.all[at].as_ref().is_some_and(|(key, _)| is_wanted(key))).collect()
    }

    pub fn find(&self, key: &Key) -> Option<&(Key, T)> {
        self.all[*self.positions(key, |item| key.finds(item)).first()?].as_ref()
    }

    pub fn remove(&mut self, key: &Key, is_wanted: impl Fn(&Key) -> bool) {
        for at in self.positions(key, is_wanted) {
            self.all[at] = None;
        }
    }

    /// Puts `item` in the place of each one that `key` hits, or else at the end.
    pub fn set(&mut self, key: &Key, uses_second: bool, item: (Key, T)) {
        let positions = self.positions(key, |known| key.hits(known, uses_second));
        positions.iter().for_each(|&at| self.all[at] = Some(item.clone()));
        if positions.is_empty() {
            self.push(item.0, item.1);
        }
    }
}

/// The final order: what the turns gave, with the object's own items laid over that.
pub(super) fn arrange(mut merged: Items<NodeId>, own: &Items<NodeId>, uses_second: bool) -> Vec<NodeId> {
    for (key, item) in own.iter() {
        if uses_second {
            merged.remove(key, |known| key.finds(known));
            merged.push(key.clone(), *item);
        } else {
            merged.set(key, false, (key.clone(), *item));
        }
    }
    merged.iter().map(|(_, item)| *item).collect()
}
