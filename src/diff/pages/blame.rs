//! Finding the change that moved a check on one page. An experiment judges that page again, and never the site.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::files::{SharedFiles, edited};
use super::signature::{PageCause, Signature, Whose};
use super::{PageMove, RecordedSide, SharedPage};
use crate::cassette::{Agent, Key};
use crate::diff::blame::bisect;
use crate::diff::edited::{Edited, Part, place_of};
use crate::diff::pair::{Pair, Side};
use crate::diff::{Cause, MoveKind, Noise};
use crate::score::pages::JudgedPage;

use crate::site::{Cite, Parsed};
use crate::transport::Overlay;

/// A page with more changes than this is a new page, and the rest add nothing.
const MAX_QUIET_CHANGES: usize = 20;

/// For each check, what was found to move it on other pages.
pub(super) type Hints = HashMap<&'static str, HashSet<Signature>>;

pub(super) struct Explained {
    pub found: Vec<PageCause>,
    pub kind: MoveKind,
}

pub(super) struct PageCauses {
    /// One for each of the page's moves.
    pub of_moves: Vec<Explained>,
    /// Its real changes that caused nothing.
    pub quiet: Vec<QuietPart>,
}

/// A real change of one page that caused nothing.
pub(super) struct QuietPart {
    pub found: PageCause,
    /// A looser signature, for a change beside a cause. Such a change is mostly the rest of the same edit to a template.
    pub beside_a_cause: Option<Signature>,
}

pub(super) struct PageBlame<'a> {
    sides: Pair<RecordedSide<'a>>,
    files: SharedFiles<'a>,
    noise: &'a Noise,
    /// The requests whose answers show that a page or a listed file is broken.
    broken: Pair<HashSet<&'a Key>>,
}

/// One page's edit, and the experiments on it so far.
struct PageEdit<'a> {
    sides: Pair<RecordedSide<'a>>,
    pages: Pair<&'a JudgedPage>,
    edited: Edited,
    tried: RefCell<HashMap<Blend, Rc<JudgedPage>>>,
}

/// A side, and the parts that it takes from the other.
type Blend = (Side, Vec<usize>);

impl<'a> PageBlame<'a> {
    pub fn new(sides: Pair<RecordedSide<'a>>, noise: &'a Noise) -> Self {
        Self {
            sides,
            files: SharedFiles::new(sides, noise),
            noise,
            broken: sides.map(|side| side.pages.site.broken_requests()),
        }
    }

    pub fn explain(&self, page: &SharedPage<'a>, hints: &Hints) -> PageCauses {
        let edit = PageEdit::of(page, self.sides, self.noise);
        let hinted = edit
            .as_ref()
            .map(|edit| edit.hinted_parts(&page.moves, hints))
            .unwrap_or_default();
        let mut guilty = HashSet::new();
        let mut explain = |moved: &PageMove<'_>| {
            let by_own_edit = || {
                let edit = edit.as_ref()?;
                let parts = edit.guilty_parts(moved, &hinted)?;
                guilty.extend(parts.iter().copied());
                Some(
                    parts
                        .into_iter()
                        .map(|part| edit.found(part, Signature::of_cause))
                        .collect(),
                )
            };
            self.explain_move(moved, Some(page), by_own_edit)
        };
        let of_moves = page.moves.iter().map(&mut explain).collect();
        let quiet = if page.is_compared() {
            quiet_changes(page, edit.as_ref(), &guilty, self.noise)
        } else {
            Vec::new()
        };
        PageCauses { of_moves, quiet }
    }

    /// For a check that is judged once for the site.
    pub fn explain_once(&self, moved: PageMove<'_>) -> Explained {
        self.explain_move(&moved, None, || None)
    }

    /// The cheap explanations come first: they need no parse.
    fn explain_move(
        &self,
        moved: &PageMove<'_>,
        page: Option<&SharedPage<'_>>,
        by_own_edit: impl FnOnce() -> Option<Vec<PageCause>>,
    ) -> Explained {
        let elsewhere = cited_elsewhere(moved, page);
        // A redirect that leads to the content is no reason for what the content says.
        let unserved = page.filter(|page| !page.is_compared());
        let own_answer = || {
            own_keys(unserved)
                .iter()
                .find_map(|key| self.files.replaced(key, Whose::Own))
        };
        let other_answer = || {
            elsewhere.iter().find_map(|(_, citation)| {
                self.files.replaced(
                    citation.key().expect("a page cites no DNS record"),
                    Whose::Other,
                )
            })
        };
        let cited_bytes = || {
            elsewhere
                .iter()
                .find_map(|(side, citation)| self.files.touching(*side, citation))
        };
        let found = own_answer()
            .or_else(other_answer)
            .or_else(cited_bytes)
            .map(|found| vec![found]);
        if let Some(found) = found.or_else(by_own_edit) {
            return Explained {
                found,
                kind: moved.kind,
            };
        }
        if self.rests_on_what_one_side_asked(moved, &elsewhere) {
            return Explained {
                found: vec![restated(moved, page)],
                kind: MoveKind::Coverage,
            };
        }
        let url = page.map(|page| &page.content.new.url);
        let in_file = elsewhere.iter().find_map(|(_, citation)| {
            self.files
                .any_change(citation.key().expect("a page cites no DNS record"), url)
        });
        Explained {
            found: vec![in_file.unwrap_or_else(|| restated(moved, page))],
            kind: moved.kind,
        }
    }

    /// A link whose broken target only one recording asked for may have been as broken in the other.
    fn rests_on_what_one_side_asked(
        &self,
        moved: &PageMove<'_>,
        elsewhere: &[(Side, &Cite)],
    ) -> bool {
        let faulty = moved.faulty_side();
        let cited = elsewhere
            .iter()
            .filter(|(side, _)| *side == faulty)
            .map(|(_, citation)| citation.key().expect("a page cites no DNS record"));
        let targets: Vec<&Key> = cited
            .filter(|key| self.broken[faulty].contains(key))
            .collect();
        !targets.is_empty() && targets.iter().all(|target| self.files.is_one_sided(target))
    }
}

