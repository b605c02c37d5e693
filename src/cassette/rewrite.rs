//! Replacing a site's origin with another, wherever it is written.

use aho_corasick::{AhoCorasick, MatchKind};
use url::Url;

use super::{Headers, coding};

pub(crate) struct Rewriter {
    finder: AhoCorasick,
    replacements: Vec<String>,
}

impl Rewriter {
    /// Each URL's origin gives way to its replacement, which has a scheme and no last slash.
    pub fn new<'a>(moves: impl IntoIterator<Item = (&'a Url, String)>) -> Self {
        let forms = moves.into_iter().flat_map(|(from, to)| {
            let from = from.origin().ascii_serialization();
            let without_scheme = |origin: &str| {
                format!(
                    "\"{}",
                    origin.split_once(':').map_or(origin, |(_, rest)| rest)
                )
            };
            [
                (from.replace('/', "\\/"), to.replace('/', "\\/")),
                (without_scheme(&from), without_scheme(&to)),
                (from, to),
            ]
        });
        let (patterns, replacements): (Vec<_>, Vec<_>) = forms.unzip();
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(patterns);
        Self {
            finder: finder.expect("origins are few and short"),
            replacements,
        }
    }

    fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let mut rewritten = Vec::with_capacity(bytes.len());
        self.finder
            .replace_all_with_bytes(bytes, &mut rewritten, |found, matched, rewritten| {
                // `tea.example.org` and `tea.example:8443` are other origins than `tea.example`.
                let goes_on = match &bytes[found.end()..] {
                    [b'.' | b':', next, ..] | [next, ..] => {
                        next.is_ascii_alphanumeric() || *next == b'-'
                    }
                    [] => false,
                };
                rewritten.extend(if goes_on {
                    matched
                } else {
                    self.replacements[found.pattern()].as_bytes()
                });
                true
            });
        rewritten
    }

    pub fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()
    }

    pub fn headers(&self, headers: &Headers) -> Headers {
        headers
            .raw()
            .map(|(name, value)| (name, self.bytes(&value)))
            .collect()
    }

    /// `None` if the body names none of the origins. A gzip file stays one.
    pub fn body(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        match coding::gunzip(bytes, coding::BULK_LIMIT).ok()? {
            Some(inflated) => Some(coding::gzip(&self.bytes(&inflated))),
            None => self.finder.is_match(bytes).then(|| self.bytes(bytes)),
        }
    }
}
