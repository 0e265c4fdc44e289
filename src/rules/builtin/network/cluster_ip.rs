//! A Service's cluster IPs and their families.
//!
//! Follows `ValidateServiceClusterIPsRelatedFields` in `pkg/apis/core/validation`.

use crate::document::Node;
use crate::finding::rules;
use crate::rules::builtin::address;
use crate::rules::builtin::scaffolds::SERVICE;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};

rules! {
    /// A Service's addresses are IP addresses, and its source ranges are CIDR ranges. A cluster IP can be `None`, and
    /// there is at most one of each IP family.
    ADDRESS = Error "service/address" in SERVICE,
    bad: "clusterIP: none\nports: [{port: 80}]",
    good: "clusterIP: None\nports: [{port: 80}]";
}

pub(super) fn is_headless(spec: Node) -> bool {
    spec.get("clusterIP").str() == "None"
}

pub(super) fn check(cx: &mut Context, spec: Node) {
    let [primary, all, families, policy] =
        ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].map(|key| spec.get(key));
    cx.choice_if_set(&ADDRESS, policy, &["SingleStack", "PreferDualStack", "RequireDualStack"]);
    for family in families.items() {
        cx.choice(&ADDRESS, family, &["IPv4", "IPv6"]);
    }
    cx.unique_text(&ADDRESS, "the IP family", families.items());
    match all.item(0) {
        Some(_) if !primary.is_filled() => _ = cx.needs(&ADDRESS, primary, all),
        Some(first) if !first.same(primary) => {
            cx.report(&ADDRESS, first, "the first of `clusterIPs` must be the `clusterIP`")
                .related(primary, "the cluster IP")
                .help("make the two the same, or remove `clusterIPs`");
        }
        _ => {}
    }
    let is_headless = is_headless(spec);
    cx.at_most(&ADDRESS, all, if is_headless { 1 } else { 2 });
    let first = Some(primary).filter(|primary| primary.is_filled() && !is_headless);
    addresses(cx, first.into_iter().chain(all.items().skip(1)), families);

    // A headless Service without a selector is dual-stack unless it says otherwise.
    let is_dual_by_default = is_headless && spec.get("selector").is_empty();
    let is_single = policy.as_str().map_or(!is_dual_by_default, |policy| policy == "SingleStack");
    if is_single && let Some(pair) = [all, families].into_iter().find(|list| list.len() == 2) {
        cx.report(&ADDRESS, policy, "a Service with two IP families needs a dual-stack `ipFamilyPolicy`")
            .related(pair, "two families")
            .help("write `ipFamilyPolicy: PreferDualStack` or `RequireDualStack`");
    }
}

/// Each address is of another family than the one before, and of the family that stands in its place.
fn addresses<'a>(cx: &mut Context, ips: impl Iterator<Item = Node<'a>>, families: Node) {
    let mut earlier = None;
    for (index, ip) in ips.enumerate() {
        if index == 0 && ip.str().eq_ignore_ascii_case("none") {
            cx.choice(&ADDRESS, ip, &["None"]);
        } else if let Some(address) = address::ip(cx, &ADDRESS, ip) {
            let family = if address.is_ipv4() { "IPv4" } else { "IPv6" };
            let is_misplaced = families.item(index).is_some_and(|named| named.str() != family);
            if is_misplaced || earlier.replace(family) == Some(family) {
                let message = format!("{} is an {family} address, and this place is for the other family", ip.shown());
                cx.report(&ADDRESS, ip, message)
                    .help("list at most one address of each family, in the order of `ipFamilies`");
            }
        }
    }
}
