//! The values of the Kubernetes libraries, which only their own functions can look into.

use std::net::IpAddr;

use crate::go::amount::Amount;
use crate::go::url::Url;

#[derive(PartialEq)]
pub(crate) enum Opaque {
    Url(Url),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Quantity(Amount),
    /// Without its build metadata, which no comparison looks at.
    Semver(semver::Version),
    Format(&'static str),
}

impl Opaque {
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Opaque::Url(_) => "kubernetes.URL",
            Opaque::Ip(_) => "net.IP",
            Opaque::Cidr(..) => "net.CIDR",
            Opaque::Quantity(_) => "kubernetes.Quantity",
            Opaque::Semver(_) => "kubernetes.Semver",
            Opaque::Format(_) => "kubernetes.NamedFormat",
        }
    }
}
