//! The result on ARI-100, in the shape of that rubric's own reports.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{CrawlerRole, CrawlerVerdict, Grade, Level, Source, State, Tier};

/// A site's result on ARI-100.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AriReport {
    /// Where the scan started.
    pub url: String,
    /// Home, after its redirects.
    pub final_url: String,
    /// When it was recorded, in RFC 3339 form.
    pub scanned_at: String,
    /// Always `ARI-100`.
    pub engine: &'static str,
    /// From 0 to 100: the core and the bonus, under the ceiling.
    pub score: u32,
    /// The weighted mean of the domains.
    pub core: u32,
    /// One point for each signal, up to five.
    pub bonus: u32,
    /// The checks that earned a signal.
    pub bonus_signals: Vec<&'static str>,
    /// The grade for the score.
    pub grade: Grade,
    /// The grade in words.
    pub grade_label: &'static str,
    /// The highest level whose requirement, and every one below it, is met.
    pub level: Level,
    /// Each level's own requirement.
    pub levels: Vec<Rung>,
    /// The weighted share of testable crawlers that are allowed.
    pub access_score: Option<u32>,
    /// The share of applicable accessibility rules that home passes.
    pub a11y_score: Option<u32>,
    /// Those rules.
    pub a11y_report: A11yReport,
    /// The two gates, and what decided them.
    pub gates: Vec<GateReport>,
    /// The eight domains.
    pub domains: Vec<DomainReport>,
    /// All 120 checks.
    pub checks: Vec<AriCheck>,
    /// The 32 crawlers.
    pub crawlers: Vec<CrawlerReport>,
    /// The checks that could earn more, by their gain.
    pub fixes: Vec<Fix>,
    /// How many checks are in each state.
    pub counts: Counts,
    /// The share of the applicable check weight that could be decided, in percent.
    pub coverage: u32,
}

impl AriReport {
    /// The check with this id.
    pub fn check(&self, id: &str) -> Option<&AriCheck> {
        self.checks.iter().find(|check| check.id == id)
    }
}

/// One check's verdict.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AriCheck {
    /// The check's permanent name.
    pub id: &'static str,
    /// Its domain's id.
    pub domain: &'static str,
    /// Its weight in that domain.
    pub weight: u32,
    /// A label, with no effect on the score.
    pub tier: Tier,
    /// What holds when it passes.
    pub title: &'static str,
    /// The verdict.
    pub result: State,
    /// 1, 0.5 or 0, if it was decided and applies.
    pub points: Option<f64>,
    /// Why, in one sentence.
    pub evidence: String,
    /// What it read.
    pub sources: Vec<Source>,
    /// The check on the missing file that made this one fail too.
    pub follows: Option<&'static str>,
}

/// One of the eight domains.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DomainReport {
    /// Its short name.
    pub id: &'static str,
    /// Its name in words.
    pub name: &'static str,
    /// Its weight in the core.
    pub weight: u32,
    /// From 0 to 100, if any of its checks has points.
    pub score: Option<f64>,
    /// The checks that pass.
    pub passed: usize,
    /// The checks that have points.
    pub applicable: usize,
    /// All its checks.
    pub total: usize,
}

/// A gate, which takes a domain's checks out of the score when the site has no such part.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GateReport {
    /// `interfaces` or `commerce`.
    pub id: &'static str,
    /// Null when it can't be decided.
    pub applies: Option<bool>,
    /// What decided it.
    pub evidence: String,
    /// Where that is.
    pub sources: Vec<Source>,
}

/// One level of the ladder.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rung {
    /// The level.
    pub level: Level,
    /// Its name.
    pub name: &'static str,
    /// What it asks for.
    pub requirement: &'static str,
    /// Whether that is met, whatever the levels below it.
    pub met: bool,
}

/// How the site treats one crawler.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CrawlerReport {
    /// Its robots.txt token.
    pub ua: &'static str,
    /// What it fetches for.
    pub role: CrawlerRole,
    /// Its weight in the access score.
    pub weight: u32,
    /// The status that home gave it.
    pub status: Option<u16>,
    /// Null when robots.txt is unknown.
    pub robots_allowed: Option<bool>,
    /// The robots.txt line that decided.
    pub rule: Option<String>,
    /// The outcome.
    pub verdict: CrawlerVerdict,
}

/// A check that could earn more.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fix {
    /// The check.
    pub id: &'static str,
    /// Its domain's id.
    pub domain: &'static str,
    /// What holds once it is fixed.
    pub title: &'static str,
    /// Its weight in that domain.
    pub weight: u32,
    /// Its state now.
    pub result: State,
    /// Why it is in that state.
    pub evidence: String,
    /// The check weight that it doesn't earn.
    pub recoverable: f64,
    /// What to do.
    pub prompt: &'static str,
    /// What the total would rise by, with the gates, the bonus and the ceiling.
    pub gain: f64,
}

/// How many checks are in each state.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Counts {
    /// All of them.
    pub total: usize,
    /// Those with points.
    pub applicable: usize,
    /// Those that pass.
    pub pass: usize,
    /// Those that earn half.
    pub partial: usize,
    /// Those that fail.
    pub fail: usize,
    /// Those that don't apply.
    pub not_applicable: usize,
    /// Those that couldn't be decided.
    pub inconclusive: usize,
}

/// The static accessibility rules on home. It is a floor, not an audit.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct A11yReport {
    /// The share of those that apply that pass.
    pub score: Option<u32>,
    /// Each rule, unless home couldn't be read.
    pub checks: BTreeMap<&'static str, A11yCheck>,
    /// The rules that found elements to judge.
    pub applicable: usize,
    /// All the rules.
    pub total: usize,
}

/// One accessibility rule's result.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct A11yCheck {
    /// Pass, fail or not applicable.
    pub result: State,
    /// What it found.
    pub note: String,
}
