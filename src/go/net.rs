//! IP addresses and ranges.

use std::net::IpAddr;

use super::text::split_digits;

/// An IP address as Go read it before 1.17, when a part could have any number of leading zeros.
pub(crate) fn sloppy_ip(text: &str) -> Option<IpAddr> {
    let mut plain = String::with_capacity(text.len());
    for part in text.split_inclusive(['.', ':']) {
        let zeros = part.len() - part.trim_start_matches('0').len();
        let keeps_one = zeros > 0 && !part[zeros..].starts_with(|c: char| c.is_ascii_hexdigit());
        plain.push_str(&part[zeros - usize::from(keeps_one)..]);
    }
    plain.parse().ok()
}

/// An address and the length of its prefix, with leading zeros allowed in both.
pub(crate) fn sloppy_cidr(text: &str) -> Option<(IpAddr, u8)> {
    let (address, bits) = text.split_once('/').filter(|(_, bits)| split_digits(bits).1.is_empty())?;
    let (address, bits) = (sloppy_ip(address)?, bits.parse().ok()?);
    (bits <= if address.is_ipv4() { 32 } else { 128 }).then_some((address, bits))
}
