//! The flags that say how to record. Each is also a key of `[sites.NAME.record]`.

use std::path::PathBuf;

use clap::Args;

use super::connection::ConnectionFlags;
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
    #[command(flatten)]
    connection: ConnectionFlags,
    /// How often a failure is asked again [default: 3]
    #[arg(long, value_name = "N")]
    retries: Option<u8>,
    /// Requests in flight [default: 8]
    #[arg(long, value_name = "N")]
    concurrency: Option<usize>,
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
            retries: flags.retries,
            concurrency: flags.concurrency,
            like: flags.like,
            label: flags.label,
            ..Self::from(flags.connection)
        }
    }
}
