//! Telling which kinds a text may hold, without parsing it.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// The word after each `kind:` in a text, in YAML or JSON, with a typed list counted as its items' kind. Some are no
/// object's own, such as that of a `roleRef`.
pub(crate) fn kinds_in(text: &str) -> impl Iterator<Item = &str> {
    static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new("kind"));
    KIND.find_iter(text.as_bytes()).filter_map(move |at| {
        let is_filler = |c: char| c.is_ascii_whitespace() || c == '"' || c == '\'';
        let mut value =
            text[at + "kind".len()..].trim_start_matches(is_filler).strip_prefix(':')?.trim_start_matches(is_filler);
        // An anchor or a tag may stand before the value.
        while value.starts_with(['&', '!']) {
            value = value.trim_start_matches(|c: char| !c.is_ascii_whitespace()).trim_start_matches(is_filler);
        }
        let kind = &value[..value.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        Some(kind.strip_suffix("List").unwrap_or(kind))
    })
}

/// A Bloom filter of [`kinds_in`] a file, so that looking for a kind in a large repository reads next to no text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KindFilter(u128);

impl KindFilter {
    pub fn of(text: &str) -> KindFilter {
        KindFilter(kinds_in(text).fold(0, |filter, kind| filter | bits(kind)))
    }

    pub fn only(kind: &str) -> KindFilter {
        KindFilter(bits(kind.strip_suffix("List").unwrap_or(kind)))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// False only if the file lacks a kind of `other`.
    pub fn contains(self, other: KindFilter) -> bool {
        self.0 & other.0 == other.0
    }
}

fn bits(kind: &str) -> u128 {
    use std::hash::BuildHasher;
    let hash = foldhash::quality::FixedState::default().hash_one(kind);
    (0..3).fold(0, |bits, round| bits | 1 << (hash >> (7 * round) & 127))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_found_however_it_is_written() {
        let text = "kind: Pod\n\"kind\" : \"SecretList\"\nkind:\n  &k !!str 'Role'\nkindly: no\n";
        assert!(kinds_in(text).eq(["Pod", "Secret", "Role"]));
        assert_eq!(
            ["Role", "Namespace"].map(|kind| KindFilter::of(text).contains(KindFilter::only(kind))),
            [true, false]
        );
    }
}
