//! Comparing every page that both recordings have. Pages that moved alike, for the same cause, make one move.

mod losses;
mod moved;
mod news;
mod severity;
mod siblings;
mod subject;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

pub(super) use self::losses::of_site as losses_of_site;
use self::losses::{Loss, LossFinder};
use self::moved::MovedResults;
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
use crate::checks::pages::content::CONTENT;
use crate::checks::pages::indexes::LLMS_COVERAGE;
use crate::checks::rules::is_rule_id;
use crate::report::{Rubric, Source, State};
use crate::score::pages::{JudgedPage, JudgedPages};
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
    let vanished = Vec::from_iter(coverage.vanished.iter().map(|page| page.vanished()));
    let gone = coverage.vanished.iter().zip(&vanished);
    let shared = shared_pages(recordings.pages, gone.map(|(&old, new)| Pair { old, new }));
    let finder = LossFinder::new(recordings.pages, &shared);
    let losses: Vec<Vec<Loss>> = shared
        .par_iter()
        .map(|page| finder.of_page(*page))
        .collect();
    let moved: Vec<MovedResults> = shared
        .par_iter()
        .zip(&losses)
        .map(|(page, losses)| MovedResults::of_page(recordings.pages, *page, losses))
        .collect();
    let new_pages = news::new_pages(recordings, &shared);
    let new_faults = faults_of_new_pages(
        recordings.pages,
        new_pages.values().flatten().copied().collect(),
    );
    let mut compared: Vec<ComparedPage<'_>> = (shared.par_iter().zip(&moved).zip(&losses))
        .map(|((page, moved), losses)| compare_page(recordings, *page, moved, losses))
        .collect();

    let mut moves = Vec::from_iter(compared.iter_mut().flat_map(|page| page.moves.drain(..)));
    moves.extend(moves_of_named_paths(recordings));
    moves.extend(moves_of_site(recordings, site_losses));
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

    let whose_text = |text: TextChange| {
        let pages = compared.iter().filter(move |page| page.text == text);
        pages.map(|compared| &compared.page)
    };
    let edits = news::edits(whose_text(TextChange::Edited).map(|page| page.content));
    PageDiff {
        moves: group(moves),
        products: shared.iter().flat_map(news::product_changes).collect(),
        new_pages: new_pages
            .iter()
            .map(|(template, pages)| news::of_new_pages(template, pages))
            .collect(),
        changed: news::changed_answers(whose_text(TextChange::Lost), &edits, &shared),
        edits,
        with_same_text: whose_text(TextChange::None)
            .map(|page| page.content.new.url.to_string())
            .collect(),
        quiet: compared.into_iter().filter_map(|page| page.quiet).collect(),
    }
}

/// The pages that both recordings have, and then those that are `gone`.
fn shared_pages<'a>(
    sides: Pair<&'a JudgedPages>,
    gone: impl Iterator<Item = Pair<&'a JudgedPage>>,
) -> Vec<SharedPage<'a>> {
    let with_counterpart = |old| {
        Some(Pair {
            old,
            new: sides.new.counterpart(old)?,
        })
    };
    let kept = sides
        .old
        .covered()
        .filter_map(with_counterpart)
        // What is another spelling of one page on both sides moves with that page.
        .filter(|Pair { old, new }| {
            old.duplicate_of.is_none() || old.duplicate_of != new.duplicate_of
        });
    kept.chain(gone)
        .map(|asked| SharedPage::new(asked, sides))
        .collect()
}

/// Those of the rules that name a path.
fn moves_of_named_paths<'a>(recordings: &Recordings<'a>) -> Vec<PageMove<'a>> {
    let named = recordings.pages.map(|pages| &pages.named);
    let mut moves = Vec::new();
    for (path, old) in named.old {
        if let Some(new) = named.new.get(path) {
            let page = Some(SharedPage::as_asked(Pair { old, new }));
            let moved = moved::among(Pair { old, new }.map(|page| &page.results));
            moves.extend(explain(
                &PageSubject::new(recordings, page, &moved),
                page,
                moved,
            ));
        }
    }
    moves
}

