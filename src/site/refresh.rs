//! An answer that only sends its reader on, by a `refresh` header or meta tag.

use url::Url;

use super::{Answer, Cite};
use crate::formats::refresh::Refresh;
use crate::site::extract::refresh;

impl Answer {
    /// Where it sends a browser.
    pub fn refresh_target(&self) -> Option<Url> {
        if self.status() != 200 {
            return None;
        }
        let by_tag = || Some(self.is_page().then(|| self.refresh_in_page())??.0.clone());
        self.refresh_in_header().or_else(by_tag)
    }

    /// The header or tag by which it redirects.
    pub fn cite_redirect(&self) -> Cite {
        if !self.is_success() {
            return self.cite_header("location");
        }
        match self.refresh_in_page() {
            Some((_, tag)) if self.refresh_in_header().is_none() => self.cite_span(tag.clone()),
            _ => self.cite_header("refresh"),
        }
    }

    fn refresh_in_header(&self) -> Option<Url> {
        let header = Refresh::parse(self.headers().get("refresh")?)?;
        refresh::target(&header, self.page())
    }
}
