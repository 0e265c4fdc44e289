//! IP addresses and ranges, read as leniently as the server reads them.
//!
//! Follows `IsValidIPForLegacyField` and `IsValidCIDRForLegacyField` in `apimachinery/pkg/util/validation`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::gates::Gate;
use crate::document::{Node, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::go;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, each, subject};

rules! {
    /// An address is written in a form that programs read in different ways. That is an IPv4 address with leading
    /// zeros or inside an IPv6 one, or a range with bits set after its prefix. Kubernetes 1.36 and later refuse a
    /// new value of this form. Earlier releases admit it, and it is a warning.
    AMBIGUOUS = Error "network/ambiguous-address" in Scaffold::POD_SPEC,
    bad: "hostAliases:\n- {ip: 010.0.0.7, hostnames: [db]}",
    good: "hostAliases:\n- {ip: 10.0.0.7, hostnames: [db]}";
}

/// How many bits come before an IPv4 address that stands inside an IPv6 one.
const MAPPED_PREFIX: u32 = 96;

/// A range of addresses.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cidr {
    address: IpAddr,
    prefix: u32,
}

impl Cidr {
    pub fn parse(text: &str) -> Option<Cidr> {
        let (address, prefix) = go::sloppy_cidr(text)?;
        let prefix = u32::from(prefix);
        let is_mapped = address != address.to_canonical() && prefix >= MAPPED_PREFIX;
        let (address, prefix) =
            if is_mapped { (address.to_canonical(), prefix - MAPPED_PREFIX) } else { (address, prefix) };
        Some(Cidr { address, prefix })
    }

    /// The range in its shortest form, with no bits set after the prefix.
    pub fn plain(self) -> String {
        format!("{}/{}", self.network(self.prefix), self.prefix)
    }

    /// The first address of the range that has this address and the given prefix.
    fn network(self, prefix: u32) -> IpAddr {
        match self.address {
            IpAddr::V4(address) => Ipv4Addr::from(address.to_bits() & !u32::MAX.unbounded_shr(prefix)).into(),
            IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() & !u128::MAX.unbounded_shr(prefix)).into(),
        }
    }

    /// Whether `inner` is a part of this range, and not all of it.
    pub fn surrounds(self, inner: Cidr) -> bool {
        self.prefix < inner.prefix && self.network(self.prefix) == inner.network(self.prefix)
    }
}

/// Takes leading zeros as decimal, and an IPv4-mapped address as IPv4.
pub(super) fn parse(text: &str) -> Option<IpAddr> {
    let plain = text.parse().ok().or_else(|| go::sloppy_ip(text));
    plain.map(|address: IpAddr| address.to_canonical())
}

fn is_plain(text: &str) -> bool {
    text.parse().is_ok_and(|address: IpAddr| address == address.to_canonical())
}

/// Checks an address, and returns it if it is one.
pub(super) fn ip(cx: &mut Context, rule: &'static Rule, node: Node) -> Option<IpAddr> {
    let address = parse(node.str());
    match address {
        Some(_) if is_plain(node.str()) => {}
        Some(address) => ambiguous(cx, node, node.str(), format!("write `{address}`")),
        None => {
            cx.report(rule, node, format!("{} must be an IP address, not {}", subject(node), node.shown()))
                .help("write an address such as `10.9.8.7` or `2001:db8::1`");
        }
    }
    address
}

/// An address that traffic from another host can be sent to.
pub(super) fn reachable_ip(cx: &mut Context, rule: &'static Rule, node: Node) -> Option<IpAddr> {
    let address = ip(cx, rule, node)?;
    if is_link_local(address) || address.is_loopback() || address.is_unspecified() {
        cx.report(rule, node, format!("{} is a loopback, link-local or unspecified address", node.shown()))
            .help("write an address that other nodes can reach");
    }
    Some(address)
}

/// Multicast addresses count too: `224.0.0.0/24`, and `ff02::/16` with any flags.
fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local() || address.octets()[..3] == [224, 0, 0],
        IpAddr::V6(address) => address.is_unicast_link_local() || address.segments()[0] & 0xff0f == 0xff02,
    }
}

