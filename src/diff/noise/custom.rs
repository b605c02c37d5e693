//! A team's own patterns of noise.

use std::sync::Arc;

use regex::Regex;

use crate::error::{Error, Result};
use crate::formats::Span;

/// Regular expressions for what varies on your site and is no change, beyond the noise that sitetape knows.
/// They keep a change out of [`Diff::quiet`](crate::Diff::quiet), and never hide a move.
///
/// ```
/// let noise = sitetape::diff::Noise::new([r"\d+ people are viewing this"])?;
/// let shop = sitetape::Cassette::open("cassettes/shop.cassette")?;
/// let expectations = sitetape::Expectations::new().ignoring(noise).no_regression_from(shop.clone());
/// assert!(expectations.assess(&shop)?.holds());
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Noise(Arc<[Regex]>);

impl Noise {
    /// Each pattern is matched against whole bodies, and against headers as `name: value`.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let compile = |pattern: &str| {
            Regex::new(pattern).map_err(|fault| {
                let fault = fault.to_string();
                let why = fault.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::invalid(format!(
                    "the noise pattern '{pattern}' is not a regular expression ({why}); put a \\ before each ( [ {{ that stands for itself"
                ))
            })
        };
        let compiled = patterns
            .into_iter()
            .map(|pattern| compile(pattern.as_ref()));
        compiled.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn and(&self, more: &Self) -> Self {
        Self(self.0.iter().chain(&*more.0).cloned().collect())
    }

    /// Where the patterns match, in order of their starts.
    pub(crate) fn places(&self, text: &str) -> Vec<Span> {
        let found = self.0.iter().flat_map(|pattern| pattern.find_iter(text));
        let mut places: Vec<Span> = found.map(|found| found.range()).collect();
        places.sort_by_key(|place| place.start);
        places
    }

    pub(crate) fn strip(&self, text: &str) -> String {
        without(text, 0..text.len(), &self.places(text))
    }
}

/// A stretch of a text, less what lies in any of `places`.
pub(in crate::diff) fn without(text: &str, stretch: Span, places: &[Span]) -> String {
    let mut kept = String::new();
    let mut at = stretch.start;
    for place in places.iter().take_while(|place| place.start < stretch.end) {
        kept.push_str(&text[at..place.start.max(at)]);
        at = place.end.clamp(at, stretch.end);
    }
    kept + &text[at..stretch.end]
}
