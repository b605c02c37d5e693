//! The recorded pages, as every format tells of them: how many there are, and what fails in which section.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::sections::{NOT_SERVED, Sections};
use crate::formats::prose::{count, list};
use crate::gate::Accepted;
use crate::report::{Report, SiteCheck, SiteReport, State};
use crate::score::advice::{self, Urgency};

/// A fault on this many pages is widespread, wherever they are.
const MANY_PAGES: usize = 20;
const SECTIONS_NAMED: usize = 3;

pub(super) struct PagesView<'a> {
    pub site: &'a SiteReport,
    pub sections: Sections<'a>,
    pub accepted: Accepted<'a>,
    closed_pages: usize,
    /// The checks that fail somewhere, with the most urgent first.
    pub faults: Vec<FailingCheck<'a>>,
}

/// A site check or a rule that fails or is partial somewhere.
pub(super) struct FailingCheck<'a> {
    pub id: &'a str,
    pub title: &'static str,
    /// Why it matters, for a team's rule that says so.
    pub why: Option<&'a str>,
    /// One for each template and state. The worst comes first, and those that are accepted come last.
    pub rows: Vec<&'a SiteCheck>,
    /// The team's reasons, if it accepts the fault on any page.
    pub reasons: BTreeSet<&'a str>,
    /// Whether it accepts all of it.
    pub is_accepted: bool,
    /// The worst comes first. A check on the site as a whole has none.
    spots: Vec<Spot>,
}

/// One check's fault in one section.
#[derive(Default)]
struct Spot {
    section: String,
    size: usize,
    pages: usize,
    accepted: usize,
}

impl<'a> PagesView<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut rows: BTreeMap<&str, Vec<&SiteCheck>> = BTreeMap::new();
        let all = report.site.checks.iter().chain(&report.rules);
        for row in all.filter(|row| matches!(row.result, State::Fail | State::Partial)) {
            rows.entry(&row.id).or_default().push(row);
        }
        let sections = Sections::of(report);
        let accepted = Accepted::of(&report.accepted);
        let fault = |rows| FailingCheck::of(report, rows, &sections, &accepted);
        let mut faults: Vec<FailingCheck<'a>> = rows.into_values().map(fault).collect();
        faults.sort_by_key(|fault| {
            (
                fault.is_accepted,
                fault.urgency(),
                advice::gravity(fault.id),
            )
        });
        Self {
            site: &report.site,
            closed_pages: report.closed_pages,
            sections,
            accepted,
            faults,
        }
    }

    pub fn tally(&self) -> String {
        let found = count(self.site.found, "page");
        let sections = count(self.sections.count(), "section");
        format!(
            "{found} found and {} recorded, in {sections}.",
            self.site.recorded
        )
    }

    /// The faults that the team hasn't accepted everywhere.
    pub fn open_faults(&self) -> impl Iterator<Item = &FailingCheck<'a>> {
        self.faults.iter().filter(|fault| !fault.is_accepted)
    }

    /// How to get the pages that weren't recorded, if there are any.
    pub fn rest_note(&self) -> Option<&'static str> {
        (self.site.recorded < self.site.found)
            .then_some("`sitetape record --pages all` records the rest.")
    }

    /// What else there is to say of the crawl.
    pub fn notes(&self) -> Vec<String> {
        let site = self.site;
        let notes = [
            (!site.endless.is_empty()).then(|| {
                format!(
                    "The crawl stopped where there is no end of URLs: {}.",
                    list(&site.endless)
                )
            }),
            (self.faults.is_empty() && site.recorded > 0).then(|| {
                let is_decided =
                    |row: &SiteCheck| row.result == State::Pass && row.template.is_some();
                if site.checks.iter().any(is_decided) {
                    "No check fails on the recorded pages.".to_owned()
                } else {
                    "No check could be decided on the recorded pages.".to_owned()
                }
            }),
        ];
        notes.into_iter().flatten().collect()
    }

    /// One sentence for each way in which whole sections are shut.
    pub fn shut_outs(&self) -> Vec<String> {
        let shut = self
            .open_faults()
            .filter(|fault| matches!(fault.urgency(), Urgency::ShutOut(_)));
        let told = |fault: &FailingCheck<'_>| {
            let pages = fault.spots.iter().map(Spot::open_pages).sum();
            let harm = advice::page_harm(fault.id, pages);
            format!(
                "{pages} of {} pages {harm}, in {}.",
                self.site.recorded.max(pages),
                fault.places()
            )
        };
        // The crawl obeys robots.txt on another's site, so those pages have no results.
        let closed = self.closed_pages;
        let unasked = (closed > 1 && 2 * closed >= self.site.recorded).then(|| {
            format!("{closed} more pages are closed by robots.txt, and were not asked for.")
        });
        shut.map(told).chain(unasked).collect()
    }
}

