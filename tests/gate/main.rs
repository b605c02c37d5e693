//! The gate: never green when agents lost something, and never red for a blip. Every server is on loopback.
#![cfg(feature = "record")]

#[allow(
    dead_code,
    reason = "without the command line, one way to serve is unused"
)]
#[path = "../recording/raw_server.rs"]
mod raw_server;
#[path = "../../samples/support/mod.rs"]
mod support;

#[cfg(feature = "cli")]
mod agent;
mod blips;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod entry_points;
mod lasting;
mod links;
#[cfg(feature = "cli")]
mod looking;
#[cfg(feature = "cli")]
mod losses;
mod noise;
#[cfg(feature = "cli")]
mod project;
#[cfg(feature = "cli")]
mod repository;
mod trying;
#[cfg(feature = "cli")]
mod unseen;
#[cfg(feature = "cli")]
mod watching;
#[cfg(feature = "cli")]
mod week;

use std::sync::LazyLock;

use sitetape::{Cassette, Diff, Recorder};

use crate::support::{Request, SampleSite};

const ORIGIN: &str = "https://tea.example";

fn shop() -> SampleSite {
    SampleSite::shop().named(ORIGIN)
}

fn recorder(url: &str) -> Recorder {
    Recorder::new(url).public_url(ORIGIN).journey(true)
}

fn record(site: SampleSite) -> Cassette {
    recorder(&site.serve().url()).record().unwrap()
}

static BASELINE: LazyLock<Cassette> = LazyLock::new(|| record(shop()));

fn diff_of(recorder: Recorder) -> Diff {
    BASELINE
        .diff(&recorder.like(&BASELINE).record().unwrap())
        .unwrap()
}

fn is_ai_agent(request: &Request) -> bool {
    let agent = request.header("user-agent").to_lowercase();
    ["openai", "anthropic", "perplexity"]
        .iter()
        .any(|maker| agent.contains(maker))
}

/// Most of a recording with faults is waiting, so several run at once. Gives what went wrong.
fn at_once<T: Sync>(cases: &[T], fault_of: impl Fn(&T) -> Option<String> + Sync) -> Vec<String> {
    let run = |batch: &[T]| -> Vec<String> {
        std::thread::scope(|scope| {
            let runs: Vec<_> = batch
                .iter()
                .map(|case| scope.spawn(|| fault_of(case)))
                .collect();
            runs.into_iter()
                .filter_map(|run| run.join().unwrap())
                .collect()
        })
    };
    cases.chunks(10).flat_map(run).collect()
}
