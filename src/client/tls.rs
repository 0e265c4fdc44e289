//! TLS towards a cluster. rustls is stricter than kubectl in two ways that working kubeconfigs depend on.

use std::sync::Arc;

use http::Uri;
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::kubeconfig::Cluster;

/// Named, since rustls panics over a default if a program that uses this library also links another provider.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter to build than aws-lc")]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

pub(super) struct Tls {
    config: ClientConfig,
    server_name: Option<ServerName<'static>>,
}

impl Tls {
    pub fn to_cluster(cluster: &Cluster, identity: Option<Arc<CertifiedKey>>) -> Result<Tls, String> {
        let mut tls = Tls::new(match (cluster.authority()?, cluster.insecure_skip_tls_verify) {
            (Some(_), true) => {
                return Err("it has both a certificate authority and insecure-skip-tls-verify: remove one".into());
            }
            (Some(pem), false) => {
                let roots = CertificateDer::pem_slice_iter(&pem).flatten().collect();
                Verifier::trusting(roots).ok_or("its certificate authority holds no certificate in PEM")?
            }
            (None, true) => Verifier::Insecure,
            (None, false) => Verifier::of_system()?,
        })?;
        if let Some(identity) = identity {
            tls.config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
        }
        if !cluster.tls_server_name.is_empty() {
            let name = cluster.tls_server_name.clone().try_into();
            tls.server_name = Some(name.map_err(|_| "its tls-server-name is not a host name")?);
        }
        Ok(tls)
    }

    /// For a host that the kubeconfig has no authority for. With an `http://` URL there is no handshake, so the
    /// system need not have any roots.
    pub fn to_host(url: &Uri) -> Result<Tls, String> {
        Tls::new(if url.scheme_str() == Some("http") { Verifier::Insecure } else { Verifier::of_system()? })
    }

    fn new(verifier: Verifier) -> Result<Tls, String> {
        let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| error.to_string())?;
        let config = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth();
        Ok(Tls { config, server_name: None })
    }

    /// Puts TLS around the connections that `inner` makes to `https://` URLs.
    pub fn around<C>(self, inner: C) -> HttpsConnector<C> {
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(self.config).https_or_http();
        if let Some(name) = self.server_name {
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name));
        }
        builder.enable_http1().wrap_connector(inner)
    }
}

/// A client certificate, unexamined: rustls would refuse the X.509 version 1 that `openssl x509 -req` makes.
pub(super) fn identity(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>, String> {
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok();
    let chain = chain.filter(|chain| !chain.is_empty()).ok_or("the client certificate is missing or not PEM")?;
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "the client key is missing or not PEM")?;
    let key = provider().key_provider.load_private_key(key);
    Ok(Arc::new(CertifiedKey::new(chain, key.map_err(|error| format!("the client key cannot be used: {error}"))?)))
}

#[derive(Debug)]
enum Verifier {
    /// The usual one, except that the server may present the very certificate that is trusted as an authority.
    Roots { usual: Arc<WebPkiServerVerifier>, roots: Vec<CertificateDer<'static>> },
    /// For `insecure-skip-tls-verify`.
    Insecure,
}

impl Verifier {
    fn trusting(roots: Vec<CertificateDer<'static>>) -> Option<Verifier> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.clone());
        let usual = WebPkiServerVerifier::builder_with_provider(store.into(), provider()).build().ok()?;
        Some(Verifier::Roots { usual, roots })
    }

    fn of_system() -> Result<Verifier, &'static str> {
        let roots = rustls_native_certs::load_native_certs().certs;
        Verifier::trusting(roots).ok_or("it has no certificate authority, and this system has no root certificates")
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Verifier::Roots { usual, roots } = self else { return Ok(ServerCertVerified::assertion()) };
        match usual.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // "An authority is used as a leaf" is among the others. The dates have been checked by then.
            Err(Error::InvalidCertificate(CertificateError::Other(_) | CertificateError::UnknownIssuer))
                if roots.contains(leaf) =>
            {
                verify_server_name(&ParsedCertificate::try_from(leaf)?, name).map(|()| ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Verifier::Roots { usual, .. } => usual.verify_tls12_signature(message, leaf, signature),
            Verifier::Insecure => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self {
            Verifier::Roots { usual, .. } => usual.verify_tls13_signature(message, leaf, signature),
            Verifier::Insecure => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
