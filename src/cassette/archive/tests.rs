use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use tar::EntryType;

use super::*;
use crate::cassette::{
    Agent, Cut, Environment, ExchangeResult, FailureKind, JourneyVerdict, Key, Options, Persona,
    Response,
};
use crate::testkit::fixture::{SampleSite, record, seeded};

static SHOP: LazyLock<Cassette> = LazyLock::new(|| record(SampleSite::shop()));
static SHOP_FILE: LazyLock<Vec<u8>> = LazyLock::new(|| SHOP.to_bytes().unwrap());

type Files = Vec<(String, Vec<u8>)>;

fn cassette_of(outcomes: impl IntoIterator<Item = ExchangeResult>) -> Cassette {
    let url: url::Url = "https://tea.example/".parse().unwrap();
    let mut cassette = Cassette::new(Meta::new(
        Options::new(url.clone(), Environment::Deployed),
        Default::default(),
    ));
    for (index, outcome) in outcomes.into_iter().enumerate() {
        cassette.insert(Exchange::new(
            Key::get(Agent::Browser, url.join(&index.to_string()).unwrap()),
            outcome,
        ));
    }
    cassette
}

fn page(body: impl Into<Vec<u8>>) -> ExchangeResult {
    ExchangeResult::Response(Response::new(200, Default::default(), body))
}

fn long_text(len: usize) -> Vec<u8> {
    (0_u32..)
        .flat_map(|line| format!("<li>{line}</li>").into_bytes())
        .take(len)
        .collect()
}

fn unpack(cassette: &Cassette) -> Files {
    let tar = zstd::decode_all(&cassette.to_bytes().unwrap()[..]).unwrap();
    let read_file = |mut entry: tar::Entry<'_, &[u8]>| {
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        (entry.path().unwrap().display().to_string(), bytes)
    };
    tar::Archive::new(&tar[..])
        .entries()
        .unwrap()
        .map(|entry| read_file(entry.unwrap()))
        .collect()
}

/// Unlike `pack`, it writes any name, and lets `tamper` change each header.
fn repack(files: &Files, tamper: impl Fn(usize, &mut tar::Header)) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (index, (name, bytes)) in files.iter().enumerate() {
        let mut header = tar::Header::new_ustar();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        tamper(index, &mut header);
        header.set_cksum();
        archive.append(&header, &bytes[..]).unwrap();
    }
    zstd::encode_all(&archive.into_inner().unwrap()[..], 1).unwrap()
}

fn small_files() -> Files {
    unpack(&cassette_of([page("tea"), page("cup")]))
}

fn with_files(change: impl FnOnce(&mut Files)) -> Vec<u8> {
    let mut files = small_files();
    change(&mut files);
    repack(&files, |_, _| {})
}

fn edit_manifest(files: &mut Files, change: impl FnOnce(&mut Value)) {
    let mut manifest = serde_json::from_slice(&files[0].1).unwrap();
    change(&mut manifest);
    files[0].1 = manifest.to_string().into_bytes();
}

fn with_manifest(change: impl FnOnce(&mut Value)) -> Vec<u8> {
    with_files(|files| edit_manifest(files, change))
}

#[track_caller]
fn assert_refused(file: &[u8], kind: ErrorKind, words: &str) {
    let error = Cassette::read(file).unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{error:?}"
    );
}

fn any_outcome() -> impl Strategy<Value = ExchangeResult> {
    let near_copy =
        (any::<Index>(), 0..60_usize, any::<Vec<u8>>()).prop_map(|(at, removed, inserted)| {
            let mut body = long_text(MIN_NEAR_COPY + 100);
            let at = at.index(body.len());
            body.splice(at..(at + removed).min(body.len()), inserted);
            body
        });
    let headers = prop::collection::vec(("[a-c]", any::<Vec<u8>>()), 0..3);
    let cut = prop::option::of(Just(Cut::Timeout));
    let response = (
        100..600_u16,
        headers,
        prop_oneof![any::<Vec<u8>>(), near_copy],
        any::<Option<u32>>(),
        cut,
    )
        .prop_map(|(status, headers, body, ttfb_ms, cut)| {
            ExchangeResult::Response(Response {
                ttfb_ms,
                cut,
                ..Response::new(status, headers.into_iter().collect(), body)
            })
        });
    prop_oneof![5 => response, 1 => ".*".prop_map(|detail| ExchangeResult::failure(FailureKind::Tls, detail))]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_cassette_reads_back_as_written(outcomes in prop::collection::vec(any_outcome(), 0..8), label: Option<String>) {
        let mut cassette = cassette_of(outcomes);
        cassette.meta.label = label;
        let file = cassette.to_bytes().unwrap();
        let loaded = Cassette::read(&file[..]).unwrap();
        prop_assert_eq!(&loaded, &cassette);
        prop_assert!(loaded.verify().is_ok());
        prop_assert_eq!(loaded.to_bytes().unwrap(), file);
    }
}

