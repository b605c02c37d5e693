//! A page that now says it is another: by its title, its canonical address or its language.

use std::collections::{HashMap, HashSet};

use super::Loss;
use super::blocks::{FEW_PAGES, Holders, LEAST_CONTENT, hashes};
use crate::checks::Item;
use crate::checks::pages::content::{LANG, TITLE};
use crate::checks::pages::links::CANONICAL;
use crate::diff::pages::subject::SharedPage;
use crate::diff::pair::Pair;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::site::path_of;

/// For each title that pages took on, the titles that they had.
pub(super) struct Titles<'a>(HashMap<&'a str, HashSet<&'a str>>);

impl<'a> Titles<'a> {
    pub fn new(shared: &[SharedPage<'a>]) -> Self {
        let mut titles: HashMap<&str, HashSet<&str>> = HashMap::new();
        for page in shared.iter().filter(|page| page.is_compared()) {
            let Pair { old, new } = page.content.map(|side| side.summary.title.as_str());
            titles.entry(new).or_default().insert(old);
        }
        Self(titles)
    }

    pub fn loss(&self, page: Pair<&JudgedPage>) -> Option<Loss> {
        let Pair { old, new } = page.map(|side| side.summary.title.as_str());
        let merged = self.0.get(new)?.len();
        if old == new || old.is_empty() || new.is_empty() || merged <= FEW_PAGES {
            return None;
        }
        let answer = page.new.answer()?;
        let message = format!("{merged} titles became one, {new:?}");
        Loss::of_item(
            TITLE.id,
            Item::new(new, answer.cite_node(answer.page().title()?), message),
        )
    }
}

pub(super) fn of_canonical(
    page: Pair<&JudgedPage>,
    site: &JudgedPages,
    holders: &Holders,
) -> Option<Loss> {
    let named = page
        .new
        .summary
        .canonical
        .as_ref()
        .filter(|id| page.old.summary.canonical.as_ref() != Some(id))?;
    let other = site.target_of(site.page(named)?);
    if !other.has_content() || holders.is_content_at(page.new, other)? {
        return None;
    }
    let (_, cite) = page
        .new
        .answer()?
        .related("canonical", None)
        .into_iter()
        .next()?;
    let message = format!(
        "the canonical address is {}, which has other content",
        path_of(&other.url)
    );
    Loss::of_item(CANONICAL.id, Item::new(named.as_str(), cite, message))
}

pub(super) fn of_language(page: Pair<&JudgedPage>) -> Option<Loss> {
    let languages = page
        .map(|side| side.summary.lang.as_deref())
        .transpose()
        .filter(Pair::differs)?;
    let Pair { old, new } = languages;
    let answer = page.new.answer()?;
    // A page that was translated, or that had the wrong language, is no worse for its new one.
    let known = hashes(page.old);
    let is_translated = !page
        .new
        .summary
        .marks
        .iter()
        .any(|mark| mark.size as usize >= LEAST_CONTENT && known.contains(&mark.hash));
    let is_in_path = page
        .new
        .url
        .path()
        .split(['/', '-', '_', '.'])
        .any(|part| part.eq_ignore_ascii_case(new));
    let text = answer.reading().squashed();
    let was_wrong = old == "en" && 2 * text.bytes().filter(u8::is_ascii).count() < text.len();
    if (is_translated && page.map(|side| side.summary.text_hash).differs())
        || is_in_path
        || was_wrong
    {
        return None;
    }
    let tag = answer.page().dom.all("html").next()?.tag_span();
    let message = format!("the same text was in {old:?}, and is now said to be in {new:?}");
    Loss::of_item(LANG.id, Item::new(new, answer.cite_span(tag), message))
}
