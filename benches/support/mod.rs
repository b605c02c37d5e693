//! What the benchmarks share. Each uses a part of it.
#![allow(dead_code, unused_imports)]

pub mod heavy;
pub mod real;
#[path = "../../samples/support/mod.rs"]
mod samples;

pub use samples::{Reply, Request, SampleSite};
use sitetape::{Cassette, Recorder};

pub fn record(site: SampleSite) -> Cassette {
    record_with(site, |recorder| recorder)
}

/// Only the pages that the two rubrics read. `crawl.py` measures the rest of a site.
pub fn record_sample(site: SampleSite) -> Cassette {
    record_with(site, |recorder| recorder.pages(0))
}

fn record_with(site: SampleSite, set_up: fn(Recorder) -> Recorder) -> Cassette {
    let server = site.named("https://tea.example").serve();
    let recorder = Recorder::new(server.url()).public_url("https://tea.example");
    set_up(recorder).record().unwrap()
}
