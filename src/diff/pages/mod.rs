//! Comparing every page that both recordings have. Pages that moved alike, for the same cause, make one move.

mod news;
mod retirement;
mod subject;

use std::collections::BTreeMap;

use rayon::prelude::*;

use self::retirement::Retirement;
pub(super) use self::subject::Recordings;
use self::subject::{PageSubject, SharedPage};
use super::blame::{Explanation, Subject};
use super::changes::Change;
use super::compared::Compared;
use super::coverage::Coverage;
use super::pair::Pair;
use super::quiet::QuietPart;
use super::signature::Signature;
use super::{Move, MoveKind, ProductChange, QuietChange};
use crate::checks::pages::PREREQUISITE;
use crate::checks::rules::is_rule_id;
use crate::report::Rubric;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::score::results::Results;

/// A page with more changes than this is a new page, and the rest add nothing.
const MAX_QUIET_CHANGES: usize = 20;

#[derive(Default)]
pub(super) struct PageDiff {
    pub moves: Vec<Move>,
    pub products: Vec<ProductChange>,
    /// The URL of each page whose content was compared, with its real changes that caused nothing.
    pub quiet: Vec<(String, Vec<QuietPart>)>,
    pub new_pages: Vec<QuietChange>,
}

/// A check that moved on one page, or on the site's lists.
struct PageMove<'a> {
    page: Option<SharedPage<'a>>,
    compared: Compared<'a>,
    explanation: Explanation,
    signatures: Vec<Signature>,
}

pub(super) fn compare(recordings: &Recordings<'_>, coverage: &mut Coverage<'_>) -> PageDiff {
    let Pair { old, new } = recordings.pages;
    let vanished: Vec<JudgedPage> = coverage
        .vanished
        .iter()
        .map(|page| page.vanished())
        .collect();
    let pair = |old_page, new_page| {
        let asked = Pair {
            old: old_page,
            new: new_page,
        };
        SharedPage {
            asked,
            content: Pair::from_fn(|side| recordings.pages[side].target_of(asked[side])),
        }
    };
    let kept = old
        .covered()
        .filter_map(|page| Some(pair(page, new.counterpart(page)?)))
        // What is another spelling of one page on both sides moves with that page.
        .filter(|page| {
            let Pair { old, new } = page.asked;
            old.duplicate_of.is_none() || old.duplicate_of != new.duplicate_of
        });
    let gone = coverage
        .vanished
        .iter()
        .zip(&vanished)
        .map(|(page, gone)| pair(page, gone));
    let shared: Vec<SharedPage<'_>> = kept.chain(gone).collect();
    let named = old.named.iter().filter_map(|(path, page)| {
        let asked = Pair {
            old: page,
            new: new.named.get(path)?,
        };
        Some(SharedPage {
            asked,
            content: asked,
        })
    });

    let (moves, quiet): (Vec<_>, Vec<_>) = shared
        .par_iter()
        .map(|page| compare_page(recordings, *page))
        .unzip();
    let mut moves: Vec<PageMove<'_>> = moves.into_iter().flatten().collect();
    for page in named {
        let moved = moved(page.asked.map(|page| &page.results), |_| true);
        moves.extend(explain(
            &PageSubject::new(recordings, Some(page), &moved),
            Some(page),
            moved,
        ));
    }
    let of_lists = moved(recordings.pages.map(|pages| &pages.once), |_| true);
    moves.extend(explain(
        &PageSubject::new(recordings, None, &of_lists),
        None,
        of_lists,
    ));

    let retirement = Retirement::new(recordings.pages);
    for moved in &mut moves {
        coverage.excuse(&mut moved.explanation);
        let is_retired = moved.compared.id() == PREREQUISITE.id
            && moved
                .page
                .is_some_and(|page| retirement.is_retired(page.asked));
        if is_retired && moved.kind() == MoveKind::Regression {
            moved.explanation.kind = Some(MoveKind::Applicability);
        }
        coverage.note(
            moved.rubric(),
            &moved.compared,
            moved.kind(),
            &moved.explanation.causes,
        );
    }
    PageDiff {
        moves: group(moves, old),
        products: shared.iter().flat_map(news::product_changes).collect(),
        new_pages: news::new_pages(recordings, &shared),
        quiet: quiet.into_iter().flatten().collect(),
    }
}

type QuietOfPage = Option<(String, Vec<QuietPart>)>;

fn compare_page<'a>(
    recordings: &'a Recordings<'a>,
    page: SharedPage<'a>,
) -> (Vec<PageMove<'a>>, QuietOfPage) {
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
    if compared.is_empty() && !page.is_compared() {
        return (Vec::new(), None);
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
    (moves, quiet)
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

impl PageMove<'_> {
    fn rubric(&self) -> Rubric {
        if is_rule_id(self.compared.id()) {
            Rubric::Rules
        } else {
            Rubric::Site
        }
    }

    fn kind(&self) -> MoveKind {
        self.explanation
            .kind
            .unwrap_or_else(|| self.compared.direction())
    }
}

/// One move for each check, template, change of state and cause.
fn group(moves: Vec<PageMove<'_>>, old: &JudgedPages) -> Vec<Move> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for page in old.counted() {
        *sizes.entry(&page.template).or_default() += 1;
    }
    let mut groups = BTreeMap::new();
    for moved in moves {
        let id = moved.compared.id();
        let rubric = moved.rubric();
        let template = moved.page.map(|page| page.asked.old.template.as_str());
        let states = moved.compared.results.map(|result| result.state());
        let kind = moved.kind();
        let key = (
            rubric,
            id,
            template,
            states.old,
            states.new,
            kind,
            moved.signatures.clone(),
        );
        let group = groups.entry(key).or_insert_with(|| Move {
            template: template.map(str::to_owned),
            template_size: template.map_or(0, |template| sizes.get(template).copied().unwrap_or(1)),
            cause_signature: format!("{:?}", moved.signatures),
            has_shared_cause: matches!(moved.signatures[..], [Signature::File(_), ..]),
            ..moved
                .compared
                .to_move(rubric, kind, moved.explanation.causes)
        });
        group
            .urls
            .extend(moved.page.map(|page| page.asked.new.url.to_string()));
    }
    groups.into_values().collect()
}
