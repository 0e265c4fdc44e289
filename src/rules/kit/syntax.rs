//! What a string must look like, beyond the formats of names.

use crate::go::names::{Format, LONGEST_LABEL, LONGEST_SUBDOMAIN};

const LONGEST_PORT_NAME: usize = 15;

pub(crate) trait Syntax: Copy {
    /// What is wrong with `text`, to follow it in a sentence.
    fn fault(self, text: &str) -> Option<String>;
    /// What to write.
    fn advice(self) -> &'static str;
}

impl Syntax for Format {
    fn fault(self, text: &str) -> Option<String> {
        if text.is_empty() && self == Format::PathSegment { Some("is empty".into()) } else { Format::fault(self, text) }
    }

    fn advice(self) -> &'static str {
        Format::advice(self)
    }
}

/// A syntax with one thing to say about any text that lacks it.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    pub accepts: fn(&str) -> bool,
    pub fault: &'static str,
    pub advice: &'static str,
}

impl Syntax for Pattern {
    fn fault(self, text: &str) -> Option<String> {
        (!(self.accepts)(text)).then(|| self.fault.into())
    }

    fn advice(self) -> &'static str {
        self.advice
    }
}

/// A format in which the server takes upper case for lower.
#[derive(Clone, Copy)]
pub(crate) struct AnyCase(pub Format);

impl Syntax for AnyCase {
    fn fault(self, text: &str) -> Option<String> {
        if self.0.accepts(text) { None } else { self.0.fault(&text.to_lowercase()) }
    }

    fn advice(self) -> &'static str {
        self.0.advice()
    }
}

pub(crate) const PORT_NAME: Pattern = Pattern {
    accepts: |text| {
        text.len() <= LONGEST_PORT_NAME
            && Format::Label.fits(text)
            && !text.contains("--")
            && text.bytes().any(|byte| byte.is_ascii_lowercase())
    },
    fault: "is not a port's name",
    advice: "use up to 15 lower-case letters, digits and single inner dashes, with at least one letter",
};

pub(crate) const NO_BACKSTEPS: Pattern = Pattern {
    accepts: |path| !path.is_empty() && !steps_back(path),
    fault: "has a `..` step",
    advice: "write a path without `..`",
};

pub(crate) const RELATIVE_PATH: Pattern = Pattern {
    accepts: descends,
    fault: "is absolute or has a `..` step",
    advice: "write a relative path without `..`",
};

/// The kubelet keeps names that start with `..` for itself.
pub(crate) const VOLUME_FILE: Pattern = Pattern {
    accepts: |path| !path.is_empty() && descends(path) && !path.starts_with(".."),
    fault: "does not stay inside the volume",
    advice: "write a relative path that has no `..` step and does not start with `..`",
};

pub(crate) const ABSOLUTE_PATH: Pattern =
    Pattern { accepts: |path| path.starts_with('/'), fault: "is not absolute", advice: "start the path with `/`" };

pub(crate) const CSI_DRIVER: Pattern = Pattern {
    accepts: |name| name.len() <= LONGEST_LABEL && AnyCase(Format::Subdomain).fault(name).is_none(),
    fault: "is not a driver's name",
    advice: "use a DNS name of up to 63 characters, such as `ebs.csi.aws.com`",
};

pub(crate) const DOMAIN_AND_PATH: Pattern = Pattern {
    accepts: |text| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&byte);
        text.split_once('/').is_some_and(|(domain, path)| {
            Format::Subdomain.accepts(domain) && !path.is_empty() && path.bytes().all(is_allowed)
        })
    },
    fault: "is not a domain followed by a path",
    advice: "write a name such as `example.com/controller`",
};

pub(crate) const DOMAIN: Pattern = Pattern {
    accepts: |domain| Format::Subdomain.accepts(without_final_dot(domain)),
    fault: "is not a DNS name",
    advice: "write a name such as `db.example.com`, in lower case and without a scheme, a port or a path",
};

pub(crate) const UNPADDED: Pattern = Pattern {
    accepts: |text| !text.is_empty() && text.trim() == text,
    fault: "has blanks around it",
    advice: "write it without blanks at its ends",
};

/// Who signs a certificate. The path has room for a namespace and a name, with a dot between.
pub(crate) const SIGNER: Pattern = Pattern {
    accepts: |name| {
        let Some((domain, path)) = name.split_once('/') else { return false };
        domain.contains('.')
            && is_made_of_labels(domain)
            && path.split('.').all(|part| Format::Subdomain.accepts(part))
            && name.len() <= 2 * LONGEST_SUBDOMAIN + LONGEST_LABEL + "/.".len()
    },
    fault: "is not a signer's name",
    advice: "write a domain and a path, such as `example.com/signer`",
};

/// Whether this is a domain as DNS has it. [`Format::Subdomain`] does not limit the length of each label.
pub(crate) fn is_made_of_labels(domain: &str) -> bool {
    domain.len() <= LONGEST_SUBDOMAIN && domain.split('.').all(|label| Format::Label.accepts(label))
}

fn steps_back(path: &str) -> bool {
    path.split('/').any(|step| step == "..")
}

pub(crate) fn descends(path: &str) -> bool {
    !path.starts_with('/') && !steps_back(path)
}

pub(crate) fn without_final_dot(name: &str) -> &str {
    name.strip_suffix('.').unwrap_or(name)
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
