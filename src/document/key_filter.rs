//! Finding a key among those of a map without comparing it to each. Rules do little else.

/// How many keys of a map have a tag.
pub(super) const TAGGED: usize = 8;

/// A summary of a map's keys.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct KeyFilter {
    /// A bit for each key.
    bits: u32,
    /// A byte for each of the first keys, in their order.
    tags: [u8; TAGGED],
}

/// What a [`KeyFilter`] holds of one key. For a literal, the compiler works it out.
#[derive(Clone, Copy)]
pub(super) struct KeyHash(u8);

impl KeyHash {
    #[inline]
    pub fn of(key: &[u8]) -> KeyHash {
        let letter = |at: usize| key.get(at).map_or(0, |&byte| usize::from(byte));
        KeyHash((letter(0) * 3 + letter(key.len().wrapping_sub(1)) * 5 + key.len() * 11) as u8)
    }

    #[inline]
    fn bit(self) -> u32 {
        1 << (self.0 % 32)
    }
}

impl KeyFilter {
    #[inline]
    pub fn add(&mut self, position: usize, key: KeyHash) {
        self.bits |= key.bit();
        if let Some(tag) = self.tags.get_mut(position) {
            *tag = key.0;
        }
    }

    #[inline]
    pub fn may_have(&self, key: KeyHash) -> bool {
        self.bits & key.bit() != 0
    }

    /// The first position below [`TAGGED`] at which the key may stand. It may lie past the map's end.
    #[inline]
    pub fn first_position(&self, key: KeyHash) -> Option<usize> {
        let each = |byte: u8| u64::from_le_bytes([byte; TAGGED]);
        let differences = u64::from_le_bytes(self.tags) ^ each(key.0);
        // The lowest byte that is zero gets its top bit set.
        let matches = differences.wrapping_sub(each(1)) & !differences & each(0x80);
        (matches != 0).then(|| matches.trailing_zeros() as usize / 8)
    }
}
