//! Scrubbing real sites moves no check.
//!
//! `SITETAPE_CORPUS=<folder> cargo test --lib redact::corpus -- --ignored --nocapture` also lists what was replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use url::Url;

use super::{Secrets, find_in_exchanges};
use crate::cassette::{
    Agent, Cassette, Environment, Exchange, ExchangeResult, Key, Meta, Options, Response, archive,
    coding, import, media_type_of_file,
};

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(
        folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    paths.retain(|path| !path.ends_with(".git") && !path.ends_with("expected.jsonl"));
    paths.sort();
    let inside = |path: PathBuf| {
        if path.is_dir() {
            files(&path)
        } else {
            vec![path]
        }
    };
    paths.into_iter().flat_map(inside).collect()
}

fn corpus(folder: &str, endings: &[&str]) -> Vec<PathBuf> {
    let root = PathBuf::from(std::env::var_os("SITETAPE_CORPUS").expect("SITETAPE_CORPUS is set"));
    let mut paths = files(&root.join(folder));
    paths.retain(|path| {
        endings
            .iter()
            .any(|end| path.to_string_lossy().ends_with(end))
    });
    assert!(!paths.is_empty(), "{folder}");
    paths
}

/// A site that serves these files, as it was before any scrubbing.
fn site(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Cassette {
    let home = Url::parse("https://corpus.example/").unwrap();
    let mut meta = Meta::new(
        Options::new(home.clone(), Environment::Deployed),
        Default::default(),
    );
    meta.imported_from = Some("har".to_owned());
    let mut cassette = Cassette::new(meta);
    for (path, bytes) in files {
        let bytes = coding::gunzip(&bytes, coding::BULK_LIMIT)
            .unwrap()
            .unwrap_or(bytes);
        let headers = [("content-type", media_type_of_file(&path, &bytes))];
        let response = Response::new(200, headers.into_iter().collect(), bytes);
        let key = Key::get(
            Agent::Browser,
            home.join(path.trim_end_matches("index.html")).unwrap(),
        );
        cassette.insert(Exchange::new(key, ExchangeResult::Response(response)));
    }
    cassette
}

/// Each state and score in a report, by its place.
fn verdicts(place: &str, value: &Value, found: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(members) => {
            let id = members
                .get("id")
                .and_then(Value::as_str)
                .unwrap_or_default();
            for (name, member) in members.iter().filter(|(name, _)| *name != "sources") {
                verdicts(&format!("{place}{id}/{name}"), member, found);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let url = item["url"].as_str().filter(|_| place.ends_with("/pages"));
                let name = url.map_or_else(|| index.to_string(), str::to_owned);
                verdicts(&format!("{place}/{name}"), item, found);
            }
        }
        _ if ["/result", "/status", "/score"]
            .iter()
            .any(|end| place.ends_with(end))
            || place.contains("/checks/page.") =>
        {
            found.insert(place.to_owned(), value.clone());
        }
        _ => {}
    }
}

fn assert_no_check_moves(paths: Vec<PathBuf>, read: impl Fn(&Path) -> Cassette) {
    let judge = |cassette: &Cassette| {
        let mut found = BTreeMap::new();
        verdicts(
            "",
            &serde_json::to_value(cassette.score().unwrap()).unwrap(),
            &mut found,
        );
        assert!(found.len() > 50);
        found
    };
    let mut replaced = BTreeSet::new();
    let mut moved = Vec::new();
    for path in paths {
        let raw = read(&path);
        let exchanges = raw.exchanges.values().map(|exchange| (**exchange).clone());
        let found = find_in_exchanges(&Vec::from_iter(exchanges))
            .into_iter()
            .flatten();
        replaced
            .extend(found.map(|own| format!("{:?}\t{}\t{:.70}", own.place, own.name, own.value)));
        let clean = Secrets::default().redact(raw.clone());
        if clean.exchanges != raw.exchanges {
            let before = judge(&raw);
            let after = judge(&clean);
            let places = BTreeSet::from_iter(before.keys().chain(after.keys()));
            let changed = places
                .into_iter()
                // Two queries whose pages differed only in a session's token are one page once that is gone.
                .filter(|place| !place.contains('?') || after.contains_key(*place))
                .filter(|place| before.get(*place) != after.get(*place));
            moved.extend(
                changed
                    .take(5)
                    .map(|place| format!("{}: {place}", path.display())),
            );
        }
    }
    replaced
        .iter()
        .for_each(|line| println!("replaced\t{line}"));
    assert!(moved.is_empty(), "{}", moved.join("\n"));
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn scrubbing_pages_and_documents_moves_no_check() {
    let serve_at = |place: &'static str| {
        move |path: &Path| site([(place.to_owned(), std::fs::read(path).unwrap())])
    };
    assert_no_check_moves(corpus("product-pages", &[".gz"]), serve_at("index.html"));
    let with_home = |place: &str, path: &Path| {
        let home = format!("<title>Tea</title><a href=/{place}>API</a>");
        site([
            ("index.html".to_owned(), home.into()),
            (place.to_owned(), std::fs::read(path).unwrap()),
        ])
    };
    assert_no_check_moves(corpus("llms-txt", &[".txt"]), |path| {
        with_home("llms.txt", path)
    });
    assert_no_check_moves(corpus("openapi", &[".json"]), |path| {
        with_home("openapi.json", path)
    });
    assert_no_check_moves(corpus("openapi", &[".yaml"]), |path| {
        with_home("openapi.yaml", path)
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn scrubbing_shops_moves_no_check() {
    let as_stored = |path: &Path| archive::read(std::fs::File::open(path).unwrap()).unwrap();
    assert_no_check_moves(corpus("shops", &[".cassette"]), as_stored);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn scrubbing_captures_moves_no_check() {
    let paths = [corpus("har", &[".har"]), corpus("warc", &[".warc", ".gz"])].concat();
    assert_no_check_moves(paths, |path| {
        let bytes = std::fs::read(path).unwrap();
        import::read(&bytes, path.parent(), None, Secrets::default())
            .unwrap()
            .cassette
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn scrubbing_built_sites_moves_no_check() {
    assert_no_check_moves(corpus("deploys", &[".bundle"]), |bundle| {
        let folder = tempfile::tempdir().unwrap();
        let git = |args: &[&str]| {
            let done = Command::new("git")
                .current_dir(&folder)
                .args(args)
                .output()
                .unwrap();
            assert!(done.status.success(), "{done:?}");
            String::from_utf8(done.stdout).unwrap()
        };
        git(&[
            "clone",
            "--no-checkout",
            bundle.canonicalize().unwrap().to_str().unwrap(),
            ".",
        ]);
        git(&["checkout", git(&["tag"]).lines().next().unwrap()]);
        site(files(folder.path()).into_iter().map(|path| {
            let place = path
                .strip_prefix(&folder)
                .unwrap()
                .to_string_lossy()
                .into_owned();
            (place, std::fs::read(path).unwrap())
        }))
    });
}
