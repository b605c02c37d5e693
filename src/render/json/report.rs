//! What `score` and `explain` print.

use schemars::JsonSchema;
use serde::Serialize;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{serialize_through_views, version};
use crate::cassette::Persona;
use crate::report::{
    self, AriReport, CheckId, Finding, Product, ReadinessReport, Rubric, SiteReport, Source,
    SourceLine, Stage, State, Status,
};

/// A cassette's scores on both rubrics. It depends on nothing but the cassette.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "report::Report", rename_all = "camelCase")]
struct Report {
    /// The version of this shape.
    #[serde(getter = "version")]
    schema: u32,
    /// The commit or release name given to the recording.
    label: Option<String>,
    /// What a reader should know before trusting the scores.
    warnings: Vec<String>,
    /// The result on ARI-100.
    ari: AriReport,
    /// The result on readiness-v2.
    readiness: ReadinessReport,
    /// What an agent would take away from each sampled product page.
    products: Vec<Product>,
    /// Every recorded page, and the site checks on them.
    site: SiteReport,
    /// One row for each of your own rules, template and state that was met.
    rules: Vec<report::SiteCheck>,
}

/// One check's or step's observation.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "report::ReadinessCheck", rename_all = "camelCase")]
struct ReadinessCheck {
    /// Its permanent name.
    id: &'static str,
    /// The stage that it counts toward.
    stage: Stage,
    /// Who observed it.
    persona: Persona,
    /// An advisory check changes no score.
    advisory: bool,
    /// From 0 to 100, unless it was skipped.
    score: Option<f64>,
    /// The outcome.
    status: Status,
    /// What lowered it.
    findings: Vec<Finding>,
    /// Why it was skipped.
    reason: Option<String>,
    /// What it read.
    sources: Vec<Source>,
    /// What the score would rise by with no finding here.
    gain: f64,
}

/// One recorded page.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "report::PageReport", rename_all = "camelCase")]
struct PageReport {
    /// The URL that was asked for.
    url: String,
    /// Its template's id.
    template: String,
    /// Each check's state. A page that redirects to another recorded page has `page.served` alone.
    checks: Arc<BTreeMap<CheckId, State>>,
}

/// The pages of one template that have one state on one check.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "report::SiteCheck", rename_all = "camelCase")]
struct SiteCheck {
    /// The check's permanent name.
    id: CheckId,
    /// Null for a check that is judged once for the site.
    template: Option<String>,
    /// The state.
    result: State,
    /// How many pages have it. It is 0 for a check that is judged once for the site.
    pages: usize,
    /// Why the first of them has it, in one sentence.
    evidence: String,
    /// What the check read on that page.
    sources: Vec<Source>,
    /// What is at fault on these pages, such as each dead link, with the first place that has it. Up to 500.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    items: Vec<report::FaultItem>,
}

/// One thing at fault, such as a dead link. Its text is the site's own, so escape it before showing it.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "report::FaultItem", rename_all = "camelCase")]
struct FaultItem {
    /// What is wrong with it.
    message: String,
    /// Where it stands, or for a loss, where it stood.
    at: Source,
    /// For a page that is gone: the path that has its content now.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
    /// The place to edit, if `check` ran in a git repository and could tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<SourceLine>,
}

/// What a check asks, why, and how to pass it.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "report::CheckInfo", rename_all = "camelCase")]
struct CheckInfo {
    /// Its permanent name.
    id: &'static str,
    /// The rubric that it belongs to.
    rubric: Rubric,
    /// Its domain or stage.
    group: String,
    /// Its weight and tier, or whether it is scored, advisory or a journey step.
    standing: String,
    /// What holds when it passes.
    title: &'static str,
    /// How it is decided.
    rule: &'static str,
    /// Why agents care.
    why: &'static str,
    /// What to do.
    fix: &'static str,
}

serialize_through_views!(report: Report, ReadinessCheck, PageReport, SiteCheck, FaultItem, CheckInfo);
