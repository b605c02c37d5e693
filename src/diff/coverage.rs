//! What two recordings can't tell. Not knowing is not passing.

use std::collections::{BTreeSet, HashSet};

use super::blame::Explanation;
use super::compared::Compared;
use super::pair::Pair;
use super::same_site::is_same_site;
use super::types::{Cause, Doubt, DoubtReason, MoveKind, PageCounts};
use crate::cassette::{Cassette, DnsAnswer, Exchange};
use crate::checks::Verdict;
use crate::formats::glob::PathGlob;
use crate::formats::prose::{count, list};
use crate::report::{CheckId, Rubric, State};
use crate::score::Judged;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::site::extract::page::followed_switches;
use crate::site::{Cite, PageId, path_of};

/// In the order of the moves.
type CheckIds = BTreeSet<(Rubric, CheckId)>;

pub(super) struct Coverage<'a> {
    new: &'a Cassette,
    unanswered: Vec<&'a Exchange>,
    /// What keeps the gate from passing, whichever checks moved.
    pub doubts: Vec<Doubt>,
    /// It lacks a credential, and is refused or sent elsewhere where the old one was served.
    is_turned_away: bool,
    /// The two can't be compared at all, for this reason.
    pub incomparable: Option<&'static str>,
    /// The old recording's pages that the new one lacks, though it has the whole site.
    pub vanished: Vec<&'a JudgedPage>,
    pub pages: PageCounts,
    /// The old recording decided them, and their answers never came or can't be read.
    pub lost: CheckIds,
    /// They are undecided for any other reason: other options, a preview, an import.
    out_of_view: CheckIds,
    /// They fail, and the old recording couldn't decide them.
    failing: CheckIds,
    /// The old recording's pages that the new one was never meant to have.
    left_out: Vec<&'a str>,
}

impl<'a> Coverage<'a> {
    /// `aligned` are the recordings at one origin.
    pub fn new(recorded: Pair<&'a Judged>, aligned: Pair<&'a Judged>) -> Self {
        let mut coverage = Self {
            new: &recorded.new.cassette,
            unanswered: (recorded.new.cassette.exchanges.values())
                .map(|exchange| &**exchange)
                .filter(|exchange| exchange.is_unanswered())
                .collect(),
            doubts: Vec::new(),
            is_turned_away: false,
            incomparable: None,
            vanished: Vec::new(),
            pages: PageCounts::of(aligned.map(Judged::pages)),
            lost: BTreeSet::new(),
            out_of_view: BTreeSet::new(),
            failing: BTreeSet::new(),
            left_out: Vec::new(),
        };
        if !is_same_site(recorded) {
            let Pair { old, new } = recorded.map(|side| side.cassette.url());
            coverage.incomparable = Some("the recordings are of different sites");
            coverage.doubt(
                DoubtReason::OtherSite,
                format!("The earlier recording, of {old}, is of another site than the later one, of {new}. Name this site's own baseline."),
            );
        } else {
            coverage.look_at_credentials(aligned);
        }
        if coverage.incomparable.is_some() {
            coverage.pages.compared = 0;
        } else if recorded.new.site.home().is_ok() {
            coverage.look_at_pages(aligned);
        }
        coverage
    }

    fn doubt(&mut self, reason: DoubtReason, message: String) {
        self.doubts.push(Doubt { reason, message });
    }

    /// An import, or a cassette without tries, can't tell a blip from a loss. What it lacks only warns.
    fn is_full_recording(&self) -> bool {
        self.new.meta.options.retries.is_some() && self.new.meta.imported_from.is_none()
    }

