//! How many requests may be in flight, how often one may start, and until when.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::Settings;
use super::attempt::{Attempt, MAX_IN_FLIGHT, Received};
use crate::cassette::Failure;

const MAX_BACKOFF_SECS: u64 = 5;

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

    /// Sends in its turn, and once more after a pause if the site throttles it.
    pub async fn send(
        &self,
        attempt: &mut Attempt,
        build: impl Fn() -> reqwest::RequestBuilder,
    ) -> Result<Received, Failure> {
        let first = self.in_turn(attempt, build()).await?;
        if !first.head.is_throttled() {
            return Ok(first);
        }
        let asked = first
            .head
            .headers
            .get("retry-after")
            .and_then(|seconds| seconds.trim().parse().ok());
        drop(first);
        tokio::time::sleep(Duration::from_secs(
            asked.unwrap_or(1).min(MAX_BACKOFF_SECS),
        ))
        .await;
        let mut second = self.in_turn(attempt, build()).await?;
        second.head.retried = true;
        Ok(second)
    }

    async fn in_turn(
        &self,
        attempt: &mut Attempt,
        request: reqwest::RequestBuilder,
    ) -> Result<Received, Failure> {
        let _turn = self.turns.acquire().await;
        if !self.interval.is_zero() {
            tokio::time::sleep_until(self.take_start()).await;
        }
        attempt.run(request, &self.room).await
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
