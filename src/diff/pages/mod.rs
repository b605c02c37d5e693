//! Comparing every page that both recordings have. Pages that moved alike, for the same cause, make one move.

mod losses;
mod news;
mod severity;
mod siblings;
mod subject;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

pub(super) use self::losses::of_site as losses_of_site;
use self::losses::{Loss, LossFinder};
use self::siblings::Siblings;
pub(super) use self::subject::Recordings;
use self::subject::{PageSubject, SharedPage};
use super::blame::{Explanation, Subject};
use super::changes::Change;
use super::compared::{Basis, Compared};
use super::coverage::Coverage;
use super::pair::Pair;
use super::quiet::QuietPart;
use super::signature::Signature;
use super::{Cause, Move, MoveKind, PageEdit, ProductChange, QuietChange, Severity};
use crate::cassette::Exchange;
use crate::checks::pages::PREREQUISITE;
use crate::checks::pages::content::CONTENT;
use crate::checks::rules::is_rule_id;
use crate::report::{Rubric, Source, State};
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::score::results::Results;
use crate::site::{Parsed, path_of};

/// A page with more changes than this is a new page, and the rest add nothing.
const MAX_QUIET_CHANGES: usize = 20;
/// A dead link in a menu is an item on every page.
const MAX_ITEMS: usize = 2000;

#[derive(Default)]
pub(super) struct PageDiff {
    pub moves: Vec<Move>,
    pub products: Vec<ProductChange>,
    /// The URL of each page whose content was compared, with its real changes that caused nothing.
    pub quiet: Vec<(String, Vec<QuietPart>)>,
    pub new_pages: Vec<QuietChange>,
    pub edits: Vec<PageEdit>,
    /// The answers of the first few pages that lost content, and then of those that were edited.
    pub changed: Vec<Pair<Arc<Exchange>>>,
    /// The URLs of the pages whose text is all as it was.
    pub with_same_text: HashSet<String>,
}

/// A check that moved on one page, or on the site's lists.
struct PageMove<'a> {
    page: Option<SharedPage<'a>>,
    compared: Compared<'a>,
    explanation: Explanation,
    signatures: Vec<Signature>,
    /// If it is a regression.
    severity: Severity,
}

pub(super) fn compare(
    recordings: &Recordings<'_>,
    site_losses: &[Loss],
    coverage: &mut Coverage<'_>,
) -> PageDiff {
    let Pair { old, new } = recordings.pages;
    let vanished: Vec<JudgedPage> = coverage
        .vanished
        .iter()
        .map(|page| page.vanished())
        .collect();
    let kept = old
        .covered()
        .filter_map(|page| {
            Some(Pair {
                old: page,
                new: new.counterpart(page)?,
            })
        })
        // What is another spelling of one page on both sides moves with that page.
        .filter(|Pair { old, new }| {
            old.duplicate_of.is_none() || old.duplicate_of != new.duplicate_of
        });
    let gone = coverage
        .vanished
        .iter()
        .zip(&vanished)
        .map(|(&old, new)| Pair { old, new });
    let shared: Vec<SharedPage<'_>> = kept
        .chain(gone)
        .map(|asked| SharedPage::new(asked, recordings.pages))
        .collect();
    let finder = LossFinder::new(recordings.pages, &shared);
    let losses: Vec<Vec<Loss>> = shared
        .par_iter()
        .map(|page| finder.of_page(*page))
        .collect();
    let new_pages = news::new_pages(recordings, &shared);
    let new_faults = faults_of_new_pages(
        recordings.pages,
        new_pages.values().flatten().copied().collect(),
    );

    let compare = |(page, losses)| compare_page(recordings, page, losses);
    let (moves, (quiet, is_all_noise)): (Vec<_>, (Vec<_>, Vec<_>)) = shared
        .par_iter()
        .copied()
        .zip(losses.par_iter().map(Vec::as_slice))
        .map(compare)
        .map(|page| (page.moves, (page.quiet, page.is_all_noise)))
        .unzip();
    let mut moves: Vec<PageMove<'_>> = moves.into_iter().flatten().collect();
    for (path, old) in &old.named {
        let Some(page) = new
            .named
            .get(path)
            .map(|new| SharedPage::as_asked(Pair { old, new }))
        else {
            continue;
        };
        let moved = moved(page.asked.map(|page| &page.results), |_| true);
        moves.extend(explain(
            &PageSubject::new(recordings, Some(page), &moved),
            Some(page),
            moved,
        ));
    }
    let of_site = with_losses(
        moved(recordings.pages.map(|pages| &pages.once), |_| true),
        site_losses,
    );
    moves.extend(explain(
        &PageSubject::new(recordings, None, &of_site),
        None,
        of_site,
    ));
    moves.extend(
        new_faults
            .iter()
            .map(|(page, fault)| PageMove::on_new_page(page, fault)),
    );
    for moved in &mut moves {
        coverage.excuse(&mut moved.explanation);
        coverage.note(
            moved.rubric(),
            &moved.compared,
            moved.kind(),
            &moved.explanation.causes,
        );
    }
    severity::weigh(&mut moves, recordings.pages);

    let has_lost_content = |losses: &[Loss]| {
        losses
            .iter()
            .any(|loss| loss.compared(Basis::Loss).id() == CONTENT.id)
    };
    let compared = (shared.iter().zip(&losses).zip(is_all_noise))
        .filter_map(|(page, is_all_noise)| (page.0.is_compared() && !is_all_noise).then_some(page));
    let edited = compared
        .clone()
        .filter(|(page, losses)| page.is_edited() && !has_lost_content(losses));
    let edits = news::edits(edited.map(|(page, _)| page.content));
    let lost = compared
        .clone()
        .filter(|(_, losses)| has_lost_content(losses));
    let changed = news::changed_answers(lost.map(|(page, _)| page), &edits, &shared);
    let same_text = compared.filter(|(page, _)| {
        !page.is_edited() && !page.content.map(|side| side.summary.shown_hash).differs()
    });
    PageDiff {
        moves: group(moves, old, &new_pages),
        products: shared.iter().flat_map(news::product_changes).collect(),
        new_pages: new_pages
            .iter()
            .map(|(template, pages)| news::of_new_pages(template, pages))
            .collect(),
        edits,
        changed,
        with_same_text: same_text
            .map(|(page, _)| page.content.new.url.to_string())
            .collect(),
        quiet: quiet.into_iter().flatten().collect(),
    }
}