    fn look_at_credentials(&mut self, aligned: Pair<&Judged>) {
        let headers = aligned.map(|side| &side.cassette.meta.options.header_names);
        if headers.differs() && aligned.map(|side| side.site.home().is_ok()).differs() {
            self.incomparable = Some(
                "only one recording got past home, and they were made with different -H headers",
            );
        }
        // A header that only chooses a language or a format opens no door.
        let is_missing = |name: &&String| {
            !headers.new.contains(name) && !name.to_lowercase().starts_with("accept")
        };
        let missing: Vec<&String> = headers.old.iter().filter(is_missing).collect();
        if !missing.is_empty() && self.new.meta.imported_from.is_none() {
            let status =
                |cassette: &Cassette, key| Some(cassette.exchanges.get(key)?.response()?.status);
            self.is_turned_away = self.new.exchanges.keys().any(|key| {
                matches!(status(self.new, key), Some(302 | 303 | 307 | 401 | 403))
                    && status(&aligned.old.cassette, key) == Some(200)
            });
            self.doubt( DoubtReason::MissingCredential,
                format!("The earlier recording sent {}, and the later one didn't. A cassette keeps no secrets, so give -H again.", list(&missing)),
            );
        }
    }

    fn look_at_pages(&mut self, aligned: Pair<&'a Judged>) {
        let Pair { old, new } = aligned.map(Judged::pages);
        let crawls = aligned.map(|side| side.cassette.meta.crawl.as_deref());
        if crawls.either(|crawl| crawl.is_some_and(|crawl| crawl.is_cut_by_default_limit())) {
            self.doubt(
                DoubtReason::CutByDefaultLimit,
                "The site has more pages than the default limit. Record them all with --pages all, leave some out with --exclude, or choose a sample with --pages N.".to_owned(),
            );
        }
        let excluded = crawls.new.iter().flat_map(|crawl| &crawl.options.excluded);
        let excluded: Vec<PathGlob> = excluded.filter_map(|glob| glob.parse().ok()).collect();
        let is_whole = crawls.new.is_some_and(|crawl| crawl.is_whole());
        let mut unasked = Vec::new();
        let lacking = old.covered().filter(|page| {
            old.is_crawl
                && page.has_content()
                && page.is_counted()
                && new.counterpart(page).is_none()
        });
        let switches = crawls.old.map(followed_switches).unwrap_or_default();
        for page in lacking {
            if !self.is_full_recording()
                || switches.contains(&page.url)
                || excluded.iter().any(|glob| glob.matches(&page.url))
            {
                self.left_out.push(path_of(&page.url));
            } else if is_whole
                && !page
                    .id
                    .spellings()
                    .any(|id| new.unrecorded.contains_key(&id))
            {
                self.vanished.push(page);
            } else {
                unasked.push(path_of(&page.url));
            }
        }
        self.pages.compared += self.vanished.len();
        if !unasked.is_empty() {
            self.doubt(
                DoubtReason::PagesNotAsked,
                format!(
                    "{} Record with --like to compare them all.",
                    not_asked(&unasked)
                ),
            );
        }
    }

    /// Takes a move off the site's account, if it follows from how the recordings were made.
    pub fn excuse(&self, explanation: &mut Explanation) {
        // What a closed door hides has effects all over the site, so no move that follows one can be trusted.
        if self.is_turned_away {
            explanation.kind = Some(MoveKind::Coverage);
        }
    }

    /// Takes note of a move in which knowledge, and not the site, got worse or better.
    pub fn note(
        &mut self,
        rubric: Rubric,
        compared: &Compared<'_>,
        kind: MoveKind,
        causes: &[Cause],
    ) {
        let Pair { old, new } = compared.results;
        let is_obscured = kind == MoveKind::Coverage && new.points.earned < old.points.earned;
        if is_obscured && self.is_full_recording() && self.is_lost(&new.verdict, causes) {
            self.lost.insert((rubric, new.id.clone()));
        } else if is_obscured && new.points.earned.is_none() {
            self.out_of_view.insert((rubric, new.id.clone()));
        } else if old.state() == State::Inconclusive
            && new.state() == State::Fail
            && kind != MoveKind::Regression
        {
            self.failing.insert((rubric, new.id.clone()));
        }
    }