/// Checks `text`, which is the node's value or a part of it.
pub(super) fn cidr(cx: &mut Context, rule: &'static Rule, node: Node, text: &str) -> Option<Cidr> {
    let Some(cidr) = Cidr::parse(text) else {
        cx.report(rule, node, format!("{} must be a range of addresses, not {}", subject(node), quoted(text)))
            .help("write a range such as `10.9.8.0/24`, or `10.9.8.7/32` for one address");
        return None;
    };
    let network = cidr.network(cidr.prefix);
    let is_plain = |(address, prefix): (&str, &str)| is_plain(address) && (prefix == "0" || !prefix.starts_with('0'));
    if network != cidr.address || !text.split_once('/').is_some_and(is_plain) {
        ambiguous(cx, node, text, format!("write `{}`", cidr.plain()));
    }
    Some(cidr)
}

/// Allows one IPv4 range and one IPv6 range.
pub(super) fn one_per_family<'a>(cx: &mut Context, rule: &'static Rule, ranges: impl Iterator<Item = Node<'a>>) {
    cx.unique(rule, "the IP family of", ranges.map(|range| (range.str().contains(':'), range)));
}

fn ambiguous(cx: &mut Context, node: Node, text: &str, help: String) {
    let is_refused = Gate::StrictAddresses.is_on(cx) && !cx.old().is_some_and(|old| may_stay(old, node));
    let message = format!("programs read the address {} in different ways", quoted(text));
    let finding = cx.report(&AMBIGUOUS, node, message).help(help);
    if !is_refused {
        finding.warning();
    }
}

/// Whether an update of `old` may have the ambiguous address in `node`. Each kind has its own rule.
fn may_stay(old: Node, node: Node) -> bool {
    let is_unchanged = |key: &str| old.get(key).same(node.document().root().get(key));
    match old.document().kind() {
        "Endpoints" => is_unchanged("subsets"),
        "EndpointSlice" => is_unchanged("endpoints"),
        "NetworkPolicy" => {
            let peers = |(rules, side)| each(old.get("spec").get(rules), side).flat_map(|peers| each(peers, "ipBlock"));
            let blocks = [("ingress", "from"), ("egress", "to")].into_iter().flat_map(peers);
            blocks.flat_map(|block| block.get("except").items().chain([block.get("cidr")])).any(|it| it.same(node))
        }
        // A StatefulSet's template is not validated again if the stored one is invalid.
        "Service" | "ServiceCIDR" | "StatefulSet" => holds(old, node),
        _ => false,
    }
}

/// Whether `old` has the value of `node` in the same field, at whichever index of the lists on the way.
fn holds(old: Node, node: Node) -> bool {
    let mut candidates = vec![old];
    for segment in node.path().segments() {
        candidates = match segment.key() {
            Some(key) => candidates.iter().filter_map(|candidate| candidate.find(key)).collect(),
            None => candidates.iter().flat_map(|candidate| candidate.items()).collect(),
        };
    }
    candidates.iter().any(|candidate| candidate.same(node))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_zeros_are_decimal_and_mapped_addresses_are_ipv4() {
        for text in ["10.0.0.8", "010.000.0.08", "::ffff:10.0.0.8", "::ffff:010.0.0.8", "::0ffff:a00:8"] {
            assert_eq!(parse(text), Some(Ipv4Addr::new(10, 0, 0, 8).into()), "{text}");
        }
        for text in ["", "10.0.0", "10.0.0.256", "10..0.1", "fe80::1%eth0", " 10.0.0.1", "1.2.3.4:80"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_range_surrounds_only_its_smaller_parts() {
        let surrounds = |outer, inner| Cidr::parse(outer).unwrap().surrounds(Cidr::parse(inner).unwrap());
        assert!(surrounds("0.0.0.0/0", "10.0.0.1/32") && surrounds("10.0.0.9/8", "10.1.0.0/16"));
        assert!(!surrounds("10.0.0.0/8", "10.0.0.0/8") && !surrounds("::/0", "10.0.0.0/8"));
    }
}
