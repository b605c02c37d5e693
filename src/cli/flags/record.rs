//! The flags that say how to record. Each is also a key of `[sites.NAME.record]`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;

use crate::PageLimit;
use crate::config::RecordKeys;

#[derive(Args, Clone)]
pub(in crate::cli) struct RecordFlags {
    /// The target is a preview or a build of this public site
    #[arg(long = "as", value_name = "URL")]
    public_url: Option<String>,
    /// Also walk the shopping journey, which puts an item in two baskets
    #[arg(long)]
    journey: bool,
    /// Also record the styles, scripts, fonts and images that pages load, for replay to a browser
    #[arg(long)]
    assets: bool,
    /// Pages to record beyond the rubrics' sample [default: 50, and all for a folder]
    #[arg(long, value_name = "N|all")]
    pages: Option<PageLimit>,
    /// A page that is always recorded
    #[arg(long, value_name = "PATH")]
    page: Vec<String>,
    /// Pages that the crawl never asks for, such as '/archive/**'
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// With --journey: also shop through the site's UCP service, and cancel the cart and the checkout
    #[arg(long)]
    ucp: bool,
    /// With --ucp: the profile of the agent to shop as; a target on loopback needs none
    #[arg(long, value_name = "URL")]
    agent_profile: Option<String>,
    /// A product page, by URL or path
    #[arg(long, value_name = "URL")]
    product: Vec<String>,
    /// The merchant feed, by URL or path
    #[arg(long, value_name = "URL")]
    feed: Option<String>,
    /// The cart's page, by URL or path
    #[arg(long, value_name = "URL")]
    cart: Option<String>,
    /// The checkout's first page, by URL or path
    #[arg(long, value_name = "URL")]
    checkout: Option<String>,
    /// A header for the target alone; its value is never stored
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// More text to keep out of the cassette
    #[arg(long, value_name = "TEXT")]
    redact: Vec<String>,
    /// Another host that may be fetched
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Seconds for one request, body included [default: 10]
    #[arg(long, value_name = "SECS")]
    timeout: Option<f64>,
    /// How often a failure is asked again [default: 3]
    #[arg(long, value_name = "N")]
    retries: Option<u8>,
    /// Requests in flight [default: 8]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,
    /// Requests a second
    #[arg(long, value_name = "N")]
    rate: Option<f64>,
    /// Also trust the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Vec<PathBuf>,
    /// Connect elsewhere for one host and port, as in curl
    #[arg(long, value_name = "HOST:PORT:ADDR:PORT")]
    connect_to: Vec<String>,
    /// An HTTP proxy
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// The resolver to ask
    #[arg(long, value_name = "ADDR:PORT")]
    dns_server: Option<SocketAddr>,
    /// Use that recording's options and sampled pages
    #[arg(long, value_name = "CASSETTE")]
    like: Option<PathBuf>,
    /// A commit or release name, shown by diff and history
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
}

impl From<RecordFlags> for RecordKeys {
    fn from(flags: RecordFlags) -> Self {
        Self {
            public_url: flags.public_url,
            journey: flags.journey,
            assets: flags.assets,
            pages: flags.pages,
            page: flags.page,
            exclude: flags.exclude,
            ucp: flags.ucp,
            agent_profile: flags.agent_profile,
            product: flags.product,
            feed: flags.feed,
            cart: flags.cart,
            checkout: flags.checkout,
            header: flags.header,
            redact: flags.redact,
            allow_host: flags.allow_host,
            timeout: flags.timeout,
            retries: flags.retries,
            concurrency: flags.concurrency,
            rate: flags.rate,
            ca_cert: flags.ca_cert,
            connect_to: flags.connect_to,
            proxy: flags.proxy,
            dns_server: flags.dns_server,
            like: flags.like,
            label: flags.label,
        }
    }
}
