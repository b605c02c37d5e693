//! How a site is recorded. Each option is declared here once: as a flag, as a key of `[sites.NAME.record]`, and as
//! what the `Recorder`'s method of that name sets.

pub(crate) mod syntax;

use std::net::SocketAddr;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cassette::PageLimit;

// The headings of `--help`.
const PAGES: &str = "Pages";
const SHOPS: &str = "Shops";
const CONNECTION: &str = "Secrets and connection";

/// How a site is recorded
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct RecordOptions {
    /// The target is a preview or a build of this public site
    #[cfg_attr(feature = "cli", arg(long = "as", value_name = "URL", help_heading = PAGES))]
    #[serde(rename = "as")]
    pub public_url: Option<String>,
    /// Pages to record beyond the rubrics' sample (default: 1000, or 10000 for a gate, and all for a folder)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N|all", help_heading = PAGES))]
    #[serde(deserialize_with = "syntax::parsed", serialize_with = "count_or_all")]
    #[schemars(with = "Option<syntax::NumberOrText>")]
    pub pages: Option<PageLimit>,
    /// A page that is always recorded
    #[cfg_attr(feature = "cli", arg(long, value_name = "PATH", help_heading = PAGES))]
    pub page: Vec<String>,
    /// Pages that the crawl never asks for, such as '/archive/**'
    #[cfg_attr(feature = "cli", arg(long, value_name = "GLOB", help_heading = PAGES))]
    pub exclude: Vec<String>,
    /// Use that recording's options and sampled pages
    #[cfg_attr(feature = "cli", arg(long, value_name = "CASSETTE", help_heading = PAGES))]
    pub like: Option<PathBuf>,
    /// A commit or release name, shown by diff and history
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", help_heading = PAGES))]
    pub label: Option<String>,
    /// Also record the styles, scripts, fonts and images that pages load, for replay to a browser
    #[cfg_attr(feature = "cli", arg(long, help_heading = PAGES))]
    pub assets: bool,
    /// Also walk the shopping journey, which puts an item in two baskets
    #[cfg_attr(feature = "cli", arg(long, help_heading = SHOPS))]
    pub journey: bool,
    /// A product page, by URL or path
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL", help_heading = SHOPS))]
    pub product: Vec<String>,
    /// The merchant feed, by URL or path
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL", help_heading = SHOPS))]
    pub feed: Option<String>,
    /// The cart's page, by URL or path
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL", help_heading = SHOPS))]
    pub cart: Option<String>,
    /// The checkout's first page, by URL or path
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL", help_heading = SHOPS))]
    pub checkout: Option<String>,
    /// With --journey: also shop through the site's UCP service, and cancel the cart and the checkout
    #[cfg_attr(feature = "cli", arg(long, help_heading = SHOPS))]
    pub ucp: bool,
    /// With --ucp: the profile of the agent to shop as; a target on loopback needs none
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL", help_heading = SHOPS))]
    pub agent_profile: Option<String>,
    /// A header for the target alone; its value is never stored
    #[cfg_attr(feature = "cli", arg(short = 'H', long, value_name = "NAME: VALUE", help_heading = CONNECTION))]
    pub header: Vec<String>,
    /// More text to keep out of the cassette
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", help_heading = CONNECTION))]
    pub redact: Vec<String>,
    /// Seconds for one request, body included (default: 10)
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECS", value_parser = finite, help_heading = CONNECTION))]
    pub timeout: Option<f64>,
    /// Requests a second
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = finite, help_heading = CONNECTION))]
    pub rate: Option<f64>,
    /// Requests in flight (default: 8)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = CONNECTION))]
    pub concurrency: Option<usize>,
    /// How often a failure is asked again (default: 3)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = CONNECTION))]
    pub retries: Option<u8>,
    /// Another host that may be fetched
    #[cfg_attr(feature = "cli", arg(long, value_name = "HOST", help_heading = CONNECTION))]
    pub allow_host: Vec<String>,
    /// Also trust the authorities in this PEM file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", help_heading = CONNECTION))]
    pub ca_cert: Vec<PathBuf>,
    /// Connect elsewhere for one host and port, as in curl
    #[cfg_attr(feature = "cli", arg(long, value_name = "HOST:PORT:ADDR:PORT", help_heading = CONNECTION))]
    pub connect_to: Vec<String>,
    /// Send every request through this HTTP proxy
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL", help_heading = CONNECTION))]
    pub proxy: Option<String>,
    /// The resolver to ask
    #[cfg_attr(feature = "cli", arg(long, value_name = "ADDR:PORT", help_heading = CONNECTION))]
    pub dns_server: Option<SocketAddr>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or("it must be a number above 0")
}

fn count_or_all<S: serde::Serializer>(
    limit: &Option<PageLimit>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match limit {
        Some(PageLimit::Count(count)) => count.serialize(serializer),
        all_or_none => all_or_none.serialize(serializer),
    }
}

impl RecordOptions {
    /// The options that name files.
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.like.iter_mut().chain(&mut self.ca_cert)
    }

    /// Every address, with its flag. Any of them may hold a secret.
    pub fn urls(&mut self) -> impl Iterator<Item = (&'static str, &mut String)> {
        let by_flag = [
            ("--product", self.product.as_mut_slice()),
            ("--page", self.page.as_mut_slice()),
            ("--as", self.public_url.as_mut_slice()),
            ("--feed", self.feed.as_mut_slice()),
            ("--cart", self.cart.as_mut_slice()),
            ("--checkout", self.checkout.as_mut_slice()),
            ("--agent-profile", self.agent_profile.as_mut_slice()),
            ("--proxy", self.proxy.as_mut_slice()),
        ];
        (by_flag.into_iter()).flat_map(|(flag, urls)| urls.iter_mut().map(move |url| (flag, url)))
    }

    /// The name and the value of each header. A recording refuses one that has no colon.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.header.iter()).filter_map(|header| syntax::split(header, ':', "").ok())
    }
}
