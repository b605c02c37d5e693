//! What comparing two cassettes gives.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::pair::Pair;
use crate::cassette::{Exchange, Persona};
use crate::formats::prose::count;
use crate::report::outcome::Outcome;
use crate::report::{CheckId, FaultItem, Grade, Level, Rubric, SourceLine, display_as_json};

/// Which checks moved between two cassettes, by how many points, and why.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diff {
    /// The first cassette.
    pub old: Snapshot,
    /// The second cassette.
    pub new: Snapshot,
    /// What makes the two less than comparable.
    pub warnings: Vec<String>,
    /// The checks that the first recording decided, and whose answers never came in the second: a limiter never
    /// let up, or the time ran out. With any, nobody can say that the site is no worse.
    pub lost_coverage: Vec<CheckId>,
    /// What else keeps anyone from saying that the site is no worse. Each message is among the warnings too.
    pub doubts: Vec<Doubt>,
    /// How many pages were compared.
    pub pages: PageCounts,
    /// The site is down in the second recording, and every move follows from that.
    pub(crate) is_outage: bool,
    /// It is false only when the recordings show that the site sells nothing.
    pub(crate) may_be_shop: bool,
    /// The folders whose pages all moved, with no redirect.
    pub(crate) renames: Vec<Rename>,
    /// The answers of the first few pages that lost content or were edited, to be read if an output asks.
    pub(crate) changed_pages: Vec<Pair<Arc<Exchange>>>,
    /// The change on ARI-100.
    pub ari: ScoreChange,
    /// The change on readiness-v2.
    pub readiness: ScoreChange,
    /// The checks that moved, by rubric and id.
    pub moves: Vec<Move>,
    /// The pages whose content an author edited, those with the most change first.
    pub edits: Vec<PageEdit>,
    /// On how many pages only the markup or the headers changed.
    pub markup_changes: usize,
    /// Responses that really changed, and moved nothing.
    pub quiet: Vec<QuietChange>,
    /// What changed in each product that both recordings have. That is news, and no regression.
    pub products: Vec<ProductChange>,
}

impl Diff {
    /// The moves in which the site got worse.
    pub fn regressions(&self) -> impl Iterator<Item = &Move> {
        self.moves
            .iter()
            .filter(|moved| moved.kind == MoveKind::Regression)
    }

    /// The regressions that fail a build.
    pub fn errors(&self) -> impl Iterator<Item = &Move> {
        self.moves
            .iter()
            .filter(|moved| moved.severity == Some(Severity::Error))
    }

    /// Whether too little was seen to say that the site is no worse.
    pub(crate) fn is_in_doubt(&self) -> bool {
        !self.doubts.is_empty() || !self.lost_coverage.is_empty()
    }

    /// Whether nothing differs but noise and timing.
    pub fn is_unchanged(&self) -> bool {
        self.quiet.is_empty()
            && self.doubts.is_empty()
            && self.products.is_empty()
            && self
                .moves
                .iter()
                .all(|moved| moved.kind == MoveKind::Timing)
    }
}

/// A reason why a comparison can't clear a site, though no check regressed.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Doubt {
    /// Which reason it is.
    pub reason: DoubtReason,
    /// What happened, and what to do.
    pub message: String,
}

/// Why a comparison can't clear a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DoubtReason {
    /// The two recordings are of different sites.
    OtherSite,
    /// The first was made with a header that the second lacks.
    MissingCredential,
    /// The second didn't ask for pages of the first, and can't show that they are gone.
    PagesNotAsked,
    /// The site has more pages than the default limit, and nobody chose a sample.
    CutByDefaultLimit,
    /// Both recordings are of an outage, a sign-in or a wrong base path.
    SiteNotShown,
}

/// How much of a site a comparison looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PageCounts {
    /// The pages of the first recording whose fate the second shows, and the pages that are new.
    pub compared: usize,
    /// The pages that either recording found.
    pub total: usize,
}

/// One recording, in brief.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Snapshot {
    /// Where it started.
    pub url: String,
    /// Its commit or release name.
    pub label: Option<String>,
    /// When it was made, in RFC 3339 form.
    pub recorded_at: String,
    /// Its ARI-100 grade.
    pub grade: Grade,
    /// Its ARI-100 level.
    pub level: Level,
}

/// One rubric's scores. Its moves' points and its adjustments add up to `delta`.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScoreChange {
    /// Null if the first cassette has no score on this rubric.
    pub before: Option<u32>,
    /// Null if the second has none.
    pub after: Option<u32>,
    /// Null unless both have one.
    pub delta: Option<i32>,
    /// The part of the change that belongs to no check.
    pub adjustments: Vec<Adjustment>,
}

/// Points that the arithmetic adds or takes.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Adjustment {
    /// `rounding`, `bonus cap` or `ceiling`.
    pub reason: &'static str,
    /// Its share of the change.
    pub points: f64,
}

/// A check whose outcome differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The rubric that it belongs to.
    pub rubric: Rubric,
    /// The check, or `verdict` for a model's verdict.
    pub id: CheckId,
    /// Who observed it, on readiness-v2.
    pub persona: Option<Persona>,
    /// Its outcome in the first cassette.
    pub before: Outcome,
    /// Its outcome in the second.
    pub after: Outcome,
    /// Its share of the change in that rubric's score.
    pub points: f64,
    /// Whether the site got worse, or something else happened.
    pub kind: MoveKind,
    /// For a regression: whether it fails a build.
    pub severity: Option<Severity>,
    /// Why it has its new outcome.
    pub evidence: String,
    /// The changes that moved it.
    pub causes: Vec<Cause>,
    /// What is newly at fault on its pages, such as each dead link or lost block, up to 2,000.
    pub items: Vec<FaultItem>,
    /// Its pages are new, and fail what their siblings pass.
    pub on_new_pages: bool,
    /// For a check on pages: the template whose pages moved.
    pub template: Option<String>,
    /// For a check on pages: those that moved. The causes quote the first.
    pub urls: Vec<String>,
    /// The gate fails on it: it is grave enough, and nobody has accepted it.
    pub(crate) fails_gate: bool,
    /// Equal for the moves of pages that changed in the same way, and empty for other moves.
    pub(crate) cause_signature: String,
    /// Its cause is one file that all its pages depend on, and not an example from one of them.
    pub(crate) has_shared_cause: bool,
    pub(crate) caption: Caption,
}

