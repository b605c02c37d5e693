//! Any cassette, written and read back, is no different from itself.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::Cassette;
use crate::cassette::{Exchange, ExchangeResult, FailureKind, Response};
use crate::testkit::fixture::{Reply, SampleSite, deploys, record, seeded};

fn assert_equals_its_copy(cassette: &Cassette) {
    let copy = Cassette::read(&*cassette.to_bytes().unwrap()).unwrap();
    let diff = cassette.diff(&copy).unwrap();
    assert!(diff.is_unchanged(), "{diff}");
    assert_eq!(
        (diff.ari.before, diff.readiness.before),
        (diff.ari.after, diff.readiness.after)
    );
}

#[derive(Clone, Debug)]
enum Damage {
    Missing,
    TimedOut,
    Replaced(u16, Vec<u8>),
}

fn damage() -> impl Strategy<Value = Damage> {
    let status = prop::sample::select(&[200, 302, 403, 404, 429, 500][..]);
    prop_oneof![
        Just(Damage::Missing),
        Just(Damage::TimedOut),
        (status, any::<Vec<u8>>()).prop_map(|(status, body)| Damage::Replaced(status, body)),
    ]
}

fn damage_exchange(cassette: &mut Cassette, at: Index, damage: Damage) {
    let chosen = at.index(cassette.exchanges.len());
    let old = cassette.exchanges.values().nth(chosen).unwrap().clone();
    let key = old.key.clone();
    cassette.exchanges_mut().retain(|own| own.key != key);
    let outcome = match damage {
        Damage::Missing => return,
        Damage::TimedOut => ExchangeResult::failure(FailureKind::Timeout, "timed out"),
        Damage::Replaced(status, body) => {
            let headers = old.response().map(|response| response.headers.clone());
            ExchangeResult::Response(Response::new(status, headers.unwrap_or_default(), body))
        }
    };
    cassette.insert(Exchange::new(key, outcome));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn whatever_was_deployed_or_lost(deploy: Index, damages in prop::collection::vec((any::<Index>(), damage()), 0..30)) {
        let mut cassette = record((deploy.get(&deploys::all()).apply)(SampleSite::shop()));
        for (at, damage) in damages {
            damage_exchange(&mut cassette, at, damage);
        }
        assert_equals_its_copy(&cassette);
    }
}

/// The budget counts a document's commas before it is parsed, so those in a string take as much of
/// it as tiny values would, and cost no time.
#[test]
fn with_a_document_that_takes_over_half_of_the_parse_budget() {
    let spec = include_str!("../../../samples/shop/openapi.json");
    let heavy = spec.replacen(
        '{',
        &format!("{{\"x-note\": \"{}\",", ",".repeat(1_900_000)),
        1,
    );
    let site =
        SampleSite::shop().reply("/openapi.json", Reply::new(200, "application/json", heavy));
    let cassette = record(site);
    let report = cassette.score().unwrap();
    assert_eq!(
        report.ari.check("openapi").unwrap().result,
        crate::State::Pass
    );
    assert_equals_its_copy(&cassette);
}
