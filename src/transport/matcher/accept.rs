//! The `Accept` header, weighed as RFC 9110 says.

use mediatype::{MediaType, MediaTypeList, ReadParams, names};

use crate::formats::media_type::essence;

/// Weights have three decimals at most, so they are kept in thousandths.
const FULL_WEIGHT: u16 = 1000;
const MARKDOWN: &str = "text/markdown";

pub(crate) struct Accept<'a> {
    text: &'a str,
    /// Each range, such as `text/*`, in lower case and with its weight.
    ranges: Vec<(String, u16)>,
}

impl<'a> Accept<'a> {
    /// A header that is absent, or that names no type, accepts everything.
    pub fn parse(text: &'a str) -> Self {
        Self {
            text: if text.is_empty() { "*/*" } else { text },
            ranges: MediaTypeList::new(text).flatten().map(weighed).collect(),
        }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The weight of the most specific range that covers this `Content-Type`.
    pub fn weight(&self, content_type: &str) -> u16 {
        let offered = essence(content_type);
        let Some((kind, _)) = offered.split_once('/').filter(|_| !self.ranges.is_empty()) else {
            return FULL_WEIGHT;
        };
        self.weight_of_range(&offered)
            .or_else(|| self.weight_of_range(&format!("{kind}/*")))
            .or_else(|| self.weight_of_range("*/*"))
            .unwrap_or(0)
    }

    fn weight_of_range(&self, wanted: &str) -> Option<u16> {
        let named = self.ranges.iter().filter(|(range, _)| range == wanted);
        named.map(|(_, weight)| *weight).max()
    }

    /// A tie with HTML goes to Markdown only if the client names it: `*/*` is content with HTML.
    pub fn prefers_markdown(&self) -> bool {
        let markdown = self.weight(MARKDOWN);
        let html = self.weight("text/html");
        markdown > html || (markdown == html && self.weight_of_range(MARKDOWN) > Some(0))
    }
}

fn weighed(range: MediaType<'_>) -> (String, u16) {
    let quality = range
        .get_param(names::Q)
        .and_then(|quality| quality.as_str().parse::<f32>().ok())
        .unwrap_or(1.0);
    let weight = (quality.clamp(0.0, 1.0) * f32::from(FULL_WEIGHT)).round() as u16;
    (range.essence().to_string().to_ascii_lowercase(), weight)
}

pub(super) fn is_markdown(content_type: &str) -> bool {
    essence(content_type) == MARKDOWN
}

#[cfg(test)]
mod tests {
    use super::Accept;

    #[test]
    fn markdown_is_chosen_by_weight() {
        let prefers = |header: &&str| Accept::parse(header).prefers_markdown();
        let markdown = [
            "text/markdown",
            "Text/Markdown; charset=utf-8",
            "text/markdown, text/html, */*",
            "text/html;q=0.5, text/markdown;Q=0.9",
            "text/html; q=0, */*",
            "text/*, text/html;q=0.2",
        ];
        assert_eq!(markdown.into_iter().find(|header| !prefers(header)), None);
        let html = [
            "",
            "*/*",
            "text/*",
            "application/json",
            "text/markdown;q=0",
            "text/markdown;q=0.5, */*",
            "text/markdown;q=0.5, text/*;q=0.6",
            "text/html, text/markdown;q=0.999",
            "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        ];
        assert_eq!(html.into_iter().find(prefers), None);
    }

    #[test]
    fn the_most_specific_range_decides() {
        let accept = Accept::parse("application/linkset+json, text/*;q=0.3, text/css;q=0");
        let types = [
            "application/linkset+json",
            "application/linkset",
            "text/html; charset=utf-8",
            "text/css",
        ];
        assert_eq!(types.map(|name| accept.weight(name)), [1000, 0, 300, 0]);
    }
}