impl Move {
    pub(super) fn new(
        rubric: Rubric,
        id: CheckId,
        outcomes: Pair<Outcome>,
        kind: MoveKind,
    ) -> Self {
        Self {
            rubric,
            id,
            persona: None,
            before: outcomes.old,
            after: outcomes.new,
            points: 0.0,
            kind,
            evidence: String::new(),
            causes: Vec::new(),
            severity: (kind == MoveKind::Regression).then_some(Severity::Error),
            items: Vec::new(),
            on_new_pages: false,
            template: None,
            urls: Vec::new(),

            fails_gate: false,
            cause_signature: String::new(),
            has_shared_cause: false,
            caption: Caption::default(),
        }
    }
}

/// Whether a regression fails a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// An agent lost something, or something new is broken.
    Error,
    /// A page only scores less. It fails a build with `--fail-on warning`.
    Warning,
}

/// A page whose reading changed, with no loss. Its text is the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PageEdit {
    /// The page.
    pub url: String,
    /// Its path, and which blocks went and came.
    pub summary: String,
    /// The text of the blocks that went. Only the first 50 pages have it.
    pub removed: String,
    /// The text of those that came.
    pub added: String,
}

/// A folder whose pages are now in another, so that one redirect serves them all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rename {
    /// Both have their last slash.
    pub from: String,
    pub to: String,
    /// The old paths of the pages that moved with it, sorted.
    pub paths: Vec<String>,
}

impl Rename {
    pub fn has(&self, old_path: &str) -> bool {
        self.paths
            .binary_search_by(|path| path.as_str().cmp(old_path))
            .is_ok()
    }

    pub fn has_moved_to(&self, path: &str) -> bool {
        let old_path = path
            .strip_prefix(&self.to)
            .map(|rest| format!("{}{rest}", self.from));
        old_path.is_some_and(|path| self.has(&path))
    }
}

/// How a move is presented to people.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Caption {
    /// The check's title, as it fits the site.
    pub title: &'static str,
    /// Why it matters, for a team's rule that says so.
    pub why: Option<String>,
    /// What to do, if it regressed and has a fault of its own.
    pub fix: Option<&'static str>,
    /// For pages that moved: where a redirect goes in the site's generator.
    pub fix_place: Option<String>,
    /// It only warns, on pages that agents were already told to leave out.
    pub is_on_noindex_pages: bool,
    /// It says nothing to a site that is no shop, so only the JSON has it.
    pub is_left_out: bool,
    /// Why the team accepts it, if it is a regression that they accept.
    pub accepted: Option<String>,
}

/// What a move means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MoveKind {
    /// A check earns less, or the site took it out of reach, even if the score rose.
    Regression,
    /// The reverse.
    Improvement,
    /// A check starts or stops applying, and nothing was lost.
    Applicability,
    /// The recordings differ, not the site: a timeout, a miss, other options, another page sampled.
    Coverage,
    /// Only the recorded time differs.
    Timing,
}

/// One change in one response. Its text is the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cause {
    /// The response's URL, or `dns:NAME`.
    pub url: String,
    /// Its path, with the line or the part that changed.
    pub place: String,
    /// The change in a few words.
    pub summary: String,
    /// What the first cassette had there.
    pub removed: String,
    /// What the second has.
    pub added: String,
    /// The place to edit, if `check` ran in a git repository and could tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceLine>,
}

impl Cause {
    /// A cause that has no bytes to show.
    pub(super) fn remark(url: &str, place: impl Into<String>, summary: &str) -> Self {
        Self {
            url: url.to_owned(),
            place: place.into(),
            summary: summary.to_owned(),
            removed: String::new(),
            added: String::new(),
            source: None,
        }
    }
}

/// A response that changed without moving a check.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuietChange {
    /// Its URL.
    pub url: String,
    /// What changed.
    pub summary: String,
    /// What the first cassette had at each change, one after another.
    pub removed: String,
    /// What the second has there.
    pub added: String,
    /// The recorded pages that it is about, if it is about pages.
    pub urls: Vec<String>,
    /// Lines of the response changed. Otherwise it was replaced, and the summary says it all.
    pub(crate) is_edit: bool,
    /// The diff's edits or its count of markup changes tell it already.
    pub(crate) is_told: bool,
}

/// One fact of one product that differs. Its text is the site's own, so escape it before showing it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProductChange {
    /// The product's page.
    pub url: String,
    /// The fact.
    pub field: ProductField,
    /// What the first cassette says. Null if it is unknown.
    pub before: Option<String>,
    /// What the second says.
    pub after: Option<String>,
}

/// A fact of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProductField {
    /// Its name.
    Name,
    /// Its price, as an exact decimal.
    Price,
    /// The price's ISO 4217 code.
    Currency,
    /// Whether it can be bought.
    Availability,
}

display_as_json!(MoveKind, ProductField);

impl fmt::Display for PageCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {} compared",
            self.compared,
            count(self.total, "page")
        )
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label.as_deref().unwrap_or(&self.recorded_at))
    }
}
