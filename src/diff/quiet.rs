//! The changes that moved no check. A change that many responses share is told once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::changes::Change;
use super::edited::{Edited, Part};

use super::signature::Signature;
use super::{Cause, Move, PageEdit, QuietChange, noise};
use crate::cassette::{Agent, Key};
use crate::checks::pages::content::CONTENT;
use crate::formats::prose::count;
use crate::score::Judged;
use crate::site::Answer;

/// A real change of one page that caused nothing.
pub(super) struct QuietPart {
    cause: Cause,
    signature: Signature,
    /// A looser signature, for a change beside a cause. Such a change is mostly the rest of the same edit to a template.
    beside_a_cause: Option<Signature>,
    place: PlaceInPage,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PlaceInPage {
    Header,
    Body,
    Twin,
}

/// A change that some pages have.
struct PageChange {
    cause: Cause,
    place: PlaceInPage,
    urls: Vec<String>,
}

/// What the diff tells as edits, losses and new pages, and so need not quote again.
pub(super) struct Told<'a> {
    /// The URLs of the pages whose reading changed.
    edited: HashSet<&'a str>,
    with_same_text: &'a HashSet<String>,
    /// The requests for those pages' twins, and for llms-full.txt.
    copies: HashSet<&'a Key>,
}

impl<'a> Told<'a> {
    pub fn new(
        edits: &'a [PageEdit],
        with_same_text: &'a HashSet<String>,
        has_new_pages: bool,
        moves: &'a [Move],
        new: &'a Judged,
    ) -> Self {
        let lost = moves
            .iter()
            .filter(|moved| moved.id == CONTENT.id)
            .flat_map(|moved| &moved.urls);
        let edited = edits.iter().map(|edit| &edit.url).chain(lost);
        let edited: HashSet<&str> = edited.map(String::as_str).collect();
        let recorded = new.pages().pages.iter();
        let twins = recorded.filter(|page| edited.contains(page.url.as_str()));
        let mut copies =
            HashSet::from_iter(twins.filter_map(|page| Some(&page.twin.as_ref()?.key)));
        let files = &new.site.files;
        if edited.contains(new.site.scope.home.as_str()) {
            copies.extend(files.home_md.iter().map(|twin| twin.key()));
            copies.extend(new.site.server.negotiated.answer().map(Answer::key));
        }
        if !edited.is_empty() || has_new_pages {
            copies.extend(files.llms_full.iter().map(|file| file.key()));
        }
        Self {
            edited,
            with_same_text,
            copies,
        }
    }

    /// An edit tells a change of the page's text. One line tells all changes of pages that kept their text.
    fn covers(&self, change: &PageChange) -> bool {
        let kept_its_text = |url: &String| self.with_same_text.contains(url);
        match change.place {
            PlaceInPage::Header => change.urls.iter().all(kept_its_text),
            PlaceInPage::Body => change
                .urls
                .iter()
                .all(|url| kept_its_text(url) || self.edited.contains(&**url)),
            PlaceInPage::Twin => false,
        }
    }

    fn covers_copy(&self, change: &Change) -> bool {
        let is_text_alone =
            |edited: &Edited| edited.changed_headers().all(|header| header.is_noise());
        change.key().is_some_and(|key| self.copies.contains(key))
            && change.as_edit().is_some_and(is_text_alone)
    }

    /// How many pages that one line is about.
    pub fn markup_changes(&self, quiet: &[QuietChange]) -> usize {
        let told = quiet
            .iter()
            .filter(|change| change.is_told)
            .flat_map(|change| &change.urls);
        HashSet::<&String>::from_iter(told.filter(|url| !self.edited.contains(url.as_str()))).len()
    }
}

impl QuietPart {
    pub fn of(edited: &Edited, part: &Part, is_beside_a_cause: bool) -> Self {
        Self {
            cause: edited.cause(part),
            signature: Signature::of_change(edited, part),
            beside_a_cause: is_beside_a_cause.then(|| Signature::of_cause(edited, part)),
            place: match part {
                _ if edited.exchanges.new.key.agent != Agent::Browser => PlaceInPage::Twin,
                Part::Header { .. } => PlaceInPage::Header,
                Part::Body(_) => PlaceInPage::Body,
            },
        }
    }
}

/// What a change removed and added, without noise.
fn gist(cause: &Cause) -> (String, String) {
    (noise::mask(&cause.removed), noise::mask(&cause.added))
}

