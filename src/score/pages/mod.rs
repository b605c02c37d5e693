//! Judging every recorded page. Pages are parsed, judged and dropped as a stream, on all cores, and the results are
//! in the order of the pages' ids whatever the number of cores.

mod abridged;
mod anchor_links;
mod breakages;
mod cores;
mod duplicates;
mod indexes;
mod listed;
mod page;
mod rules;
mod shared_parse;
mod summary;
mod together;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use url::Url;

use self::listed::Listed;
use self::page::redirect_target;

pub(crate) use self::page::{JudgedPage, PageKind};
pub(super) use self::together::{Replayed, judge_together};
use crate::cassette::Cassette;
use crate::checks::pages::{
    LIST_CHECKS, PAGE_CHECKS, PREREQUISITE, SITE_CHECKS, access::INDEXABLE,
};
use crate::checks::rules::Rules;
use crate::checks::{Check, OfLists, OfSite, Target, Verdict};
use crate::formats::{FastMap, FastSet};
use crate::probe::crawl::Visitor;
use crate::report::{CheckId, State};
use crate::score::results::{CheckResult, Results};
use crate::site::extract::template::{TOP_LEVEL, template_of};
use crate::site::{Answer, CrawledPage, EditSummary, PageId, Parsed, Site, SiteContext};
use crate::transport::{Transport, run_offline};

/// A site has flat URLs when more pages than this, and most of all, are at the top level.
const FLAT_FROM: usize = 12;

/// Every recorded page of a cassette, with the site checks' results.
pub(crate) struct JudgedPages {
    pub site: SiteContext,
    /// In the order of their ids. A page's number is its place here.
    pub pages: Vec<JudgedPage>,
    /// The checks that are judged once for the site.
    pub once: Results,
    /// The pages that were found and not recorded, with their templates.
    pub unrecorded: BTreeMap<PageId, String>,
    /// The paths that rules name, with those rules' results.
    pub named: BTreeMap<String, JudgedPage>,
    /// The recording looked for pages beyond the rubrics' sample.
    pub is_crawl: bool,
    /// It was judged beside another recording and has borrowed that one's faults, so it can't make a report.
    pub is_only_for_diff: bool,
    cassette: Cassette,
    rules: Rules,
    endless: Vec<String>,
    base: String,
    numbers: FastMap<PageId, u32>,
    /// Where the redirects of each page that has any end.
    targets: FastMap<PageId, PageId>,
}

impl JudgedPages {
    /// What `read` makes of each recorded page while that is parsed. Its results lack what only other pages show.
    /// An address that redirects to another of them is left out.
    pub fn read_each<T: Send>(
        cassette: &Cassette,
        site: &Site,
        read: impl Fn(&JudgedPage, &Parsed) -> T + Send + Sync,
    ) -> Vec<T> {
        let Listed {
            judged: pages,
            urls,
        } = Listed::all([(cassette, site, &Rules::default())]).remove(0);
        let leads_elsewhere = |id: &PageId| {
            pages
                .targets
                .get(id)
                .is_some_and(|target| target != id && urls.contains_key(target))
        };
        let own = urls.iter().filter(|(id, _)| !leads_elsewhere(id));
        cores::map_on_all_cores(own, |(_, url)| {
            let parsed = Parsed::default();
            read(&pages.judge(cassette, url, &parsed), &parsed)
        })
    }

    /// Adds what only all pages together show.
    fn conclude(&mut self, site: &Site, parsed: &Parsed) {
        duplicates::mark_duplicates(&mut self.pages);
        self.mark_noindex();
        self.site.indexed = self.indexed(site);
        self.split_flat_urls();
        if !self.is_only_for_diff {
            self.restore_first_of_each_row();
        }
        self.named = self.judge_named();
        self.once = judge_once(&self.site, site, parsed);
    }

    pub fn number_of(&self, id: &PageId) -> Option<u32> {
        self.numbers.get(id).copied()
    }

