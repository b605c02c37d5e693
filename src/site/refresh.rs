//! A page that only sends its reader on, as static hosts redirect.

use url::Url;

use super::{Answer, Cite};

use crate::formats::html::Node;
use crate::formats::refresh::Refresh;

/// A larger page is not searched for the tag, which spares parsing each crawler's copy of home.
const MAX_BYTES: usize = 64 << 10;
/// A refresh that waits is a redirect only if it is short, and the page has nothing to read meanwhile.
const MAX_DELAY_SECONDS: u32 = 10;
const MAX_NOTICE_CHARS: usize = 300;

impl Answer {
    /// Where it sends a browser, by a `refresh` meta tag or header. A page that reloads itself sends it nowhere.
    pub fn refresh_target(&self) -> Option<Url> {
        if self.status() != 200 {
            return None;
        }
        let value = self
            .headers()
            .get("refresh")
            .or_else(|| self.refresh_tag()?.attr("content"))?;
        let refresh = Refresh::parse(value)?;
        let is_redirect = refresh.seconds == 0
            || (refresh.seconds <= MAX_DELAY_SECONDS
                && !self.page().has_more_text_than(MAX_NOTICE_CHARS));
        let target = self.page().resolve(refresh.target)?;
        (is_redirect && target != *self.url() && matches!(target.scheme(), "http" | "https"))
            .then_some(target)
    }

    /// The header or tag by which it redirects.
    pub fn cite_redirect(&self) -> Cite {
        if !self.is_success() {
            return self.cite_header("location");
        }
        self.refresh_tag()
            .map_or_else(|| self.cite_header("refresh"), |tag| self.cite_node(tag))
    }

    /// One in `noscript` only leads to a notice that scripts are needed.
    fn refresh_tag(&self) -> Option<Node<'_>> {
        let body = &self.response().body;
        if body.len() > MAX_BYTES || !self.is_html() || !may_have_tag(&body.prefix(MAX_BYTES)) {
            return None;
        }
        self.page()
            .dom
            .all("meta")
            .find(|meta| meta.lists("http-equiv", "refresh") && !meta.is_inside("noscript"))
    }
}

/// Told from the bytes, so that a page without the tag need not be parsed.
fn may_have_tag(bytes: &[u8]) -> bool {
    let lower = bytes.to_ascii_lowercase();
    memchr::memmem::find_iter(&lower, "http-equiv").any(|at| {
        let mut value = lower[at + "http-equiv".len()..]
            .iter()
            .skip_while(|byte| !byte.is_ascii_alphabetic());
        b"refresh".iter().all(|letter| value.next() == Some(letter))
    })
}
