//! Asking again, and the control request that tells a lasting failure from a site that is out of reach.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use super::Live;
use super::brake::is_throttling;
use crate::cassette::{Agent, Control, Cut, Failure, FailureKind, Response, Retry};
use crate::formats::starts_any_case;
use crate::transport::{Request, Stream};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(4);
/// A site that asks for a longer pause gets it once for each request.
const LONG_PAUSE: Duration = Duration::from_secs(5);
/// For a request that failed while home did too.
const MAX_EXTRA_TRIES: u8 = 2;

pub(super) type Tried = Result<Response, Failure>;

/// What the recording has learned of home, and of the forms that failed.
#[derive(Default)]
pub(super) struct Retries {
    /// Home as the browser, once it has been answered.
    home: RefCell<Option<Request>>,
    /// What it means for every later failure, if home itself failed.
    without_home: Cell<Option<Control>>,
    latest: tokio::sync::Mutex<Option<ControlRun>>,
    /// The failed tries of each form, by its session and step. Its URL may differ from one try to the next.
    forms: RefCell<HashMap<(String, Option<String>), Series>>,
    /// The sessions whose form is owed another try.
    pub to_restart: RefCell<HashSet<String>>,
}

#[derive(Clone, Copy)]
struct ControlRun {
    started: Instant,
    is_answered: bool,
    /// When this control or an earlier one last had to ask again. Until then the whole site was in trouble.
    troubled_until: Option<Instant>,
}

/// The failed tries of one request.
#[derive(Clone, Copy, Default)]
struct Series {
    failures: u8,
    timeouts: u8,
    extra_tries: u8,
    has_waited_long: bool,
    was_throttled: bool,
}

/// What follows a failed try.
enum Next {
    TryAgain,
    GiveUp(Control),
}

fn is_timeout(tried: &Tried) -> bool {
    match tried {
        Ok(response) => response.cut == Some(Cut::Timeout),
        Err(failure) => failure.kind == FailureKind::Timeout,
    }
}

fn is_our_limit(tried: &Tried) -> bool {
    matches!(tried, Err(failure) if matches!(failure.kind, FailureKind::Limit | FailureKind::UnsupportedTls))
}

impl Live {
    /// Sends a request, and again while it fails. The second value is `None` if the first try was answered.
    pub(super) async fn send_with_retries(&self, request: &Request) -> (Tried, Option<Retry>) {
        let is_home = self.is_on_the_way_home(request);
        let form =
            (request.changes_state).then(|| (request.session.clone(), request.key.step.clone()));
        let earlier = form
            .as_ref()
            .and_then(|form| self.retries.forms.borrow().get(form).copied());
        let mut series = earlier.unwrap_or_default();
        let mut tried = self.try_once(request, series.failures).await;
        while self.is_failure(request, &tried) {
            let next = self
                .after_failure(request, &tried, &mut series, is_home)
                .await;
            let control = match (next, &form) {
                (Next::GiveUp(control), _) => control,
                (Next::TryAgain, Some(form)) => {
                    self.retries.forms.borrow_mut().insert(form.clone(), series);
                    self.retries
                        .to_restart
                        .borrow_mut()
                        .insert(request.session.clone());
                    Control::Failed
                }
                (Next::TryAgain, None) => match self.try_once(request, series.failures).await {
                    // The recording's time ran out, which leaves the last real answer in place.
                    again if is_our_limit(&again) => Control::Failed,
                    again => {
                        tried = again;
                        continue;
                    }
                },
            };
            let retry = Retry {
                tries: series.failures,
                control: Some(control),
            };
            return (tried, Some(retry));
        }
        self.note_answer(request, series);
        let is_the_end = |response: &Response| response.redirect(&request.key.url).is_none();
        if is_home && tried.as_ref().is_ok_and(is_the_end) {
            self.retries.home.replace(Some(request.clone()));
        }
        let retry = Retry {
            tries: series.failures.saturating_add(1),
            control: None,
        };
        let is_eventful = series.failures > 0 || is_our_limit(&tried);
        (tried, is_eventful.then_some(retry))
    }

    async fn after_failure(
        &self,
        request: &Request,
        tried: &Tried,
        series: &mut Series,
        is_home: bool,
    ) -> Next {
        if self.wait_to_retry(request, tried, series).await {
            return Next::TryAgain;
        }
        let next = if is_home {
            self.leave_if_asked(request, tried);
            Next::GiveUp(self.note_loss_of_home(tried))
        } else {
            self.ask_control(request, series).await
        };
        if let (Next::GiveUp(_), Ok(response)) = (&next, tried) {
            self.brake(request).on_lasting(&request.key.agent, response);
        }
        next
    }

    fn note_answer(&self, request: &Request, series: Series) {
        if series.was_throttled {
            self.brake(request).on_recovered();
        }
    }

    /// A recording asks for nothing else until home's redirects have ended.
    fn is_on_the_way_home(&self, request: &Request) -> bool {
        request.key.agent == Agent::Browser
            && !request.key.is_on_demand()
            && self.retries.home.borrow().is_none()
            && self.retries.without_home.get().is_none()
    }