    pub fn page(&self, id: &PageId) -> Option<&JudgedPage> {
        self.pages.get(self.number_of(id)? as usize)
    }

    /// This recording's page for one of another recording. A page that was served is also sought under the other
    /// spellings of its URL, since the site's links may have changed their style.
    pub fn counterpart(&self, other: &JudgedPage) -> Option<&JudgedPage> {
        let respelled = || other.id.spellings().find_map(|id| self.page(&id));
        self.page(&other.id)
            .or_else(|| other.is_served().then(respelled)?)
    }

    /// The covered addresses, without those that are only another spelling of one of them.
    pub fn distinct(&self) -> impl Iterator<Item = &JudgedPage> {
        self.covered().filter(|page| page.duplicate_of.is_none())
    }

    /// The site's real pages among those that were recorded: no dead link, and no redirect to another of them.
    pub fn counted(&self) -> impl Iterator<Item = &JudgedPage> {
        self.covered()
            .filter(|page| page.is_counted() && self.target_of(page).id == page.id)
    }

    /// The page itself, or the recorded one that it redirects to.
    pub fn target_of<'a>(&'a self, page: &'a JudgedPage) -> &'a JudgedPage {
        page.redirects_to
            .as_ref()
            .and_then(|id| self.page(id))
            .unwrap_or(page)
    }

    /// The pages that the checks cover.
    pub fn covered(&self) -> impl Iterator<Item = &JudgedPage> + Clone {
        self.pages
            .iter()
            .filter(|page| page.kind != PageKind::NoPage)
    }

    /// Judges one page, as `transport` answers for it.
    pub fn judge(&self, transport: &dyn Transport, url: &Url, parsed: &Parsed) -> JudgedPage {
        let visitor = Visitor::new(transport, parsed, &self.site);
        let page = run_offline(visitor.visit(url));
        self.summed_up(&page, self.verdicts(&visitor, &page))
    }

    /// The same for an experiment, which needs no summary.
    pub fn results_of(&self, transport: &dyn Transport, url: &Url) -> Results {
        let parsed = Parsed::default();
        let visitor = Visitor::new(transport, &parsed, &self.site);
        let page = run_offline(visitor.visit(url));
        as_results(self.verdicts(&visitor, &page))
    }

    fn verdicts(&self, visitor: &Visitor<'_>, page: &CrawledPage<'_>) -> Vec<(CheckId, Verdict)> {
        let mut verdicts: Vec<_> = PAGE_CHECKS
            .iter()
            .map(|check| (check.id.into(), check.judge.evaluate(page).into()))
            .collect();
        verdicts.extend(self.rules.judge(visitor, page, &verdicts));
        verdicts
    }

    fn summed_up(&self, page: &CrawledPage<'_>, verdicts: Vec<(CheckId, Verdict)>) -> JudgedPage {
        JudgedPage::of(
            page,
            as_results(verdicts),
            template_of(&page.fetch.url, &self.base),
            &self.numbers,
        )
    }

    /// `others` are the recordings that it will be compared with.
    fn judge_listed(&self, url: &Url, parsed: &Parsed, others: &[&Cassette]) -> JudgedPage {
        let visitor = Visitor::new(&self.cassette, parsed, &self.site);
        let page = run_offline(visitor.visit(url));
        // Its target is judged under its own address, and would count twice.
        if redirect_target(&page).is_some_and(|target| self.numbers.contains_key(&target)) {
            let is_served = PREREQUISITE.judge.evaluate(&page).into();
            return JudgedPage {
                product: None,
                links: Arc::default(),
                anchor_links: Vec::new(),
                ..self.summed_up(&page, vec![(PREREQUISITE.id.into(), is_served)])
            };
        }
        let mut verdicts = self.verdicts(&visitor, &page);
        // A rule that names this path has its result in `named`.
        verdicts.retain(|(id, _)| !self.rules.names(id, url));
        let is_edited = |answer: &&Answer| others.iter().any(|other| has_other_body(other, answer));
        let edited = page.content.as_ref().ok().filter(is_edited);
        JudgedPage {
            edit_summary: edited.map(|answer| EditSummary::of(answer.page())),
            ..self.summed_up(&page, verdicts)
        }
    }

