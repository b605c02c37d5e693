//! Saying which options two recordings differ in.

use url::Url;

use super::pair::Pair;
use crate::cassette::{Cassette, Environment};
use crate::site::path_of;

const USE_LIKE: &str = " Record with --like to compare like with like.";
const GIVE_HEADERS: &str = " A cassette keeps no secrets, so give the same headers each time.";

pub(super) fn warnings(cassettes: Pair<&Cassette>) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut compare = |name: &str, values: Pair<String>, advice: &str| {
        let Pair { old, new } = values;
        if old != new {
            warnings.push(format!(
                "The recordings differ in {name}: {old}, then {new}.{advice}"
            ));
        }
    };
    let Pair { old, new } = cassettes.map(inherited);
    for ((flag, old), (_, new)) in old.into_iter().zip(new) {
        compare(flag, Pair { old, new }, USE_LIKE);
    }
    let options = cassettes.map(|cassette| &cassette.meta.options);
    let headers = options.map(|own| listed(&own.header_names));
    compare("-H", headers, GIVE_HEADERS);
    let timeouts = options.map(|own| match own.timeout_ms {
        Some(millis) => format!("{} s", millis as f64 / 1000.0),
        None => "the default".to_owned(),
    });
    compare("--timeout", timeouts, USE_LIKE);
    let paths = options.map(|own| own.url.path().to_owned());
    compare("the start path", paths, "");
    compare("what was recorded", cassettes.map(source), "");
    warnings
}

/// The flags that choose what is recorded, with their values in words.
fn inherited(cassette: &Cassette) -> [(&'static str, String); 9] {
    let options = &cassette.meta.options;
    let switch = |is_on: bool| if is_on { "on" } else { "off" }.to_owned();
    let public_name = (options.preview.as_ref()).map(|_| options.url.authority().to_owned());
    let crawl = cassette.meta.crawl.as_ref();
    let excluded = crawl.map_or(&[][..], |crawl| &crawl.options.excluded);
    [
        ("--journey", switch(options.journey)),
        ("--ucp", switch(options.ucp.is_some())),
        ("--as", listed(public_name.as_slice())),
        ("--exclude", listed(excluded)),
        ("--product", listed(&options.products)),
        ("--feed", listed(options.feed.as_slice())),
        ("--cart", listed(options.cart.as_slice())),
        ("--checkout", listed(options.checkout.as_slice())),
        ("--allow-host", listed(&options.allow_hosts)),
    ]
}

fn source(cassette: &Cassette) -> String {
    let meta = &cassette.meta;
    match (&meta.imported_from, meta.options.environment) {
        (Some(format), _) => format!("an imported {}", format.to_uppercase()),
        (None, Environment::Deployed) => "a deployed site".to_owned(),
        (None, Environment::Local) => "a local preview".to_owned(),
        (None, Environment::Folder) => "a folder".to_owned(),
    }
}

/// URLs go by their paths, so that two origins compare.
fn listed(values: &[String]) -> String {
    if values.is_empty() {
        return "none".to_owned();
    }
    let as_path = |value: &String| match Url::parse(value) {
        Ok(url) if url.has_host() => path_of(&url).to_owned(),
        _ => value.clone(),
    };
    values.iter().map(as_path).collect::<Vec<_>>().join(", ")
}
