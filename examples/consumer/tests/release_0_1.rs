//! A program written against release 0.1.0, which uses its whole public API. It must keep building and
//! passing as it stands, so a change that breaks it is a breaking change.
//!
//! This crate builds it with no features, and sitetape's `tests/usage` builds it with all of them.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sitetape::diff::{
    Adjustment, Cause, History, HistoryStep, Move, MoveKind, Outcome, QuietChange, ScoreChange,
    Snapshot,
};
use sitetape::report::{
    A11yCheck, A11yReport, AriCheck, AriReport, Availability, CheckInfo, Counts, CrawlerReport,
    CrawlerRole, CrawlerVerdict, DomainReport, Finding, Fix, GateReport, PersonaStage, Product,
    ReadinessCheck, ReadinessReport, Rubric, Rung, Severity, Source, Stage, StageReport, Tier,
    VerdictReport,
};
use sitetape::{
    Assessment, Cassette, Diff, Edit, Error, ErrorKind, Expectation, Expectations, Grade, Import,
    JourneyVerdict, Level, Persona, Report, Result, SiteAssertion, State, Status, Subject,
    TextStyle, assert_site,
};

const SHOP: &[u8] = include_bytes!("../../../cassettes/shop.cassette");
const BAD_DEPLOY: &[u8] = include_bytes!("../../../cassettes/shop-bad-deploy.cassette");

/// Builds only if each type has each field, with exactly that type.
macro_rules! has_fields {
    ($($name:ty { $($field:ident: $kind:ty,)* })*) => {$(
        const _: fn($name) = |value| { $(let _: $kind = value.$field;)* };
    )*};
}

/// Builds only if each type meets the bounds.
macro_rules! implement {
    ($($name:ty),*: $($bounds:tt)*) => {
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$name>();)*
        };
    };
}

/// Builds only if each enum has these variants, and checks that they keep their numbers, and so their order.
macro_rules! assert_variants {
    ($($name:ident: $($variant:ident),*;)*) => {$(
        let numbers = [$($name::$variant as usize),*];
        assert!(numbers.into_iter().eq(0..numbers.len()), stringify!($name));
    )*};
}

