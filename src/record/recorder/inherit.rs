//! `--like`: taking an earlier recording's options.

use url::Url;

use super::Recorder;
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{Cassette, Environment, Options, Sample};
use crate::error::{Error, Result};
use crate::record::options::RecordOptions;
use crate::record::options::syntax::merged;
use crate::score;
use crate::site::{Handover, Parsed};

impl Recorder {
    /// Takes from the `like` cassette each option that was not given.
    pub(super) fn inherit(mut self) -> Result<Self> {
        let Some(stored) = self.like.as_ref().map(|baseline| &baseline.meta.options) else {
            return Ok(self);
        };
        self.require_redactions_of(stored)?;
        let had_public_name = stored.preview.is_some()
            || (stored.environment == Environment::Folder
                && stored.url.as_str() != "http://localhost/");
        let can_shop = self.folder.is_none();
        let ucp = stored.ucp.as_ref().filter(|_| can_shop);
        let mut earlier = RecordOptions {
            public_url: had_public_name.then(|| stored.url.to_string()),
            assets: stored.assets,
            journey: stored.journey && can_shop,
            ucp: ucp.is_some(),
            agent_profile: ucp.and_then(|ucp| ucp.agent_profile.as_ref().map(Url::to_string)),
            feed: stored.feed.clone(),
            cart: stored.cart.clone(),
            checkout: stored.checkout.clone(),
            retries: stored.retries,
            timeout: stored.timeout_ms.map(|millis| millis as f64 / 1000.0),
            allow_host: stored.allow_hosts.clone(),
            ..RecordOptions::default()
        };
        (earlier.allow_host).retain(|host| !self.options.allow_host.contains(host));
        if self.options.product.is_empty() {
            earlier.product.clone_from(&stored.products);
        }
        self.options = merged(&earlier, &self.options)?;
        Ok(self)
    }

    /// Without them, the new answers would hold the very text that the cassette was kept clear of.
    pub(super) fn require_redactions_of(&self, earlier: &Options) -> Result<()> {
        if earlier.redactions > 0 && self.options.redact.is_empty() {
            return Err(Error::invalid(
                "the cassette was recorded with --redact, whose text is never stored; give --redact again",
            ));
        }
        Ok(())
    }

    /// Fails if an address to ask came from a cassette that keeps only a placeholder for its secret.
    pub(super) fn refuse_placeholders(&mut self) -> Result<()> {
        let asked = self.options.urls().filter(|(flag, _)| *flag != "--as");
        let mut given = asked.chain([("the address", &mut self.target)]);
        match given.find(|(_, url)| self.like.is_some() && url.contains(PLACEHOLDER)) {
            Some((option, url)) => Err(Error::invalid(format!(
                "{option} was {url} in the earlier recording, and a cassette keeps no secrets; \
                 give {option} again, with its secret"
            ))),
            None => Ok(()),
        }
    }
}

/// The pages that a recording sampled, but for those whose address held a secret.
pub(super) fn sample_of(baseline: &Cassette, handover: &Handover) -> Sample {
    let parsed = Parsed::default();
    let mut sample = score::replay(baseline, &parsed).sample();
    // The new recording shares the bodies that are the same, and asks for these first.
    parsed.hand_over(handover);
    handover.deliver_to(baseline);
    for paths in [&mut sample.inner, &mut sample.products] {
        paths.retain(|path| !path.contains(PLACEHOLDER));
    }
    sample
}
