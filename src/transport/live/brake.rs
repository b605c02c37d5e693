//! Slowing down or pausing for one host whose limiter turns requests away.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

use crate::cassette::{Agent, Response};

const FIRST_GAP: Duration = Duration::from_millis(20);
/// Until a limiter has shown itself by letting a retry through, refusals may be the site's plain answer.
const FIRST_CEILING: Duration = Duration::from_millis(250);
const MAX_GAP: Duration = Duration::from_secs(2);
/// Each answer shortens the gap a little, so that a stray 503 doesn't slow a long crawl for good.
const EASING: f64 = 0.96;
const LANES: usize = 4;

/// Whether a limiter may have sent it. nginx's answers a plain 503.
pub(super) fn is_throttling(response: &Response) -> bool {
    matches!(response.status, 429 | 430 | 503)
}

/// The gap between the starts of two requests to a host. It is zero until the host throttles one.
pub(super) struct Brake {
    /// A request passes the lanes from its own try on, so later tries overtake the queue of first ones.
    lanes: [tokio::sync::Mutex<()>; LANES],
    state: Mutex<BrakeState>,
}

struct BrakeState {
    gap: Duration,
    ceiling: Duration,
    /// The gap at which a limiter last let a retry through.
    needed: Duration,
    widened_at: Instant,
    last_start: Instant,
    paused_until: Instant,
    /// Its home page kept asking for a pause, or for one that outlasts the recording.
    is_closed: bool,
    /// Refusals that outlasted the pause that they asked for. Nobody waits for one of these again.
    futile: HashSet<Refusal>,
}

#[derive(PartialEq, Eq, Hash)]
struct Refusal {
    status: u16,
    /// `None` for a crawler, since a site that blocks them all may tell each another time.
    retry_after: Option<String>,
}

impl Refusal {
    fn of(agent: &Agent, response: &Response) -> Self {
        let retry_after = response.headers.get("retry-after").map(str::to_owned);
        Self {
            status: response.status,
            retry_after: retry_after.filter(|_| !matches!(agent, Agent::Crawler(_))),
        }
    }
}

impl Default for Brake {
    fn default() -> Self {
        Self {
            lanes: Default::default(),
            state: Mutex::new(BrakeState {
                gap: Duration::ZERO,
                ceiling: FIRST_CEILING,
                needed: Duration::ZERO,
                widened_at: Instant::now(),
                last_start: Instant::now(),
                paused_until: Instant::now(),
                is_closed: false,
                futile: HashSet::new(),
            }),
        }
    }
}

impl Brake {
    fn state(&self) -> MutexGuard<'_, BrakeState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for this request's place, then for `turn`, then for the gap or the pause. Each earlier try doubles its
    /// gap, so that a last try doesn't fall to a limiter by chance.
    pub async fn wait<T>(&self, earlier_tries: u8, turn: impl Future<Output = T>) -> T {
        let lane = usize::from(earlier_tries).min(LANES - 1);
        let mut held = Vec::new();
        for lane in &self.lanes[lane..] {
            held.push(lane.lock().await);
        }
        let turn = turn.await;
        let start = {
            let state = self.state();
            let gap = (state.gap * (1 << lane)).min(state.ceiling);
            state.paused_until.max(state.last_start + gap)
        };
        if start > Instant::now() {
            tokio::time::sleep_until(start).await;
        }
        self.state().last_start = Instant::now();
        turn
    }

    /// The pause that a refusal's `Retry-After` asks for, unless waiting for such a one has proved futile.
    pub fn pause_asked(&self, agent: &Agent, response: &Response) -> Option<Duration> {
        let is_refusal = response.is_throttled() || response.is_server_fault();
        let is_heeded = is_refusal && !self.state().futile.contains(&Refusal::of(agent, response));
        response.retry_after(Timestamp::now()).filter(|_| is_heeded)
    }

    /// How long no request may start.
    pub fn pause_left(&self) -> Duration {
        self.state().paused_until.duration_since(Instant::now())
    }

    pub fn pause_for(&self, pause: Duration) {
        let mut state = self.state();
        state.paused_until = state.paused_until.max(Instant::now() + pause);
    }

    pub fn close(&self) {
        self.state().is_closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.state().is_closed
    }

    /// A request that started then was throttled. Those that were in flight with it count as one.
    pub fn on_throttled(&self, started: Instant) {
        let mut state = self.state();
        if started >= state.widened_at {
            state.gap = (state.gap * 2).max(FIRST_GAP).min(state.ceiling);
            state.widened_at = Instant::now();
        }
    }

    pub fn on_answered(&self) {
        let mut state = self.state();
        state.gap = Some(state.gap.mul_f64(EASING))
            .filter(|gap| *gap >= Duration::from_millis(2))
            .unwrap_or_default();
    }

    /// A throttled request got through on a later try, which shows that slowing down helps.
    pub fn on_recovered(&self) {
        let mut state = self.state();
        state.needed = state.gap.max(FIRST_GAP);
        state.ceiling = state.ceiling.max(state.needed * 4).min(MAX_GAP);
    }

    /// A refusal outlasted every try, so no slower pace and no pause would cure it.
    pub fn on_lasting(&self, agent: &Agent, response: &Response) {
        let mut state = self.state();
        state.futile.insert(Refusal::of(agent, response));
        if is_throttling(response) {
            state.ceiling = state.needed * 2;
            state.gap = state.gap.min(state.needed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slowing_stops_for_a_lasting_refusal_and_returns_for_a_limiter() {
        let brake = Brake::default();
        let gap_after_refusals = || {
            (0..8).for_each(|_| brake.on_throttled(Instant::now()));
            brake.state().gap
        };
        assert_eq!(gap_after_refusals(), FIRST_CEILING);
        brake.on_lasting(&Agent::Browser, &Response::new(429, Default::default(), ""));
        assert_eq!(gap_after_refusals(), Duration::ZERO);
        brake.on_recovered();
        assert_eq!(gap_after_refusals(), 4 * FIRST_GAP);
        (0..100).for_each(|_| brake.on_answered());
        assert_eq!(brake.state().gap, Duration::ZERO);
    }
}
