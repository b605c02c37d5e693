//! The recorded pages, as every format tells of them: how many there are, and what fails on which template.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use crate::formats::prose::{count, list};
use crate::formats::shorten;
use crate::gate::Accepted;
use crate::report::{Report, SiteCheck, SiteReport, Source, State};
use crate::score::advice;

/// The checks whose failure on most of a template shuts agents out of it, and how to say so.
const SHUT_OUTS: [(&str, &str); 3] = [
    ("page.robots", "closed by robots.txt"),
    ("page.agents", "refused to agents"),
    ("page.indexable", "noindex"),
];
/// It bounds the size of a report on thousands of pages.
const PATH_CHARS: usize = 200;

pub(super) struct PagesView<'a> {
    pub site: &'a SiteReport,
    /// The checks that fail somewhere, with the most widespread first.
    pub faults: Vec<FailingCheck<'a>>,
}

/// A site check or a rule, with each template on which it fails or is partial.
pub(super) struct FailingCheck<'a> {
    pub id: &'static str,
    pub title: &'static str,
    pub action: &'static str,
    /// Why it matters, for a team's rule that says so.
    pub why: Option<&'a str>,
    /// The worst comes first, and those that are accepted come last. There is at least one.
    pub spots: Vec<Spot<'a>>,
}

/// One check's fault on one template.
pub(super) struct Spot<'a> {
    pub row: &'a SiteCheck,
    /// How many of the template's pages were recorded.
    recorded: usize,
    /// The pages on which the team accepts it, each with the reason.
    accepted_pages: HashMap<&'a str, &'a str>,
    /// The reason, if the team accepts all of it.
    pub accepted: Option<&'a str>,
}

/// A line under a fault. A fix is our own text, with code spans. The others are the team's.
#[derive(Clone, Copy)]
pub(super) enum FaultRemark<'a> {
    Why(&'a str),
    Accepted(&'a str),
    PartlyAccepted(&'a str),
    Fix(&'a str),
}

impl<'a> FaultRemark<'a> {
    pub fn label(self) -> &'static str {
        match self {
            Self::Why(_) => "Why",
            Self::Accepted(_) => "Accepted",
            Self::PartlyAccepted(_) => "Accepted on some pages",
            Self::Fix(_) => "Fix",
        }
    }

    pub fn text(self) -> &'a str {
        match self {
            Self::Why(text)
            | Self::Accepted(text)
            | Self::PartlyAccepted(text)
            | Self::Fix(text) => text,
        }
    }
}

impl fmt::Display for FaultRemark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.label(), self.text())
    }
}

impl<'a> PagesView<'a> {
    pub fn of(report: &'a Report) -> Self {
        let site = &report.site;
        let recorded: HashMap<&str, usize> = (site.templates.iter())
            .map(|template| (template.id.as_str(), template.recorded))
            .collect();
        let mut spots: BTreeMap<&'static str, Vec<Spot<'a>>> = BTreeMap::new();
        let accepted = Accepted::of(&report.accepted);
        let rows = site.checks.iter().chain(&report.rules);
        for row in rows.filter(|row| is_faulty(row.result)) {
            let template = row.template.as_deref();
            let with_reason =
                |url: &'a String| Some((url.as_str(), accepted.reason(row.id, &[url])?));
            spots.entry(row.id).or_default().push(Spot {
                row,
                accepted_pages: row.faulty_urls.iter().filter_map(with_reason).collect(),
                accepted: accepted.reason(row.id, &row.faulty_urls),
                recorded: template
                    .and_then(|id| recorded.get(id))
                    .copied()
                    .unwrap_or(0),
            });
        }
        let fault = |(id, mut spots): (&'static str, Vec<Spot<'a>>)| {
            spots.sort_by_key(|spot| {
                std::cmp::Reverse((spot.accepted.is_none(), spot.row.result, spot.row.pages))
            });
            FailingCheck {
                id,
                title: advice::title(id),
                action: advice::action(id),
                why: report.rule_reasons.get(id).map(String::as_str),
                spots,
            }
        };
        let mut faults: Vec<FailingCheck<'a>> = spots.into_iter().map(fault).collect();
        faults.sort_by_key(|fault| {
            std::cmp::Reverse((!fault.is_accepted(), fault.state(), fault.pages()))
        });
        Self { site, faults }
    }

