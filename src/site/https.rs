//! Whether home is served over HTTPS, and what becomes of a request over plain HTTP.

use url::Url;

use super::{Answer, Fetch, Known, Site, Unavailable, UnavailableKind};
use crate::cassette::{Environment, FailureKind};
use crate::formats::host::is_loopback;

pub(crate) enum PlainHttp {
    Closed,
    Upgraded,
    /// By a temporary redirect.
    UpgradedForNow(Answer),
    Open(Answer),
}

impl Site {
    /// Absent when the site has no valid HTTPS. Otherwise home over HTTPS, and how plain HTTP answers.
    pub fn https(&self) -> Known<(&Answer, Known<PlainHttp>)> {
        self.needs_deployment("HTTPS")?;
        let Some(secure) = self.home_over("https") else {
            let why = Unavailable::absent("the site is served over plain HTTP only");
            return Err(why.at(self.home.cite()));
        };
        let answer = last_secure_answer(secure).ok_or_else(|| why_not_secure(secure))?;
        let plain = self
            .home_over("http")
            .map_or(Ok(PlainHttp::Closed), PlainHttp::of);
        Ok((answer, plain))
    }

    /// Whether a document is not to be faulted for this URL's scheme or host: it is a preview's address, or the site's own
    /// while all of the site is on plain HTTP, which `https` reports once.
    pub fn is_provisional(&self, url: &Url) -> bool {
        let is_preview = self.environment != Environment::Deployed;
        let is_renamed = self.scope.normalize(url.clone()).origin() != url.origin();
        if self.scope.contains(url) {
            is_preview || is_renamed || self.scope.home.scheme() == "http"
        } else {
            is_preview && is_loopback(url)
        }
    }

    /// The fetch of home with this scheme. The probe asks once with the scheme that home doesn't have.
    fn home_over(&self, scheme: &str) -> Option<&Fetch> {
        if self.scope.home.scheme() == scheme {
            Some(&self.home)
        } else {
            self.server.other_scheme.as_ref()
        }
    }
}

/// A redirect counts too, since it came with a valid certificate.
fn last_secure_answer(fetch: &Fetch) -> Option<&Answer> {
    let mut answers = fetch.redirects.iter().chain(fetch.answer());
    answers.rfind(|answer| answer.url().scheme() == "https")
}

/// A closed port or a bad certificate is the site's answer. A timeout is only a gap in the recording.
fn why_not_secure(fetch: &Fetch) -> Unavailable {
    let Err(unavailable) = fetch.last() else {
        return Unavailable::absent("HTTPS is not served");
    };
    match fetch.failure_kind() {
        Some(FailureKind::Tls | FailureKind::Closed) => Unavailable {
            kind: UnavailableKind::Absent,
            message: format!("there is no valid HTTPS at {}", unavailable.message),
            ..unavailable
        },
        _ => unavailable,
    }
}

impl PlainHttp {
    fn of(fetch: &Fetch) -> Known<Self> {
        if fetch.final_url().scheme() == "https" {
            let mut plain_hops = fetch
                .redirects
                .iter()
                .take_while(|hop| hop.url().scheme() == "http");
            return Ok(
                match plain_hops.find(|hop| !matches!(hop.status(), 301 | 308)) {
                    Some(temporary) => Self::UpgradedForNow(temporary.clone()),
                    None => Self::Upgraded,
                },
            );
        }
        if fetch.failure_kind() == Some(FailureKind::Closed) {
            return Ok(Self::Closed);
        }
        let answer = fetch.last().map_err(Unavailable::absent_as_hidden)?;
        Ok(Self::Open(answer.clone()))
    }
}
