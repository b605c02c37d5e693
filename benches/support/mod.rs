//! What the benchmarks share. Each uses a part of it.
#![allow(dead_code, unused_imports)]

pub mod heavy;
pub mod real;
#[path = "../../samples/support/mod.rs"]
mod samples;

pub use samples::{Reply, Request, SampleSite};
use sitetape::{Cassette, Recorder};

pub fn record(site: SampleSite) -> Cassette {
    let server = site.named("https://tea.example").serve();
    Recorder::new(server.url())
        .public_url("https://tea.example")
        .record()
        .unwrap()
}
