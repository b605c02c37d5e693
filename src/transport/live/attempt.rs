//! One request on the wire, read within its limits.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use crate::cassette::{Body, Cut, Failure, FailureKind, Response, coding, sha256_hex};
use crate::formats::has_word;
use crate::transport::Stream;

/// No check reads far into a body that is over the limit, so only its start is kept.
const KEPT_OF_OVERSIZED: usize = 1 << 20;
/// For all the bodies that are on their way: eight of the largest, whatever the concurrency.
pub(super) const MAX_IN_FLIGHT: usize = 8 * coding::BULK_LIMIT;
/// A body this small needs no room, so that endless ones can't crowd it out.
const SMALL_BODY: usize = 256 << 10;

pub(super) struct Attempt {
    pub timeout: Duration,
    pub limit: usize,
    pub stream: Stream,
    /// The event stream that the session keeps open.
    pub held: Option<reqwest::Response>,
}

/// An answer whose body is still as it came.
pub(super) struct Received {
    pub head: Response,
    wire: RawBody,
}

#[derive(Default)]
struct RawBody {
    bytes: Vec<u8>,
    cut: Option<Cut>,
    claims: Vec<OwnedSemaphorePermit>,
}

impl Attempt {
    pub async fn run(
        &mut self,
        request: reqwest::RequestBuilder,
        room: &Arc<Semaphore>,
    ) -> Result<Received, Failure> {
        let started = Instant::now();
        let deadline = started + self.timeout;
        let timed_out = |_| Failure {
            kind: FailureKind::Timeout,
            detail: format!("timed out after {} s", self.timeout.as_secs_f32()),
        };
        let mut reply = timeout_at(deadline, request.send())
            .await
            .map_err(timed_out)?
            .map_err(classify)?;
        let ttfb_ms = u32::try_from(started.elapsed().as_millis()).ok();
        let tls = reply.extensions().get::<reqwest::tls::TlsInfo>();
        let head = Response {
            version: Some(format!("{:?}", reply.version())),
            ttfb_ms,
            certificate_sha256: tls.and_then(|tls| tls.peer_certificate()).map(sha256_hex),
            ..Response::new(
                reply.status().as_u16(),
                reply.headers().iter().collect(),
                "",
            )
        };
        let (source, is_enough) = match (self.stream, &mut self.held) {
            (Stream::ReadAll, _) => (&mut reply, None),
            (Stream::ReadHeld(is_enough), Some(held)) if head.status < 300 => {
                (held, Some(is_enough))
            }
            (
                Stream::ReadUntil(is_enough)
                | Stream::Hold(is_enough)
                | Stream::ReadHeld(is_enough),
                _,
            ) => (&mut reply, Some(is_enough)),
        };
        let wire = read(source, deadline, self.limit, is_enough, room).await?;
        if matches!(self.stream, Stream::Hold(_)) {
            self.held = Some(reply);
        }
        Ok(Received { head, wire })
    }
}

impl Received {
    pub fn decode(self, limit: usize) -> Response {
        let Self { head, wire } = self;
        let Response {
            headers,
            mut body,
            size,
            wire_size,
            cut,
            ..
        } = coding::decode_response(head.status, head.headers, wire.bytes, wire.cut, limit);
        if cut == Some(Cut::TooLarge) {
            body = Body::new(body.prefix(KEPT_OF_OVERSIZED));
        }
        Response {
            headers,
            body,
            size,
            wire_size,
            cut,
            ..head
        }
    }
}

impl RawBody {
    /// Grows by powers of two, so that a body at its limit takes no more memory than that.
    fn append(&mut self, chunk: &[u8], room: &Arc<Semaphore>) -> Result<(), Failure> {
        let capacity = (self.bytes.len() + chunk.len()).next_power_of_two();
        if capacity > self.bytes.capacity().max(SMALL_BODY) {
            let growth = u32::try_from(capacity - self.bytes.capacity()).unwrap_or(u32::MAX);
            let claim = Arc::clone(room).try_acquire_many_owned(growth);
            self.claims.push(claim.map_err(|_| {
                Failure::limit(format_args!("{} MiB in flight", MAX_IN_FLIGHT >> 20))
            })?);
        }
        self.bytes.reserve_exact(capacity - self.bytes.len());
        self.bytes.extend_from_slice(chunk);
        Ok(())
    }
}

