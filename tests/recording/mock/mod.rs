//! The mock, as a client of it finds it.

mod assets;
mod client;
mod journeys;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod lasting;
mod matching;
mod missing;
#[cfg(all(feature = "cli", unix))]
mod writers;

use sitetape::{Cassette, MockSite, Recorder, RunningMock};

use crate::support::SampleSite;

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cassettes/shop.cassette");

fn shop() -> MockSite {
    MockSite::new(&Cassette::open(SHOP).unwrap())
}

fn serve_journey_on(site: SampleSite) -> RunningMock {
    let server = site.serve();
    let recorder = Recorder::new(server.url()).journey(true).retries(0);
    MockSite::new(&recorder.record().unwrap()).start(0).unwrap()
}
