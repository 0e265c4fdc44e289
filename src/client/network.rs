//! The HTTP or SOCKS proxy that kubectl would go through to reach a cluster.

use std::net::IpAddr;

use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};

/// `configured` is the cluster's `proxy-url`, which wins over the environment.
pub(super) fn proxy_for(server: &Uri, configured: &str) -> Result<Option<Intercept>, &'static str> {
    if !configured.is_empty() {
        return Matcher::builder()
            .all(configured.to_owned())
            .build()
            .intercept(server)
            .map(Some)
            .ok_or("its proxy-url is not valid");
    }
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let usual_port = if server.scheme_str() == Some("http") { 80 } else { 443 };
    let no_proxy = variable("no_proxy");
    let exempt = exempt_hosts(&no_proxy, server.port_u16().unwrap_or(usual_port));
    if is_loopback || exempt.contains(&"*") {
        return Ok(None);
    }
    let matcher = Matcher::builder().http(variable("http_proxy")).https(variable("https_proxy"));
    Ok(matcher.no(exempt.join(",")).build().intercept(server))
}

fn variable(name: &str) -> String {
    let set = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    set(&name.to_uppercase()).or_else(|| set(name)).unwrap_or_default()
}

/// The entries of NO_PROXY that bear on `port`, as [`Matcher`] takes them. Go also reads `host:port` and `*.domain`.
fn exempt_hosts(no_proxy: &str, port: u16) -> Vec<&str> {
    let entries = no_proxy.split(',').map(str::trim);
    let hosts = entries.filter_map(|entry| match entry.rsplit_once(':') {
        // Without brackets, further colons make the whole an IPv6 address.
        Some((host, own)) if !host.contains(':') || host.ends_with(']') => (own.parse() == Ok(port)).then_some(host),
        _ => Some(entry),
    });
    hosts.map(|host| host.strip_prefix("*.").unwrap_or(host).trim_matches(['[', ']'])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_entry_with_a_port_holds_for_that_port() {
        let no_proxy = "a.test:6443, b.test:443,*.c.test,[fd00::1]:6443,fd00::2,fd00::/8,10.0.0.0/8";
        assert_eq!(
            super::exempt_hosts(no_proxy, 6443),
            ["a.test", "c.test", "fd00::1", "fd00::2", "fd00::/8", "10.0.0.0/8"]
        );
    }
}
