//! Whether two recordings are of one site. Staging and production are, though their origins differ.

use std::collections::HashSet;

use super::pair::{Pair, Side};

use crate::score::Judged;
use crate::site::Answer;

/// This much of home's text is enough to know it again.
const COMPARED_BYTES: usize = 4000;

pub(super) fn is_same_site(judged: Pair<&Judged>) -> bool {
    let hosts = judged.map(public_host).transpose();
    // Without home there is nothing to go by, and its loss is news of its own.
    let Some(homes) = judged.map(|side| side.site.home().ok()).transpose() else {
        return true;
    };
    let titles = homes.map(|home| home.page().title().map(|title| title.text()));
    if titles.old.is_some() && !titles.differs() {
        return true;
    }
    let names_the_other = |side: Side| {
        let canonical = homes[side].related("canonical", None);
        canonical
            .iter()
            .any(|(url, _)| judged[side.other()].site.scope.contains(url))
    };
    match hosts {
        Some(Pair { old, new }) => {
            is_within(old, new)
                || is_within(new, old)
                || Side::BOTH.into_iter().any(names_the_other)
        }
        // A folder or a local server has no name to go by.
        None => keeps_most_pages(judged) || shares_most_words(homes),
    }
}

/// `None` for a folder or a local server that was recorded under no public name.
fn public_host(judged: &Judged) -> Option<&str> {
    let name = judged.site.scope.home.domain()?;
    (name != "localhost").then(|| name.trim_start_matches("www."))
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn keeps_most_pages(judged: Pair<&Judged>) -> bool {
    let Pair { old, new } = judged.map(Judged::pages);
    let inner = old
        .covered()
        .filter(|page| page.has_content() && !old.site.scope.is_home(&page.url));
    let (kept, gone): (Vec<_>, Vec<_>) = inner.partition(|page| {
        new.unrecorded.contains_key(&page.id)
            || new.counterpart(page).is_some_and(|page| page.is_served())
    });
    kept.len() > gone.len()
}

/// A home without words, such as an empty shell, could be any site's.
fn shares_most_words(homes: Pair<&Answer>) -> bool {
    let texts = homes.map(|home| home.page().body_text(COMPARED_BYTES));
    let words = texts
        .as_ref()
        .map(|text| text.split_whitespace().collect::<HashSet<_>>());
    2 * words.old.intersection(&words.new).count() >= words.old.len().min(words.new.len())
}
