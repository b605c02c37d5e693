//! What `diff`, `try` and `history` print.

use schemars::JsonSchema;
use serde::Serialize;

use super::{serialize_through_views, version};
use crate::cassette::Persona;
use crate::diff::{
    self, Cause, Doubt, MoveKind, Outcome, PageCounts, PageEdit, ProductChange, ScoreChange,
    Severity, Snapshot,
};
use crate::report::{CheckId, Decision, FaultItem, Rubric};

/// Which checks moved between two cassettes, by how many points, and why.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "diff::Diff", rename_all = "camelCase")]
struct Diff {
    /// The version of this shape.
    #[serde(getter = "version")]
    schema: u32,
    /// The first cassette.
    old: Snapshot,
    /// The second cassette.
    new: Snapshot,
    /// What makes the two less than comparable.
    warnings: Vec<String>,
    /// The checks that the first recording decided, and whose answers never came in the second: a limiter never
    /// let up, or the time ran out. With any, nobody can say that the site is no worse.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lost_coverage: Vec<CheckId>,
    /// What else keeps anyone from saying that the site is no worse. Each message is among the warnings too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    doubts: Vec<Doubt>,
    /// How many pages were compared.
    pages: PageCounts,
    /// The change on ARI-100.
    ari: ScoreChange,
    /// The change on readiness-v2.
    readiness: ScoreChange,
    /// The checks that moved, by rubric and id.
    moves: Vec<diff::Move>,
    /// The pages whose content an author edited, those with the most change first.
    edits: Vec<PageEdit>,
    /// On how many pages only the markup or the headers changed.
    markup_changes: usize,
    /// Responses that really changed, and moved nothing.
    quiet: Vec<diff::QuietChange>,
    /// What changed in each product that both recordings have. That is news, and no regression.
    products: Vec<ProductChange>,
}

/// A check whose outcome differs.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "diff::Move", rename_all = "camelCase")]
struct Move {
    /// The rubric that it belongs to.
    rubric: Rubric,
    /// The check, or `verdict` for a model's verdict.
    id: CheckId,
    /// Who observed it, on readiness-v2.
    #[serde(skip_serializing_if = "Option::is_none")]
    persona: Option<Persona>,
    /// Its outcome in the first cassette.
    before: Outcome,
    /// Its outcome in the second.
    after: Outcome,
    /// Its share of the change in that rubric's score.
    points: f64,
    /// Whether the site got worse, or something else happened.
    kind: MoveKind,
    /// For a regression: whether it fails a build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
    /// Why it has its new outcome.
    evidence: String,
    /// The changes that moved it.
    causes: Vec<Cause>,
    /// What is newly at fault on its pages, such as each dead link or lost block, up to 2,000.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    items: Vec<FaultItem>,
    /// Its pages are new, and fail what their siblings pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    on_new_pages: bool,
    /// For a check on pages: the template whose pages moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    template: Option<String>,
    /// For a check on pages: those that moved. The causes quote the first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    urls: Vec<String>,
}

/// A response that changed without moving a check.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "diff::QuietChange", rename_all = "camelCase")]
struct QuietChange {
    /// Its URL.
    url: String,
    /// What changed.
    summary: String,
    /// What the first cassette had at each change, one after another.
    removed: String,
    /// What the second has there.
    added: String,
    /// The recorded pages that it is about, if it is about pages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    urls: Vec<String>,
}

/// Both scores over a series of recordings, with the checks behind each step.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "diff::History", rename_all = "camelCase")]
struct History {
    /// The version of this shape.
    #[serde(getter = "version")]
    schema: u32,
    /// One for each recording, oldest first.
    steps: Vec<diff::HistoryStep>,
}

/// One recording in a history.
#[derive(Serialize, JsonSchema)]
#[serde(remote = "diff::HistoryStep", rename_all = "camelCase")]
struct HistoryStep {
    /// The recording.
    #[serde(flatten)]
    snapshot: Snapshot,
    /// Its ARI-100 score.
    ari: Option<u32>,
    /// Its readiness-v2 score.
    readiness: Option<u32>,
    /// What moved since the recording of the same site before it.
    moves: Vec<diff::Move>,
    /// What the gate says of that step, with the site's acceptances. A site's first recording has none.
    result: Option<Decision>,
    /// The site that it is a recording of, by the URL of that site's first recording.
    site: String,
}

serialize_through_views!(diff: Diff, Move, QuietChange, History, HistoryStep);
