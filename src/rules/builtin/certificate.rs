//! CertificateSigningRequests.
//!
//! Follows `ValidateCertificateSigningRequestCreate` in `pkg/apis/certificates/validation`.

use std::ops::RangeInclusive;

use crate::document::{Node, decode_base64};
use crate::finding::{Scaffold, rules};
use crate::rules::kit::Context;
use crate::rules::kit::expect::Expect;
use crate::rules::kit::syntax::SIGNER;

rules! {
    /// A CertificateSigningRequest holds a PEM block of the type `CERTIFICATE REQUEST`, in base64 once. It names its
    /// signer and known usages, and asks for at least ten minutes.
    REQUEST = Error "certificate/request" in Scaffold::FILE,
    bad: "apiVersion: certificates.k8s.io/v1\nkind: CertificateSigningRequest\nmetadata: {name: ada}\n\
          spec:\n  signerName: example.com/people\n  usages: [client auth]",
    good: "apiVersion: certificates.k8s.io/v1\nkind: CertificateSigningRequest\nmetadata: {name: ada}\n\
           spec:\n  signerName: example.com/people\n  usages: [client auth]\n  request: |\n    \
           LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISk1IQUNBUUF3RGpFTU1Bb0dBMVVFQXd3RFlXUmhNRmt3\n    \
           RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRApRZ0FFWWpRZzlPa1BucDdMS1dTWkhqck5jcFdVbUcxZDQ0Wlh3ZzE2YUxS\n    \
           dVY5blVFd3JKUDViUm5QL1lyVWdRCkJuUWxJUVA3UlJvYkFCcnpHOWhyTzcyRVNLQUFNQW9HQ0NxR1NNNDlCQU1DQTBrQU1F\n    \
           WUNJUURNWWpwYzJlancKYkJDcCtBd3JhNkI2T2NEdmxnazFuVjBPSW8wT2tjWVNJQUloQUlDSTZZMk1ZK3k5RmpIazgyaFhO\n    \
           dnpwbG1nNApBVW9iMnlUaUUvTVlxWElxCi0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=";
}

const LIFETIMES: RangeInclusive<i64> = 10 * 60..=i64::MAX;

const USAGES: &[&str] = &[
    "any",
    "cert sign",
    "client auth",
    "code signing",
    "content commitment",
    "crl sign",
    "data encipherment",
    "decipher only",
    "digital signature",
    "email protection",
    "encipher only",
    "ipsec end system",
    "ipsec tunnel",
    "ipsec user",
    "key agreement",
    "key encipherment",
    "microsoft sgc",
    "netscape sgc",
    "ocsp signing",
    "s/mime",
    "server auth",
    "signing",
    "timestamping",
];

pub(super) fn check(cx: &mut Context, spec: Node) {
    let (request, signer, usages) = (spec.get("request"), spec.get("signerName"), spec.get("usages"));
    if cx.required(&REQUEST, request) && !holds_request(request.str()) {
        cx.report(&REQUEST, request, "`request` does not hold a whole certificate request")
            .help("give it the PEM file that `openssl req` wrote, in base64 once");
    }
    if cx.text(&REQUEST, signer, SIGNER) && signer.str() == "kubernetes.io/legacy-unknown" {
        cx.report(&REQUEST, signer, "this signer is only for requests that were made with the beta API")
            .help("name a signer such as `kubernetes.io/kube-apiserver-client`");
    }
    cx.required(&REQUEST, usages);
    usages.items().for_each(|usage| _ = cx.choice(&REQUEST, usage, USAGES));
    cx.unique_text(&REQUEST, "the usage", usages.items());
    cx.number_if_set(&REQUEST, spec.get("expirationSeconds"), LIFETIMES);
}

fn holds_request(encoded: &str) -> bool {
    let content = || {
        let pem = decode_base64(encoded)?;
        let pem = String::from_utf8_lossy(&pem);
        let (_, rest) = pem.split_once("-----BEGIN CERTIFICATE REQUEST-----")?;
        let (body, _) = rest.split_once("-----END CERTIFICATE REQUEST-----")?;
        let without_headers = body.lines().filter(|line| !line.contains(':'));
        decode_base64(&without_headers.flat_map(str::split_whitespace).collect::<String>())
    };
    content().is_some_and(|der| is_one_sequence(&der))
}

/// Whether the bytes are one DER sequence, and as many as its header says.
fn is_one_sequence(der: &[u8]) -> bool {
    const SEQUENCE: u8 = 0x30;
    /// Set in the first byte of a length, the rest of that byte says how many more there are.
    const LONG_FORM: u8 = 0x80;
    let [SEQUENCE, first, rest @ ..] = der else { return false };
    if first & LONG_FORM == 0 {
        return rest.len() == usize::from(*first);
    }
    let Some((length, content)) = rest.split_at_checked(usize::from(first & !LONG_FORM)) else { return false };
    let length = length.iter().try_fold(0usize, |sum, &byte| sum.checked_mul(256)?.checked_add(byte.into()));
    length == Some(content.len())
}
