//! One page as a subject of the diff. An experiment judges that page again, and never the site.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use url::Url;

use crate::cassette::{Agent, Cassette, Exchange, Key};
use crate::diff::answer_kind::AnswerKind;
use crate::diff::blame::{Blame, Culprit, Experiment, Explanation, Subject};
use crate::diff::changes::{Change, differing};
use crate::diff::compared::Compared;
use crate::diff::edited::Part;
use crate::diff::noise::Noise;
use crate::diff::pair::{Pair, Side};
use crate::diff::signature::{Signature, Whose};
use crate::score::Judged;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::score::results::{CheckResult, Results};
use crate::site::{Parsed, path_of};
use crate::transport::Overlay;

/// The change that names a page is sought among this many of a file's.
const PARTS_SEARCHED: usize = 1000;

/// The bytes of the cited pages whose changes are kept. Any further one is compared again for each page that cites it.
const ROOM_FOR_CITED_PAGES: usize = 64 << 20;

type SharedChange = Arc<OnceLock<Option<Arc<Change>>>>;

/// Thousands of pages may cite one robots.txt, one sitemap, or the page that their menu links. It is compared once.
#[derive(Default)]
struct Cited {
    changes: HashMap<Key, SharedChange>,
    bytes_of_pages: usize,
}

impl Cited {
    /// Where its change is kept. `None` if only one page needs that, or there is no room.
    fn place_for(&mut self, key: &Key, bytes: usize) -> Option<SharedChange> {
        if is_of_one_page(key) && !self.changes.contains_key(key) {
            if key.agent != Agent::Browser || self.bytes_of_pages > ROOM_FOR_CITED_PAGES {
                return None;
            }
            self.bytes_of_pages += bytes;
        }
        Some(Arc::clone(self.changes.entry(key.clone()).or_default()))
    }
}

/// The two recordings. Unlike a `Judged`, threads can share this.
pub(in crate::diff) struct Recordings<'a> {
    pub cassettes: Pair<&'a Cassette>,
    pub pages: Pair<&'a JudgedPages>,
    noise: &'a Noise,
    /// The requests whose answers show that a page or a listed file is broken.
    broken: Pair<HashSet<&'a Key>>,
    cited: Mutex<Cited>,
}

impl<'a> Recordings<'a> {
    pub fn new(judged: Pair<&'a Judged>, noise: &'a Noise) -> Self {
        Self {
            cassettes: judged.map(|side| &side.cassette),
            pages: judged.map(Judged::pages),
            noise,
            broken: judged.map(|side| side.pages().site.broken_requests()),
            cited: Mutex::default(),
        }
    }

    /// The change, if the request got another kind of answer: a status, a redirect, a failure.
    fn replaced(&self, exchanges: Pair<&Arc<Exchange>>) -> Option<Change> {
        let kinds = Pair::from_fn(|side| {
            AnswerKind::by_status(exchanges[side], &self.pages[side].site.scope)
        });
        kinds.differs().then(|| Change::replaced(exchanges, kinds))
    }

    pub fn edited(&self, exchanges: Pair<&Arc<Exchange>>) -> Option<Change> {
        let parsed = Parsed::default();
        let differ = exchanges.old.outcome != exchanges.new.outcome;
        differ.then(|| Change::edited(exchanges, Pair::from_fn(|_| &parsed), self.noise))?
    }

    fn change_at(&self, key: &Key) -> Option<Arc<Change>> {
        let exchanges = differing(self.cassettes, key)?;
        let compare = || {
            self.replaced(exchanges)
                .or_else(|| self.edited(exchanges))
                .map(Arc::new)
        };
        #[cfg(test)]
        if crate::diff::tests::reuse::COMPARES_AFRESH.get() {
            return compare();
        }
        let responses = exchanges.iter().filter_map(|exchange| exchange.response());
        let bytes = responses.map(|response| response.body.len()).sum();
        let mut cited = self.cited.lock().unwrap_or_else(PoisonError::into_inner);
        let place = cited.place_for(key, bytes);
        drop(cited);
        match place {
            Some(shared) => shared.get_or_init(compare).clone(),
            None => compare(),
        }
    }
}

/// Whether it is a page, its twin or an agent's copy, and not a file of the whole site.
fn is_of_one_page(key: &Key) -> bool {
    key.agent != Agent::Scanner || key.markdown || key.url.path().ends_with(".md")
}

/// A page that both recordings have.
#[derive(Clone, Copy)]
pub(super) struct SharedPage<'a> {
    /// As it was asked for.
    pub asked: Pair<&'a JudgedPage>,
    /// Where its content is, after any redirect.
    pub content: Pair<&'a JudgedPage>,
    /// It now redirects to a page that was there before, and has its own past.
    pub is_merged: bool,
}

