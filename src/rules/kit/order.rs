//! The orders in which the server may take LimitRanges and mutating policies. It keeps both in Go maps, so any order
//! can come up, and the order changes whenever one of them does.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::document::Node;
use crate::request::Order;

/// Of this many items, every order is tried.
const MOST_PERMUTED: usize = 4;
/// Of the orders of more items.
const MOST_ROTATIONS: usize = 12;
/// Of one object, for LimitRanges and policies together.
const MOST_TRIES: usize = 48;

/// What an object has met that comes in no fixed order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Unordered {
    pub limit_ranges: usize,
    pub policies: usize,
    /// Stands for the mutated object. It is noted only where some orders stay untried.
    pub outcome: u64,
}

impl Unordered {
    /// The orders to try after the one by name.
    pub fn other_orders(self) -> impl Iterator<Item = Order> {
        let of_ranges = count(self.limit_ranges);
        let tries = MOST_TRIES.min(of_ranges * count(self.policies));
        (1..tries).map(move |number| Order { limit_ranges: number % of_ranges, policies: number / of_ranges })
    }

    pub fn has_untried_orders(self) -> bool {
        self.limit_ranges.max(self.policies) > MOST_PERMUTED
            || count(self.limit_ranges) * count(self.policies) > MOST_TRIES
    }

    pub fn note_outcome(&mut self, object: Node) {
        if self.has_untried_orders() {
            self.outcome = self.outcome.wrapping_add(fingerprint(object));
        }
    }

    /// Adds what a related object has met.
    pub fn include(&mut self, other: Unordered) {
        self.limit_ranges = self.limit_ranges.max(other.limit_ranges);
        self.policies = self.policies.max(other.policies);
        self.outcome = self.outcome.wrapping_add(other.outcome);
    }
}

/// How many orders [`arrange`] has for so many items.
fn count(items: usize) -> usize {
    if items <= MOST_PERMUTED { (1..=items).product() } else { 2 * items.min(MOST_ROTATIONS) }
}

/// Puts `items` into the order with this `number`, of which 0 is the present one. A long list is rotated, forwards and
/// reversed, which takes any three of up to twelve items through all their six orders.
pub(crate) fn arrange<T>(items: &mut [T], mut number: usize) {
    let length = items.len();
    number %= count(length);
    if length <= MOST_PERMUTED {
        for place in 0..length {
            let choices = length - place;
            items[place..=place + number % choices].rotate_right(1);
            number /= choices;
        }
        return;
    }
    if number % 2 == 1 {
        items.reverse();
    }
    items.rotate_left(number / 2 * length / length.min(MOST_ROTATIONS));
}

/// A hash in which the order of keys and items does not count: two policies that each append to a list are independent.
fn fingerprint(node: Node) -> u64 {
    let mut hasher = DefaultHasher::new();
    if node.is_map() {
        let of_entry = |(key, value)| {
            let mut hasher = DefaultHasher::new();
            (key, fingerprint(value)).hash(&mut hasher);
            hasher.finish()
        };
        node.entries().map(of_entry).fold(0, u64::wrapping_add).hash(&mut hasher);
    } else if node.is_list() {
        node.items().map(fingerprint).fold(0, u64::wrapping_add).hash(&mut hasher);
    } else {
        node.to_json().hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn orders(length: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..count(length)).map(move |number| {
            let mut items: Vec<_> = (0..length).collect();
            arrange(&mut items, number);
            items
        })
    }

    #[test]
    fn a_short_list_takes_every_order() {
        for (length, all) in [(0, 1), (1, 1), (2, 2), (3, 6), (4, 24)] {
            assert_eq!(orders(length).collect::<HashSet<_>>().len(), all);
            assert!(orders(length).next().unwrap().is_sorted());
        }
    }

    #[test]
    fn three_items_of_a_long_list_take_every_order() {
        for (length, three) in [(5, [0, 1, 2]), (5, [0, 2, 4]), (12, [3, 4, 11])] {
            let among = |order: Vec<usize>| order.into_iter().filter(|item| three.contains(item)).collect::<Vec<_>>();
            assert_eq!(orders(length).map(among).collect::<HashSet<_>>().len(), 6);
        }
    }
}