proptest! {
    #![proptest_config(seeded(5))]

    #[test]
    fn the_order_of_answers_changes_neither_bytes_nor_score(
        exchanges in Just(SHOP.exchanges.values().cloned().collect::<Vec<_>>()).prop_shuffle()
    ) {
        let mut shuffled = Cassette { dns: SHOP.dns.clone(), ..Cassette::new(SHOP.meta.clone()) };
        exchanges.into_iter().for_each(|exchange| shuffled.insert(exchange));
        prop_assert_eq!(&shuffled.to_bytes().unwrap(), &*SHOP_FILE);
        prop_assert_eq!(shuffled.score(), SHOP.score());
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    // An equal cassette has an equal score, since a score reads nothing else.
    #[test]
    fn a_flipped_bit_is_an_error_or_changes_nothing(at: Index, bit in 0..8_u8) {
        let mut file = SHOP_FILE.clone();
        *at.get_mut(&mut file) ^= 1_u8 << bit;
        prop_assert!(Cassette::read(&file[..]).ok().is_none_or(|loaded| loaded == *SHOP));
    }

    #[test]
    fn a_cut_file_is_an_error(at: Index) {
        let read = Cassette::read(&SHOP_FILE[..at.index(SHOP_FILE.len())]);
        prop_assert_eq!(read.err().map(|error| error.kind()), Some(ErrorKind::Damaged));
    }
}

#[test]
fn a_saved_recording_keeps_its_verdicts_and_its_score() {
    let mut cassette = SHOP.clone();
    cassette
        .set_verdict(
            Persona::Assistant,
            JourneyVerdict::Partial,
            Some("no total"),
            None,
        )
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/shop.cassette");
    cassette.save(&path).unwrap();
    let loaded = Cassette::open(&path).unwrap();
    assert_eq!(loaded, cassette);
    assert_eq!(loaded.score().unwrap(), cassette.score().unwrap());
}

#[test]
fn equal_bodies_are_stored_once_and_near_copies_as_differences() {
    let with_nonce = |nonce: &str| page([nonce.as_bytes(), &long_text(MIN_NEAR_COPY)].concat());
    let files = unpack(&cassette_of([
        with_nonce("a1"),
        with_nonce("a1"),
        with_nonce("b2"),
    ]));
    let [(first, _), (_, whole), (name, delta)] = &files[..] else {
        panic!("{} files", files.len())
    };
    assert_eq!((first.as_str(), whole.len()), (MANIFEST, MIN_NEAR_COPY + 2));
    assert!(name.ends_with(".delta") && delta.len() < 100);
}

#[test]
fn what_is_no_cassette_is_named() {
    assert_refused(b"", ErrorKind::Damaged, "is empty");
    assert_refused(b"{\"log\": {}}", ErrorKind::Damaged, "not a cassette");
    assert_refused(b"(notes)", ErrorKind::Damaged, "not a cassette");
    assert_refused(
        b"version https://git-lfs.github.com/spec/v1\n",
        ErrorKind::Damaged,
        "git lfs pull",
    );
    assert_refused(
        &zstd::encode_all(&b""[..], 1).unwrap(),
        ErrorKind::Damaged,
        "manifest.json is missing",
    );
}

#[test]
fn a_file_that_lacks_only_its_last_bytes_is_damaged() {
    for missing in 1..=8 {
        assert_refused(
            &SHOP_FILE[..SHOP_FILE.len() - missing],
            ErrorKind::Damaged,
            "record it again",
        );
    }
    assert_refused(
        &with_files(|files| files.truncate(2)),
        ErrorKind::Damaged,
        "is missing",
    );
}

#[test]
fn a_newer_format_asks_for_an_upgrade_and_a_new_field_is_ignored() {
    assert_refused(
        &with_manifest(|manifest| manifest["format"] = json!(FORMAT + 1)),
        ErrorKind::NewerFormat,
        "upgrade",
    );
    assert_refused(
        &with_manifest(|manifest| *manifest = json!({"format": FORMAT + 1})),
        ErrorKind::NewerFormat,
        "upgrade",
    );
    assert!(
        Cassette::read(&with_manifest(|manifest| manifest["added_later"] = json!(1))[..]).is_ok()
    );
}

#[test]
fn links_and_stray_names_are_refused() {
    for kind in [
        EntryType::Symlink,
        EntryType::Link,
        EntryType::Directory,
        EntryType::GNULongName,
    ] {
        let file = repack(&small_files(), |index, header| {
            header.set_entry_type(if index == 1 { kind } else { EntryType::Regular });
        });
        assert_refused(&file, ErrorKind::Damaged, "stands where");
    }
    for name in [
        "../outside",
        "/outside",
        "bodies/../manifest.json",
        MANIFEST,
    ] {
        assert_refused(
            &with_files(|files| files[1].0 = name.to_owned()),
            ErrorKind::Damaged,
            "stands where",
        );
    }
    let listed_outside = with_files(|files| {
        files[1].0 = "bodies/../outside".to_owned();
        edit_manifest(files, |manifest| {
            manifest["bodies"][0]["sha256"] = json!("../outside")
        });
    });
    assert_refused(&listed_outside, ErrorKind::Damaged, "SHA-256");
}

#[test]
fn duplicates_are_refused() {
    assert_refused(
        &with_files(|files| files.push(files[2].clone())),
        ErrorKind::Damaged,
        "doesn't list",
    );
    let body_twice = with_files(|files| {
        files[2] = files[1].clone();
        edit_manifest(files, |manifest| {
            manifest["bodies"][1] = manifest["bodies"][0].clone()
        });
    });
    assert_refused(&body_twice, ErrorKind::Damaged, "twice");
    let request_twice =
        with_manifest(|manifest| manifest["exchanges"][1] = manifest["exchanges"][0].clone());
    assert_refused(&request_twice, ErrorKind::Damaged, "twice");
}

#[test]
fn a_wrong_hash_is_refused_on_loading_or_for_a_large_body_by_verify() {
    assert_refused(
        &with_files(|files| files[1].1 = b"TEA".to_vec()),
        ErrorKind::Damaged,
        "SHA-256",
    );
    let mut files = unpack(&cassette_of([page(long_text(HASHED_ON_LOAD + 1))]));
    files[1].1[0] = b'!';
    let verified =
        Cassette::read(&repack(&files, |_, _| {})[..]).and_then(|cassette| cassette.verify());
    assert!(verified.unwrap_err().to_string().contains("SHA-256"));
}

#[test]
fn oversize_claims_are_refused() {
    for size in [WITHOUT_PAGES.unpacked, u64::MAX] {
        let file = with_manifest(|manifest| manifest["bodies"][0]["size"] = json!(size));
        assert_refused(&file, ErrorKind::TooLarge, "1 GiB");
    }
    let crowded = with_manifest(|manifest| {
        manifest["bodies"] = json!(vec![manifest["bodies"][0].clone(); WITHOUT_PAGES.entries])
    });
    assert_refused(&crowded, ErrorKind::TooLarge, "10,000");
    for (entry, kind, words) in [
        (0, ErrorKind::TooLarge, "256 MiB"),
        (1, ErrorKind::Damaged, "larger than"),
    ] {
        let file = repack(&small_files(), |index, header| {
            if index == entry {
                header.set_size(1 << 40);
            }
        });
        assert_refused(&file, kind, words);
    }
}

#[test]
fn what_the_reader_would_refuse_is_not_written() {
    let crowded = cassette_of((0..WITHOUT_PAGES.entries).map(|index| page(index.to_string())));
    assert_eq!(crowded.to_bytes().unwrap_err().kind(), ErrorKind::TooLarge);
}