    fn is_lost(&self, verdict: &Verdict, causes: &[Cause]) -> bool {
        let is_dns_failure = |cite: &Cite| match cite {
            Cite::Dns(question, _) => {
                matches!(self.new.dns.get(question), Some(DnsAnswer::Failure(_)))
            }
            _ => false,
        };
        let is_cause = |exchange: &Exchange| {
            causes
                .iter()
                .any(|cause| cause.url == exchange.key.url.as_str())
        };
        verdict.is_unreadable
            || cited(self.new, verdict).any(Exchange::is_unanswered)
            || verdict.every_cite().any(is_dns_failure)
            || self.unanswered.iter().any(|exchange| is_cause(exchange))
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let kinds = [
            (
                &self.lost,
                "Coverage is lost, since the answers for these checks never came or can't be read",
            ),
            (
                &self.out_of_view,
                "The earlier recording decided these checks, and this one can't",
            ),
            (
                &self.failing,
                "These checks fail now, and the earlier recording couldn't decide them",
            ),
        ];
        let of_checks = kinds.into_iter().filter(|(ids, _)| !ids.is_empty());
        let of_doubts = self.doubts.iter().map(|doubt| doubt.message.clone());
        of_doubts
            .chain(
                of_checks
                    .map(|(ids, what)| format!("{what}: {}.", list(ids.iter().map(|(_, id)| id)))),
            )
            .chain((!self.left_out.is_empty()).then(|| not_asked(&self.left_out)))
    }
}

fn not_asked(paths: &[&str]) -> String {
    let pages = count(paths.len(), "page");
    format!(
        "The later recording didn't ask for {pages} of the earlier one: {}.",
        list(paths)
    )
}

impl PageCounts {
    fn of(sides: Pair<&JudgedPages>) -> Self {
        let old = Vec::from_iter(sides.old.counted().filter(|page| page.is_served()));
        let kept = Vec::from_iter(old.iter().filter_map(|page| sides.new.counterpart(page)));
        // A page that moved is one page, at two addresses.
        let known: HashSet<&PageId> = (kept.iter())
            .flat_map(|page| {
                [
                    Some(&page.id),
                    page.redirects_to.as_ref(),
                    page.duplicate_of.as_ref(),
                ]
            })
            .flatten()
            .chain(old.iter().map(|page| &page.id))
            .collect();
        let served = sides.new.counted().filter(|page| page.is_served());
        let more = served.filter(|page| !known.contains(&page.id)).count();
        let unrecorded = sides.new.unrecorded.keys().filter(|id| !known.contains(id));
        // If the old recording had every page, those are new, and are compared with their siblings.
        let are_new = sides.old.is_crawl && sides.old.unrecorded.is_empty();
        Self {
            compared: kept.len() + if are_new { more } else { 0 },
            total: old.len() + more + unrecorded.count(),
        }
    }
}

fn cited<'a>(cassette: &'a Cassette, verdict: &'a Verdict) -> impl Iterator<Item = &'a Exchange> {
    let keys = verdict.every_cite().filter_map(Cite::key);
    keys.filter_map(|key| cassette.exchanges.get(key).map(|exchange| &**exchange))
}

#[cfg(test)]
mod tests {
    use crate::testkit::fixture::{Reply, SampleSite, record};

    #[test]
    fn a_lone_failure_is_lost_coverage_unless_the_cassette_has_no_tries() {
        let old = record(SampleSite::shop());
        let mut new = record(SampleSite::shop().reply("/llms.txt", Reply::stall()));
        assert!(
            old.diff(&new)
                .unwrap()
                .lost_coverage
                .contains(&"llms-txt".into())
        );
        new.meta.options.retries = None;
        let diff = old.diff(&new).unwrap();
        assert!(
            diff.lost_coverage.is_empty() && diff.regressions().next().is_none(),
            "{diff}"
        );
        assert!(
            diff.warnings
                .iter()
                .any(|warning| warning.contains("llms-txt")),
            "{diff}"
        );
    }

    #[test]
    fn a_failure_that_the_baseline_could_not_see_is_named() {
        let old = record(SampleSite::shop().reply("/auth.md", Reply::stall()));
        let diff = old
            .diff(&record(SampleSite::shop().remove("/auth.md")))
            .unwrap();
        assert!(
            diff.warnings
                .iter()
                .any(|warning| warning.contains("auth-md")),
            "{diff}"
        );
    }
}
