//! `cargo bench --bench self_diff`: a diff of a cassette against itself costs at most three scores,
//! whatever the size of its pages.

mod support;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use sitetape::Cassette;
use support::{SampleSite, heavy, record};

const MAX_SCORES: f64 = 3.0;

fn least_time(work: impl Fn()) -> Duration {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..5).map(once).min().unwrap()
}

/// How many scores a diff costs. Both include loading.
fn cost_in_scores(page_kb: usize) -> f64 {
    let bytes = record(heavy::with_heavy_pages(SampleSite::shop(), page_kb))
        .to_bytes()
        .unwrap();
    let load = || Cassette::read(&*bytes).unwrap();
    let score = least_time(|| drop(load().score().unwrap()));
    let diff = least_time(|| assert!(load().diff(&load()).unwrap().is_unchanged()));
    let ratio = diff.div_duration_f64(score);
    println!("pages of {page_kb:>5} kB: score {score:>8.1?}, diff {diff:>8.1?}, {ratio:.1} scores");
    ratio
}

fn main() -> ExitCode {
    let costs = [5, 50, 500, 5_000, 10_000].map(cost_in_scores);
    if costs.iter().all(|&cost| cost <= MAX_SCORES) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