async fn read(
    reply: &mut reqwest::Response,
    deadline: Instant,
    limit: usize,
    is_enough: Option<fn(&str) -> bool>,
    room: &Arc<Semaphore>,
) -> Result<RawBody, Failure> {
    let mut wire = RawBody::default();
    let mut event_start = 0;
    wire.cut = loop {
        let chunk = match timeout_at(deadline, reply.chunk()).await {
            Ok(Ok(Some(chunk))) => chunk,
            Ok(Ok(None)) => break None,
            Ok(Err(error)) if ends_with_its_connection(reply) && is_end_of_stream(&error) => {
                break None;
            }
            Ok(Err(_)) => break Some(Cut::Reset),
            Err(_) => break Some(Cut::Timeout),
        };
        let fitting = chunk.len().min(limit - wire.bytes.len());
        wire.append(&chunk[..fitting], room)?;
        if fitting < chunk.len() {
            break Some(Cut::TooLarge);
        }
        // A chunk that is always ready never lets the timeout fire.
        if Instant::now() > deadline {
            break Some(Cut::Timeout);
        }
        if let Some(is_enough) = is_enough.filter(|_| wire.bytes.ends_with(b"\n")) {
            if is_enough(&String::from_utf8_lossy(&wire.bytes[event_start..])) {
                break None;
            }
            // Finished events aren't read again, or a chatty stream would cost quadratic time.
            if wire.bytes.ends_with(b"\n\n") || wire.bytes.ends_with(b"\r\n\r\n") {
                event_start = wire.bytes.len();
            }
        }
    };
    Ok(wire)
}

/// Whether only the end of the connection says where the body ends, as in HTTP/1.0.
fn ends_with_its_connection(reply: &reqwest::Response) -> bool {
    let header = |name| {
        reply
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
    };
    let is_chunked =
        header("transfer-encoding").is_some_and(|codings| has_word(codings, &["chunked"]));
    reply.version() < reqwest::Version::HTTP_2 && !is_chunked && header("content-length").is_none()
}

/// Many servers close a TLS connection without `close_notify`, and browsers take that as its end.
fn is_end_of_stream(error: &reqwest::Error) -> bool {
    causes(error)
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .any(|cause| cause.kind() == std::io::ErrorKind::UnexpectedEof)
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    // `io::Error` skips the error that it wraps when asked for its source.
    std::iter::successors(Some(error as &(dyn Error + 'static)), |cause| {
        match cause
            .downcast_ref::<std::io::Error>()
            .and_then(std::io::Error::get_ref)
        {
            Some(wrapped) => Some(wrapped),
            None => (*cause).source(),
        }
    })
}

/// What sitetape lacks, if that is why the handshake failed. Browsers still offer older ciphers.
fn what_we_lack(error: &rustls::Error) -> Option<&'static str> {
    use rustls::AlertDescription::{CertificateRequired, HandshakeFailure, InsufficientSecurity};
    match error {
        // The alert doesn't say which of these it is.
        rustls::Error::AlertReceived(HandshakeFailure | InsufficientSecurity) => Some(
            "the server refused our TLS handshake, which may be sitetape's limit and no fault of the site: \
             it has no CBC ciphers, no RSA or DHE key exchange, no P-521 keys and no client certificate",
        ),
        rustls::Error::AlertReceived(CertificateRequired) => {
            Some("the server wants a client certificate, and sitetape can't send one")
        }
        _ => None,
    }
}

/// Names a failure in words that are the same on every run, and hold no URL.
fn classify(error: reqwest::Error) -> Failure {
    let known = causes(&error).find_map(|cause| {
        match (
            cause.downcast_ref::<rustls::Error>(),
            cause
                .downcast_ref::<std::io::Error>()
                .map(std::io::Error::kind),
        ) {
            (Some(tls), _) => Some(match what_we_lack(tls) {
                Some(limit) => (FailureKind::UnsupportedTls, limit.to_owned()),
                None => (FailureKind::Tls, describe_tls(tls)),
            }),
            (_, Some(std::io::ErrorKind::ConnectionRefused)) => {
                Some((FailureKind::Closed, "the connection was refused".to_owned()))
            }
            (_, Some(std::io::ErrorKind::TimedOut)) => {
                Some((FailureKind::Timeout, "the connection timed out".to_owned()))
            }
            _ => None,
        }
    });
    let otherwise = if error.is_connect() {
        "no connection could be made"
    } else {
        "the connection broke before a valid answer came"
    };
    let (kind, detail) = known.unwrap_or_else(|| (FailureKind::Reset, otherwise.to_owned()));
    Failure { kind, detail }
}

fn describe_tls(error: &rustls::Error) -> String {
    use rustls::CertificateError::{
        Expired, ExpiredContext, NotValidForName, NotValidForNameContext, UnknownIssuer,
    };
    match error {
        rustls::Error::InvalidCertificate(Expired | ExpiredContext { .. }) => {
            "the TLS certificate has expired".to_owned()
        }
        rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            "the TLS certificate is for another name".to_owned()
        }
        rustls::Error::InvalidCertificate(UnknownIssuer) => {
            "the TLS certificate is from an unknown issuer (`sitetape record --ca-cert` trusts one)".to_owned()
        }
        rustls::Error::InvalidCertificate(rustls::CertificateError::Other(_)) => {
            "the TLS certificate is not fit for a server: it is self-signed (`sitetape record --ca-cert` trusts one), or of X.509 version 1".to_owned()
        }
        rustls::Error::AlertReceived(rustls::AlertDescription::ProtocolVersion) => {
            "the server has no TLS newer than 1.1, which browsers refuse too".to_owned()
        }
        other => format!("the TLS handshake failed: {other}"),
    }
}
