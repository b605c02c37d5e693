//! How many requests may be in flight, how often one may start, and until when.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::Settings;
use super::attempt::{Attempt, MAX_IN_FLIGHT, Received};
use super::brake::{Brake, is_throttling};
use crate::cassette::Failure;

/// What a try needs, at least, after its pause.
const TIME_FOR_A_TRY: Duration = Duration::from_secs(1);

pub(super) struct Pace {
    turns: Semaphore,
    /// One permit for each byte that may be in flight.
    room: Arc<Semaphore>,
    interval: Duration,
    next_start: Mutex<Instant>,
    started: Instant,
    time_limit: Duration,
}

impl Pace {
    pub fn new(settings: &Settings) -> Self {
        let interval = settings.rate.map_or(0.0, |rate| {
            (1.0 / rate).min(settings.time_limit.as_secs_f64())
        });
        Self {
            turns: Semaphore::new(settings.concurrency),
            room: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
            interval: Duration::from_secs_f64(interval),
            next_start: Mutex::new(Instant::now()),
            started: Instant::now(),
            time_limit: settings.time_limit,
        }
    }

    /// Gives up on `work` when the recording's time is over.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let done = tokio::time::timeout_at(self.started + self.time_limit, work).await;
        done.unwrap_or_else(|_| {
            Err(Failure::limit(format_args!(
                "{} s",
                self.time_limit.as_secs()
            )))
        })
    }

    pub fn has_time_for(&self, pause: Duration) -> bool {
        self.started.elapsed() + pause + TIME_FOR_A_TRY < self.time_limit
    }

    /// Sends in its turn, and tells the host's brake how that went.
    pub async fn send(
        &self,
        attempt: &mut Attempt,
        request: reqwest::RequestBuilder,
        brake: &Brake,
        earlier_tries: u8,
    ) -> Result<Received, Failure> {
        let _turn = brake.wait(earlier_tries, self.turns.acquire()).await;
        if !self.interval.is_zero() {
            tokio::time::sleep_until(self.take_start()).await;
        }
        let started = Instant::now();
        let received = attempt.run(request, &self.room).await?;
        if is_throttling(&received.head) {
            brake.on_throttled(started);
        } else {
            brake.on_answered();
        }
        Ok(received)
    }

    fn take_start(&self) -> Instant {
        let mut next = self
            .next_start
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let start = Instant::now().max(*next);
        *next = start + self.interval;
        start
    }
}