impl<'a> SharedPage<'a> {
    pub fn new(asked: Pair<&'a JudgedPage>, sites: Pair<&'a JudgedPages>) -> Self {
        let content = Pair::from_fn(|side| sites[side].target_of(asked[side]));
        let earlier_target = sites
            .old
            .page(&content.new.id)
            .filter(|_| content.new.id != asked.new.id);
        Self {
            asked,
            content,
            is_merged: earlier_target.is_some_and(JudgedPage::has_content),
        }
    }

    pub fn as_asked(asked: Pair<&'a JudgedPage>) -> Self {
        Self {
            asked,
            content: asked,
            is_merged: false,
        }
    }

    /// Whether its content is compared here. That of a page which already redirected is compared at its target.
    pub fn is_compared(&self) -> bool {
        self.asked.both(|page| page.is_served())
            && !self.was_redirect()
            && !self.is_merged
            && !self.is_now_markdown()
    }

    /// Whether its address led to another page's content on the old side.
    pub fn was_redirect(&self) -> bool {
        self.content.old.id != self.asked.old.id
    }

    /// Whether a browser got HTML, and now gets Markdown.
    pub fn is_now_markdown(&self) -> bool {
        let is_markdown = self.content.map(|page| {
            let response = page.chain.last().and_then(|last| last.response());
            response
                .and_then(|own| own.headers.get("content-type"))
                .is_some_and(|kind| kind.contains("markdown"))
        });
        is_markdown.new && !is_markdown.old && self.asked.both(|page| page.is_served())
    }

    /// Whether its reading changed.
    pub fn is_edited(&self) -> bool {
        self.content.map(|side| side.summary.text_hash).differs()
    }

    /// The requests on the way to it, on either side.
    fn keys(&self) -> Vec<Key> {
        let pages = self.asked.iter().chain(self.content.iter());
        let hops = pages.flat_map(|page| &page.chain);
        hops.map(|hop| hop.key.clone()).collect()
    }
}

pub(super) struct PageSubject<'a> {
    recordings: &'a Recordings<'a>,
    /// `None` for the checks that are judged once for the site.
    page: Option<SharedPage<'a>>,
    changes: Vec<Arc<Change>>,
    /// This many of the changes, at the start, are to the page's own answers.
    own_changes: usize,
    tried: RefCell<HashMap<Experiment, Results>>,
}

impl Subject for PageSubject<'_> {
    fn changes(&self) -> &[Arc<Change>] {
        &self.changes
    }

    fn judge_again(&self, check: &CheckResult, experiment: &Experiment) -> Option<CheckResult> {
        let Some(number) = experiment.change else {
            return Some(check.clone());
        };
        let from = experiment.from;
        let url = &self.page?.content[from].url;
        let change = &self.changes[number];
        // What is known of other pages and of the site's files is worked out once, and no experiment changes it.
        let key = change.key()?;
        let is_other_page =
            key.agent == Agent::Browser || self.recordings.broken.either(|keys| keys.contains(key));
        if number >= self.own_changes && key.url != *url && (is_other_page || !is_of_one_page(key))
        {
            return None;
        }
        let judge = || {
            let cassettes = self.recordings.cassettes;
            let transport = Overlay {
                exchanges: &change.applied(from, &experiment.parts),
                under: &[cassettes[from], cassettes[from.other()]],
            };
            self.recordings.pages[from].results_of(&transport, url)
        };
        let mut tried = self.tried.borrow_mut();
        let results = tried.entry(experiment.clone()).or_insert_with(judge);
        results.get(&check.id, check.target).cloned()
    }

    /// The side with the fault knows what it read: a broken link's target may be in that recording alone.
    fn sides(&self, compared: &Compared<'_>) -> Vec<Side> {
        vec![compared.faulty_side()]
    }

    fn is_asked_by_one_side(&self, key: &Key) -> bool {
        let Recordings {
            broken, cassettes, ..
        } = self.recordings;
        (key.agent != Agent::Scanner || broken.either(|keys| keys.contains(key)))
            && cassettes.either(|cassette| !cassette.exchanges.contains_key(key))
    }
}

