//! The Kubernetes libraries for URLs, IP addresses and networks.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::rc::Rc;

use super::answer::Answer;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{Key, Map, Opaque, Outcome, Value};
use crate::go::url::Url;

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    match arguments {
        [Value::Str(text)] => Ok(Some(match name {
            "isURL" => Value::Bool(Url::parse_request(text).is_some()),
            "isIP" => Value::Bool(ip(text).is_ok()),
            "isCIDR" => Value::Bool(cidr(text).is_ok()),
            "url" => {
                let url = Url::parse_request(text).and_then(|_| Url::parse(text));
                Opaque::Url(url.ok_or(Stop::error("a string is not a URL"))?).value()
            }
            "ip" => Opaque::Ip(ip(text)?).value(),
            "cidr" => cidr(text).map(|(address, bits)| Opaque::Cidr(address, bits).value())?,
            "ip.isCanonical" => Value::Bool(ip(text)?.to_string() == **text),
            _ => return Ok(None),
        })),
        [Value::Opaque(receiver), rest @ ..] => match (&**receiver, rest) {
            (Opaque::Url(url), []) => url_part(name, url, meter),
            (&Opaque::Ip(address), []) => Ok(ip_fact(name, address)),
            (&Opaque::Cidr(address, bits), _) => of_network(name, address, bits, rest),
            _ => Ok(None),
        },
        _ => Ok(None),
    }
}

fn url_part<'a>(name: &str, url: &Url, meter: &Meter) -> Answer<'a> {
    let part = match name {
        "getScheme" => &url.scheme,
        "getHost" => &url.host,
        "getHostname" => url.host_and_port().0,
        "getPort" => url.host_and_port().1,
        "getEscapedPath" => &url.escaped_path(),
        "getQuery" => return query(url, meter).map(Some),
        _ => return Ok(None),
    };
    Value::string(part, meter).map(Some)
}

fn query<'a>(url: &Url, meter: &Meter) -> Outcome<'a> {
    meter.allocate_map(url.query.split('&').count())?;
    let mut values: BTreeMap<String, Vec<String>> = BTreeMap::new();
    url.query_pairs().for_each(|(key, value)| values.entry(key).or_default().push(value));
    let string = |text| Value::string(text, meter);
    let entry = |(key, values): (String, Vec<String>)| {
        Ok((Key(string(key)?), Value::list(values.into_iter().map(string), meter)?))
    };
    Ok(Value::Map(Map::Owned(Rc::new(values.into_iter().map(entry).collect::<Result<_, Stop>>()?))))
}

/// Without a zone, leading zeros, or an IPv4 address inside an IPv6 one.
fn ip(text: &str) -> Result<IpAddr, Stop> {
    let address = text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address);
    address.ok_or(Stop::error("a string is not an IP address"))
}

fn cidr(text: &str) -> Result<(IpAddr, u8), Stop> {
    let parsed = text.split_once('/').and_then(|(address, digits)| {
        let (address, bits) = (ip(address).ok()?, digits.parse::<u8>().ok()?);
        (bits.to_string() == digits && bits <= if address.is_ipv4() { 32 } else { 128 }).then_some((address, bits))
    });
    parsed.ok_or(Stop::error("a string is not a network in CIDR notation"))
}

fn ip_fact<'a>(name: &str, address: IpAddr) -> Option<Value<'a>> {
    let (is_link_local, is_local_multicast) = match address {
        IpAddr::V4(address) => (address.is_link_local(), address.octets()[..3] == [224, 0, 0]),
        IpAddr::V6(address) => (address.is_unicast_link_local(), address.segments()[0] & 0xff0f == 0xff02),
    };
    Some(Value::Bool(match name {
        "family" => return Some(Value::Int(if address.is_ipv4() { 4 } else { 6 })),
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => is_link_local,
        "isLinkLocalMulticast" => is_local_multicast,
        "isGlobalUnicast" => {
            let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
            !is_special && !is_link_local && address != Ipv4Addr::BROADCAST
        }
        _ => return None,
    }))
}

fn of_network<'a>(name: &str, address: IpAddr, bits: u8, arguments: &[Value<'a>]) -> Answer<'a> {
    let (inner, inner_bits) = match (name, arguments) {
        ("ip", []) => return Ok(Some(Opaque::Ip(address).value())),
        ("masked", []) => return Ok(Some(Opaque::Cidr(masked(address, bits), bits).value())),
        ("prefixLength", []) => return Ok(Some(Value::Int(bits.into()))),
        ("containsIP", [Value::Str(text)]) => (ip(text)?, bits),
        ("containsCIDR", [Value::Str(text)]) => cidr(text)?,
        (_, [Value::Opaque(inner)]) => match (name, &**inner) {
            ("containsIP", &Opaque::Ip(inner)) => (inner, bits),
            ("containsCIDR", &Opaque::Cidr(inner, inner_bits)) => (inner, inner_bits),
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    Ok(Some(Value::Bool(bits <= inner_bits && masked(inner, bits) == masked(address, bits))))
}

fn masked(address: IpAddr, bits: u8) -> IpAddr {
    let mask = !u128::MAX.checked_shr(bits.into()).unwrap_or(0);
    match address {
        IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits() & (mask >> 96) as u32).into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & mask).into(),
    }
}
