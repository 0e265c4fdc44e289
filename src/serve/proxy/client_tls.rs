//! TLS towards a cluster. rustls is stricter than kubectl in two ways that working kubeconfigs depend on.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder};
use kube_client::Config;
use kube_client::client::ConfigExt;
use kube_client::config::AuthInfo;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use secrecy::ExposeSecret;
use tower::BoxError;

use crate::serve::tls::provider;

/// Puts TLS around `inner`. If the user has an exec plugin, this runs it for a client certificate.
pub(super) fn connector<C>(config: &Config, inner: C) -> Result<HttpsConnector<C>, BoxError> {
    let mut anonymous = config.clone();
    anonymous.auth_info = AuthInfo { exec: config.auth_info.exec.clone(), ..AuthInfo::default() };
    if config.accept_invalid_certs || config.cluster_url.scheme_str() == Some("http") {
        // Else the system's roots would be loaded, which fails where there are none.
        anonymous.root_cert.get_or_insert_default();
    }
    let mut tls = anonymous.rustls_client_config()?;
    if let Some(identity) = identity(&config.auth_info)? {
        tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
    }
    if let Some(roots) = config.root_cert.as_ref().filter(|_| !config.accept_invalid_certs) {
        tls.dangerous().set_certificate_verifier(Arc::new(Verifier::new(roots)?));
    }
    let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = config.tls_server_name.clone().filter(|name| !name.is_empty()) {
        builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name.try_into()?));
    }
    Ok(builder.enable_http1().wrap_connector(inner))
}

/// The client certificate, unexamined: rustls would refuse the X.509 version 1 that `openssl x509 -req` makes.
fn identity(user: &AuthInfo) -> Result<Option<CertifiedKey>, BoxError> {
    let load = |data: Option<&str>, file: &Option<String>| -> Result<Option<Vec<u8>>, String> {
        match (data.filter(|data| !data.is_empty()), file.as_ref().filter(|file| !file.is_empty())) {
            (Some(data), _) => BASE64_STANDARD
                .decode(data.replace(['\r', '\n'], ""))
                .map(Some)
                .map_err(|_| "client-certificate-data or client-key-data is not base64".into()),
            (_, Some(file)) => std::fs::read(file).map(Some).map_err(|error| format!("cannot read {file}: {error}")),
            _ => Ok(None),
        }
    };
    let Some(chain) = load(user.client_certificate_data.as_deref(), &user.client_certificate)? else { return Ok(None) };
    let key = load(user.client_key_data.as_ref().map(ExposeSecret::expose_secret), &user.client_key)?;
    let key =
        key.and_then(|key| PrivateKeyDer::from_pem_slice(&key).ok()).ok_or("the client key is missing or not PEM")?;
    let chain = CertificateDer::pem_slice_iter(&chain).collect::<Result<Vec<_>, _>>().ok();
    let chain = chain.filter(|chain| !chain.is_empty()).ok_or("the client certificate is not PEM")?;
    Ok(Some(CertifiedKey::new(chain, provider().key_provider.load_private_key(key)?)))
}

/// The usual verifier, except that the server may present the very certificate that is configured as its authority.
#[derive(Debug)]
struct Verifier {
    usual: Arc<WebPkiServerVerifier>,
    roots: Vec<CertificateDer<'static>>,
}

impl Verifier {
    fn new(roots: &[Vec<u8>]) -> Result<Verifier, BoxError> {
        let roots: Vec<CertificateDer> = roots.iter().cloned().map(Into::into).collect();
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.clone());
        let usual = WebPkiServerVerifier::builder_with_provider(store.into(), provider());
        Ok(Verifier { usual: usual.build()?, roots })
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
        match self.usual.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // "An authority is used as a leaf" is among the others. The dates have been checked by then.
            Err(Error::InvalidCertificate(CertificateError::Other(_) | CertificateError::UnknownIssuer))
                if self.roots.contains(leaf) =>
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
        self.usual.verify_tls12_signature(message, leaf, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual.verify_tls13_signature(message, leaf, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.usual.supported_verify_schemes()
    }
}
