//! Whether a failed exchange is the site's doing, and whether asking again may help.

use std::time::Duration;

use jiff::Timestamp;

use super::retry::{Control, Retry};
use super::{Cut, Exchange, ExchangeResult, FailureKind, Response};

impl Exchange {
    pub fn is_lasting_failure(&self) -> bool {
        self.retry.is_some_and(Retry::is_lasting)
    }

    /// It failed at first, and a later try was answered.
    pub fn is_flaky(&self) -> bool {
        self.response().is_some() && self.retry.is_some_and(|retry| retry.control.is_none())
    }

    /// Whether the recorder asked, the site's answer never came, and nothing shows that the site is to blame.
    pub fn is_unanswered(&self) -> bool {
        use FailureKind::{Limit, Reset, Timeout, UnsupportedTls};
        let is_in_doubt = self
            .retry
            .is_some_and(|retry| retry.control == Some(Control::Failed));
        let has_failed = match &self.outcome {
            ExchangeResult::Failure(failure) => {
                matches!(failure.kind, Timeout | Reset | Limit | UnsupportedTls)
            }
            ExchangeResult::Response(response) => {
                response.is_throttled() || matches!(response.cut, Some(Cut::Timeout | Cut::Reset))
            }
        };
        is_in_doubt || (has_failed && !self.is_lasting_failure())
    }
}

impl Response {
    /// A 5xx that may pass. 501 and 505 say that the server can never do what was asked.
    pub fn is_server_fault(&self) -> bool {
        matches!(self.status, 500 | 502..=504 | 506..600)
    }

    /// The pause that `Retry-After` asks for. A date counts from the response's own, or else from `now`.
    pub fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let date = |name: &str| {
            let parser = jiff::fmt::rfc2822::DateTimeParser::new().relaxed_weekday(true);
            parser.parse_timestamp(self.headers.get(name)?.trim()).ok()
        };
        match self.headers.get("retry-after")?.trim().parse::<u32>() {
            Ok(seconds) => Some(Duration::from_secs(seconds.into())),
            Err(_) => date("retry-after")?
                .duration_since(date("date").unwrap_or(now))
                .try_into()
                .ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_both_forms() {
        let pause = |value: &str| {
            let headers = [
                ("date", "Fri, 25 Dec 2026 10:00:00 GMT"),
                ("retry-after", value),
            ];
            let response = Response::new(503, headers.into_iter().collect(), "");
            response
                .retry_after(Timestamp::UNIX_EPOCH)
                .map(|pause| pause.as_secs())
        };
        assert_eq!(
            [
                " 7",
                "Fri, 25 Dec 2026 10:02:00 GMT",
                "Fri, 25 Dec 2026 09:00:00 GMT",
                "soon"
            ]
            .map(pause),
            [Some(7), Some(120), None, None]
        );
    }
}
