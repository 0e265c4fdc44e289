//! The hash by which a field is found. `build.rs` uses this file too.

/// How many places the index of fields has. It is about a quarter full.
pub(super) const PLACES: usize = 1 << 14;

/// The first place to look for the field `name` of the struct whose fields start at `first_field`.
#[inline]
pub(super) fn first_place(first_field: usize, name: &[u8]) -> usize {
    let letter = |at: usize| name.get(at).map_or(0, |&byte| u64::from(byte));
    let letters = letter(0) | letter(name.len() / 2) << 8 | letter(name.len().wrapping_sub(1)) << 16;
    let mixed = (letters | (name.len() as u64) << 24 | (first_field as u64) << 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed >> (64 - PLACES.ilog2())) as usize
}
