//! From a recorder's target to the transport that answers for it: a folder, or a live site.

use std::path::Path;

use url::Url;

use super::{Recorder, parse_url};
use crate::cassette::built_files::from_working_directory;
use crate::cassette::secrets::has_secret;
use crate::cassette::{Cassette, Environment, Failure, FailureKind, Options};
use crate::error::{Error, ErrorKind, Result};
use crate::transport::folder::Folder;
use crate::transport::live::Live;

impl Recorder {
    pub(super) async fn run(mut self) -> Result<Cassette> {
        self.refuse_placeholders()?;
        let public = self.options.public_url.as_deref();
        let public = (public.map(|url| parse_url(url, "https")).transpose())
            .map_err(|error| error.about("--as"))?;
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
        let has_credentials = !self.options.header.is_empty() || has_secret(target);
        let is_bare_host = !self.target.contains("://");
        let failure =
            std::error::Error::source(error).and_then(|cause| cause.downcast_ref::<Failure>());
        let is_our_limit =
            failure.is_some_and(|failure| failure.kind == FailureKind::UnsupportedTls);
        // A port speaks one protocol, and a preview or a baseline fixes the scheme that is judged.
        let has_plain_side =
            target.port().is_none() && self.options.public_url.is_none() && self.like.is_none();
        error.kind() == ErrorKind::Unreachable
            && target.scheme() == "https"
            && !has_credentials
            && (is_bare_host || (is_our_limit && has_plain_side))
    }

    /// `localhost:3000` and an IP address mean plain HTTP, as they do in a browser.
    pub(crate) fn target_url(&self) -> Result<Url> {
        let plain = parse_url(&self.target, "http")?;
        match plain.domain().and_then(|name| name.rsplit('.').next()) {
            None | Some("localhost") => Ok(plain),
            Some(_) => parse_url(&self.target, "https"),
        }
    }

    async fn capture_folder(mut self, root: &Path, public: Option<Url>) -> Result<Cassette> {
        if self.options.journey {
            return Err(Error::invalid(
                "a folder can't take an order; serve it and record its URL, or leave out --journey",
            ));
        }
        let mut url = public.map_or_else(|| parse_url("localhost", "http"), Ok)?;
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        let _ = (url.set_username(""), url.set_password(None));
        self.take_credentials(&mut url);
        let folder = Folder::open(root, url.clone())?;
        let mut place = Options::new(url, Environment::Folder);
        place.folder = Some(from_working_directory(root));
        self.capture(&folder, place).await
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
        let is_published_securely = public.as_ref().is_some_and(|url| url.scheme() == "https");
        let mut place = Options::new(url, Environment::Deployed);
        if target.scheme() == "http" && (live.is_local() || is_published_securely) {
            place.environment = Environment::Local;
        }
        place.preview = public.and(Some(target));
        self.capture(&live, place).await
    }
}
