//! The hash by which a field is found. `build.rs` uses this file too.

/// Each struct has a stretch of the index of fields, with this many places for each field.
pub(super) const PLACES_PER_FIELD: usize = 4;

/// The first of a struct's `places` in which to look for the field `name`.
#[inline]
pub(super) fn first_place(name: &[u8], places: usize) -> usize {
    let letter = |at: usize| name.get(at).map_or(0, |&byte| u32::from(byte));
    let letters = letter(0) | letter(name.len() / 2) << 8 | letter(name.len().wrapping_sub(1)) << 16;
    let mixed = (letters | (name.len() as u32) << 24).wrapping_mul(0x9E37_79B1);
    ((u64::from(mixed) * places as u64) >> 32) as usize
}
