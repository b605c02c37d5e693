//! How many requests may be in flight, how often one may start, and until when.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::Settings;
use super::attempt::{Attempt, MAX_IN_FLIGHT, Received};
use super::brake::{Brake, is_throttling};
use crate::cassette::{Agent, Failure, FailureKind};
use crate::transport::Allowance;

/// What a try needs, at least, after its pause.
const TIME_FOR_A_TRY: Duration = Duration::from_secs(1);

pub(super) struct Pace {
    turns: Semaphore,
    /// One permit for each byte that may be in flight.
    room: Arc<Semaphore>,
    started: Instant,
    schedule: Mutex<Schedule>,
}

/// A crawl changes these as it goes.
struct Schedule {
    interval: Duration,
    next_start: Instant,
    time_limit: Duration,
    /// The pauses that hosts asked for. They don't count towards the limit, until they are as long as it is.
    paused: Duration,
}

impl Schedule {
    fn time_allowed(&self) -> Duration {
        self.time_limit + self.paused.min(self.time_limit)
    }
}

impl Pace {
    pub fn new(settings: &Settings) -> Self {
        let interval = settings.rate.map_or(0.0, |rate| {
            (1.0 / rate).min(settings.time_limit.as_secs_f64())
        });
        Self {
            turns: Semaphore::new(settings.concurrency),
            room: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
            started: Instant::now(),
            schedule: Mutex::new(Schedule {
                interval: Duration::from_secs_f64(interval),
                next_start: Instant::now(),
                time_limit: settings.time_limit,
                paused: Duration::ZERO,
            }),
        }
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        self.schedule.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn allow(&self, allowance: Allowance) {
        let schedule = &mut *self.schedule();
        if allowance.delay > schedule.interval {
            schedule.interval = allowance.delay;
            schedule.next_start = Instant::now() + allowance.delay;
        }
        schedule.time_limit += allowance.time(schedule.interval);
    }

    /// Gives up on `work` when the recording's time is over.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let mut work = std::pin::pin!(work);
        loop {
            let allowed = self.schedule().time_allowed();
            match tokio::time::timeout_at(self.started + allowed, &mut work).await {
                Ok(done) => return done,
                Err(_) if self.schedule().time_allowed() > allowed => {}
                Err(_) => return Err(Failure::limit(format_args!("{} s", allowed.as_secs()))),
            }
        }
    }

    pub fn has_time_for(&self, pause: Duration) -> bool {
        self.started.elapsed() + pause + TIME_FOR_A_TRY < self.schedule().time_allowed()
    }

    /// Sends in its turn, and tells the host's brake how that went.
    pub async fn send(
        &self,
        attempt: &mut Attempt,
        request: reqwest::RequestBuilder,
        brake: &Brake,
        agent: &Agent,
        earlier_tries: u8,
    ) -> Result<Received, Failure> {
        let _turn = loop {
            let turn = brake.wait(earlier_tries, self.turns.acquire()).await;
            if brake.is_closed() {
                return Err(Failure {
                    kind: FailureKind::Limit,
                    detail: "not fetched: the site asked to be left alone".to_owned(),
                });
            }
            if let Some(start) = self.take_start() {
                tokio::time::sleep_until(start).await;
            }
            // Another answer may have asked for a pause meanwhile.
            if brake.pause_left().is_zero() {
                break turn;
            }
        };
        let started = Instant::now();
        let received = attempt.run(request, &self.room).await?;
        let asked = brake.pause_asked(agent, &received.head);
        if let Some(pause) = asked.filter(|pause| self.has_time_for(*pause)) {
            self.schedule().paused += pause.saturating_sub(brake.pause_left());
            brake.pause_for(pause);
        }
        if is_throttling(&received.head) {
            brake.on_throttled(started);
        } else {
            brake.on_answered();
        }
        Ok(received)
    }

    /// `None` when requests need no spacing.
    fn take_start(&self) -> Option<Instant> {
        let schedule = &mut *self.schedule();
        let start = Instant::now().max(schedule.next_start);
        schedule.next_start = start + schedule.interval;
        (!schedule.interval.is_zero()).then_some(start)
    }
}
