//! Running the probe over a transport, and making a cassette of what it got.

use jiff::Timestamp;
use url::Url;

use super::inherit::sample_of;
use super::ucp::hide_ids;
use super::{DEFAULT_RETRIES, DEFAULT_TIMEOUT, Recorder};
use crate::cassette::{Cassette, Failure, FailureKind, Meta, Options};
use crate::error::{Error, ErrorKind, Result};
use crate::probe;
use crate::site::{End, Handover, Parsed, Scope};
use crate::transport::Transport;
use crate::transport::tape::Tape;

impl Recorder {
    /// `place` says where the recording is made. The other options are the recorder's own.
    pub(crate) async fn capture(
        &self,
        source: &dyn Transport,
        mut place: Options,
    ) -> Result<Cassette> {
        let agent = self.ucp_agent(&place)?;
        place.ucp = agent.as_ref().map(|agent| agent.options.clone());
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let plan = self.crawl_plan(&place)?;
        let mut meta = Meta {
            label: self.options.label.clone(),
            ..Meta::new(self.stored_options(place, &plan.handover), now)
        };
        let on_progress = |answered, made| {
            self.on_progress
                .iter()
                .for_each(|report| report(answered, made))
        };

        let tape = Tape::new(source, &on_progress)
            .of_preview(meta.options.preview.as_ref())
            .after(self.like.as_ref());
        let parsed = Parsed::default();
        if let End::Failed(key, failure) = probe::home(&tape, &meta.options, &parsed).await.end {
            return Err(self.unreachable(&meta.options, &key.url, &failure));
        }
        let site = probe::run(&tape, &meta, &parsed).await;
        let scope = site.scope.clone();
        probe::empty_cart::record(&tape, &scope, &tape.exchanges()).await;
        let handover = plan.handover.clone();
        let crawl = probe::crawl::discover(&tape, &site, &parsed, &meta.options, plan).await;
        // Redacting needs the memory that the parsed pages hold, beyond the handover's room.
        drop(site);
        parsed.hand_over(&handover);
        meta.crawl = Some(crawl.into());
        if self.options.assets {
            probe::assets::record(&tape, &scope, &tape.exchanges()).await;
        }
        let cassette = hide_ids(tape.into_cassette(meta.clone()));
        let cassette = self.secrets.clone().redact(cassette);
        handover.deliver_to(&cassette);
        Ok(cassette)
    }

    fn stored_options(&self, place: Options, handover: &Handover) -> Options {
        let scope = Scope::new(&place);
        let mut given = self.options.clone();
        // A path stays one, so that `--like` can use it on another host. Its fragment is never sent, and may hold a token.
        for (_, text) in given.urls() {
            *text = match scope.resolve(&scope.home, text) {
                Some(url) if text.starts_with("//") || Url::parse(text).is_ok() => url.into(),
                _ => text.split('#').next().unwrap_or_default().to_owned(),
            };
        }
        let timeout = self.request_timeout();
        Options {
            redactions: given.redact.len(),
            header_names: (given.headers().map(|(name, _)| name.to_ascii_lowercase())).collect(),
            journey: given.journey,
            assets: given.assets,
            products: given.product,
            feed: given.feed,
            cart: given.cart,
            checkout: given.checkout,
            allow_hosts: self.allowed_hosts(),
            timeout_ms: (timeout != DEFAULT_TIMEOUT)
                .then(|| (timeout.as_secs_f64() * 1000.0).round() as u64),
            retries: Some(given.retries.unwrap_or(DEFAULT_RETRIES)),
            like: self.like.as_ref().map(|like| sample_of(like, handover)),
            ..place
        }
    }

    fn unreachable(&self, options: &Options, url: &Url, failure: &Failure) -> Error {
        let asked = options
            .preview
            .as_ref()
            .filter(|_| url.origin() == options.url.origin())
            .unwrap_or(url);
        let next = match failure.kind {
            FailureKind::OutOfScope | FailureKind::Limit => "",
            FailureKind::Timeout => {
                "; check that the site is up, or give it longer with `sitetape record --timeout`"
            }
            FailureKind::UnsupportedTls => {
                "; so every check is inconclusive: record an address that has other TLS or none, such as a preview's with --as"
            }
            FailureKind::Tls => "; mend the certificate, or record the http:// address",
            _ => "; check the address, and that the site is up",
        };
        let message = format!(
            "cannot reach {}: {failure}{next}",
            &asked[..url::Position::AfterPath]
        );
        let scrubber = self.secrets.scrubber();
        Error::new(ErrorKind::Unreachable, scrubber.text(&message)).caused_by(Failure {
            kind: failure.kind,
            detail: scrubber.text(&failure.detail),
        })
    }
}