    pub fn tally(&self) -> String {
        format!(
            "{} found and {} recorded, in {}.",
            count(self.site.found, "page"),
            self.site.recorded,
            count(
                self.site
                    .templates
                    .iter()
                    .filter(|template| template.found > 0)
                    .count(),
                "template"
            )
        )
    }

    /// The faults that the team hasn't accepted everywhere.
    pub fn open_faults(&self) -> impl Iterator<Item = &FailingCheck<'a>> {
        self.faults.iter().filter(|fault| !fault.is_accepted())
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

    /// One sentence for each way in which whole templates are shut. A lone page is often shut on purpose.
    pub fn shut_outs(&self) -> Vec<String> {
        let told = SHUT_OUTS.iter().filter_map(|(id, how)| {
            let fault = self.open_faults().find(|fault| fault.id == *id)?;
            let places: Vec<String> = (fault.spots.iter())
                .filter(|spot| spot.row.result == State::Fail)
                .filter(|spot| spot.open_pages() > 1 && 2 * spot.open_pages() > spot.recorded)
                .map(Spot::place)
                .collect();
            (!places.is_empty()).then(|| format!("These pages are {how}: {}.", list(&places)))
        });
        told.collect()
    }
}

impl<'a> FailingCheck<'a> {
    pub fn example(&self) -> &'a SiteCheck {
        self.spots[0].row
    }

    pub fn state(&self) -> State {
        self.example().result
    }

    pub fn pages(&self) -> usize {
        self.spots.iter().map(|spot| spot.row.pages).sum()
    }

    pub fn is_accepted(&self) -> bool {
        self.spots[0].accepted.is_some()
    }

    /// The first place that quotes something, on its worst page.
    pub fn quotation(&self) -> Option<String> {
        first_quotation(&self.example().sources)
    }

    /// What follows its evidence: why a rule matters, why the fault is accepted, and what to do.
    pub fn remarks(&self) -> Vec<FaultRemark<'a>> {
        let reasons: BTreeSet<&str> = (self.spots.iter())
            .flat_map(|spot| spot.accepted_pages.values().copied().chain(spot.accepted))
            .collect();
        let accepted = if self.is_accepted() {
            FaultRemark::Accepted
        } else {
            FaultRemark::PartlyAccepted
        };
        let action = Some(self.action).filter(|action| !action.is_empty() && !self.is_accepted());
        (self.why.map(FaultRemark::Why).into_iter())
            .chain(reasons.into_iter().map(accepted))
            .chain(action.map(FaultRemark::Fix))
            .collect()
    }

    /// The templates, as in `/docs/* (21 of 21 pages), /* (1 of 6 pages)`.
    pub fn places(&self) -> String {
        list(&self.spots.iter().map(Spot::place).collect::<Vec<_>>())
    }
}

impl Spot<'_> {
    pub fn place(&self) -> String {
        let Some(template) = &self.row.template else {
            return "the site as a whole".to_owned();
        };
        let accepted = match self.accepted_pages.len() {
            0 => String::new(),
            _ if self.accepted.is_some() => ", accepted".to_owned(),
            some => format!(", {some} accepted"),
        };
        let pages = count(self.recorded.max(self.row.pages), "page");
        format!("{template} ({} of {pages}{accepted})", self.row.pages)
    }

    pub fn accepts(&self, url: &str) -> bool {
        self.accepted_pages.contains_key(url)
    }

    fn open_pages(&self) -> usize {
        self.row.pages - self.accepted_pages.len()
    }
}

/// The first place that quotes something. One that doesn't adds little to the evidence.
pub(super) fn first_quotation<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Option<String> {
    let quoting = sources.into_iter().find(|source| source.excerpt.is_some());
    quoting.map(Source::quotation)
}

fn is_faulty(state: State) -> bool {
    matches!(state, State::Fail | State::Partial)
}

/// A page's URL without its origin.
pub(super) fn path(url: &str) -> String {
    let parsed = url::Url::parse(url).ok();
    shorten(
        parsed.as_ref().map_or(url, crate::site::path_of),
        PATH_CHARS,
    )
}
