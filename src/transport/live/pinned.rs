//! Trusting what `--ca-cert` names as curl does: a server's own certificate, or a home-made authority.
//!
//! `openssl req -x509` marks its certificate as an authority, and often names the host only as its common name. The web's
//! rules refuse both.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use crate::transport::client;

/// In DER, the identifiers of a common name and of the extension for other names.
const COMMON_NAME: &[u8] = b"\x06\x03\x55\x04\x03";
const SUBJECT_ALT_NAME: &[u8] = b"\x06\x03\x55\x1d\x11";

/// Trusts the usual authorities, and `given` as authorities or as servers' own certificates.
pub(super) fn tls_config(given: &[CertificateDer<'static>]) -> Result<ClientConfig, Error> {
    let mut roots: RootCertStore = client::trusted_roots();
    roots.add_parsable_certificates(given.iter().cloned());
    let mut config = client::tls_config(roots.clone())?;
    if !given.is_empty() {
        let builder = WebPkiServerVerifier::builder_with_provider(
            Arc::new(roots),
            Arc::clone(config.crypto_provider()),
        );
        let web = builder
            .build()
            .map_err(|cause| Error::General(cause.to_string()))?;
        let mut own_roots = RootCertStore::empty();
        own_roots.add_parsable_certificates(given.iter().cloned());
        let algorithms = config.crypto_provider().signature_verification_algorithms;
        config
            .dangerous()
            .set_certificate_verifier(Arc::new(Pinned {
                web,
                given: given.to_vec(),
                own_roots,
                algorithms,
            }));
    }
    Ok(config)
}

#[derive(Debug)]
struct Pinned {
    web: Arc<WebPkiServerVerifier>,
    given: Vec<CertificateDer<'static>>,
    /// The same, as authorities.
    own_roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext, Other, UnknownIssuer};
        match self
            .web
            .verify_server_cert(certificate, intermediates, name, ocsp, now)
        {
            // The dates are checked before any of these, so an expired certificate stays refused.
            Err(Error::InvalidCertificate(
                Other(_) | UnknownIssuer | NotValidForName | NotValidForNameContext { .. },
            )) if self.given.iter().any(|own| own[..] == certificate[..]) => {
                let parsed = ParsedCertificate::try_from(certificate)?;
                if !has_only_common_name(certificate, &name.to_str()) {
                    rustls::client::verify_server_name(&parsed, name)?;
                }
                Ok(ServerCertVerified::assertion())
            }
            // Only the user's own authorities may name a host the old way.
            Err(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }))
                if has_only_common_name(certificate, &name.to_str()) =>
            {
                rustls::client::verify_server_cert_signed_by_trust_anchor(
                    &ParsedCertificate::try_from(certificate)?,
                    &self.own_roots,
                    intermediates,
                    now,
                    self.algorithms.all,
                )?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.web
            .verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.web
            .verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.web.supported_verify_schemes()
    }
}

/// Whether a certificate has `host` or a wildcard for it as its common name, and lists no other names, which would outrank that.
fn has_only_common_name(der: &[u8], host: &str) -> bool {
    let wildcard = host
        .split_once('.')
        .map(|(_, parent)| format!("*.{parent}"));
    let is_for_host = |name: &[u8]| {
        let mut fitting = wildcard.as_deref().into_iter().chain([host]);
        fitting.any(|own| name.eq_ignore_ascii_case(own.as_bytes()))
    };
    let is_host = |at: usize| match &der[at + COMMON_NAME.len()..] {
        [_string_type, len, text @ ..] => text.get(..usize::from(*len)).is_some_and(is_for_host),
        _ => false,
    };
    memchr::memmem::find(der, SUBJECT_ALT_NAME).is_none()
        && memchr::memmem::find_iter(der, COMMON_NAME)
            .last()
            .is_some_and(is_host)
}
