//! Sitemaps: XML, an index, plain text, RSS and Atom.

use super::{Span, Unreadable, lines, xml};

const MAX_LINES: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Urls,
    Index,
    Text,
    Rss,
    Atom,
}

#[derive(Debug)]
pub(crate) struct Sitemap {
    pub kind: Kind,
    pub urls: Vec<String>,
    /// The first date of a last change.
    pub lastmod: Option<Span>,
}

impl Sitemap {
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        if !text.trim_start().starts_with('<') {
            return Self::parse_text(text);
        }
        xml::with_root(text, |root, offset| {
            let kind = match root.tag_name().name().to_ascii_lowercase().as_str() {
                "urlset" => Kind::Urls,
                "sitemapindex" => Kind::Index,
                "rss" | "rdf" => Kind::Rss,
                "feed" => Kind::Atom,
                other => {
                    let cause =
                        format!("the root element is <{other}>, not <urlset> or <sitemapindex>");
                    return Err(Unreadable::because(cause).on_line(1));
                }
            };
            let is_feed = matches!(kind, Kind::Rss | Kind::Atom);
            let entries: Vec<_> = if is_feed {
                xml::items(root).collect()
            } else {
                root.children()
                    .filter(|node| xml::is_named(*node, "url") || xml::is_named(*node, "sitemap"))
                    .collect()
            };
            let url = |entry: &roxmltree::Node<'_, '_>| {
                if is_feed {
                    xml::item_link(*entry).or_else(|| xml::child(*entry, "guid").map(xml::text))
                } else {
                    xml::child(*entry, "loc").map(xml::text)
                }
            };
            let mut dates = entries.iter().filter_map(|entry| {
                ["lastmod", "updated", "pubDate"]
                    .iter()
                    .find_map(|name| xml::child(*entry, name))
            });
            let lastmod = dates
                .find(|date| xml::text(*date).contains(|c: char| c.is_ascii_digit()))
                .map(|date| date.range().start + offset..date.range().end + offset);
            Ok(Self {
                kind,
                urls: entries
                    .iter()
                    .filter_map(url)
                    .filter(|url| !url.is_empty())
                    .collect(),
                lastmod,
            })
        })
    }

    /// About how many bytes it holds.
    pub fn weight(&self) -> usize {
        self.urls.iter().map(|url| url.len() + 64).sum()
    }

    fn parse_text(text: &str) -> Result<Self, Unreadable> {
        let is_url = |line: &&str| {
            ["http://", "https://"].iter().any(|scheme| {
                line.get(..scheme.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
            })
        };
        let filled = || {
            lines(text)
                .map(|(line, _)| line.trim())
                .filter(|line| !line.is_empty())
        };
        let urls: Vec<&str> = filled().filter(is_url).take(MAX_LINES + 1).collect();
        if urls.len() > MAX_LINES {
            return Err(Unreadable::beyond_limits("it lists over 1,000,000 URLs"));
        }
        if urls.is_empty() || urls.len() * 2 < filled().count() {
            return Err(Unreadable::because("it is neither XML nor a list of URLs").on_line(1));
        }
        Ok(Self {
            kind: Kind::Text,
            urls: urls.into_iter().map(str::to_owned).collect(),
            lastmod: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_faults_are_forgiven() {
        let text = "\n <?xml version='1.0'?><urlset xmlns:i='i'><url><loc> http://a/?x=1&y=2&amp;z </loc><i:image><i:loc>no</i:loc></i:image></url><url><loc><![CDATA[http://a/?p&q]]></loc></url></urlset>";
        assert_eq!(
            Sitemap::parse(text).unwrap().urls,
            ["http://a/?x=1&y=2&z", "http://a/?p&q"]
        );
    }

    #[test]
    fn a_stray_ampersand_moves_no_place() {
        let text =
            "<urlset><url><loc>http://a/?x&y&z</loc><lastmod>2026-01-02</lastmod></url></urlset>";
        assert_eq!(
            &text[Sitemap::parse(text).unwrap().lastmod.unwrap()],
            "<lastmod>2026-01-02</lastmod>"
        );
    }

    #[test]
    fn what_cannot_be_read_names_its_line_and_cause() {
        let fault = |text: &str| Sitemap::parse(text).unwrap_err().to_string();
        assert_eq!(
            fault("<urlset>\n<url><loc>http://a/</loc></url>\n"),
            "line 3: the XML ends before its root element does"
        );
        assert!(fault("<!DOCTYPE a [<!ENTITY b 'c'>]><urlset>&b;</urlset>").contains("entities"));
        assert!(fault(&"<urlset>".repeat(100_000)).contains("nest more than 128"));
        let namespaces: String = (0..5000).map(|n| format!(" xmlns:a{n}='{n}'")).collect();
        assert!(fault(&format!("<urlset{namespaces}/>")).contains("too many namespaces"));
        assert!(fault("Not found").contains("neither XML"));
    }
}
