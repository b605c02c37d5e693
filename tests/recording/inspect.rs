//! Looking into a cassette as its users can: through its file, its HAR and its score.

use std::collections::BTreeMap;

use serde_json::Value;
use sitetape::Cassette;
use sitetape::report::State;

/// The tar archive inside the file.
pub fn unpacked(cassette: &Cassette) -> String {
    String::from_utf8_lossy(&zstd::decode_all(&cassette.to_bytes().unwrap()[..]).unwrap())
        .into_owned()
}

fn reloaded(cassette: &Cassette) -> Cassette {
    Cassette::read(&cassette.to_bytes().unwrap()[..]).unwrap()
}

pub fn entries(cassette: &Cassette) -> Vec<Value> {
    let har: Value = serde_json::from_slice(&cassette.to_har()).unwrap();
    har["log"]["entries"].as_array().unwrap().clone()
}

/// The first HAR entry for a path, which is the browser's if it asked.
pub fn entry(cassette: &Cassette, path: &str) -> Value {
    let is_wanted = |entry: &Value| {
        url::Url::parse(entry["request"]["url"].as_str().unwrap())
            .unwrap()
            .path()
            == path
    };
    entries(cassette)
        .into_iter()
        .find(is_wanted)
        .unwrap_or_else(|| panic!("{path} was not recorded"))
}

/// The `response` or the `failure`, as the manifest has it.
pub fn outcome(cassette: &Cassette, path: &str) -> Value {
    entry(cassette, path)["_sitetape"]["outcome"].clone()
}

pub fn states(cassette: &Cassette) -> BTreeMap<&'static str, State> {
    cassette
        .score()
        .unwrap()
        .ari
        .checks
        .iter()
        .map(|check| (check.id, check.result))
        .collect()
}

/// The checks whose state differs, each with its new state. Timing is the machine's, so it is left out.
pub fn moved(before: &Cassette, after: &Cassette) -> BTreeMap<&'static str, State> {
    let before = states(before);
    states(after)
        .into_iter()
        .filter(|(id, state)| *id != "ttfb" && before[id] != *state)
        .collect()
}

#[track_caller]
pub fn assert_replays_alike(cassette: &Cassette) {
    assert_eq!(
        reloaded(cassette).score_via_http().unwrap(),
        cassette.score().unwrap()
    );
}
