//! A cassette's exchanges, as users of the library read them.

use std::borrow::Cow;

use super::{Cassette, Exchange, ExchangeResult, Response};
use crate::formats::charset;

/// One request in a cassette, and what came of it. Each hop of a redirect is an exchange of its own.
#[derive(Clone, Copy, Debug)]
pub struct RecordedExchange<'a>(&'a Exchange);

/// What the site answered to one request.
#[derive(Clone, Copy, Debug)]
pub struct RecordedResponse<'a>(&'a Response);

impl Cassette {
    /// Every exchange, ordered by URL and then by who asked.
    ///
    /// ```
    /// let cassette = sitetape::Cassette::open("cassettes/shop.cassette")?;
    /// let robots = cassette
    ///     .exchanges()
    ///     .find(|exchange| exchange.url().ends_with("/robots.txt"))
    ///     .and_then(|exchange| exchange.response())
    ///     .expect("robots.txt was recorded");
    /// assert_eq!(robots.status(), 200);
    /// assert!(robots.text().contains("Sitemap:"));
    /// # Ok::<(), sitetape::Error>(())
    /// ```
    pub fn exchanges(&self) -> impl Iterator<Item = RecordedExchange<'_>> {
        self.exchanges
            .values()
            .map(|exchange| RecordedExchange(exchange))
    }
}

impl<'a> RecordedExchange<'a> {
    /// The URL that was asked for.
    pub fn url(&self) -> &'a str {
        self.0.key.url.as_str()
    }

    /// The HTTP method, in upper case.
    pub fn method(&self) -> &'a str {
        &self.0.key.method
    }

    /// Who asked: `browser`, `scanner`, or a name such as `crawler:GPTBot` or `persona:assistant`.
    pub fn agent(&self) -> String {
        self.0.key.agent.to_string()
    }

    /// The step of a journey or a handshake that the request belongs to.
    pub fn step(&self) -> Option<&'a str> {
        self.0.key.step.as_deref()
    }

    /// The request's headers in order, with names in lower case and secrets redacted.
    pub fn request_headers(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.0.request_headers.iter()
    }

    /// The request's body, if it had one and the recording kept it.
    pub fn request_body(&self) -> Option<&'a str> {
        self.0.request_body.as_deref()
    }

    /// The response, unless the request failed.
    pub fn response(&self) -> Option<RecordedResponse<'a>> {
        self.0.response().map(RecordedResponse)
    }

    /// Why there is no response, in words for a person.
    pub fn failure(&self) -> Option<&'a str> {
        match &self.0.outcome {
            ExchangeResult::Failure(failure) => Some(&failure.detail),
            ExchangeResult::Response(_) => None,
        }
    }
}

impl<'a> RecordedResponse<'a> {
    /// The HTTP status.
    pub fn status(&self) -> u16 {
        self.0.status
    }

    /// The headers in order, with names in lower case. Each character of a value stands for one byte.
    pub fn headers(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.0.headers.iter()
    }

    /// The first value of a header, whose name may be in any letter case.
    pub fn header(&self, name: &str) -> Option<&'a str> {
        self.0.headers.get(&name.to_ascii_lowercase())
    }

    /// The body, with its content encoding undone.
    pub fn body(&self) -> Cow<'a, [u8]> {
        self.0.body.read()
    }

    /// The body as text, in the encoding that a browser would take.
    pub fn text(&self) -> String {
        let content_type = self.header("content-type").unwrap_or_default();
        charset::decode(&self.body(), content_type).into_owned()
    }

    /// Whether the body is all there, and not cut short by a limit, a timeout or a broken connection.
    pub fn is_whole(&self) -> bool {
        self.0.cut.is_none()
    }
}

#[cfg(test)]
mod tests {
    use crate::testkit::fixture::{Reply, SampleSite, record};

    #[test]
    fn responses_and_failures_can_be_read() {
        let guide = Reply::new(200, "text/plain; charset=latin1", *b"# Th\xe9");
        let site = SampleSite::brochure().reply("/llms.txt", guide);
        let cassette = record(site.reply("/robots.txt", Reply::stall()));
        let at = |path: &str| {
            cassette
                .exchanges()
                .find(|exchange| exchange.url().ends_with(path))
                .unwrap()
        };

        let guide = at("example/llms.txt");
        let response = at("example/llms.txt").response().unwrap();
        assert_eq!(
            (guide.method(), guide.agent().as_str(), guide.failure()),
            ("GET", "scanner", None)
        );
        assert_eq!(
            (&*response.body(), response.text().as_str()),
            (&b"# Th\xe9"[..], "# Thé")
        );
        assert_eq!(
            response.header("Content-Type"),
            Some("text/plain; charset=latin1")
        );
        assert!(response.is_whole());

        assert!(at("/robots.txt").response().is_none());
        assert_eq!(at("/robots.txt").failure(), Some("timed out after 10 s"));
    }
}
