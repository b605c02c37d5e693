//! A page's links, and what each leads to.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use url::Url;

use super::Page;
use crate::formats::FastMap;
use crate::formats::html::Node;
use crate::site::extract::words::{Topic, Topics};
use crate::site::page_id::PageId;
use crate::site::reading::hash_of;

/// An `a` element with a target.
pub(crate) struct Link {
    node: usize,
    /// Without its fragment. A page's links to one address share it.
    pub url: Arc<Url>,
    pub id: PageId,
    /// The hash of the anchor that it names.
    pub anchor_hash: Option<u64>,
    name: OnceCell<String>,
    topics: OnceCell<Topics>,
}

impl Link {
    pub fn node<'a>(&self, page: &'a Page) -> Node<'a> {
        page.dom.node(self.node)
    }

    /// The anchor that it names.
    pub fn anchor<'a>(&self, page: &'a Page) -> Option<Cow<'a, str>> {
        anchor_in(self.node(page).attr("href")?)
    }

    pub fn name(&self, page: &Page) -> &str {
        self.name.get_or_init(|| self.node(page).name())
    }

    /// What its name and its path say that it leads to.
    pub fn topics(&self, page: &Page) -> Topics {
        *self.topics.get_or_init(|| {
            let topics = topics_of_link(&self.url, self.name(page));
            topics.with_if(self.switches_a_setting(page), Topic::ChangesState)
        })
    }
}

fn topics_of_link(url: &Url, name: &str) -> Topics {
    // A long name or slug is a headline or a product, which only happens to use the word.
    let is_short =
        |text: &&str| text.split([' ', '-', '_']).count() <= 5 && text.chars().count() <= 48;
    let target = percent_decode_str(&url[url::Position::BeforePath..]).decode_utf8_lossy();
    let parts = target.split(['/', '?', '&']).chain([name]).filter(is_short);
    // "About" in a phrase, as in "Learn about filtering", is only a preposition.
    let topics_of = |text: &str| {
        let words = Vec::from_iter(text.split([' ', '-', '_']));
        let is_phrase = words.len() > 2
            && words[1..words.len() - 1].contains(&"about")
            && words.last() != Some(&"us");
        Topics::of(&if is_phrase {
            text.replace("about", "")
        } else {
            text.to_owned()
        })
    };
    parts.map(topics_of).fold(Topics::default(), Topics::with)
}

/// `#top` needs no anchor, and nor do a script's routes and a browser's text fragments.
fn anchor_in(href: &str) -> Option<Cow<'_, str>> {
    let (_, fragment) = href.trim().split_once('#')?;
    let fragment = fragment.split(":~:").next()?;
    let is_route = fragment.starts_with(['/', '!']) || fragment.contains('=');
    (!fragment.is_empty() && !is_route && !fragment.eq_ignore_ascii_case("top"))
        .then(|| decoded_anchor(fragment))
}

pub(crate) fn decoded_anchor(text: &str) -> Cow<'_, str> {
    if !text.contains('%') {
        return text.into();
    }
    percent_decode_str(text).decode_utf8_lossy()
}

impl Page {
    pub fn links(&self) -> &[Link] {
        self.links.get_or_init(|| {
            // Menus come twice, and many links differ only in their anchors.
            let mut targets = FastMap::default();
            let mut links = Vec::with_capacity(self.dom.all("a").count());
            for node in self.dom.all("a") {
                let Some(href) = node.attr("href") else {
                    continue;
                };
                let address = href.find('#').map_or(href, |mark| &href[..=mark]);
                let target = targets.entry(address).or_insert_with(|| {
                    let url = self.resolve(address)?;
                    Some((PageId::of(&url), Arc::new(url)))
                });
                links.extend(target.clone().map(|(id, url)| Link {
                    node: node.index,
                    url,
                    id,
                    anchor_hash: anchor_in(href).map(hash_of),
                    name: OnceCell::new(),
                    topics: OnceCell::new(),
                }));
            }
            links
        })
    }

    /// The links that it has beyond those of an earlier page. One whose name has changed counts too.
    pub fn links_gained<'a>(&'a self, before: &Self) -> Vec<&'a Link> {
        let mut standing = FastMap::<_, usize>::default();
        for link in before.links() {
            let identity = (link.url.clone(), link.name(before).to_owned());
            *standing.entry(identity).or_default() += 1;
        }
        let mut gained = Vec::new();
        for link in self.links() {
            match standing.get_mut(&(link.url.clone(), link.name(self).to_owned())) {
                Some(count) if *count > 0 => *count -= 1,
                _ => gained.push(link),
            }
        }
        gained
    }
}
