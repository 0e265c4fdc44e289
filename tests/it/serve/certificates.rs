//! Serving a folder's certificate as it changes.

use ksp::serve::{Certificate, CertificateError, Registry, Webhook};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use super::quiet;
use super::wire::{Authority, Connection, mount};
use crate::support::Folder;

fn der(pem: &str) -> Vec<u8> {
    CertificateDer::from_pem_slice(pem.as_bytes()).unwrap().to_vec()
}

#[test]
fn the_next_handshake_has_the_last_good_pair() {
    let (authority, folder) = (Authority::new(), Folder::with(&[]));
    let [first, second, third] = [(); 3].map(|()| authority.issue());
    mount(&folder.path(""), &[("tls.crt", &first.0), ("tls.key", &first.1)]);
    let server =
        quiet(Webhook::new(Certificate::from_dir(folder.path("")).unwrap(), Registry::default())).start().unwrap();
    // One configuration for all, so that the client would resume a session if it could.
    let tls = authority.client();
    let served = || {
        let mut connection = Connection::open(server.address(), &tls).unwrap();
        connection.get("/healthz").unwrap();
        connection.certificate()
    };
    let mut open_since_before = Connection::open(server.address(), &tls).unwrap();
    assert_eq!(served(), der(&first.0));

    mount(&folder.path(""), &[("tls.crt", &second.0), ("tls.key", &second.1)]);
    assert_eq!(served(), der(&second.0));

    let chain = format!("{}{}", third.0, authority.0.pem());
    let cut_in_second_begin = &chain[..third.0.len() + 8];
    for (broken_chain, broken_key) in [
        (chain.as_str(), second.1.as_str()),
        (&chain[..200], &third.1),
        (cut_in_second_begin, &third.1),
        (&chain[..chain.len() - 100], &third.1),
        (&chain, &third.1[..100]),
        ("", ""),
    ] {
        folder.write("tls.crt", broken_chain);
        folder.write("tls.key", broken_key);
        assert_eq!(served(), der(&second.0), "{broken_chain}");
    }
    std::fs::remove_file(folder.path("tls.key")).unwrap();
    assert_eq!(served(), der(&second.0));

    folder.write("tls.crt", &chain);
    folder.write("tls.key", &third.1);
    assert_eq!(served(), der(&third.0));
    assert_eq!(open_since_before.get("/healthz").unwrap().status(), 200);
}

#[test]
fn a_bad_pair_is_refused_at_the_start() {
    let authority = Authority::new();
    let ((chain, key), (_, other_key)) = (authority.issue(), authority.issue());
    assert!(matches!(Certificate::from_pem(&chain, other_key), Err(CertificateError::Mismatch)));
    assert!(matches!(Certificate::from_pem(&key, &key), Err(CertificateError::Chain)));
    assert!(matches!(Certificate::from_pem(&chain, &chain), Err(CertificateError::Key)));
    let output = Folder::with(&[("tls.crt", &chain)]).run("ksp serve webhook --bind 127.0.0.1 --port 0 --cert-dir .");
    assert!(output.exits(2).stderr.contains("cannot read ./tls.key"));
}