/// The changes of files come first, then those that pages share, and then each page's own.
pub(super) fn list(
    of_rubrics: &[Arc<Change>],
    of_pages: Vec<(String, Vec<QuietPart>)>,
    moves: &[Move],
    as_news: &Told<'_>,
) -> Vec<QuietChange> {
    let causes: Vec<&Cause> = moves.iter().flat_map(|moved| &moved.causes).collect();
    let told: HashSet<_> = causes.iter().map(|cause| gist(cause)).collect();
    let pages: HashMap<&str, &[QuietPart]> = of_pages
        .iter()
        .map(|(url, parts)| (url.as_str(), &parts[..]))
        .collect();

    // The rubrics read some pages too, and as other clients. What those share with the page is told with the page.
    let mut told_of_files = told.clone();
    let urls = of_rubrics
        .iter()
        .filter_map(|change| change.key())
        .map(|key| key.url.as_str());
    let parts = urls.filter_map(|url| pages.get(url)).copied().flatten();
    told_of_files.extend(parts.map(|part| gist(&part.cause)));
    let moved: HashSet<&str> = moves
        .iter()
        .flat_map(|moved| &moved.urls)
        .map(String::as_str)
        .collect();
    let is_a_pages = |change: &Change| {
        change.key().is_some_and(|key| {
            let is_visit =
                *key == Key::get(Agent::Browser, key.url.clone()) && change.as_edit().is_some();
            moved.contains(key.url.as_str()) || (is_visit && pages.contains_key(key.url.as_str()))
        })
    };
    let of_files = of_rubrics
        .iter()
        .filter(|change| !change.is_coverage() && !is_a_pages(change));
    let mut quiet = by_url(of_files, &causes, told_of_files, as_news);

    let mut changes = by_signature(of_pages);
    changes.retain(|change| !told.contains(&gist(&change.cause)));
    let gists: HashSet<_> = changes.iter().map(|change| gist(&change.cause)).collect();
    quiet.retain(|change| {
        !gists.contains(&(noise::mask(&change.removed), noise::mask(&change.added)))
    });
    let (shared, single): (Vec<_>, Vec<_>) = changes
        .into_iter()
        .partition(|change| change.urls.len() > 1);
    quiet.extend(shared.into_iter().map(|change| QuietChange {
        summary: format!("{} pages, e.g. {}", change.urls.len(), change.cause.summary),
        is_told: as_news.covers(&change),
        urls: change.urls,
        ..entry(&[change.cause], true)
    }));
    for of_page in single
        .chunk_by(|one, next| one.urls == next.urls && as_news.covers(one) == as_news.covers(next))
    {
        let causes: Vec<_> = of_page.iter().map(|change| change.cause.clone()).collect();
        quiet.push(QuietChange {
            urls: of_page[0].urls.clone(),
            is_told: as_news.covers(&of_page[0]),
            ..entry(&causes, true)
        });
    }
    quiet
}

/// One entry for each URL, with those of its changes that are not told yet.
fn by_url<'a>(
    changes: impl Iterator<Item = &'a Arc<Change>>,
    causes: &[&Cause],
    mut told_edits: HashSet<(String, String)>,
    as_news: &Told<'_>,
) -> Vec<QuietChange> {
    let mut told_wholes: HashSet<_> = causes.iter().map(|cause| cause.summary.clone()).collect();
    let mut untold: Vec<(Cause, &Change)> = Vec::new();
    for change in changes {
        let is_edit = change.as_edit().is_some();
        let mut own = change.causes();
        own.retain(|cause| {
            if is_edit {
                told_edits.insert(gist(cause))
            } else {
                told_wholes.insert(cause.summary.clone())
            }
        });
        untold.extend(own.into_iter().map(|cause| (cause, &**change)));
    }
    // Changes come in the order of their URLs.
    let of_url = |own: &[(Cause, &Change)]| {
        let causes: Vec<_> = own.iter().map(|(cause, _)| cause.clone()).collect();
        QuietChange {
            is_told: own.iter().all(|(_, change)| as_news.covers_copy(change)),
            ..entry(
                &causes,
                own.iter().any(|(_, change)| change.as_edit().is_some()),
            )
        }
    };
    untold
        .chunk_by(|(cause, _), (next, _)| cause.url == next.url)
        .map(of_url)
        .collect()
}

/// Each change once, with the URLs that have it, in the order of their first pages.
fn by_signature(pages: Vec<(String, Vec<QuietPart>)>) -> Vec<PageChange> {
    let pages_with = |signature_of: fn(&QuietPart) -> Option<&Signature>| {
        let mut counts: HashMap<Signature, usize> = HashMap::new();
        for (_, parts) in &pages {
            for signature in parts
                .iter()
                .filter_map(signature_of)
                .collect::<HashSet<_>>()
            {
                *counts.entry(signature.clone()).or_default() += 1;
            }
        }
        counts
    };
    let strict_counts = pages_with(|part| Some(&part.signature));
    let loose_counts = pages_with(|part| part.beside_a_cause.as_ref());
    let mut places: HashMap<(Signature, PlaceInPage), usize> = HashMap::new();
    let mut changes: Vec<PageChange> = Vec::new();
    for (url, parts) in pages {
        for part in parts {
            let is_alone = strict_counts[&part.signature] == 1;
            let loose = part
                .beside_a_cause
                .filter(|loose| is_alone && loose_counts[loose] > 1);
            let place = *places
                .entry((loose.unwrap_or(part.signature), part.place))
                .or_insert(changes.len());
            match changes.get_mut(place) {
                Some(change) if change.urls.last() == Some(&url) => {}
                Some(change) => change.urls.push(url.clone()),
                None => changes.push(PageChange {
                    cause: part.cause,
                    place: part.place,
                    urls: vec![url.clone()],
                }),
            }
        }
    }
    changes
}

fn entry(causes: &[Cause], is_edit: bool) -> QuietChange {
    let joined = |side: fn(&Cause) -> &str| {
        let texts = causes.iter().map(side).filter(|text| !text.is_empty());
        texts.collect::<Vec<_>>().join("\n")
    };
    let summary = match causes {
        [first, rest @ ..] if is_edit && !rest.is_empty() => {
            format!(
                "{}, with {}",
                first.summary,
                count(rest.len(), "more change")
            )
        }
        _ => joined(|cause| &cause.summary).replace('\n', "; "),
    };
    QuietChange {
        url: causes[0].url.clone(),
        summary,
        removed: joined(|cause| &cause.removed),
        added: joined(|cause| &cause.added),
        urls: Vec::new(),
        is_edit,
        is_told: false,
    }
}