impl<'a> FailingCheck<'a> {
    fn of(
        report: &'a Report,
        mut rows: Vec<&'a SiteCheck>,
        sections: &Sections<'_>,
        accepted: &Accepted<'a>,
    ) -> Self {
        let id: &'a str = &rows[0].id;
        let reason_of = |row: &SiteCheck| accepted.reason(id, &row.faulty_urls);
        rows.sort_by_cached_key(|row| Reverse((reason_of(row).is_none(), row.result, row.pages)));
        let mut reasons: BTreeSet<&str> = rows.iter().filter_map(|row| reason_of(row)).collect();
        let mut spots: BTreeMap<String, Spot> = BTreeMap::new();
        for url in rows.iter().flat_map(|row| &row.faulty_urls) {
            let spot = spots.entry(sections.name(url)).or_default();
            let reason = accepted.reason(id, &[url]);
            spot.pages += 1;
            spot.accepted += usize::from(reason.is_some());
            reasons.extend(reason);
        }
        let named = |(section, spot): (String, Spot)| Spot {
            size: sections.size(&section).max(spot.pages),
            section,
            ..spot
        };
        let mut spots: Vec<Spot> = spots.into_iter().map(named).collect();
        spots.sort_by_key(|spot| Reverse(spot.open_pages()));
        Self {
            id,
            title: advice::title(id),
            why: report.rule_reasons.get(id).map(String::as_str),
            is_accepted: reason_of(rows[0]).is_some(),
            rows,
            reasons,
            spots,
        }
    }

    pub fn example(&self) -> &'a SiteCheck {
        self.rows[0]
    }

    pub fn state(&self) -> State {
        self.example().result
    }

    pub fn pages(&self) -> usize {
        self.spots.iter().map(|spot| spot.pages).sum()
    }

    pub fn urgency(&self) -> Urgency {
        let is_most = |spot: &Spot| spot.open_pages() > 1 && 2 * spot.open_pages() >= spot.size;
        // A template may hold only a part of a section.
        let is_many = self.spots.iter().map(Spot::open_pages).sum::<usize>() >= MANY_PAGES;
        Urgency::of_pages(
            self.id,
            self.state().into(),
            is_many || self.spots.iter().any(is_most),
        )
    }

    /// The sections, as in `/docs/ (21 of 21 pages), /blog/ (1 of 6 pages)`.
    pub fn places(&self) -> String {
        if self.spots.is_empty() {
            return "the site as a whole".to_owned();
        }
        let mut places: Vec<String> = self.spots.iter().map(Spot::place).collect();
        if places.len() > SECTIONS_NAMED {
            let others = places.split_off(SECTIONS_NAMED - 1).len();
            let pages: usize = self.spots[places.len()..]
                .iter()
                .map(|spot| spot.pages)
                .sum();
            places.push(format!("{others} more sections ({pages} pages)"));
        }
        places.join(", ")
    }
}

impl Spot {
    fn place(&self) -> String {
        let accepted = match self.accepted {
            0 => String::new(),
            all if all == self.pages => ", accepted".to_owned(),
            some => format!(", {some} accepted"),
        };
        if self.section == NOT_SERVED {
            return format!("{NOT_SERVED} ({}{accepted})", self.pages);
        }
        format!(
            "{} ({} of {}{accepted})",
            self.section,
            self.pages,
            count(self.size, "page")
        )
    }

    fn open_pages(&self) -> usize {
        self.pages - self.accepted
    }
}
