//! URLs as Go's `net/url` reads them, which is neither RFC 3986 nor what browsers do.

use std::fmt::Write;
use std::net::Ipv6Addr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Url {
    /// In lower case.
    pub scheme: String,
    /// What follows the scheme of a URL such as `mailto:ops`.
    pub opaque: String,
    /// What stands before the `@`.
    pub user: Option<String>,
    /// With its port and brackets.
    pub host: String,
    /// As written, like the query and the fragment.
    pub path: String,
    pub query: String,
    pub fragment: String,
}

impl Url {
    /// `url.Parse`, which also takes a relative reference.
    pub fn parse(text: &str) -> Option<Url> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        unescape(fragment)?;
        Some(Url { fragment: fragment.to_owned(), ..Url::read(text, false)? })
    }

    /// `url.ParseRequestURI`: an absolute URL or an absolute path, in which `#` is nothing special.
    pub fn parse_request(text: &str) -> Option<Url> {
        Url::read(text, true)
    }

    fn read(text: &str, is_request: bool) -> Option<Url> {
        if text.bytes().any(|byte| byte.is_ascii_control()) || text.starts_with(':') {
            return None;
        }
        let is_scheme = |word: &str| word.starts_with(|c: char| c.is_ascii_alphabetic()) && has_only(word, "+-.");
        let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (mut rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Url { scheme: scheme.to_ascii_lowercase(), query: query.to_owned(), ..Url::default() };
        if !rest.starts_with('/') && text != "*" {
            if !scheme.is_empty() {
                return Some(Url { opaque: rest.to_owned(), ..url });
            }
            if is_request || rest.split('/').next().is_some_and(|first| first.contains(':')) {
                return None;
            }
        }
        if (!scheme.is_empty() || !is_request && !rest.starts_with("///"))
            && let Some(after) = rest.strip_prefix("//")
        {
            let authority;
            (authority, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
            let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
            if user.is_some_and(|user| !has_only(user, "-._:~!$&'()*+,;=%@") || unescape(user).is_none()) {
                return None;
            }
            (url.user, url.host) = (user.map(str::to_owned), read_host(host)?);
        }
        unescape(rest)?;
        Some(Url { path: rest.to_owned(), ..url })
    }

    /// The host without its brackets, and the port.
    pub fn host_and_port(&self) -> (&str, &str) {
        let (host, port) = self.host.rsplit_once(':').filter(|(_, port)| is_port(port)).unwrap_or((&self.host, ""));
        (host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host), port)
    }

    /// The path as written if that is a valid encoding, and otherwise encoded anew.
    pub fn escaped_path(&self) -> String {
        if has_only(&self.path, "-_.~$&+,/:;=@!'()*[]%") {
            return self.path.clone();
        }
        let mut escaped = String::new();
        for byte in unescape(&self.path).unwrap_or_default() {
            if byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte) {
                escaped.push(char::from(byte));
            } else {
                let _ = write!(escaped, "%{byte:02X}");
            }
        }
        escaped
    }

    /// The decoded keys and values of the query, less the pairs that are malformed.
    pub fn query_pairs(&self) -> impl Iterator<Item = (String, String)> {
        let decode = |text: &str| Some(String::from_utf8_lossy(&unescape(&text.replace('+', " "))?).into_owned());
        self.query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')).filter_map(move |pair| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            Some((decode(key)?, decode(value)?))
        })
    }
}

fn has_only(text: &str, signs: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.as_bytes().contains(&byte))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn read_host(host: &str) -> Option<String> {
    let port = match host.strip_prefix('[') {
        Some(rest) => {
            let (address, rest) = rest.rsplit_once(']')?;
            address.split("%25").next()?.parse::<Ipv6Addr>().ok()?;
            if rest.is_empty() { rest } else { rest.strip_prefix(':')? }
        }
        None => host.rsplit_once(':').map_or("", |(_, port)| port),
    };
    let is_allowed = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-_.~!$&'()*+,;=:[]<>\"%".contains(c);
    // Only what is not ASCII may be escaped, and `%` itself.
    let escapes_ascii = |after: &str| !after.starts_with("25") && after.starts_with(|c| matches!(c, '0'..='7'));
    if !is_port(port) || !host.chars().all(is_allowed) || host.split('%').skip(1).any(escapes_ascii) {
        return None;
    }
    Some(String::from_utf8_lossy(&unescape(host)?).into_owned())
}

fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).filter(|(digits, _)| !digits.starts_with('+'))?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    Some(bytes)
}
