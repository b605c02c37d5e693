//! `cargo bench --bench growth`: what ten times the input does to time and memory.

mod support;

use std::hint::black_box;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use sitetape::{Cassette, Report};
use support::{SampleSite, heavy, record};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The least time of a few runs, and the most that one added to the heap, in MiB.
fn measure<T>(runs: usize, work: impl Fn() -> T) -> (Duration, f64) {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let time = || {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    let least = (0..runs).map(|_| time()).min().unwrap();
    (least, (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20))
}

/// The costs of recording a site, and of loading and scoring its cassette.
fn costs(site: &SampleSite) -> [(Duration, f64); 2] {
    let save = || record(site.clone()).to_bytes().unwrap();
    let cassette = save();
    let score = || Cassette::read(&*cassette).unwrap().score().unwrap();
    let undecided = |report: Report| (report.ari.counts.inconclusive, report.products.len());
    let usual = undecided(record(SampleSite::shop()).score().unwrap());
    assert_eq!(undecided(score()), usual, "a limit was reached, so not all of the input was read");
    [measure(2, save), measure(7, score)]
}

fn compare(name: &str, site_at_scale: impl Fn(usize) -> SampleSite) {
    let (usual, tenfold) = (costs(&site_at_scale(1)), costs(&site_at_scale(10)));
    for (job, ((time, heap), (more_time, more_heap))) in ["record", "score"].iter().zip(usual.into_iter().zip(tenfold))
    {
        println!(
            "{name:<22}{job:<7}{time:>9.0?} → {more_time:>6.0?} ({:4.1}×) {heap:6.1} → {more_heap:5.1} MiB ({:4.1}×)",
            more_time.div_duration_f64(time),
            more_heap / heap
        );
    }
}

fn main() {
    compare("pages of 5 MB", |scale| heavy::with_heavy_pages(SampleSite::shop(), 500 * scale));
    compare("a 50,000-URL sitemap", |scale| {
        SampleSite::shop().put("/sitemap-pages.xml", &heavy::sitemap(5_000 * scale))
    });
    compare("a 100,000-item feed", |scale| SampleSite::shop().put("/product-feed.xml", &heavy::feed(10_000 * scale)));
}