fn faults_of_new_pages<'a>(
    sides: Pair<&JudgedPages>,
    mut pages: Vec<&'a JudgedPage>,
) -> Vec<(&'a JudgedPage, Loss)> {
    // A page that is noindex and in no index is meant to stay out of sight.
    pages.retain(|page| !page.is_noindex || sides.new.is_listed(page));
    if pages.is_empty() {
        return Vec::new();
    }
    let siblings = Siblings::of(sides.old);
    let faults = |page| {
        siblings
            .faults_of(page)
            .into_iter()
            .map(move |fault| (page, fault))
    };
    pages.into_iter().flat_map(faults).collect()
}

/// A loss says more than its check's own two results do.
fn with_losses<'a>(mut moved: Vec<Compared<'a>>, losses: &'a [Loss]) -> Vec<Compared<'a>> {
    for loss in losses.iter().map(|loss| loss.compared(Basis::Loss)) {
        moved.retain(|own| own.id() != loss.id());
        moved.push(loss);
    }
    moved
}

#[derive(Default)]
struct ComparedPage<'a> {
    moves: Vec<PageMove<'a>>,
    /// Its URL and its real changes that caused nothing, if its content was compared.
    quiet: Option<(String, Vec<QuietPart>)>,
    /// Its text differs, but only in noise.
    is_all_noise: bool,
}

fn compare_page<'a>(
    recordings: &'a Recordings<'a>,
    page: SharedPage<'a>,
    losses: &'a [Loss],
) -> ComparedPage<'a> {
    let mut compared = moved(page.asked.map(|page| &page.results), |id| {
        id == PREREQUISITE.id
    });
    // A rule fails on a page that is not served, where a check of ours has nothing more to say.
    let is_on_content = |id: &str| id != PREREQUISITE.id && (page.is_compared() || is_rule_id(id));
    let contents = Pair {
        old: &page.asked.old.results,
        new: &page.content.new.results,
    };
    compared.extend(moved(contents, is_on_content));
    let compared = with_losses(compared, losses);
    if compared.is_empty() && !page.is_compared() {
        return ComparedPage::default();
    }
    let subject = PageSubject::new(recordings, Some(page), &compared);
    let moves = explain(&subject, Some(page), compared);
    let quiet = || {
        (
            page.content.new.url.to_string(),
            quiet_parts(recordings, &subject, page, &moves),
        )
    };
    let quiet = page.is_compared().then(quiet);
    let is_noise = |own: usize| !subject.changes()[own].is_real();
    let is_all_noise = page.is_edited() && subject.own_edit().is_some_and(is_noise);
    ComparedPage {
        moves,
        quiet,
        is_all_noise,
    }
}

/// Those of the chosen checks that moved.
fn moved<'a>(results: Pair<&'a Results>, is_chosen: impl Fn(&str) -> bool) -> Vec<Compared<'a>> {
    let chosen = results.old.iter().filter(|old| is_chosen(old.id));
    let pairs = chosen.filter_map(|old| {
        Some(Pair {
            old,
            new: results.new.get(old.id, old.target)?,
        })
    });
    pairs
        .map(Compared::new)
        .filter(Compared::has_moved)
        .collect()
}

fn explain<'a>(
    subject: &PageSubject<'_>,
    page: Option<SharedPage<'a>>,
    moved: Vec<Compared<'a>>,
) -> Vec<PageMove<'a>> {
    let explain = |compared| {
        let explanation = subject.explain(&compared);
        let culprits = explanation.culprits.iter();
        let mut signatures: Vec<_> = culprits
            .map(|culprit| subject.signature(*culprit))
            .collect();
        signatures.dedup();
        PageMove {
            page,
            severity: compared.severity(),
            compared,
            explanation,
            signatures,
        }
    };
    moved.into_iter().map(explain).collect()
}

