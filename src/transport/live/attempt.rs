//! One request on the wire, read within its limits.

use std::error::Error;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::cassette::{Cut, Failure, FailureKind, Headers, Response, coding, sha256_hex};
use crate::transport::Stream;

/// No check reads far into a body that is over the limit, so only its start is kept.
const KEPT_OF_OVERSIZED: usize = 1 << 20;

pub(super) struct Attempt {
    pub timeout: Duration,
    pub limit: usize,
    pub stream: Stream,
    /// The event stream that the session keeps open.
    pub held: Option<reqwest::Response>,
}

impl Attempt {
    pub async fn run(&mut self, request: reqwest::RequestBuilder) -> Result<Response, Failure> {
        let started = Instant::now();
        let deadline = started + self.timeout;
        let timed_out = |_| Failure {
            kind: FailureKind::Timeout,
            detail: format!("timed out after {} s", self.timeout.as_secs_f32()),
        };
        let mut reply = timeout_at(deadline, request.send()).await.map_err(timed_out)?.map_err(classify)?;
        let ttfb_ms = u32::try_from(started.elapsed().as_millis()).ok();
        let (status, version) = (reply.status().as_u16(), format!("{:?}", reply.version()));
        let headers: Headers = reply.headers().iter().collect();
        let certificate_sha256 =
            reply.extensions().get::<reqwest::tls::TlsInfo>().and_then(|tls| tls.peer_certificate()).map(sha256_hex);

        let (wire, cut) = match (self.stream, &mut self.held) {
            (Stream::ReadAll, _) => read(&mut reply, deadline, self.limit, None).await,
            (Stream::ReadHeld(is_enough), Some(held)) if status < 300 => {
                read(held, deadline, self.limit, Some(is_enough)).await
            }
            (Stream::ReadUntil(is_enough) | Stream::Hold(is_enough) | Stream::ReadHeld(is_enough), _) => {
                read(&mut reply, deadline, self.limit, Some(is_enough)).await
            }
        };
        if matches!(self.stream, Stream::Hold(_)) {
            self.held = Some(reply);
        }
        let limit = self.limit;
        let decode = move || {
            let mut response = coding::decode_response(status, headers, wire, cut, limit);
            if response.cut == Some(Cut::TooLarge) {
                response.body = crate::cassette::Body::new(response.body.prefix(KEPT_OF_OVERSIZED));
            }
            Response { version: Some(version), ttfb_ms, certificate_sha256, ..response }
        };
        // Off the I/O thread, where it would delay other answers' first bytes.
        tokio::task::spawn_blocking(decode)
            .await
            .map_err(|cause| Failure { kind: FailureKind::Reset, detail: cause.to_string() })
    }
}

async fn read(
    reply: &mut reqwest::Response,
    deadline: Instant,
    limit: usize,
    is_enough: Option<fn(&str) -> bool>,
) -> (Vec<u8>, Option<Cut>) {
    let (mut wire, mut event_start) = (Vec::new(), 0);
    let cut = loop {
        match timeout_at(deadline, reply.chunk()).await {
            Ok(Ok(Some(chunk))) => wire.extend_from_slice(&chunk),
            Ok(Ok(None)) => break None,
            Ok(Err(_)) => break Some(Cut::Reset),
            Err(_) => break Some(Cut::Timeout),
        }
        if wire.len() > limit {
            break Some(Cut::TooLarge);
        }
        // A chunk that is always ready never lets the timeout fire.
        if Instant::now() > deadline {
            break Some(Cut::Timeout);
        }
        if let Some(is_enough) = is_enough.filter(|_| wire.ends_with(b"\n")) {
            if is_enough(&String::from_utf8_lossy(&wire[event_start..])) {
                break None;
            }
            // Finished events aren't read again, or a chatty stream would cost quadratic time.
            if wire.ends_with(b"\n\n") || wire.ends_with(b"\r\n\r\n") {
                event_start = wire.len();
            }
        }
    };
    (wire, cut)
}

/// Names a failure in words that are the same on every run, and hold no URL.
fn classify(error: reqwest::Error) -> Failure {
    // `io::Error` skips the error that it wraps when asked for its source.
    let causes = std::iter::successors(Some(&error as &(dyn Error + 'static)), |cause| {
        match cause.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
            Some(wrapped) => Some(wrapped),
            None => (*cause).source(),
        }
    });
    let known = causes.into_iter().find_map(|cause| {
        match (cause.downcast_ref::<rustls::Error>(), cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind))
        {
            (Some(tls), _) => Some((FailureKind::Tls, describe_tls(tls))),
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
    use rustls::CertificateError::{Expired, ExpiredContext, NotValidForName, NotValidForNameContext, UnknownIssuer};
    match error {
        rustls::Error::InvalidCertificate(Expired | ExpiredContext { .. }) => {
            "the TLS certificate has expired".to_owned()
        }
        rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            "the TLS certificate is for another name".to_owned()
        }
        rustls::Error::InvalidCertificate(UnknownIssuer) => {
            "the TLS certificate is from an unknown issuer (--ca-cert trusts one)".to_owned()
        }
        other => format!("the TLS handshake failed: {other}"),
    }
}
