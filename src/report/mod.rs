//! What scoring a cassette gives.

mod ari;
mod catalog;
mod decision;
mod journey;
pub(crate) mod outcome;
mod readiness;
mod reading;
mod scale;
mod site;
mod source;

pub use ari::{
    A11yCheck, A11yReport, AriCheck, AriReport, Counts, CrawlerReport, DomainReport, Fix,
    GateReport, Rung,
};
pub(crate) use catalog::Harm;
pub use catalog::{CheckId, CheckInfo, Rubric};
pub use decision::Decision;
pub use journey::{JourneyReport, Ladder, Milestone, RungState};
pub(crate) use readiness::findings_as_text;
pub use readiness::{
    Finding, PersonaStage, ReadinessCheck, ReadinessReport, StageReport, VerdictReport,
};
pub use reading::{Length, PageReading, PageSize, ReadBlock};
pub(crate) use scale::display_as_json;
pub use scale::{Grade, Level, Severity, Stage, State, Status, Tier};
use schemars::JsonSchema;
use serde::Serialize;
pub(crate) use site::{PageFinding, Quotable};
pub use site::{PageReport, SiteCheck, SiteReport, TemplateReport};
pub use source::{FaultItem, Source, SourceLine};

pub use crate::formats::stock::Availability;
use crate::formats::{money, shorten};
use crate::site::ProductPage;
pub use crate::site::crawlers::{CrawlerRole, CrawlerVerdict};

/// A cassette's scores on both rubrics. It depends on nothing but the cassette.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The commit or release name given to the recording.
    pub label: Option<String>,
    /// What a reader should know before trusting the scores.
    pub warnings: Vec<String>,
    /// The result on ARI-100.
    pub ari: AriReport,
    /// The result on readiness-v2.
    pub readiness: ReadinessReport,
    /// What an agent would take away from each sampled product page.
    pub products: Vec<Product>,
    /// For a recorded folder, the file behind each URL.
    pub(crate) built_files: std::collections::BTreeMap<String, String>,
    /// How it was recorded, so that a prompt can say how to record it again.
    pub(crate) options: crate::cassette::Options,
    /// The checks whose failure the team accepts, with its reasons. They are not offered as fixes.
    pub(crate) accepted: std::collections::BTreeMap<String, String>,
    /// Why each of the team's rules matters, for those that say so.
    pub(crate) rule_reasons: std::collections::BTreeMap<CheckId, String>,
    /// The one of `warnings` that says why home couldn't be read.
    pub(crate) home_warning: Option<String>,
    /// What built the site, if home shows it.
    pub(crate) generator: Option<&'static str>,
    /// It has a sitemap, with no entry in it.
    pub(crate) has_empty_sitemap: bool,
    /// It is false only when the recording shows that the site sells nothing.
    pub(crate) may_be_shop: bool,
    /// How many pages were not asked for, because robots.txt closes them.
    pub(crate) closed_pages: usize,
    /// Every recorded page, and the site checks on them.
    pub site: SiteReport,
    /// One row for each of your own rules, template and state that was met.
    pub rules: Vec<SiteCheck>,
}

impl Report {
    /// Takes the team's reason for each check whose failure it accepts.
    pub(crate) fn accepting(self, reasons: &std::collections::BTreeMap<String, String>) -> Self {
        Self {
            accepted: reasons.clone(),
            ..self
        }
    }

    /// Without the responses that its HTML page reads, for whoever keeps many reports.
    #[cfg(feature = "server")]
    pub(crate) fn without_responses(mut self) -> Self {
        self.site
            .pages
            .iter_mut()
            .for_each(|page| page.response = None);
        let rows = self.site.checks.iter_mut().chain(&mut self.rules);
        rows.for_each(|row| row.findings = Vec::new());
        self
    }
}

/// A product as its page's markup gives it, or else its text.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Product {
    /// The page.
    pub url: String,
    /// The product's name.
    pub name: Option<String>,
    /// An exact decimal, such as `8.50`.
    pub price: Option<String>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
    /// Whether it can be bought.
    pub availability: Option<Availability>,
}

impl Product {
    pub(crate) fn of(page: &ProductPage) -> Self {
        let (price, currency) = page.price().unzip();
        Self {
            url: page.answer.url().to_string(),
            name: page.name().map(|name| shorten(&name, 200)),
            price: price.map(money::display),
            currency: currency.flatten().map(str::to_owned),
            availability: page.availability(),
        }
    }
}

/// Rounds a number of points for a report. Zero has no sign.
pub(crate) fn hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}
