//! Discovery records, from a resolver on loopback.

use std::net::{SocketAddr, UdpSocket};

use sitetape::Cassette;
use sitetape::report::State;

use crate::inspect::{assert_replays_alike, states};
use crate::support::SampleSite;
use crate::tls_server::{Deployment, ORIGIN};

const TXT: u16 = 16;
const SVCB: u16 = 64;
const NO_ERROR: u8 = 0;
const SERVER_FAILURE: u8 = 2;
const NO_SUCH_NAME: u8 = 3;

/// A name, a type and the record's data.
type Record = (&'static str, u16, &'static [u8]);

/// Answers with the record where it fits the question, and otherwise with `code`.
fn resolver(record: Option<Record>, code: u8) -> SocketAddr {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    std::thread::spawn(move || {
        let mut query = [0; 1500];
        while let Ok((len, client)) = socket.recv_from(&mut query) {
            socket.send_to(&answer(&query[..len], record, code), client).unwrap();
        }
    });
    address
}

fn answer(query: &[u8], record: Option<Record>, code: u8) -> Vec<u8> {
    let (mut labels, mut at) = (Vec::new(), 12);
    while query[at] != 0 {
        let end = at + 1 + usize::from(query[at]);
        labels.push(String::from_utf8_lossy(&query[at + 1..end]).to_lowercase());
        at = end;
    }
    let type_and_class = &query[at + 1..at + 5];
    let found = record.filter(|(name, kind, _)| *name == labels.join(".") && type_and_class[..2] == kind.to_be_bytes());
    let (code, count) = if found.is_some() { (NO_ERROR, 1) } else { (code, 0) };
    let mut message = [&query[..2], &[0x81, 0x80 | code, 0, 1, 0, count, 0, 0, 0, 0], &query[12..at + 5]].concat();
    if let Some((_, _, data)) = found {
        let (pointer_to_name, time_to_live) = ([0xc0, 12], 60_u32.to_be_bytes());
        let len = (data.len() as u16).to_be_bytes();
        message.extend([&pointer_to_name, type_and_class, &time_to_live, &len, data].concat());
    }
    message
}

fn record_with(record: Option<Record>, code: u8) -> Cassette {
    Deployment::of(SampleSite::brochure()).recorder(ORIGIN).dns_server(resolver(record, code)).record().unwrap()
}

#[test]
fn a_txt_or_an_svcb_record_passes() {
    let txt: Record = ("_agent.tea.example", TXT, b"\x07v=aid2;\x1fu=https://tea.example/mcp;p=mcp");
    let svcb: Record = ("_index._agents.tea.example", SVCB, b"\0\x01\x03tea\x07example\0");
    for record in [txt, svcb] {
        let cassette = record_with(Some(record), NO_SUCH_NAME);
        assert_eq!(states(&cassette)["dns-aid"], State::Pass, "{}", record.0);
        assert_replays_alike(&cassette);
    }
}

#[test]
fn no_record_is_decided_and_a_broken_resolver_is_not() {
    let [no_name, no_data, broken] =
        [NO_SUCH_NAME, NO_ERROR, SERVER_FAILURE].map(|code| states(&record_with(None, code))["dns-aid"]);
    assert!(matches!(no_name, State::Fail | State::NotApplicable), "{no_name:?}");
    assert_eq!((no_data, broken), (no_name, State::Inconclusive));
}

#[test]
fn a_loopback_target_asks_no_resolver_unless_one_is_given() {
    let cassette = Deployment::of(SampleSite::brochure()).recorder(ORIGIN).record().unwrap();
    assert!(crate::inspect::unpacked(&cassette).contains(r#""dns":[]"#));
    assert_eq!(states(&cassette)["dns-aid"], State::Inconclusive);
}
