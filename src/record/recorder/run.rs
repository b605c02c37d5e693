//! Carrying a recording out: from the target to a transport, and from the probe to a cassette.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use url::Url;

use super::ucp::hide_ids;
use super::{DEFAULT_RETRIES, DEFAULT_TIMEOUT, Recorder, parse_url};
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::secrets::{PathRule, has_secret};
use crate::cassette::{Cassette, Environment, Failure, FailureKind, Meta, Options, Sample};
use crate::error::{Error, ErrorKind, Result};
use crate::site::{End, Parsed, Scope};
use crate::transport::Transport;
use crate::transport::folder::Folder;
use crate::transport::live::Live;
use crate::transport::tape::Tape;
use crate::{probe, score};

impl Recorder {
    /// Takes from the `like` cassette each option that was not given.
    pub(super) fn inherit(mut self) -> Self {
        if let Some(options) = self.like.as_ref().map(|baseline| &baseline.meta.options) {
            let had_public_name = options.preview.is_some()
                || (options.environment == Environment::Folder
                    && options.url.as_str() != "http://localhost/");
            self.public_url = self
                .public_url
                .or(had_public_name.then(|| options.url.to_string()));
            self.assets |= options.assets;
            self.journey |= options.journey && self.folder.is_none();
            if let Some(ucp) = options.ucp.as_ref().filter(|_| self.folder.is_none()) {
                self.ucp = true;
                let inherited = ucp.agent_profile.as_ref().map(Url::to_string);
                self.agent_profile = self.agent_profile.or(inherited);
            }
            self.feed = self.feed.or(options.feed.clone());
            self.cart = self.cart.or(options.cart.clone());
            self.checkout = self.checkout.or(options.checkout.clone());
            self.retries = self.retries.or(options.retries);
            self.timeout = self
                .timeout
                .or(options.timeout_ms.map(Duration::from_millis));
            self.allow_hosts.extend(
                options
                    .allow_hosts
                    .iter()
                    .filter(|host| !self.allow_hosts.contains(host))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            if self.products.is_empty() {
                self.products.clone_from(&options.products);
            }
        }
        self
    }

    /// Fails if an option came from a cassette that keeps only a placeholder for its secret.
    fn refuse_placeholders(&self) -> Result<()> {
        let products = self.products.iter().map(|url| ("--product", url));
        let feed = self.feed.iter().map(|url| ("--feed", url));
        let profile = self
            .agent_profile
            .iter()
            .map(|url| ("--agent-profile", url));
        let mut given = products
            .chain(feed)
            .chain(profile)
            .chain([("the address", &self.target)]);
        match given.find(|(_, url)| self.like.is_some() && url.contains(PLACEHOLDER)) {
            Some((option, url)) => Err(Error::invalid(format!(
                "{option} was {url} in the earlier recording, and a cassette keeps no secrets; \
                 give {option} again, with its secret"
            ))),
            None => Ok(()),
        }
    }

    pub(super) async fn run(mut self) -> Result<Cassette> {
        self.refuse_placeholders()?;
        let public = self
            .public_url
            .as_deref()
            .map(|url| parse_url(url, "https"))
            .transpose();
        let public = public.map_err(|error| error.about("--as"))?;
        if let Some(root) = self.folder.take() {
            return self.capture_folder(&root, public).await;
        }
        let mut target = self.target_url()?;
        self.take_credentials(&mut target);
        match self.capture_live(target.clone(), public.clone()).await {
            Err(error) if self.may_try_plain_http(&target, &error) => {
                let _ = target.set_scheme("http");
                self.capture_live(target, public).await.map_err(|_| error)
            }
            recorded => recorded,
        }
    }

    /// A bare host may have no HTTPS, and a site whose TLS we lack can still be judged on all else. Credentials never
    /// follow it down.
    fn may_try_plain_http(&self, target: &Url, error: &Error) -> bool {
        let has_credentials = !self.headers.is_empty() || has_secret(target);
        let is_bare_host = !self.target.contains("://");
        let failure =
            std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<Failure>());
        let is_our_limit =
            failure.is_some_and(|failure| failure.kind == FailureKind::UnsupportedTls);
        // A port speaks one protocol, and a preview or a baseline fixes the scheme that is judged.
        let has_plain_side =
            target.port().is_none() && self.public_url.is_none() && self.like.is_none();
        error.kind() == ErrorKind::Unreachable
            && target.scheme() == "https"
            && !has_credentials
            && (is_bare_host || (is_our_limit && has_plain_side))
    }

    pub(crate) fn target_url(&self) -> Result<Url> {
        let scheme = if is_local_name(&self.target) {
            "http"
        } else {
            "https"
        };
        parse_url(&self.target, scheme)
    }

