//! A sample site deployed as `tea.example`: HTTPS and plain HTTP, each on a loopback port.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use sitetape::Recorder;
use tempfile::NamedTempFile;
use tokio::runtime::Runtime;

use crate::support::{Reply, Request, SampleSite, Server};

pub const ORIGIN: &str = "https://tea.example";

#[derive(Clone, Copy, PartialEq)]
pub enum Certificate {
    Good,
    Expired,
    WrongName,
}

pub struct Deployment {
    /// It redirects to HTTPS.
    pub plain: Server,
    secure: SocketAddr,
    log: Arc<Mutex<Vec<Request>>>,
    authority: NamedTempFile,
    _runtime: Runtime,
}

impl Deployment {
    pub fn of(site: SampleSite) -> Self {
        Self::start(site, Certificate::Good, "h2")
    }

    pub fn start(site: SampleSite, certificate: Certificate, protocol: &str) -> Self {
        let (authority, mut config) = issue(certificate);
        config.alpn_protocols = vec![protocol.into()];
        let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let (secure, log) = (
            listener.local_addr().unwrap(),
            Arc::<Mutex<Vec<Request>>>::default(),
        );
        let (site, written) = (Arc::new(site.named(ORIGIN)), Arc::clone(&log));
        let service = hyper::service::service_fn(move |sent| {
            respond(Arc::clone(&site), Arc::clone(&written), sent)
        });
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                let (handshake, service) = (acceptor.accept(stream), service.clone());
                tokio::spawn(async move {
                    let Ok(stream) = handshake.await else { return };
                    let is_h2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
                    let stream = TokioIo::new(stream);
                    let _ = if is_h2 {
                        http2::Builder::new(TokioExecutor::new())
                            .serve_connection(stream, service)
                            .await
                    } else {
                        http1::Builder::new()
                            .serve_connection(stream, service)
                            .await
                    };
                });
            }
        });
        let plain =
            Server::start(|request| Reply::redirect(301, &format!("{ORIGIN}{}", request.target)));
        Self {
            plain,
            secure,
            log,
            authority,
            _runtime: runtime,
        }
    }

    fn routed(&self, url: &str, plain: SocketAddr) -> Recorder {
        ["tea.example", "www.tea.example"]
            .iter()
            .fold(Recorder::new(url), |recorder, host| {
                recorder
                    .connect_to(format!("{host}:443:{}", self.secure))
                    .connect_to(format!("{host}:80:{plain}"))
            })
    }

    pub fn untrusting_recorder(&self, url: &str) -> Recorder {
        self.routed(url, self.plain.address)
    }

    pub fn recorder_with_plain_side(&self, url: &str, plain: SocketAddr) -> Recorder {
        self.routed(url, plain).ca_cert(self.authority.path())
    }

    pub fn recorder(&self, url: &str) -> Recorder {
        self.recorder_with_plain_side(url, self.plain.address)
    }

    /// What came over HTTPS.
    pub fn log(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }
}

/// A new authority's PEM file, and a server's set-up with a certificate from it.
fn issue(certificate: Certificate) -> (NamedTempFile, rustls::ServerConfig) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, authority.pem()).unwrap();

    let name = if certificate == Certificate::WrongName {
        "coffee.example"
    } else {
        "tea.example"
    };
    let mut leaf = CertificateParams::new([name.to_owned(), format!("www.{name}")]).unwrap();
    if certificate == Certificate::Expired {
        leaf.not_after = rcgen::date_time_ymd(2001, 1, 1);
    }
    let key = KeyPair::generate().unwrap();
    let chain = vec![leaf.signed_by(&key, &authority).unwrap().der().clone()];
    #[expect(deprecated, reason = "ring is the one provider that the crate builds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider);
    let builder = builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    (
        file,
        builder
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())
            .unwrap(),
    )
}

async fn respond(
    site: Arc<SampleSite>,
    log: Arc<Mutex<Vec<Request>>>,
    sent: hyper::Request<Incoming>,
) -> hyper::Result<hyper::Response<Full<Bytes>>> {
    let (head, body) = sent.into_parts();
    let headers = head
        .headers
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_str().unwrap().to_owned()));
    // HTTP/2 carries the host in the URI.
    let host = head
        .uri
        .host()
        .map(|host| ("host".to_owned(), host.to_owned()));
    let request = Request {
        method: head.method.to_string(),
        target: head.uri.path_and_query().unwrap().to_string(),
        headers: headers.chain(host).collect(),
        body: String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned(),
    };
    let reply = site.answer(&request);
    log.lock().unwrap().push(request);
    let response = hyper::Response::builder().status(reply.status);
    let response = reply
        .headers
        .iter()
        .fold(response, |response, (name, value)| {
            response.header(name, value)
        });
    Ok(response.body(reply.body.into()).unwrap())
}
