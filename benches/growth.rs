//! `cargo bench --bench growth`: what ten times the input does to time and memory.
//!
//! Each run is a new process. In one process, small inputs would reuse warm memory while large ones paid for fresh pages.

mod support;

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use peak_alloc::PeakAlloc;
use sitetape::{Cassette, Report};
use support::{SampleSite, heavy, record};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RUNS: usize = 5;
const CASSETTE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/growth.cassette");

type SiteAtScale = fn(usize) -> SampleSite;

const CASES: [(&str, SiteAtScale); 3] = [
    ("pages of 5 MB", |scale| {
        heavy::with_heavy_pages(SampleSite::shop(), 500 * scale)
    }),
    ("a 50,000-URL sitemap", |scale| {
        SampleSite::shop().put("/sitemap-pages.xml", &heavy::sitemap(5_000 * scale))
    }),
    ("a 100,000-item feed", |scale| {
        SampleSite::shop().put("/product-feed.xml", &heavy::feed(10_000 * scale))
    }),
];

/// Prints the milliseconds that the work took, and the most MiB that it added to the heap.
fn measure<T>(work: impl FnOnce() -> T) -> T {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let start = Instant::now();
    let result = work();
    print!(
        "{} {}",
        start.elapsed().as_secs_f64() * 1000.0,
        (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20)
    );
    result
}

fn record_once(site: SampleSite) {
    fs::write(CASSETTE, measure(|| record(site).to_bytes().unwrap())).unwrap();
}

fn score_once() {
    let bytes = fs::read(CASSETTE).unwrap();
    let report = measure(|| Cassette::read(&*bytes).unwrap().score().unwrap());
    let undecided = |report: Report| (report.ari.counts.inconclusive, report.products.len());
    let usual = record(SampleSite::shop()).score().unwrap();
    assert_eq!(
        undecided(report),
        undecided(usual),
        "a limit was reached, so not all of the input was read"
    );
}

/// The least time and the median heap of a few runs.
fn cost(job: &str, case: usize, scale: usize) -> (f64, f64) {
    let run = |_| {
        let mut command = Command::new(env::current_exe().unwrap());
        let output = command
            .args([job, &case.to_string(), &scale.to_string()])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let (time, heap) = str::from_utf8(&output.stdout)
            .unwrap()
            .split_once(' ')
            .unwrap();
        (time.parse::<f64>().unwrap(), heap.parse::<f64>().unwrap())
    };
    let (times, mut heaps): (Vec<_>, Vec<_>) = (0..RUNS).map(run).unzip();
    heaps.sort_by(f64::total_cmp);
    (
        times.into_iter().fold(f64::INFINITY, f64::min),
        heaps[RUNS / 2],
    )
}

fn compare(case: usize) {
    const JOBS: [&str; 2] = ["record", "score"];
    let [usual, tenfold] = [1, 10].map(|scale| JOBS.map(|job| cost(job, case, scale)));
    for (job, ((time, heap), (more_time, more_heap))) in
        JOBS.iter().zip(usual.into_iter().zip(tenfold))
    {
        println!(
            "{:<22}{job:<7}{time:5.0} → {more_time:4.0} ms ({:4.1}×) {heap:5.1} → {more_heap:5.1} MiB ({:4.1}×)",
            CASES[case].0,
            more_time / time,
            more_heap / heap
        );
    }
}

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["record", case, scale] => record_once(CASES[case.parse::<usize>().unwrap()].1(
            scale.parse().unwrap(),
        )),
        ["score", _, _] => score_once(),
        _ => (0..CASES.len()).for_each(compare),
    }
}