/// The requests on the way to a page, on either side.
fn own_keys(page: Option<&SharedPage<'_>>) -> Vec<Key> {
    let mut keys = Vec::new();
    for page in page
        .into_iter()
        .flat_map(|page| page.asked.iter().chain(page.content.iter()))
    {
        keys.push(Key::get(Agent::Browser, page.url.clone()));
        keys.extend(page.chain.iter().map(|hop| hop.key.clone()));
    }
    keys
}

/// What the two verdicts read beside the page itself.
fn cited_elsewhere<'m>(
    moved: &PageMove<'m>,
    page: Option<&SharedPage<'_>>,
) -> Vec<(Side, &'m Cite)> {
    let (own, results) = (own_keys(page), moved.results);
    let cited = |side: Side| {
        results[side]
            .citations()
            .iter()
            .map(move |citation| (side, citation))
    };
    cited(Side::New)
        .chain(cited(Side::Old))
        .filter(|(_, citation)| !own.contains(citation.key().expect("a page cites no DNS record")))
        .collect()
}

/// The two verdicts' own words, where no response explains the move.
fn restated(moved: &PageMove<'_>, page: Option<&SharedPage<'_>>) -> PageCause {
    let cited = moved
        .results
        .iter()
        .flat_map(|result| result.citations())
        .next()
        .and_then(Cite::key);
    let key = page
        .and_then(|page| page.asked.new.chain.first())
        .map(|hop| &hop.key)
        .or(cited);
    let Pair { old, new } = moved.results.map(|result| result.evidence().to_owned());
    let cause = Cause {
        url: key.map(|key| key.url.to_string()).unwrap_or_default(),
        place: key.map_or("the recording".to_owned(), place_of),
        summary: if new.is_empty() {
            old.clone()
        } else {
            new.clone()
        },
        removed: old,
        added: new,
    };
    PageCause {
        cause,
        signature: Signature::None,
    }
}

/// The page's real changes that caused nothing. With none at all, its twin's: those mostly repeat the page's.
fn quiet_changes(
    page: &SharedPage<'_>,
    edit: Option<&PageEdit<'_>>,
    guilty: &HashSet<usize>,
    noise: &Noise,
) -> Vec<QuietPart> {
    let changes = |edited: &Edited, guilty: &HashSet<usize>| -> Vec<QuietPart> {
        let real = edited
            .parts()
            .iter()
            .enumerate()
            .filter(|(index, part)| !part.is_noise() && !guilty.contains(index));
        let found = |(_, part)| QuietPart {
            found: PageCause {
                cause: edited.cause(part),
                signature: Signature::of_change(edited, part),
            },
            beside_a_cause: (!guilty.is_empty()).then(|| Signature::of_cause(edited, part)),
        };
        real.take(MAX_QUIET_CHANGES).map(found).collect()
    };
    if let Some(edit) = edit.filter(|edit| edit.edited.is_real()) {
        return changes(&edit.edited, guilty);
    }
    let Pair {
        old: Some(old),
        new: Some(new),
    } = page.content.map(|page| page.twin.as_ref())
    else {
        return Vec::new();
    };
    let twin = (old.outcome != new.outcome && page.moves.is_empty())
        .then(|| edited(Pair { old, new }, noise))
        .flatten();
    twin.map(|twin| changes(&twin, &HashSet::new()))
        .unwrap_or_default()
}