has_fields! {
    History {
        schema: u32, steps: Vec<HistoryStep>,
    }
    HistoryStep {
        snapshot: Snapshot, ari: Option<u32>, readiness: Option<u32>, moves: Vec<Move>,
    }
    Diff {
        schema: u32, old: Snapshot, new: Snapshot, warnings: Vec<String>, ari: ScoreChange,
        readiness: ScoreChange, moves: Vec<Move>, quiet: Vec<QuietChange>,
    }
    Snapshot {
        url: String, label: Option<String>, recorded_at: String, grade: Grade, level: Level,
    }
    ScoreChange {
        before: Option<u32>, after: Option<u32>, delta: Option<i32>, adjustments: Vec<Adjustment>,
    }
    Adjustment {
        reason: &'static str, points: f64,
    }
    Move {
        rubric: Rubric, id: &'static str, persona: Option<Persona>, before: Outcome, after: Outcome,
        points: f64, kind: MoveKind, evidence: String, causes: Vec<Cause>,
    }
    Cause {
        url: String, place: String, summary: String, removed: String, added: String,
    }
    QuietChange {
        url: String, summary: String, removed: String, added: String,
    }
    Assessment {
        url: String, results: Vec<Expectation>, diff: Option<Diff>,
    }
    Expectation {
        name: String, met: bool, found: String, accepted: Option<String>, details: Vec<String>,
    }
    AriReport {
        url: String, final_url: String, scanned_at: String, engine: &'static str, score: u32,
        core: u32, bonus: u32, bonus_signals: Vec<&'static str>, grade: Grade,
        grade_label: &'static str, level: Level, levels: Vec<Rung>, access_score: Option<u32>,
        a11y_score: Option<u32>, a11y_report: A11yReport, gates: Vec<GateReport>,
        domains: Vec<DomainReport>, checks: Vec<AriCheck>, crawlers: Vec<CrawlerReport>,
        fixes: Vec<Fix>, counts: Counts, coverage: u32,
    }
    AriCheck {
        id: &'static str, domain: &'static str, weight: u32, tier: Tier, title: &'static str,
        result: State, points: Option<f64>, evidence: String, sources: Vec<Source>,
        follows: Option<&'static str>,
    }
    DomainReport {
        id: &'static str, name: &'static str, weight: u32, score: Option<f64>, passed: usize,
        applicable: usize, total: usize,
    }
    GateReport {
        id: &'static str, applies: Option<bool>, evidence: String, sources: Vec<Source>,
    }
    Rung {
        level: Level, name: &'static str, requirement: &'static str, met: bool,
    }
    CrawlerReport {
        ua: &'static str, role: CrawlerRole, weight: u32, status: Option<u16>,
        robots_allowed: Option<bool>, rule: Option<String>, verdict: CrawlerVerdict,
    }
    Fix {
        id: &'static str, domain: &'static str, title: &'static str, weight: u32, result: State,
        evidence: String, recoverable: f64, prompt: &'static str, gain: f64,
    }
    Counts {
        total: usize, applicable: usize, pass: usize, partial: usize, fail: usize,
        not_applicable: usize, inconclusive: usize,
    }
    A11yReport {
        score: Option<u32>, checks: BTreeMap<&'static str, A11yCheck>, applicable: usize,
        total: usize,
    }
    A11yCheck {
        result: State, note: String,
    }
    CheckInfo {
        id: &'static str, rubric: Rubric, group: String, standing: String, title: &'static str,
        rule: &'static str, why: &'static str, fix: &'static str,
    }
    Report {
        schema: u32, label: Option<String>, warnings: Vec<String>, ari: AriReport,
        readiness: ReadinessReport, products: Vec<Product>,
    }
    Product {
        url: String, name: Option<String>, price: Option<String>, currency: Option<String>,
        availability: Option<Availability>,
    }
    ReadinessReport {
        score: Option<u32>, status: Status, notes: Vec<&'static str>, stages: Vec<StageReport>,
        checks: Vec<ReadinessCheck>, verdicts: Vec<VerdictReport>,
    }
    StageReport {
        id: Stage, name: &'static str, weight: u32, score: Option<f64>, status: Status,
        personas: Vec<PersonaStage>,
    }
    PersonaStage {
        persona: Persona, score: Option<f64>, status: Status,
    }
    ReadinessCheck {
        id: &'static str, stage: Stage, persona: Persona, advisory: bool, score: Option<f64>,
        status: Status, findings: Vec<Finding>, reason: Option<String>, sources: Vec<Source>,
        gain: f64,
    }
    Finding {
        severity: Severity, message: String, sources: Vec<Source>,
    }
    VerdictReport {
        persona: Persona, verdict: JourneyVerdict, reason: Option<String>, model: Option<String>,
    }
    Source {
        url: String, status: Option<u16>, line: Option<usize>, excerpt: Option<String>,
        agent: Option<String>,
    }
}

trait Plain: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}

