//! Compiled forms of texts that many schemas and policies repeat.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

/// A process-wide memo. It starts over when it is full, since a manifest can supply any number of texts.
pub(crate) struct Cache<T> {
    capacity: usize,
    state: RwLock<Option<State<T>>>,
}

struct State<T> {
    entries: HashMap<Box<str>, Arc<T>>,
    weight: usize,
}

impl<T> Cache<T> {
    /// A cache whose entries weigh at most `capacity` together.
    pub const fn new(capacity: usize) -> Cache<T> {
        Cache { capacity, state: RwLock::new(None) }
    }

    /// The entry for `text`. `compile` makes it and says what it weighs.
    pub fn get(&self, text: &str, compile: impl FnOnce(&str) -> (T, usize)) -> Arc<T> {
        let state = self.state.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = state.as_ref().and_then(|state| state.entries.get(text)) {
            return entry.clone();
        }
        drop(state);
        let (entry, weight) = compile(text);
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        state.take_if(|state| state.weight + weight > self.capacity);
        let state = state.get_or_insert_with(|| State { entries: HashMap::new(), weight: 0 });
        state.weight += weight;
        state.entries.entry(text.into()).or_insert(Arc::new(entry)).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_starts_over() {
        let cache = Cache::new(2);
        let get = |text, value: u8| *cache.get(text, |_| (value, 1));
        assert_eq!([get("a", 1), get("b", 2), get("a", 3)], [1, 2, 1]);
        assert_eq!([get("c", 4), get("a", 5), get("c", 6)], [4, 5, 4]);
    }
}
