//! Sitemaps: XML, an index, plain text, RSS and Atom.

use super::xml::XmlStream;
use super::{Span, Unreadable, lines};

const MAX_URLS: usize = 1_000_000;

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
        let sitemap = if text.trim_start().starts_with('<') {
            Self::parse_xml(text)
        } else {
            Self::parse_text(text)
        }?;
        if sitemap.urls.len() > MAX_URLS {
            return Err(Unreadable::beyond_limits("it lists over 1,000,000 URLs"));
        }
        Ok(sitemap)
    }

    fn parse_xml(text: &str) -> Result<Self, Unreadable> {
        let mut stream = XmlStream::open(text)?;
        let kind = match stream.root.as_str() {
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
        let names = if is_feed {
            ["item", "entry"]
        } else {
            ["url", "sitemap"]
        };
        let mut urls = Vec::new();
        let mut lastmod = None;
        while urls.len() <= MAX_URLS
            && let Some(entry) = stream.next_entry(&names)?
        {
            let text_of = |name| entry.child(name).map(|child| entry.text_of(child));
            let url = if is_feed {
                entry.link().or_else(|| text_of("guid"))
            } else {
                text_of("loc")
            };
            urls.extend(url.filter(|url| !url.is_empty()).map(str::to_owned));
            lastmod = lastmod.or_else(|| {
                let date = ["lastmod", "updated", "pubdate"]
                    .iter()
                    .find_map(|name| entry.child(name))?;
                let is_filled = entry.text_of(date).contains(|c: char| c.is_ascii_digit());
                is_filled.then(|| date.span.clone())
            });
        }
        Ok(Self {
            kind,
            urls,
            lastmod,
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
        let urls: Vec<&str> = filled().filter(is_url).take(MAX_URLS + 1).collect();
        if urls.is_empty() || urls.len() * 2 < filled().take(2 * MAX_URLS).count() {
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
    fn a_file_that_is_cut_anywhere_is_an_error() {
        let text = "<?xml version='1.0'?><urlset><!-- a --><url><loc><![CDATA[http://a/]]>&amp;</loc></url></urlset>";
        assert_eq!(Sitemap::parse(text).unwrap().urls, ["http://a/&"]);
        for end in 0..text.len() {
            assert!(Sitemap::parse(&text[..end]).is_err(), "{}", &text[..end]);
        }
        for junk in ["<urlset/>", "Warning", "</url>"] {
            assert!(Sitemap::parse(&format!("{text}{junk}")).is_err(), "{junk}");
        }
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
