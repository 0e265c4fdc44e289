//! A pod's own name, and how it looks up others.

use super::super::address;
use super::super::expect::{Expect, Filled, each};
use super::super::gates::Gate;
use super::super::syntax::{Pattern, without_final_dot};
use super::Pod;
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::rules::Context;
use crate::schema::names::Format;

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

const SEARCH_DOMAIN: Pattern = Pattern {
    accepts: |domain| {
        let name = without_final_dot(domain);
        let is_label = |label: &str| {
            let label = label.strip_prefix('_').unwrap_or(label);
            Format::LabelValue.fits(label) && !label.is_empty() && !label.bytes().any(|byte| byte.is_ascii_uppercase())
        };
        domain == "." || name.len() <= 253 && name.split('.').all(is_label)
    },
    fault: "is not a domain",
    advice: "use lower-case letters, digits, `-`, `_` and `.`",
};

pub(in crate::rules::builtin) const DOMAIN: Pattern = Pattern {
    accepts: |domain| Format::Subdomain.accepts(without_final_dot(domain)),
    fault: "is not a DNS name",
    advice: "write a name such as `db.example.com`, in lower case and without a scheme, a port or a path",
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
        let accepts = |name: &str| name.len() <= 64 && Format::Subdomain.fits(name);
        cx.text(
            &HOSTNAME,
            name,
            Pattern { accepts, fault: "is not a host's name", advice: "write a DNS name of up to 64 characters" },
        );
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
    cx.at_most(&DNS, servers, 3);
    for server in servers.items() {
        address::ip(cx, &DNS, server);
    }
    cx.at_most(&DNS, searches, 32);
    if searches.items().map(|domain| domain.str().len() + 1).sum::<usize>() > 2049 {
        cx.report(&DNS, searches, "the search domains are over 2048 characters together").on_key().help("remove some");
    }
    for domain in searches.items() {
        cx.text(&DNS, domain, if Gate::RelaxedDnsSearch.is_on(cx) { SEARCH_DOMAIN } else { DOMAIN });
    }
    for name in each(config.get("options"), "name") {
        cx.required(&DNS, name);
    }
}
