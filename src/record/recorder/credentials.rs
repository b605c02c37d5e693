//! The secrets among a recorder's options.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::Url;

use super::{Recorder, parse_url};
use crate::cassette::secrets::PathRule;

impl Recorder {
    /// Moves a URL's user and password to a header, and notes every secret among the options.
    pub(super) fn take_credentials(&mut self, target: &mut Url) {
        if !target.username().is_empty() || target.password().is_some() {
            let password = target.password().unwrap_or_default();
            let pair = format!("{}:{password}", target.username());
            let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
            let header = format!("authorization: Basic {}", STANDARD.encode(pair));
            self.options.header.push(header);
            let _ = (target.set_username(""), target.set_password(None));
        }
        for (name, value) in self.options.headers() {
            self.secrets.add_header(name, value);
        }
        for text in &self.options.redact {
            self.secrets.add_text(text);
        }
        let mut urls = vec![target.clone()];
        for (_, text) in self.options.urls() {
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
        let public =
            (self.options.public_url.iter()).filter_map(|url| parse_url(url, "https").ok());
        let feed = (self.options.feed.iter()).filter_map(|url| target.join(url).ok());
        for url in public.chain(feed).chain([target.clone()]) {
            self.secrets.add_path(&url, PathRule::AnyKey);
        }
    }
}
