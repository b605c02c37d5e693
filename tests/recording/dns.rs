//! Discovery records, from a resolver on loopback.

use sitetape::Cassette;
use sitetape::report::State;

use crate::dns_server::{self, NO_ERROR, NO_SUCH_NAME};
use crate::inspect::{assert_replays_alike, states};
use crate::support::SampleSite;
use crate::tls_server::{Deployment, ORIGIN};

const TXT: u16 = 16;
const SVCB: u16 = 64;
const SERVER_FAILURE: u8 = 2;

/// A name, a type and the record's data.
type Record = (&'static str, u16, &'static [u8]);

/// The resolver answers with the record where it fits the question, and otherwise with `code`.
fn record_with(record: Option<Record>, code: u8) -> Cassette {
    let resolver = dns_server::serve(move |name, kind| {
        record
            .filter(|record| (record.0, record.1) == (name, kind))
            .map(|record| record.2.to_vec())
            .ok_or(code)
    });
    Deployment::of(SampleSite::brochure())
        .recorder(ORIGIN)
        .dns_server(resolver)
        .record()
        .unwrap()
}

#[test]
fn a_txt_or_an_svcb_record_passes() {
    let txt: Record = (
        "_agent.tea.example",
        TXT,
        b"\x07v=aid2;\x1fu=https://tea.example/mcp;p=mcp",
    );
    let svcb: Record = (
        "_index._agents.tea.example",
        SVCB,
        b"\0\x01\x03tea\x07example\0",
    );
    for record in [txt, svcb] {
        let cassette = record_with(Some(record), NO_SUCH_NAME);
        assert_eq!(states(&cassette)["dns-aid"], State::Pass, "{}", record.0);
        assert_replays_alike(&cassette);
    }
}

#[test]
fn no_record_is_decided_and_a_broken_resolver_is_not() {
    let [no_name, no_data, broken] = [NO_SUCH_NAME, NO_ERROR, SERVER_FAILURE]
        .map(|code| states(&record_with(None, code))["dns-aid"]);
    assert!(
        matches!(no_name, State::Fail | State::NotApplicable),
        "{no_name:?}"
    );
    assert_eq!((no_data, broken), (no_name, State::Inconclusive));
}

#[test]
fn a_loopback_target_asks_no_resolver_unless_one_is_given() {
    let cassette = Deployment::of(SampleSite::brochure())
        .recorder(ORIGIN)
        .record()
        .unwrap();
    assert!(crate::inspect::unpacked(&cassette).contains(r#""dns":[]"#));
    assert_eq!(states(&cassette)["dns-aid"], State::Inconclusive);
}