/// Those of the checks that are judged once.
fn moves_of_site<'a>(recordings: &Recordings<'a>, losses: &'a [Loss]) -> Vec<PageMove<'a>> {
    let moved = moved::among(recordings.pages.map(|pages| &pages.once));
    let moved = with_losses(moved, losses);
    let mut moves = explain(&PageSubject::new(recordings, None, &moved), None, moved);
    // llms.txt also lists a greater share of the site when the pages that it lacked go, or become noindex.
    for moved in &mut moves {
        if moved.compared.id() == LLMS_COVERAGE.id
            && moved.kind() == MoveKind::Improvement
            && !has_llms_txt_gained_a_page(recordings.pages)
        {
            moved.explanation.kind = Some(MoveKind::Applicability);
        }
    }
    moves
}

fn has_llms_txt_gained_a_page(pages: Pair<&JudgedPages>) -> bool {
    let was_listed = |id| {
        pages
            .old
            .site
            .indexed
            .get(id)
            .is_some_and(|old| old.is_in_llms)
    };
    let mut indexed = pages.new.site.indexed.iter();
    indexed.any(|(id, new)| new.is_in_llms && !was_listed(id))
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
            .faults_of(page, sides.new)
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

struct ComparedPage<'a> {
    page: SharedPage<'a>,
    moves: Vec<PageMove<'a>>,
    /// Its URL and its real changes that caused nothing, if its content was compared.
    quiet: Option<(String, Vec<QuietPart>)>,
    text: TextChange,
}

/// What became of a page's text.
#[derive(Clone, Copy, PartialEq)]
enum TextChange {
    /// All that it shows is as it was.
    None,
    Edited,
    Lost,
    /// It was not compared, or differs only in noise or outside its content.
    Untold,
}

impl TextChange {
    fn of(page: SharedPage<'_>, subject: &PageSubject<'_>, losses: &[Loss]) -> Self {
        let is_noise = |own: usize| !subject.changes()[own].is_real();
        let is_of_content = |loss: &Loss| loss.compared(Basis::Loss).id() == CONTENT.id;
        if !page.is_compared() || (page.is_edited() && subject.own_edit().is_some_and(is_noise)) {
            Self::Untold
        } else if losses.iter().any(is_of_content) {
            Self::Lost
        } else if page.is_edited() {
            Self::Edited
        } else if subject.own_edit().is_some() && page.content.map(JudgedPage::shown_hash).differs()
        {
            Self::Untold
        } else {
            Self::None
        }
    }
}

fn compare_page<'a>(
    recordings: &'a Recordings<'a>,
    page: SharedPage<'a>,
    moved: &'a MovedResults,
    losses: &'a [Loss],
) -> ComparedPage<'a> {
    let compared = with_losses(moved.compared(), losses);
    if compared.is_empty() && !page.is_compared() {
        return ComparedPage {
            page,
            moves: Vec::new(),
            quiet: None,
            text: TextChange::Untold,
        };
    }
    let subject = PageSubject::new(recordings, Some(page), &compared);
    let moves = explain(&subject, Some(page), compared);
    let quiet = || {
        (
            page.content.new.url.to_string(),
            quiet_parts(recordings, &subject, page, &moves),
        )
    };
    ComparedPage {
        page,
        quiet: page.is_compared().then(quiet),
        text: TextChange::of(page, &subject, losses),
        moves,
    }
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
    let mut parts = Vec::from_iter(innocent.take(MAX_QUIET_CHANGES).map(quiet));
    // A deploy may change every page, and mostly in one place.
    parts.shrink_to_fit();
    parts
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
fn group(moves: Vec<PageMove<'_>>) -> Vec<Move> {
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
