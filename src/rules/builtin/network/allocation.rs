//! ServiceCIDRs and IPAddresses, from which Services get their addresses. Both are too young to have admitted the
//! ambiguous forms of an address.
//!
//! Follows `ValidateServiceCIDR` and `ValidateIPAddress` in `pkg/apis/networking/validation`.

use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::builtin::address::{self, Cidr};
use crate::rules::builtin::scaffolds::SERVICE_CIDR;
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;
use crate::rules::kit::syntax::Pattern;

rules! {
    /// A ServiceCIDR has one range, or one of each IP family. Each is in its shortest form, in lower case, and has no
    /// bits set after its prefix.
    SERVICE_RANGE = Error "network/service-cidr" in SERVICE_CIDR,
    bad: "cidrs: [10.96.0.1/16]",
    good: "cidrs: [10.96.0.0/16]";

    /// An IPAddress is named by the address in its shortest form, and names the resource that holds it.
    ALLOCATED = Error "network/ip-address" in Scaffold::FILE,
    bad: "apiVersion: networking.k8s.io/v1\nkind: IPAddress\nmetadata: {name: web}\n\
          spec:\n  parentRef: {resource: services, name: web}",
    good: "apiVersion: networking.k8s.io/v1\nkind: IPAddress\nmetadata: {name: 10.96.0.20}\n\
           spec:\n  parentRef: {resource: services, name: web}";
}

const PLAIN_ADDRESS: Pattern = Pattern {
    accepts: |text| address::parse(text).is_some_and(|address| address.to_string() == text),
    fault: "is not an IP address in its shortest form",
    advice: "write an address such as `10.96.0.20` or `2001:db8::1`",
};

pub(crate) fn service_ranges(cx: &mut Context, ranges: Node) {
    cx.required(&SERVICE_RANGE, ranges);
    for range in ranges.items() {
        match Cidr::parse(range.str()).map(Cidr::plain) {
            Some(plain) if plain == range.str() => {}
            Some(plain) => {
                cx.report(&SERVICE_RANGE, range, format!("the range {} is not in its plain form", range.shown()))
                    .help(format!("write `{plain}`"));
            }
            None => _ = address::cidr(cx, &SERVICE_RANGE, range, range.str()),
        }
    }
    address::one_per_family(cx, &SERVICE_RANGE, ranges.items());
}

pub(crate) fn ip_address(cx: &mut Context, object: Node) {
    cx.text(&ALLOCATED, object.dig("metadata.name"), PLAIN_ADDRESS);
    cx.text_if_filled(&ALLOCATED, object.dig("metadata.generateName"), PLAIN_ADDRESS);
    let parent = object.dig("spec.parentRef");
    if cx.required(&ALLOCATED, parent) {
        cx.text_if_filled(&ALLOCATED, parent.get("group"), Format::Subdomain);
        cx.text(&ALLOCATED, parent.get("resource"), Format::PathSegment);
        cx.text(&ALLOCATED, parent.get("name"), Format::PathSegment);
        cx.text_if_filled(&ALLOCATED, parent.get("namespace"), Format::PathSegment);
    }
}
