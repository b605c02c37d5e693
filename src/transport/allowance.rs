//! How a recording's limits grow with the pages of a crawl.

use std::time::Duration;

/// A page, its redirects, the places where its twin may be, and the page as agents get it.
const REQUESTS_FOR_A_PAGE: usize = 16;
const TIME_FOR_A_PAGE: Duration = Duration::from_millis(500);

/// What a crawl adds to the limits of the rubrics' sample.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub pages: usize,
    /// robots.txt's `Crawl-delay`: the least time between two requests from now on.
    pub delay: Duration,
}

impl Allowance {
    pub fn for_pages(pages: usize, delay: Duration) -> Self {
        Self { pages, delay }
    }

    /// A thousand sitemaps take about as many requests as this many pages may.
    pub fn for_sitemaps(delay: Duration) -> Self {
        Self { pages: 128, delay }
    }

    pub fn requests(self) -> usize {
        self.pages * REQUESTS_FOR_A_PAGE
    }

    /// `interval` is the least time between two requests.
    pub fn time(self, interval: Duration) -> Duration {
        (TIME_FOR_A_PAGE + interval * REQUESTS_FOR_A_PAGE as u32) * self.pages as u32
    }
}
