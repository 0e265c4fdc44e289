//! An HTTPS server on loopback that answers as a test tells it to.

use std::io::{BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use rustls::client::danger::HandshakeSignatureValid;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{
    DigitallySignedStruct, DistinguishedName, Error, ServerConfig, ServerConnection, SignatureScheme, StreamOwned,
};

use super::wire::{Message, provider};

pub type Stream = BufReader<StreamOwned<ServerConnection, TcpStream>>;

/// Hands each connection to `serve`, on a thread of its own, for as long as the tests run.
pub fn listen(serve: impl Fn(TcpStream) + Clone + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let serve = serve.clone();
            std::thread::spawn(move || serve(socket));
        }
    });
    address
}

pub fn serve(
    (chain, key): (String, String),
    answer: impl Fn(Message, &mut Stream) + Send + Sync + 'static,
) -> SocketAddr {
    let chain = vec![CertificateDer::from_pem_slice(chain.as_bytes()).unwrap()];
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap();
    let tls = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions().unwrap();
    let tls = tls.with_client_cert_verifier(Arc::new(AnyClient));
    let tls = Arc::new(tls.with_single_cert(chain, key).unwrap());
    let answer = Arc::new(answer);
    listen(move |socket| {
        let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket));
        while let Ok(request) = Message::read(&mut stream) {
            answer(request, &mut stream);
        }
    })
}

pub fn send(stream: &mut Stream, bytes: impl AsRef<[u8]>) {
    stream.get_mut().write_all(bytes.as_ref()).and_then(|()| stream.get_mut().flush()).unwrap();
}

/// Each of `headers` ends in CRLF.
pub fn reply(stream: &mut Stream, status: u16, headers: &str, body: &[u8]) {
    let head = format!("HTTP/1.1 {status} Mock\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    send(stream, [head.as_bytes(), body].concat());
}

/// Asks for a client certificate and takes any or none, so that a test can look at what was presented.
#[derive(Debug)]
struct AnyClient;

type Signed = Result<HandshakeSignatureValid, Error>;

impl ClientCertVerifier for AnyClient {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ECDSA_NISTP256_SHA256]
    }
}
