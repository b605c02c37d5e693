//! Slowing down for one host whose limiter turns requests away.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::cassette::Response;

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
            }),
        }
    }
}

impl Brake {
    fn state(&self) -> MutexGuard<'_, BrakeState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for this request's place, then for `turn`, then for the gap. Each earlier try doubles its gap, so that
    /// a last try doesn't fall to a limiter by chance.
    pub async fn wait<T>(&self, earlier_tries: u8, turn: impl Future<Output = T>) -> T {
        let lane = usize::from(earlier_tries).min(LANES - 1);
        let mut held = Vec::new();
        for lane in &self.lanes[lane..] {
            held.push(lane.lock().await);
        }
        let turn = turn.await;
        let start = {
            let state = self.state();
            state.last_start + (state.gap * (1 << lane)).min(state.ceiling)
        };
        if start > Instant::now() {
            tokio::time::sleep_until(start).await;
        }
        self.state().last_start = Instant::now();
        turn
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

    /// A refusal outlasted every try, so no slower pace would cure it.
    pub fn on_lasting(&self) {
        let mut state = self.state();
        state.ceiling = state.needed * 2;
        state.gap = state.gap.min(state.needed);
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
        brake.on_lasting();
        assert_eq!(gap_after_refusals(), Duration::ZERO);
        brake.on_recovered();
        assert_eq!(gap_after_refusals(), 4 * FIRST_GAP);
        (0..100).for_each(|_| brake.on_answered());
        assert_eq!(brake.state().gap, Duration::ZERO);
    }
}
