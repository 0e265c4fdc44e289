//! Server certificates: fixed, or read from a folder at every handshake.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, NoServerSessionStorage, ResolvesServerCert, ServerConfig};
use rustls::sign::CertifiedKey;
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio_rustls::TlsAcceptor;
use zeroize::Zeroizing;

use super::log::Log;
use crate::client::tls::provider;
use crate::sync::lock;

/// The certificate chain and the private key that a server presents.
pub struct Certificate {
    folder: Option<PathBuf>,
    key: Arc<CertifiedKey>,
    /// A digest of what the folder held when it was last read, good or not. Nothing if it could not be read.
    seen: Option<[u8; 32]>,
}

/// Why a certificate cannot be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CertificateError {
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said. Its text is a part of this error's.
        cause: std::io::Error,
    },
    /// The chain is not PEM, is cut short, or holds no certificate.
    #[error("the certificate is not a complete PEM certificate chain")]
    Chain,
    /// The key is not PEM, is cut short, or is protected by a passphrase.
    #[error("the key is not a complete, unencrypted PEM private key")]
    Key,
    /// The key belongs to another certificate.
    #[error("the key does not belong to the certificate")]
    Mismatch,
    /// The certificate or the key is of a kind that cannot be used.
    #[error("the certificate and key cannot be used: {reason}")]
    #[non_exhaustive]
    Unsupported {
        /// What the TLS library said.
        reason: String,
    },
}

impl Certificate {
    /// A chain, leaf first, and its key, which never change.
    pub fn from_pem(chain: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Result<Certificate, CertificateError> {
        Ok(Certificate { folder: None, key: parse(chain.as_ref(), key.as_ref())?, seen: None })
    }

    /// The `tls.crt` and `tls.key` of a folder, such as a mounted Secret.
    ///
    /// A change is served from the next handshake on. While the pair is missing, half written or mismatched, the
    /// last good one is served.
    pub fn from_dir(folder: impl Into<PathBuf>) -> Result<Certificate, CertificateError> {
        let folder = folder.into();
        let pair = Pair::read(&folder)?;
        Ok(Certificate { folder: Some(folder), key: parse(&pair.chain, &pair.key)?, seen: Some(pair.digest()) })
    }

    /// Takes up the folder's content, and says how that went if it has changed.
    ///
    /// Reading two small files costs less than the handshake's signature, and unlike a file watcher or a time stamp
    /// it misses no way of replacing them.
    fn refresh(&mut self) -> Option<Result<(), CertificateError>> {
        let pair = Pair::read(self.folder.as_ref()?);
        let digest = pair.as_ref().ok().map(Pair::digest);
        (std::mem::replace(&mut self.seen, digest) != digest)
            .then(|| pair.and_then(|pair| parse(&pair.chain, &pair.key)).map(|key| self.key = key))
    }

    pub(super) fn acceptor(self, log: Log) -> std::io::Result<TlsAcceptor> {
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(std::io::Error::other)?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(Resolver { certificate: Mutex::new(self), log }));
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        // A resumed session presents no certificate, so its client would never see a new one.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(TlsAcceptor::from(Arc::new(config)))
    }
}

/// Leaves the key out.
impl fmt::Debug for Certificate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Certificate").field("folder", &self.folder).finish_non_exhaustive()
    }
}

struct Pair {
    chain: Vec<u8>,
    key: Zeroizing<Vec<u8>>,
}

impl Pair {
    fn read(folder: &Path) -> Result<Pair, CertificateError> {
        let read = |path: PathBuf| std::fs::read(&path).map_err(|cause| CertificateError::Read { path, cause });
        Ok(Pair { chain: read(folder.join("tls.crt"))?, key: read(folder.join("tls.key"))?.into() })
    }

    fn digest(&self) -> [u8; 32] {
        Sha256::new().chain_update(Sha256::digest(&self.chain)).chain_update(&self.key).finalize().into()
    }
}

fn parse(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>, CertificateError> {
    // The PEM reader passes over an unfinished BEGIN line, which would silently lose an intermediate certificate.
    let last_marker = chain.rsplit(|byte| *byte == b'\n').find(|line| line.starts_with(b"-"));
    let is_whole = last_marker.is_some_and(|line| line.starts_with(b"-----END "));
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok();
    let chain = chain.filter(|chain| is_whole && !chain.is_empty()).ok_or(CertificateError::Chain)?;
    // The reader's own error may quote a line of the key.
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| CertificateError::Key)?;
    CertifiedKey::from_der(chain, key, &provider()).map(Arc::new).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => CertificateError::Mismatch,
        other => CertificateError::Unsupported { reason: other.to_string() },
    })
}

struct Resolver {
    certificate: Mutex<Certificate>,
    log: Log,
}

impl ResolvesServerCert for Resolver {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let mut certificate = lock(&self.certificate);
        match certificate.refresh() {
            Some(Ok(())) => self.log.info("serving a new certificate", ()),
            Some(Err(error)) => {
                self.log.warn("keeping the last good certificate", json!({ "error": error.to_string() }))
            }
            None => {}
        }
        Some(certificate.key.clone())
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.certificate.fmt(formatter)
    }
}