    /// Moves a URL's user and password to a header, and notes every secret among the options.
    pub(super) fn take_credentials(&mut self, target: &mut Url) {
        if !target.username().is_empty() || target.password().is_some() {
            let pair = format!(
                "{}:{}",
                target.username(),
                target.password().unwrap_or_default()
            );
            let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
            self.headers.push((
                "authorization".to_owned(),
                format!("Basic {}", STANDARD.encode(pair)),
            ));
            let _ = (target.set_username(""), target.set_password(None));
        }
        self.headers
            .iter()
            .for_each(|(name, value)| self.secrets.add_header(name, value));
        let given = self
            .products
            .iter()
            .chain(&self.feed)
            .chain(&self.named_pages)
            .chain(&self.cart)
            .chain(&self.checkout)
            .chain(&self.agent_profile);
        let mut urls = vec![target.clone()];
        for text in given {
            match target.join(text) {
                Ok(url) => urls.push(url),
                // With a typing mistake in it, there is no telling which part is secret.
                Err(_) => self.secrets.add_text(text),
            }
        }
        for url in urls {
            self.secrets.add_query(&url);
            self.secrets.add_path(&url, PathRule::AfterItsLabel);
        }
        let public = self
            .public_url
            .iter()
            .filter_map(|url| parse_url(url, "https").ok());
        let feed = self.feed.iter().filter_map(|url| target.join(url).ok());
        for url in public.chain(feed).chain([target.clone()]) {
            self.secrets.add_path(&url, PathRule::AnyKey);
        }
    }

    async fn capture_folder(mut self, root: &Path, public: Option<Url>) -> Result<Cassette> {
        if self.journey {
            return Err(Error::invalid(
                "a folder can't take an order; serve it and record its URL, or leave out --journey",
            ));
        }
        let mut url = public.map_or_else(|| parse_url("localhost", "http"), Ok)?;
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        let _ = (url.set_username(""), url.set_password(None));
        self.take_credentials(&mut url);
        self.capture(
            &Folder::open(root, url.clone())?,
            Options {
                folder: Some(crate::cassette::built_files::from_working_directory(root)),
                ..Options::new(url, Environment::Folder)
            },
        )
        .await
    }

    async fn capture_live(&self, target: Url, public: Option<Url>) -> Result<Cassette> {
        let mut url = target.clone();
        if let Some(public) = &public {
            let _ = (
                url.set_scheme(public.scheme()),
                url.set_host(public.host_str()),
                url.set_port(public.port()),
            );
            if target.path() == "/" {
                url.set_path(public.path());
            }
        }
        let live = Live::connect(self.settings(target.clone(), public.clone())?).await?;
        let is_preview = target.scheme() == "http"
            && (live.is_local()
                || public
                    .as_ref()
                    .is_some_and(|public| public.scheme() == "https"));
        let options = Options {
            preview: public.and(Some(target)),
            ..Options::new(
                url,
                if is_preview {
                    Environment::Local
                } else {
                    Environment::Deployed
                },
            )
        };
        self.capture(&live, options).await
    }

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
            label: self.label.clone(),
            ..Meta::new(self.stored_options(place), now)
        };
        let on_progress = |answered, made| {
            self.on_progress
                .iter()
                .for_each(|report| report(answered, made))
        };
        let tape = Tape::new(source, &on_progress).of_preview(meta.options.preview.as_ref());
        let parsed = Parsed::default();
        if let End::Failed(key, failure) = probe::home(&tape, &meta.options, &parsed).await.end {
            return Err(self.unreachable(&meta.options, &key.url, &failure));
        }
        let site = probe::run(&tape, &meta, &parsed).await;
        let scope = site.scope.clone();
        probe::empty_cart::record(&tape, &scope, &tape.exchanges()).await;
        let crawl = probe::crawl::discover(&tape, &site, &meta.options, plan).await;
        // Redacting needs the memory that the parsed pages hold.
        drop((site, parsed));
        meta.crawl = Some(crawl);
        if self.assets {
            probe::assets::record(&tape, &scope, &tape.exchanges()).await;
        }
        let cassette = self
            .secrets
            .clone()
            .redact(tape.into_cassette(meta.clone()));
        Ok(hide_ids(cassette))
    }

    fn stored_options(&self, place: Options) -> Options {
        let scope = Scope::new(&place);
        // A path stays one, so that `--like` can use it on another host. Its fragment is never sent, and may hold a token.
        let without_credentials = |given: &String| match scope.resolve(&scope.home, given) {
            Some(url) if given.starts_with("//") || Url::parse(given).is_ok() => url.into(),
            _ => given.split('#').next().unwrap_or_default().to_owned(),
        };
        Options {
            journey: self.journey,
            assets: self.assets,
            products: self.products.iter().map(without_credentials).collect(),
            feed: self.feed.as_ref().map(without_credentials),
            cart: self.cart.as_ref().map(without_credentials),
            checkout: self.checkout.as_ref().map(without_credentials),
            allow_hosts: self.allow_hosts.clone(),
            header_names: self
                .headers
                .iter()
                .map(|(name, _)| name.to_ascii_lowercase())
                .collect(),
            timeout_ms: self
                .timeout
                .filter(|timeout| *timeout != DEFAULT_TIMEOUT)
                .map(|timeout| timeout.as_millis() as u64),
            retries: Some(self.retries.unwrap_or(DEFAULT_RETRIES)),
            like: self.like.as_ref().map(sample_of),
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

/// The pages that a recording sampled, but for those whose address held a secret.
fn sample_of(baseline: &Cassette) -> Sample {
    let mut sample = score::replay(baseline, &Parsed::default()).sample();
    for paths in [&mut sample.inner, &mut sample.products] {
        paths.retain(|path| !path.contains(PLACEHOLDER));
    }
    sample
}

/// `localhost:3000` and an IP address mean plain HTTP, as they do in a browser.
fn is_local_name(bare: &str) -> bool {
    parse_url(bare, "http").is_ok_and(|url| {
        url.domain()
            .is_none_or(|domain| domain.rsplit('.').next() == Some("localhost"))
    })
}
