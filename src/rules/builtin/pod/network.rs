//! A pod's own name, and how it looks up others.
//!
//! Follows `validatePodDNSConfig` and `ValidateHostAliases` in `pkg/apis/core/validation`.

use super::parts::Pod;
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::names::{Format, LONGEST_SUBDOMAIN};
use crate::rules::builtin::address;
use crate::rules::builtin::gates::Gate;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each};
use crate::rules::kit::syntax::{DOMAIN, Pattern, without_final_dot};

rules! {
    /// A pod's DNS settings have to make a `resolv.conf` that works. That takes at most three name servers, by
    /// their addresses, and at most 32 search domains. The policy `None` needs at least one name server.
    DNS = Error "pod/dns" in Scaffold::POD_SPEC,
    bad: "dnsPolicy: None",
    good: "dnsPolicy: None\ndnsConfig:\n  nameservers: [192.0.2.53]";

    /// A pod's `hostname` and `subdomain` are one DNS label each. A host alias is an IP address with DNS names.
    HOSTNAME = Error "pod/hostname" in Scaffold::POD_SPEC,
    bad: "hostname: web.shop",
    good: "hostname: web\nsubdomain: shop";
}

const MOST_NAME_SERVERS: usize = 3;
const MOST_SEARCHES: usize = 32;
/// For the search domains with a space between each two.
const LONGEST_SEARCH_LIST: usize = 2048;
const LONGEST_HOSTNAME: usize = 64;

const SEARCH_DOMAIN: Pattern = Pattern {
    accepts: |domain| {
        let name = without_final_dot(domain);
        let is_label = |label: &str| {
            let label = label.strip_prefix('_').unwrap_or(label);
            Format::LabelValue.fits(label) && !label.is_empty() && !label.bytes().any(|byte| byte.is_ascii_uppercase())
        };
        domain == "." || name.len() <= LONGEST_SUBDOMAIN && name.split('.').all(is_label)
    },
    fault: "is not a domain",
    advice: "use lower-case letters, digits, `-`, `_` and `.`",
};

pub(super) fn check(cx: &mut Context, pod: &Pod) {
    let spec = pod.spec;
    dns(cx, spec.get("dnsPolicy"), spec.get("dnsConfig"));
    // A StatefulSet overwrites both.
    if cx.request.kind != "StatefulSet" {
        cx.text_if_filled(&HOSTNAME, spec.get("hostname"), Format::Label);
        cx.text_if_filled(&HOSTNAME, spec.get("subdomain"), Format::Label);
    }
    for alias in spec.get("hostAliases").items() {
        address::ip(cx, &HOSTNAME, alias.get("ip"));
        for name in alias.get("hostnames").items() {
            cx.text(&HOSTNAME, name, Format::Subdomain);
        }
    }
    if let Some(name) = spec.find("hostnameOverride") {
        cx.text(&HOSTNAME, name, Format::Subdomain);
        cx.at_most_bytes(&HOSTNAME, name, LONGEST_HOSTNAME);
        for other in [spec.get("setHostnameAsFQDN"), spec.get("hostNetwork")].into_iter().filter(|other| other.bool()) {
            cx.conflict(&HOSTNAME, name, other);
        }
    }
}

fn dns(cx: &mut Context, policy: Node, config: Node) {
    cx.choice(&DNS, policy, &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
    let (servers, searches) = (config.get("nameservers"), config.get("searches"));
    if policy.str() == "None" && !servers.is_filled() {
        cx.needs(&DNS, servers, policy).help("list at least one address in `dnsConfig.nameservers`");
    }
    if !config.is_set() {
        return;
    }
    cx.at_most(&DNS, servers, MOST_NAME_SERVERS);
    for server in servers.items() {
        address::ip(cx, &DNS, server);
    }
    cx.at_most(&DNS, searches, MOST_SEARCHES);
    let spaces = searches.len().saturating_sub(1);
    if searches.items().map(|domain| domain.str().len()).sum::<usize>() + spaces > LONGEST_SEARCH_LIST {
        cx.report(&DNS, searches, "the search domains are over 2048 characters together").on_key().help("remove some");
    }
    for domain in searches.items() {
        cx.text(&DNS, domain, if Gate::RelaxedDnsSearch.is_on(cx) { SEARCH_DOMAIN } else { DOMAIN });
    }
    for name in each(config.get("options"), "name") {
        cx.required(&DNS, name);
    }
}