implement! {
    History, HistoryStep, Diff, Snapshot, ScoreChange, Adjustment, Move, Cause, QuietChange,
    Assessment, Expectation, AriReport, AriCheck, DomainReport, GateReport, Rung, CrawlerReport,
    Fix, Counts, A11yReport, A11yCheck, CheckInfo, Report, Product, ReadinessReport,
    StageReport, PersonaStage, ReadinessCheck, Finding, VerdictReport, Source:
    Plain + Clone + Debug + PartialEq + Serialize + JsonSchema
}
implement! {
    State, Status, Severity, Tier, Stage, Grade, Level, Rubric, MoveKind, Persona:
    Plain + Copy + Debug + Display + Ord + Hash + Serialize + JsonSchema
}
implement! {
    Outcome, JourneyVerdict, CrawlerRole, CrawlerVerdict, Availability:
    Plain + Copy + Debug + Display + Eq + Serialize + JsonSchema
}
implement!(Persona, JourneyVerdict: DeserializeOwned);
implement!(Persona, JourneyVerdict, State, Status, Grade, Level: FromStr<Err = Error>);
implement!(Report, Diff, Assessment, Snapshot: Display);
implement!(Cassette: Plain + Clone + Debug + PartialEq);
implement!(Edit: Plain + Clone + Debug);
implement!(Error: Plain + Clone + Eq + std::error::Error);
implement!(ErrorKind: Plain + Copy + Debug + Eq);
implement!(Expectations: Plain + Clone + Debug + Default);
implement!(Import: Plain + Clone + Default);
implement!(TextStyle: Plain + Copy + Debug + Default);
implement!(Subject, SiteAssertion: Send + Sync + Unpin + 'static);
implement!(&str, String, &String, &Path, PathBuf, &PathBuf, Cassette, &Cassette: Into<Subject>);
implement!(State, Status: Into<Outcome>);
implement!(Level: Into<u8>);

// These are exported at the root as well.
implement!(sitetape::diff::Diff: Into<Diff>);
implement!(sitetape::report::Report: Into<Report>);
implement!((sitetape::report::Grade, sitetape::report::Level): Into<(Grade, Level)>);
implement!((sitetape::report::State, sitetape::report::Status): Into<(State, Status)>);

// These two may be matched without a wildcard, so they can't gain a variant.
const _: fn(Grade, Level) = |grade, level| {
    let (Grade::F | Grade::D | Grade::C | Grade::B | Grade::A | Grade::APlus) = grade;
    let (Level::L0 | Level::L1 | Level::L2 | Level::L3 | Level::L4 | Level::L5) = level;
};

#[test]
fn enums_keep_their_variants() {
    assert_variants! {
        Persona: Scanner, Browser, Assistant;
        JourneyVerdict: Achieved, Partial, NotAchieved;
        MoveKind: Regression, Improvement, Applicability, Coverage, Timing;
        ErrorKind: Io, Damaged, NewerFormat, TooLarge, InvalidInput,
            Unreachable, Refused, NothingToScore;
        Availability: InStock, OutOfStock, Preorder, Backorder;
        Rubric: Ari, Readiness;
        State: Pass, Partial, Fail, Inconclusive, NotApplicable;
        Status: Pass, Warn, Fail, Skipped, Error;
        Severity: Critical, High, Medium, Low, Info;
        Tier: Essential, Recommended, Optional, Bonus;
        Stage: Discovery, ProductData, Price, Inventory, Cart, Checkout, Payment, Refund, Auth;
        Grade: F, D, C, B, A, APlus;
        Level: L0, L1, L2, L3, L4, L5;
        CrawlerRole: Search, User, Train, Other;
        CrawlerVerdict: Allowed, BlockedRobots, BlockedEdge, Unverifiable, Untested;
    }
    let outcomes = [
        Outcome::State(State::NotApplicable),
        Outcome::Status(Status::Warn),
        Outcome::Verdict(JourneyVerdict::Achieved),
    ];
    assert_eq!(
        outcomes.map(|outcome| outcome.to_string()),
        ["not_applicable", "warn", "achieved"]
    );
}

#[test]
fn a_cassette_is_read_saved_exported_and_imported() -> Result<()> {
    let mut shop = Cassette::read(SHOP)?;
    let (url, label, recorded_at): (&str, Option<&str>, String) =
        (shop.url(), shop.label(), shop.recorded_at());
    assert!(url.starts_with("https://") && label != Some("") && recorded_at.ends_with('Z'));
    assert!(shop.verify()? > 0_usize);
    assert_eq!(Cassette::read(shop.to_bytes()?.as_slice())?, shop);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.cassette");
    let missing: Error = Cassette::open(&path).unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io);
    shop.save(&path)?;
    assert_eq!(Cassette::open(&path)?, shop);
    assert_site(&path).no_regression_from(&path);

    let exports: [Vec<u8>; 3] = [shop.to_har(), shop.to_warc(), shop.to_warc_gz()];
    for bytes in exports {
        let import = Import::new().url(url).redact("tok-4711");
        std::fs::write(&path, &bytes).unwrap();
        assert_eq!(import.clone().open(&path)?.url(), url);
        assert_eq!(import.read(&bytes)?.url(), url);
    }

    shop.set_verdict(
        Persona::Browser,
        JourneyVerdict::Partial,
        Some("slow"),
        None,
    )?;
    assert_eq!(
        shop.score()?.readiness.verdicts[0].reason.as_deref(),
        Some("slow")
    );
    Ok(())
}

#[test]
fn a_report_is_read_and_rendered() -> Result<()> {
    let report: Report = Cassette::read(BAD_DEPLOY)?.score()?;
    let check: Option<&AriCheck> = report.ari.check("indexable");
    assert_eq!(check.map(|check| check.result), Some(State::Fail));
    let _: String = report.readiness.checks[0].evidence();
    let rendered: [String; 5] = [
        report.to_text(TextStyle::default().colour(false).verbose(true)),
        report.to_markdown(),
        report.to_html(),
        report.to_sarif(),
        report.to_prompt("shop.cassette"),
    ];
    assert!(rendered.iter().all(|text| text.contains("noindex")));
    let all: Vec<CheckInfo> = CheckInfo::all();
    assert!(all.contains(&CheckInfo::find("indexable")?));
    Ok(())
}

