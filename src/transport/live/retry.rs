//! Asking again, and the control request that tells a lasting failure from a site that is out of reach.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use super::Live;
use super::brake::is_throttling;
use crate::cassette::{Agent, Control, Cut, Failure, FailureKind, Response, Retry};
use crate::transport::{Request, Stream};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(4);
/// A site that asks for a longer pause gets it once for each request.
const LONG_PAUSE: Duration = Duration::from_secs(5);

pub(super) type Tried = Result<Response, Failure>;

/// What the recording has learned of home, and of the refusals that last.
#[derive(Default)]
pub(super) struct Controls {
    /// Home as the browser, once it has been answered.
    home: RefCell<Option<Request>>,
    /// What it means for every later failure, if home itself failed.
    without_home: Cell<Option<Control>>,
    latest: tokio::sync::Mutex<Option<ControlRun>>,
    /// The status and `Retry-After` of refusals that outlasted that very pause. Nobody need wait for it again.
    empty_promises: RefCell<HashSet<(u16, String)>>,
}

#[derive(Clone, Copy)]
struct ControlRun {
    started: Instant,
    is_answered: bool,
    /// When this control or an earlier one last had to ask again. Until then the whole site was in trouble.
    troubled_until: Option<Instant>,
}

/// The tries of one request.
struct Series {
    last: Tried,
    tries: u8,
    was_throttled: bool,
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

fn promise(tried: &Tried) -> Option<(u16, String)> {
    let response = tried.as_ref().ok()?;
    Some((
        response.status,
        response.headers.get("retry-after")?.to_owned(),
    ))
}

impl Live {
    /// Sends a request, and again while it fails. The second value is `None` if the first try was answered.
    pub(super) async fn insist(&self, request: &Request) -> (Tried, Option<Retry>) {
        let is_home = self.is_on_the_way_home(request);
        let mut series = self.series(request, 0).await;
        let mut control = None;
        if self.is_failure(request, &series.last) {
            control = Some(if is_home {
                self.note_loss_of_home(&series.last)
            } else {
                self.control_for(request, &mut series).await
            });
        }
        if !self.is_failure(request, &series.last) {
            control = None;
            let is_the_end = |response: &Response| response.redirect(&request.key.url).is_none();
            if is_home && series.last.as_ref().is_ok_and(is_the_end) {
                self.controls.home.replace(Some(request.clone()));
            }
        }
        if series.last.as_ref().is_ok_and(is_throttling) {
            self.brake(request).on_lasting();
            self.controls
                .empty_promises
                .borrow_mut()
                .extend(promise(&series.last));
        }
        if let Ok(response) = &mut series.last {
            response.retried = series.was_throttled && series.tries > 1;
        }
        let is_eventful = series.tries > 1 || control.is_some() || is_our_limit(&series.last);
        let tries = series.tries;
        (series.last, is_eventful.then_some(Retry { tries, control }))
    }

    /// A recording asks for nothing else until home's redirects have ended.
    fn is_on_the_way_home(&self, request: &Request) -> bool {
        request.key.agent == Agent::Browser
            && self.controls.home.borrow().is_none()
            && self.controls.without_home.get().is_none()
    }

    fn note_loss_of_home(&self, home: &Tried) -> Control {
        let control = match home {
            Ok(response) if !matches!(response.status, 429 | 430) => Control::Outage,
            _ => Control::Failed,
        };
        self.controls.without_home.set(Some(control));
        control
    }

    /// Whether another try might go better.
    fn is_failure(&self, request: &Request, tried: &Tried) -> bool {
        use FailureKind::{Closed, Dns, Reset, Timeout, Tls};
        let home = self.controls.home.borrow();
        // Many a sound site has nothing on the scheme that it doesn't use.
        let is_other_scheme = home.as_ref().is_some_and(|home| {
            let (home, url) = (&home.key.url, &request.key.url);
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

    /// Tries until one is answered, or no more are allowed. `rank` lets a control overtake the queue.
    async fn series(&self, request: &Request, rank: u8) -> Series {
        let mut series = Series {
            last: self.try_once(request, rank).await,
            tries: 1,
            was_throttled: false,
        };
        let (mut timeouts, mut has_waited_long) = (0, false);
        while self.is_failure(request, &series.last) && series.tries <= self.settings.retries {
            timeouts += u8::from(is_timeout(&series.last));
            let pause = self.pause_after(&series);
            let is_long = pause > LONG_PAUSE;
            if timeouts > 1 || (is_long && has_waited_long) || !self.pace.has_time_for(pause) {
                break;
            }
            has_waited_long |= is_long;
            tokio::time::sleep(pause).await;
            if !self.try_again(request, &mut series, rank).await {
                break;
            }
        }
        series
    }

    /// Returns false if the recording's time ran out, which leaves the last real answer in place.
    async fn try_again(&self, request: &Request, series: &mut Series, rank: u8) -> bool {
        let tried = self.try_once(request, rank.max(series.tries)).await;
        if is_our_limit(&tried) {
            return false;
        }
        let was_throttled = series.last.as_ref().is_ok_and(is_throttling);
        if was_throttled && !self.is_failure(request, &tried) {
            self.brake(request).on_recovered();
        }
        series.was_throttled |= was_throttled;
        series.tries = series.tries.saturating_add(1);
        series.last = tried;
        true
    }

    fn pause_after(&self, series: &Series) -> Duration {
        let own = (FIRST_PAUSE * (1 << (series.tries - 1).min(8))).min(MAX_PAUSE);
        let is_empty = promise(&series.last)
            .is_some_and(|promise| self.controls.empty_promises.borrow().contains(&promise));
        let asked = series
            .last
            .as_ref()
            .ok()
            .and_then(|response| response.retry_after(Timestamp::now()));
        asked.filter(|_| !is_empty).unwrap_or_default().max(own)
    }

    async fn control_for(&self, request: &Request, series: &mut Series) -> Control {
        if let Some(control) = self.controls.without_home.get() {
            return control;
        }
        // If home had to recover too, the request failed while all did, and has earned one more try.
        for _ in 0..2 {
            let failed_at = Instant::now();
            let Some(run) = self
                .control_since(failed_at)
                .await
                .filter(|run| run.is_answered)
            else {
                return Control::Failed;
            };
            if run.troubled_until.is_none_or(|until| until < failed_at) {
                break;
            }
            if !self.try_again(request, series, 0).await {
                return Control::Failed;
            }
            if !self.is_failure(request, &series.last) {
                break;
            }
        }
        Control::Answered
    }

    /// A control that started after `failed_at`. Requests that failed together share one.
    async fn control_since(&self, failed_at: Instant) -> Option<ControlRun> {
        let home = self.controls.home.borrow().clone()?;
        let mut latest = self.controls.latest.lock().await;
        if latest.is_none_or(|run| run.started < failed_at) {
            let started = Instant::now();
            let series = self.series(&home, u8::MAX).await;
            let is_answered = series.last.is_ok() && !self.is_failure(&home, &series.last);
            let earlier_trouble = latest.and_then(|run| run.troubled_until);
            *latest = Some(ControlRun {
                started,
                is_answered,
                troubled_until: (series.tries > 1).then(Instant::now).or(earlier_trouble),
            });
        }
        *latest
    }
}
