//! Asking a model for its verdict on each journey. Scoring never does: it reads the stored verdicts.

mod completion;
mod prompt;

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use url::{Position, Url};

use self::completion::ModelVerdict;
use crate::cassette::Cassette;
use crate::cassette::redact::PLACEHOLDER;
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{shorten, squeeze};
use crate::report::{JourneyReport, ReadinessReport, VerdictReport};
use crate::score::Judged;
use crate::transport::chat::{self, ChatFailure};
use crate::transport::run_online;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_REASON: usize = 600;
/// A shorter key is a stand-in such as `x` or `none`, and scrubbing it would garble the reason.
const MIN_SECRET_KEY: usize = 6;

/// A model behind an OpenAI-compatible chat endpoint, which judges each persona's journey.
///
/// ```no_run
/// let judge = sitetape::ModelJudge::new("http://127.0.0.1:8080/v1", "qwen3-8b");
/// for given in judge.judge_file("cassettes/shop.cassette")? {
///     println!("{}: {}", given.persona, given.verdict);
/// }
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ModelJudge {
    base_url: String,
    model: String,
    key: Option<String>,
    timeout: Duration,
}

impl ModelJudge {
    /// `base_url` includes `/v1`. Mistakes in either argument are reported when it judges.
    pub fn new(base_url: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            base_url: base_url.into(),
            model: model.into(),
            key: None,
            timeout: DEFAULT_TIMEOUT,
        }
    }

    /// The API key, which is sent as a bearer token and is never stored or shown.
    pub fn key(self, key: impl Into<String>) -> Self {
        let key = key.into().trim().to_owned();
        Self {
            key: (!key.is_empty()).then_some(key),
            ..self
        }
    }

    /// How long one verdict may take. The default is 120 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Asks for a verdict on each journey, stores them in the cassette, and returns them. If any of them fails, none
    /// is stored. It blocks this thread.
    pub fn judge(&self, cassette: &mut Cassette) -> Result<Vec<VerdictReport>> {
        let verdicts = self.ask_all(cassette)?;
        store(cassette, &verdicts)?;
        Ok(verdicts)
    }

    /// The same for a file. It is locked only while the verdicts are saved, as by [`Cassette::update`].
    pub fn judge_file(&self, path: impl AsRef<Path>) -> Result<Vec<VerdictReport>> {
        let path = path.as_ref();
        let judged = Cassette::open(path)?;
        let verdicts = self.ask_all(&judged)?;
        Cassette::update(path, |current| {
            if !current.is_same_recording(&judged) {
                return Err(Error::invalid(
                    "it was recorded again while the model was judging it; judge it again",
                )
                .about(path.display()));
            }
            store(current, &verdicts)
        })?;
        Ok(verdicts)
    }

    fn ask_all(&self, cassette: &Cassette) -> Result<Vec<VerdictReport>> {
        let url = self.endpoint()?;
        cassette.needs_journey()?;
        let readiness = Judged::replay(cassette).readiness();
        // A verdict can only lower scored steps, so without any there is nothing to ask.
        let has_scored_step = |journey: &&JourneyReport| {
            let mut checks = readiness.checks.iter();
            checks.any(|check| check.persona == journey.persona && check.score.is_some())
        };
        let journeys: Vec<_> = readiness.journeys.iter().filter(has_scored_step).collect();
        if journeys.is_empty() {
            return Err(Error::new(
                ErrorKind::NothingToScore,
                "no journey has a scored step, so there is nothing to judge; `sitetape score -v` says why",
            ));
        }
        run_online(async || {
            let mut verdicts = Vec::new();
            for journey in journeys {
                let given = self.ask(&url, journey, &readiness).await?;
                verdicts.push(VerdictReport {
                    persona: journey.persona,
                    verdict: given.verdict,
                    reason: Some(self.quotable(&given.reason, MAX_REASON)),
                    model: Some(self.model.clone()),
                });
            }
            Ok(verdicts)
        })
    }

    /// The errors leave the URL and the key out, since either may be a secret.
    fn endpoint(&self) -> Result<Url> {
        let is_bad_key = |key: &String| !key.bytes().all(|byte| byte.is_ascii_graphic());
        if self.key.as_ref().is_some_and(is_bad_key) {
            return Err(Error::invalid(
                "the key has a space or a character beyond ASCII; check SITETAPE_MODEL_KEY",
            ));
        }
        if self.model.trim().is_empty() {
            return Err(Error::invalid("--model is empty; name the model to ask"));
        }
        if self.timeout.is_zero() || self.timeout > Duration::from_secs(3600) {
            return Err(Error::invalid(
                "--timeout must be above 0 and at most 3600 seconds",
            ));
        }
        let parsed = Url::parse(self.base_url.trim()).ok();
        let mut url = parsed
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::invalid("--base-url is not a URL; write it as http://127.0.0.1:8080/v1")
            })?;
        let base = url.path().trim_end_matches('/');
        let path = format!(
            "{}/chat/completions",
            base.trim_end_matches("/chat/completions")
        );
        url.set_path(&path);
        Ok(url)
    }

    async fn ask(
        &self,
        url: &Url,
        journey: &JourneyReport,
        readiness: &ReadinessReport,
    ) -> Result<ModelVerdict> {
        let failed = |kind, why: String| {
            let place = &url[Position::BeforeHost..Position::AfterPath];
            let persona = journey.persona;
            let message =
                format!("no verdict for the {persona} from {place}, so none is stored: {why}");
            Error::new(kind, message)
        };
        let post = async |request: &Value| {
            chat::post(url, self.key.as_deref(), &request.to_string(), self.timeout)
                .await
                .map_err(|failure| failed(ErrorKind::Unreachable, self.describe(&failure)))
        };
        let plain = prompt::request(&self.model, journey, readiness);
        let mut answer = post(&prompt::with_schema(plain.clone())).await?;
        // Servers that lack `response_format` refuse it in many ways, and the instructions ask for the same JSON.
        if matches!(answer.status, 400 | 415 | 422 | 500 | 501) {
            answer = post(&plain).await?;
        }
        completion::read(answer.status, &answer.body).map_err(|no| {
            let quote = no.quote.map_or(String::new(), |quote| {
                format!(" ({:?})", self.quotable(&quote, 200))
            });
            failed(
                ErrorKind::NoVerdict,
                format!("{}{quote}; {}", no.cause, no.next_step),
            )
        })
    }

    fn describe(&self, failure: &ChatFailure) -> String {
        match failure {
            ChatFailure::Timeout => format!(
                "it timed out after {} s; raise --timeout",
                self.timeout.as_secs_f64()
            ),
            ChatFailure::TooLarge => "the answer is far too long; check --base-url".to_owned(),
            ChatFailure::Connection(cause) => {
                format!("{cause}; check --base-url, and that the server is up")
            }
        }
    }

    /// The server's text on one line, without the key. It is scrubbed before it is cut, so that no part is left.
    fn quotable(&self, text: &str, limit: usize) -> String {
        let key = self
            .key
            .as_deref()
            .filter(|key| key.len() >= MIN_SECRET_KEY);
        let text = key.map_or_else(|| text.to_owned(), |key| text.replace(key, PLACEHOLDER));
        shorten(&squeeze(&text), limit)
    }
}

fn store(cassette: &mut Cassette, verdicts: &[VerdictReport]) -> Result<()> {
    verdicts.iter().try_for_each(|given| {
        let reason = given.reason.as_deref();
        let model = given.model.as_deref();
        cassette.set_verdict(given.persona, given.verdict, reason, model)
    })
}