    fn note_loss_of_home(&self, home: &Tried) -> Control {
        let control = match home {
            Ok(response) if !matches!(response.status, 429 | 430) => Control::Outage,
            _ => Control::Failed,
        };
        self.retries.without_home.set(Some(control));
        control
    }

    /// Whether another try might go better.
    fn is_failure(&self, request: &Request, tried: &Tried) -> bool {
        use FailureKind::{Closed, Dns, Reset, Timeout, Tls};
        let home = self.retries.home.borrow();
        // Many a sound site has nothing on the scheme that it doesn't use.
        let is_other_scheme = home.as_ref().is_some_and(|home| {
            let home = &home.key.url;
            let url = &request.key.url;
            home.host() == url.host() && home.scheme() != url.scheme()
        });
        match tried {
            Ok(response) => {
                let is_cut = match response.cut {
                    Some(Cut::Reset | Cut::Undecodable) => true,
                    // An event stream is meant to stay open.
                    Some(Cut::Timeout) => matches!(request.stream, Stream::ReadAll),
                    _ => false,
                };
                is_cut || response.is_throttled() || response.is_server_fault()
            }
            Err(failure) => match failure.kind {
                Reset => true,
                Timeout | Closed | Dns => !is_other_scheme,
                Tls => !is_other_scheme && home.is_some(),
                _ => false,
            },
        }
    }

    /// A form is tried again in a fresh session. The user's own cookie or token would lead back to the same basket.
    fn may_try_again(&self, request: &Request) -> bool {
        let credentials = &self.settings.credentials;
        let is_token = |value: &str| !starts_any_case(value.as_bytes(), b"basic ");
        let names_a_customer =
            credentials.has("cookie") || credentials.get("authorization").is_some_and(is_token);
        !(request.changes_state && names_a_customer)
    }

    fn pause_asked(&self, request: &Request, tried: &Tried) -> Option<Duration> {
        self.brake(request)
            .pause_asked(&request.key.agent, tried.as_ref().ok()?)
    }

    /// Counts a failure, and takes the pause before the next try. Returns false if no more are allowed.
    async fn wait_to_retry(&self, request: &Request, tried: &Tried, series: &mut Series) -> bool {
        let own = (FIRST_PAUSE * (1 << series.failures.min(8))).min(MAX_PAUSE);
        let pause = own.max(self.pause_asked(request, tried).unwrap_or_default());
        let is_long = pause > LONG_PAUSE;
        series.failures = series.failures.saturating_add(1);
        series.timeouts += u8::from(is_timeout(tried));
        series.was_throttled = tried.as_ref().is_ok_and(is_throttling);
        let is_allowed = series.failures <= self.settings.retries.min(u8::MAX - 1)
            && series.timeouts <= 1
            && !(is_long && series.has_waited_long)
            && self.may_try_again(request)
            && self.pace.has_time_for(pause);
        if is_allowed {
            series.has_waited_long |= is_long;
            tokio::time::sleep(pause).await;
        }
        is_allowed
    }

    /// Home speaks for the whole host. If it still asks for a pause on its last try, nothing more is sent.
    fn leave_if_asked(&self, home: &Request, tried: &Tried) {
        let asked = tried
            .as_ref()
            .ok()
            .and_then(|response| response.retry_after(Timestamp::now()));
        if asked.is_some_and(|pause| !pause.is_zero()) {
            self.brake(home).close();
        }
    }

    async fn ask_control(&self, request: &Request, series: &mut Series) -> Next {
        if let Some(control) = self.retries.without_home.get() {
            return Next::GiveUp(control);
        }
        let failed_at = Instant::now();
        let Some(run) = self
            .control_since(failed_at)
            .await
            .filter(|run| run.is_answered)
        else {
            return Next::GiveUp(Control::Failed);
        };
        // If home had to recover too, the request failed while all did, and has earned one more try.
        let was_troubled = run.troubled_until.is_some_and(|until| until >= failed_at);
        if !was_troubled || series.extra_tries == MAX_EXTRA_TRIES {
            return Next::GiveUp(Control::Answered);
        }
        if !self.may_try_again(request) {
            return Next::GiveUp(Control::Failed);
        }
        series.extra_tries += 1;
        Next::TryAgain
    }

    /// A control that started after `failed_at`. Requests that failed together share one.
    async fn control_since(&self, failed_at: Instant) -> Option<ControlRun> {
        let home = self.retries.home.borrow().clone()?;
        let mut latest = self.retries.latest.lock().await;
        if latest.is_none_or(|run| run.started < failed_at) {
            let started = Instant::now();
            let mut series = Series::default();
            let is_answered = loop {
                // The highest count of tries overtakes the queue.
                let tried = self.try_once(&home, u8::MAX).await;
                if !self.is_failure(&home, &tried) {
                    self.note_answer(&home, series);
                    break tried.is_ok();
                }
                if !self.wait_to_retry(&home, &tried, &mut series).await {
                    self.leave_if_asked(&home, &tried);
                    break false;
                }
            };
            let earlier_trouble = latest.and_then(|run| run.troubled_until);
            *latest = Some(ControlRun {
                started,
                is_answered,
                troubled_until: (series.failures > 0).then(Instant::now).or(earlier_trouble),
            });
        }
        *latest
    }
}