/// The page's real changes that caused nothing. With none at all, its twin's: those mostly repeat the page's.
fn quiet_parts(
    recordings: &Recordings<'_>,
    subject: &PageSubject<'_>,
    page: SharedPage<'_>,
    moves: &[PageMove<'_>],
) -> Vec<QuietPart> {
    let own = subject
        .own_edit()
        .filter(|&own| subject.changes()[own].is_real());
    let twins = page.content.map(|page| page.twin.as_ref()).transpose();
    let twin = twins
        .filter(|_| own.is_none() && moves.is_empty())
        .and_then(|twins| recordings.edited(twins));
    let change = own.map(|own| &*subject.changes()[own]).or(twin.as_ref());
    let Some(edited) = change.and_then(Change::as_edit) else {
        return Vec::new();
    };
    let culprits = moves.iter().flat_map(|moved| &moved.explanation.culprits);
    let guilty: Vec<usize> = culprits
        .filter(|culprit| Some(culprit.change) == own)
        .filter_map(|culprit| culprit.part)
        .collect();
    let innocent = edited.real_parts().filter(|part| !guilty.contains(part));
    let quiet = |part: usize| QuietPart::of(edited, &edited.parts()[part], !guilty.is_empty());
    innocent.take(MAX_QUIET_CHANGES).map(quiet).collect()
}

impl<'a> PageMove<'a> {
    /// The whole page is new, so its cause is the place that the verdict points at.
    fn on_new_page(page: &'a JudgedPage, fault: &'a Loss) -> Self {
        let compared = fault.compared(Basis::NewPage);
        let verdict = compared.verdicts().new;
        let own = verdict
            .cites
            .iter()
            .find(|cite| cite.key().is_some_and(|key| key.url == page.url));
        let source = own.map(|cite| Source::of(cite, &Parsed::default()));
        let place = source
            .as_ref()
            .map_or_else(|| path_of(&page.url).to_owned(), Source::place);
        let cause = Cause {
            added: source.and_then(|source| source.excerpt).unwrap_or_default(),
            ..Cause::remark(page.url.as_str(), place, &verdict.evidence)
        };
        Self {
            page: Some(SharedPage::as_asked(Pair {
                old: page,
                new: page,
            })),
            explanation: Explanation::remark(cause, Some(MoveKind::Regression)),
            signatures: vec![Signature::NewPage(compared.id().to_owned())],
            severity: compared.severity(),
            compared,
        }
    }

    fn rubric(&self) -> Rubric {
        if is_rule_id(self.compared.id()) {
            Rubric::Rules
        } else {
            Rubric::Site
        }
    }

    fn kind(&self) -> MoveKind {
        let states = self.compared.results.map(|result| result.state());
        // Unlike a rubric's check, one that starts to apply and fails shows something new that is broken.
        let starts_to_fail = states
            == Pair {
                old: State::NotApplicable,
                new: State::Fail,
            };
        self.explanation.kind.unwrap_or_else(|| {
            if starts_to_fail {
                MoveKind::Regression
            } else {
                self.compared.direction()
            }
        })
    }
}

/// One move for each check, template, change of state and cause.
fn group(
    moves: Vec<PageMove<'_>>,
    old: &JudgedPages,
    new_pages: &BTreeMap<&str, Vec<&JudgedPage>>,
) -> Vec<Move> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for page in old.counted() {
        *sizes.entry(&page.template).or_default() += 1;
    }
    let mut groups = BTreeMap::new();
    for moved in moves {
        let rubric = moved.rubric();
        let kind = moved.kind();
        let PageMove {
            page,
            compared,
            explanation,
            signatures,
            severity,
        } = moved;
        let template = page.map(|page| page.asked.old.template.as_str());
        let states = compared.results.map(|result| result.state());
        let severity = (kind == MoveKind::Regression).then_some(severity);
        let on_new_pages = compared.basis == Basis::NewPage;
        let size_of = |template| match on_new_pages {
            true => new_pages.get(template).map(Vec::len),
            false => sizes.get(template).copied(),
        };
        let key = (
            rubric,
            compared.id(),
            template,
            states.old,
            states.new,
            kind,
            severity,
            signatures.clone(),
        );
        let group = groups.entry(key).or_insert_with(|| {
            let moved = compared.to_move(rubric, kind, explanation.causes);
            Move {
                before: if on_new_pages {
                    State::NotApplicable.into()
                } else {
                    moved.before
                },
                severity,
                on_new_pages,
                template: template.map(str::to_owned),
                template_size: template.map_or(0, |template| size_of(template).unwrap_or(1)),
                cause_signature: format!("{signatures:?}"),
                has_shared_cause: matches!(signatures[..], [Signature::File(_), ..]),
                ..moved
            }
        });
        group
            .urls
            .extend(page.map(|page| page.asked.new.url.to_string()));
        if kind == MoveKind::Regression {
            let room = MAX_ITEMS - group.items.len();
            group.items.extend(compared.quoted_items(room));
        }
    }
    groups.into_values().collect()
}