impl<'a> PageSubject<'a> {
    /// It gathers the page's own changes, and those of all else that the checks which `moved` have read.
    pub fn new(
        recordings: &'a Recordings<'a>,
        page: Option<SharedPage<'a>>,
        moved: &[Compared<'_>],
    ) -> Self {
        let mut keys = page.iter().flat_map(SharedPage::keys).collect::<Vec<_>>();
        let mut changes = page
            .map(|page| own_changes(recordings, page, &keys))
            .unwrap_or_default();
        let own_changes = changes.len();
        // A verdict may have read the twin without citing it.
        let twin = page
            .filter(|_| !moved.is_empty())
            .and_then(|page| page.content.old.twin.as_ref());
        let cites = moved.iter().flat_map(Compared::all_cites);
        for key in cites
            .filter_map(|cite| cite.key())
            .chain(twin.map(|twin| &twin.key))
        {
            if !keys.contains(key) {
                keys.push(key.clone());
                changes.extend(recordings.change_at(key));
            }
        }
        Self {
            recordings,
            page,
            changes,
            own_changes,
            tried: RefCell::default(),
        }
    }

    /// The number of the edit of its own content.
    pub fn own_edit(&self) -> Option<usize> {
        (0..self.own_changes).find(|&number| self.changes[number].as_edit().is_some())
    }

    pub fn explain(&self, compared: &Compared<'_>) -> Explanation {
        let url = self.page.map(|page| &page.content.new.url);
        let home = url.map_or(self.recordings.cassettes.new.url(), Url::as_str);
        let blame = Blame {
            subject: self,
            compared,
            home,
        };
        // Whatever a check read of a page that is no longer served, the page's own answer is the cause.
        let own_answer =
            (0..self.own_changes).find(|&number| self.changes[number].as_edit().is_none());
        (blame.by_missing_answer())
            .or_else(|| {
                blame.accuse(vec![Culprit {
                    change: own_answer?,
                    part: None,
                }])
            })
            .or_else(|| blame.by_changes())
            .or_else(|| blame.accuse(vec![self.likeliest_in_a_file(compared, url)?]))
            .unwrap_or_else(|| Explanation::remark(blame.restated(), None))
    }

    /// In a file that a verdict read as a whole, the change that names the item or the page, or else the first.
    fn likeliest_in_a_file(&self, compared: &Compared<'_>, page: Option<&Url>) -> Option<Culprit> {
        let cites = compared.all_cites();
        // An item's name ends with what the file would spell, such as a path or an anchor. A link to that
        // anchor is not the anchor.
        let of_item = compared
            .new_items
            .first()
            .and_then(|item| item.name.rsplit([' ', '#']).next());
        let clues = Vec::from_iter(of_item.or(page.map(path_of)));
        (self.own_changes..self.changes.len()).find_map(|change| {
            let is_read = cites
                .iter()
                .any(|cite| self.changes[change].is_cited_by(cite));
            let edited = self.changes[change].as_edit().filter(|_| is_read)?;
            let names_page = |&part: &usize| {
                let texts = edited.texts_of(&edited.parts()[part]);
                clues.iter().any(|clue| {
                    texts.either(|text| {
                        text.match_indices(clue)
                            .any(|(at, _)| !text[..at].ends_with('#'))
                    })
                })
            };
            let named = edited.real_parts().take(PARTS_SEARCHED).find(names_page);
            let in_body = || {
                edited
                    .real_parts()
                    .find(|&part| matches!(edited.parts()[part], Part::Body(_)))
            };
            let part = Some(
                named
                    .or_else(in_body)
                    .or_else(|| edited.real_parts().next())?,
            );
            Some(Culprit { change, part })
        })
    }

    /// What a culprit shares with the same cause on other pages.
    pub fn signature(&self, culprit: Culprit) -> Signature {
        let is_own = culprit.change < self.own_changes;
        match (&*self.changes[culprit.change], culprit.part) {
            (Change::Replaced(replaced), _) => Signature::Answer {
                whose: if is_own { Whose::Own } else { Whose::Other },
                old: replaced.kinds.old.in_general(),
                new: replaced.kinds.new.in_general(),
            },
            (Change::Edited(edited), Some(part)) if is_own => {
                Signature::of_cause(edited, &edited.parts()[part])
            }
            (change, _) => match change.key() {
                Some(key) if is_of_one_page(key) => Signature::Copy(key.agent.to_string()),
                key => Signature::File(key.map(|key| key.url.to_string()).unwrap_or_default()),
            },
        }
    }
}

/// The answers on the way that became another kind, and the edit of its content.
fn own_changes(
    recordings: &Recordings<'_>,
    page: SharedPage<'_>,
    keys: &[Key],
) -> Vec<Arc<Change>> {
    // A redirect that leads to the content is no reason for what the content says.
    let mut on_the_way = keys.iter().filter(|_| !page.is_compared());
    let replaced =
        on_the_way.find_map(|key| recordings.replaced(differing(recordings.cassettes, key)?));
    let ends = page.content.map(|page| page.chain.last()).transpose();
    let ends = ends.filter(|_| !page.content.map(JudgedPage::status).differs());
    let mut edited = ends.and_then(|ends| recordings.edited(ends));
    if let Some(Change::Edited(edited)) = &mut edited {
        let blocks = page
            .content
            .map(|page| page.edit_summary.as_ref()?.product_blocks.clone());
        edited.product_blocks = blocks.transpose();
    }
    replaced.into_iter().chain(edited).map(Arc::new).collect()
}