#[test]
fn edits_are_diffed_and_listed_in_a_history() -> Result<()> {
    let shop = Cassette::read(SHOP)?;
    let edited: Cassette = shop.edited([
        Edit::put("/sitemap.md", "# Pages"),
        Edit::drop("/llms.txt"),
        Edit::header("x-robots-tag", "noindex"),
    ])?;
    let diff: Diff = shop.diff(&edited)?;
    assert!(!diff.is_unchanged());
    assert!(
        diff.regressions()
            .any(|moved: &Move| moved.id == "llms-txt")
    );
    let history = History::of([Ok(shop), Ok(edited)])?;
    let style = TextStyle::default();
    let rendered: [String; 6] = [
        diff.to_text(style),
        diff.to_markdown(),
        diff.to_html(),
        history.to_text(style),
        history.to_markdown(),
        history.to_html(),
    ];
    assert!(rendered.iter().all(|text| text.contains("llms-txt")));
    Ok(())
}

#[test]
fn expectations_are_assessed_and_asserted() -> Result<()> {
    let shop = Cassette::read(SHOP)?;
    let assertion: SiteAssertion = assert_site(&shop)
        .ari_at_least(85_u32)
        .readiness_at_least(85_u32)
        .grade_at_least(Grade::A)
        .level_at_least(Level::L3)
        .coverage_at_least(90_u32)
        .passes("llms-txt")
        .check_is("indexable", State::Pass)
        .accept("dns-aid", "We publish no record.");
    drop(assertion);

    let assessment: Assessment = Expectations::new()
        .ari_at_least(85_u32)
        .readiness_at_least(85_u32)
        .grade_at_least(Grade::A)
        .level_at_least(Level::L3)
        .coverage_at_least(90_u32)
        .passes("llms-txt")
        .check_is("indexable", State::Pass)
        .accept("dns-aid", "We publish no record.")
        .no_regression_from(shop)
        .assess(&Cassette::read(BAD_DEPLOY)?)?;
    assert!(!assessment.holds());
    let rendered: [String; 4] = [
        assessment.to_text(TextStyle::default()),
        assessment.to_markdown(),
        assessment.to_github(),
        Assessment::to_html(&[assessment]),
    ];
    assert!(rendered.iter().all(|text| text.contains("indexable")));
    Ok(())
}

#[cfg(all(feature = "mock", feature = "server"))]
mod online {
    use std::net::SocketAddr;
    use std::time::Duration;

    use sitetape::{Recorder, Server};

    use super::*;

    implement!(Recorder: Send + Sync + Unpin + Clone + Default + Into<Subject>);
    implement!(Server: Plain + Clone);

    fn is_sendable(_: impl Future<Output = Result<impl Sized>> + Send) {}

    #[tokio::test(flavor = "multi_thread")]
    async fn a_mounted_cassette_is_recorded_again() -> Result<()> {
        let (shop, server) = (Cassette::read(SHOP)?, wiremock::MockServer::start().await);
        shop.mount(&server).await;
        let recorder = Recorder::new(server.uri())
            .public_url(shop.url())
            .journey(false)
            .product("/products/oolong")
            .feed("/product-feed.xml")
            .header("x-env", "staging")
            .redact("tok-4711")
            .timeout(Duration::from_secs(60))
            .concurrency(4_usize)
            .rate(1000.0_f64)
            .like(&shop)
            .label("v1")
            .refuse_private(false)
            .on_progress(|_: usize, _: usize| ());
        assert_eq!(recorder.record_async().await?.label(), Some("v1"));
        Ok(())
    }

    #[test]
    fn a_cassette_scores_the_same_over_http() -> Result<()> {
        let shop = Cassette::read(SHOP)?;
        assert_eq!(shop.score_via_http()?, shop.score()?);
        Ok(())
    }

    /// Never called: these need a network or a terminal, and only have to build.
    #[allow(dead_code)]
    fn the_other_calls(address: SocketAddr) -> Result<Cassette> {
        let server = Server::new("scans")
            .ttl(Duration::ZERO)
            .allow_private(true)
            .token("tok-4711");
        is_sendable(server.clone().serve_http(address, |_: SocketAddr| ()));
        is_sendable(server.serve_stdio());
        is_sendable(Recorder::new("tea.example").record_async());
        Recorder::folder("site")
            .allow_host("cdn.example")
            .ca_cert("ca.pem")
            .connect_to("tea.example:443:127.0.0.1:8443")
            .proxy("http://127.0.0.1:3128")
            .dns_server(address)
            .record()
    }
}