impl<'a> PageEdit<'a> {
    /// `None` unless both sides answer with one status, and differ.
    fn of(page: &SharedPage<'a>, sides: Pair<RecordedSide<'a>>, noise: &Noise) -> Option<Self> {
        let pages = page.content;
        let exchanges = Pair {
            old: pages.old.chain.last()?,
            new: pages.new.chain.last()?,
        };
        let is_worth_it = page.is_compared() || !page.moves.is_empty();
        if !is_worth_it
            || pages.old.status() != pages.new.status()
            || exchanges.old.outcome == exchanges.new.outcome
        {
            return None;
        }
        Some(Self {
            sides,
            pages,
            edited: edited(exchanges, noise)?,
            tried: RefCell::default(),
        })
    }

    fn found(&self, part: usize, signature: fn(&Edited, &Part) -> Signature) -> PageCause {
        let part = &self.edited.parts()[part];
        PageCause {
            cause: self.edited.cause(part),
            signature: signature(&self.edited, part),
        }
    }

    /// For each move, the parts that look like its cause on other pages.
    fn hinted_parts(
        &self,
        moves: &[PageMove<'_>],
        hints: &Hints,
    ) -> HashMap<&'static str, Vec<usize>> {
        let hinted: Vec<_> = moves
            .iter()
            .filter_map(|moved| Some((moved.id(), hints.get(moved.id())?)))
            .collect();
        if hinted.is_empty() {
            return HashMap::new();
        }
        let real = self
            .edited
            .parts()
            .iter()
            .enumerate()
            .filter(|(_, part)| !part.is_noise());
        let signatures: Vec<_> = real
            .map(|(index, part)| (index, Signature::of_cause(&self.edited, part)))
            .collect();
        let matching = |hints: &HashSet<Signature>| {
            // Of several alike the first is tried. If it isn't the one, the page is bisected.
            let mut seen = HashSet::new();
            let matching = signatures
                .iter()
                .filter(|(_, signature)| hints.contains(signature) && seen.insert(signature));
            matching.map(|(index, _)| *index).collect()
        };
        hinted
            .into_iter()
            .map(|(id, hints)| (id, matching(hints)))
            .collect()
    }

    /// The parts that moved the check, if the page's own bytes did.
    fn guilty_parts(
        &self,
        moved: &PageMove<'_>,
        hinted: &HashMap<&'static str, Vec<usize>>,
    ) -> Option<Vec<usize>> {
        // The side with the fault knows what it read: a broken link's target may be in that recording alone.
        let from = moved.faulty_side();
        let (start, goal) = (moved.results[from].state, moved.results[from.other()].state);
        let with = |parts: &[usize]| {
            self.judged_with(from, parts)
                .result(moved.id())
                .map_or(start, |result| result.state)
        };
        if let Some(own) = hinted.get(moved.id()).filter(|own| !own.is_empty()) {
            // All of the page's moves are confirmed in one experiment.
            let together: BTreeSet<usize> = hinted.values().flatten().copied().collect();
            if with(&Vec::from_iter(together)) == goal {
                return Some(own.clone());
            }
        }
        let end = with(&Vec::from_iter(0..self.edited.parts().len()));
        (end != start)
            .then(|| bisect(&self.edited, &start, &end, with))
            .filter(|parts| !parts.is_empty())
    }

    /// One side's page, with these parts taken from the other.
    fn judged_with(&self, from: Side, parts: &[usize]) -> Rc<JudgedPage> {
        let judge = || {
            let parts: Vec<&Part> = parts
                .iter()
                .map(|&part| &self.edited.parts()[part])
                .collect();
            let transport = Overlay {
                exchanges: &[self.edited.blend(&parts, from)],
                under: &[self.sides[from].cassette, self.sides[from.other()].cassette],
            };
            Rc::new(self.sides[from].pages.judge(
                &transport,
                &self.pages[from].url,
                &Parsed::default(),
            ))
        };
        Rc::clone(
            self.tried
                .borrow_mut()
                .entry((from, parts.to_vec()))
                .or_insert_with(judge),
        )
    }
}
