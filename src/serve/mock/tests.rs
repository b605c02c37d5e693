//! A recording of a served cassette has the states of the cassette itself.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::MockSite;
use crate::Recorder;
use crate::cassette::Cassette;
use crate::testkit::fixture::{self, SampleSite, deploys};

/// These judge the connection, or the time that it took, and the mock has a connection of its own.
const OF_THE_CONNECTION: [&str; 6] = [
    "https",
    "mixed-content",
    "security-headers",
    "dns-aid",
    "ttfb",
    "discovery.transport_security",
];

fn states(cassette: &Cassette) -> BTreeMap<String, String> {
    let report = cassette.score().unwrap();
    let ari =
        (report.ari.checks.iter()).map(|check| (check.id, None, format!("{:?}", check.result)));
    let readiness = (report.readiness.checks.iter())
        .map(|check| (check.id, Some(check.persona), format!("{:?}", check.status)));
    ari.chain(readiness)
        .filter(|(id, ..)| !OF_THE_CONNECTION.contains(id))
        .map(|(id, persona, state)| (format!("{id} {persona:?}"), state))
        .collect()
}

/// The checks whose state is another in a recording of the mock.
fn changed_by_serving(original: &Cassette) -> Vec<String> {
    let mock = MockSite::new(original).strict(true).start(0).unwrap();
    let again = Recorder::new(mock.url())
        .like(original)
        .public_url("https://tea.example")
        .retries(0)
        .record()
        .unwrap();
    let (before, after) = (states(original), states(&again));
    let changed = before
        .iter()
        .filter(|(id, state)| after.get(*id) != Some(state));
    changed
        .map(|(id, state)| format!("{id}: {state} → {:?}; {}", after.get(id), mock.misses()))
        .collect()
}

/// A recorded timeout would stall the test for as long as it stalls any client.
fn is_quick(cassette: &Cassette) -> bool {
    let mut exchanges = cassette.exchanges.values();
    exchanges.all(|exchange| exchange.response().is_some() || exchange.key.url.scheme() == "http")
}

#[test]
fn a_recording_of_the_served_shop_has_its_states() {
    assert_eq!(
        changed_by_serving(&fixture::record(SampleSite::shop())),
        [""; 0]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..fixture::seeded(8) })]

    #[test]
    fn so_has_one_of_any_faulty_deploy(index in 0..deploys::all().len(), is_cart_broken: bool) {
        let shop = if is_cart_broken { SampleSite::shop_after_bad_deploy() } else { SampleSite::shop() };
        let deploy = &deploys::all()[index];
        let cassette = fixture::record((deploy.apply)(shop));
        prop_assume!(is_quick(&cassette));
        prop_assert_eq!(changed_by_serving(&cassette), [""; 0], "{}", deploy.moves);
    }
}