    /// Where most pages are noindex, as on a staging host, that says nothing about any one of them.
    fn mark_noindex(&mut self) {
        let is_noindex = |page: &JudgedPage| {
            page.result(INDEXABLE.id)
                .is_some_and(|result| result.state() == State::Fail)
        };
        let served = self.pages.iter().filter(|page| page.has_content());
        if 2 * served.clone().filter(|page| is_noindex(page)).count() <= served.count() {
            for page in &mut self.pages {
                page.is_noindex = is_noindex(page);
            }
        }
    }

    /// The pages that are judged from now on can tell whether their links to its anchors work.
    fn learn_anchors(&mut self, page: &JudgedPage) {
        let anchors = page.anchors.clone().map(|own| (page.id.clone(), own));
        self.site.anchors.extend(anchors);
    }

    /// A soft 404 and a missing anchor show only once their page is parsed. Returns the pages that link to one, which
    /// must be judged again.
    fn account_for_other_pages(
        &mut self,
        with_dead_anchor: &FastSet<u32>,
    ) -> BTreeMap<PageId, Url> {
        let mut soft = HashSet::new();
        for (number, page) in (0..).zip(&self.pages) {
            if let Some(breakage) = &page.soft_404 {
                self.site.recorded.insert(page.id.clone());
                self.site
                    .breakages
                    .insert(page.id.clone(), Arc::clone(breakage));
                soft.insert(number);
            }
        }
        let linking = (0..).zip(&self.pages).filter(|(number, page)| {
            with_dead_anchor.contains(number) || page.links.iter().any(|link| soft.contains(link))
        });
        linking
            .map(|(_, page)| (page.id.clone(), page.url.clone()))
            .collect()
    }

    fn split_flat_urls(&mut self) {
        let templates = || {
            self.covered()
                .map(|page| &page.template)
                .chain(self.unrecorded.values())
        };
        let at_top = templates()
            .filter(|template| *template == TOP_LEVEL)
            .count();
        if at_top <= FLAT_FROM || 2 * at_top <= templates().count() {
            return;
        }
        for page in self
            .pages
            .iter_mut()
            .filter(|page| page.template == TOP_LEVEL)
        {
            page.template.push_str(match page.kind {
                PageKind::Product => " (product)",
                PageKind::Article => " (article)",
                PageKind::Listing => " (listing)",
                PageKind::Other | PageKind::NoPage => "",
            });
        }
    }
}

fn as_results(verdicts: Vec<(CheckId, Verdict)>) -> Results {
    let result = |(id, verdict)| CheckResult::unweighted(id, Target::Page, verdict);
    verdicts.into_iter().map(result).collect()
}

fn has_other_body(recording: &Cassette, answer: &Answer) -> bool {
    let exchange = recording.exchanges.get(answer.key());
    let response = exchange.and_then(|exchange| exchange.response());
    response.is_some_and(|other| other.body.sha256() != answer.response().body.sha256())
}

fn judge_once(context: &SiteContext, site: &Site, parsed: &Parsed) -> Results {
    let of_lists = |check: &&Check<OfLists>| (check.id, check.judge.0(context, parsed));
    let of_site = |check: &&Check<OfSite>| (check.id, check.judge.0(site));
    let verdicts = LIST_CHECKS
        .iter()
        .map(of_lists)
        .chain(SITE_CHECKS.iter().map(of_site));
    verdicts
        .map(|(id, verdict)| CheckResult::unweighted(id, Target::Site, verdict.into()))
        .collect()
}
