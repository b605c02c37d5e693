//! Servers that browsers and curl can talk to, though they bend TLS's rules.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use rcgen::{BasicConstraints, Certificate, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use sitetape::report::State;
use sitetape::{Cassette, Recorder};

use crate::inspect::states;
use crate::support::SampleSite;

/// A certificate as `openssl req -x509` makes it: its own authority.
fn self_signed(common_name: &str, other_names: &[&str]) -> CertificateParams {
    let names: Vec<String> = other_names.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(names).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
        .distinguished_name
        .push(DnType::CommonName, common_name);
    params
}

fn listen(answer: impl Fn(TcpStream) + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().flatten().for_each(answer));
    address
}

/// Records a server that ends each body by closing the connection, with no `close_notify`.
fn record_with_own_certificate(params: &CertificateParams) -> sitetape::Result<Cassette> {
    let key = KeyPair::generate().unwrap();
    let certificate = params.self_signed(&key).unwrap();
    record_trusting(&certificate.pem(), &certificate, &key)
}

fn record_trusting(
    pem: &str,
    certificate: &Certificate,
    key: &KeyPair,
) -> sitetape::Result<Cassette> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, pem).unwrap();
    #[expect(deprecated, reason = "ring is the one provider that the crate builds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(
            vec![certificate.der().clone()],
            PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
        );
    let config = Arc::new(config.unwrap());
    let address = listen(move |socket| {
        socket.set_nodelay(true).unwrap();
        let mut stream = rustls::StreamOwned::new(
            rustls::ServerConnection::new(Arc::clone(&config)).unwrap(),
            socket,
        );
        let _ = stream.read(&mut [0; 8192]);
        let _ = stream.write_all(
            b"HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n<!doctype html><h1>Tea</h1>",
        );
        let _ = stream.flush();
    });
    let port = address.port();
    Recorder::new(format!("https://tea.example:{port}"))
        .connect_to(format!("tea.example:{port}:{address}"))
        .ca_cert(file.path())
        .retries(0)
        .record()
}

#[test]
fn a_servers_own_certificate_can_be_trusted_and_a_body_may_end_with_the_connection() {
    for params in [
        self_signed("Tea", &["tea.example"]),
        self_signed("tea.example", &[]),
        self_signed("*.example", &[]),
    ] {
        let states = states(&record_with_own_certificate(&params).unwrap());
        assert_eq!(
            (states["https"], states["one-h1"]),
            (State::Pass, State::Pass)
        );
    }
}

#[test]
fn a_home_made_authority_may_name_the_host_as_a_common_name_in_a_file_from_windows() {
    let (authority, authority_key) = (self_signed("Our CA", &[]), KeyPair::generate().unwrap());
    let pem = authority.self_signed(&authority_key).unwrap().pem();
    let saved = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    let issuer = Issuer::new(authority, authority_key);
    for (name, is_trusted) in [("tea.example", true), ("coffee.example", false)] {
        let (mut params, key) = (self_signed(name, &[]), KeyPair::generate().unwrap());
        params.is_ca = IsCa::ExplicitNoCa;
        let recorded = record_trusting(&saved, &params.signed_by(&key, &issuer).unwrap(), &key);
        assert_eq!(recorded.is_ok(), is_trusted, "{name}");
    }
}

#[test]
fn it_must_still_be_in_date_and_for_the_host() {
    let mut expired = self_signed("tea.example", &["tea.example"]);
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    for (params, words) in [
        (expired, "has expired"),
        (self_signed("coffee.example", &[]), "another name"),
        (
            self_signed("tea.example", &["coffee.example"]),
            "another name",
        ),
    ] {
        let error = record_with_own_certificate(&params)
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_cipher_that_we_lack_is_our_limit() {
    const HANDSHAKE_FAILURE: [u8; 7] = [21, 3, 3, 0, 2, 2, 40];
    let secure = listen(|mut socket| {
        let _ = socket
            .read(&mut [0; 8192])
            .and_then(|_| socket.write_all(&HANDSHAKE_FAILURE));
    });
    let plain = SampleSite::brochure().named("http://tea.example").serve();
    let recorder = |target: &str| {
        Recorder::new(target)
            .connect_to(format!("tea.example:443:{secure}"))
            .connect_to(format!("tea.example:80:{}", plain.address))
            .pages(0)
    };
    let error = recorder("https://tea.example")
        .header("X-Api-Key", "key-4711")
        .record();
    assert!(error.unwrap_err().to_string().contains("CBC"));
    assert!(plain.log().is_empty());
    for target in ["http://tea.example", "https://tea.example", "tea.example"] {
        let report = recorder(target).record().unwrap().score().unwrap();
        let https = report.ari.check("https").unwrap();
        assert!(
            https.result == State::Inconclusive && https.evidence.contains("CBC"),
            "{}",
            https.evidence
        );
        assert!(
            report
                .warnings
                .iter()
                .any(|warning| warning.contains("over plain HTTP"))
        );
    }
}
