//! `try` predicts what a real deploy gives, or says what it can't know.

use sitetape::diff::MoveKind;
use sitetape::{Cassette, Edit};

use super::{BASELINE, ORIGIN, at_once, record, shop};
use crate::support::{Reply, SampleSite};

/// Says how the prediction differs from the real deploy, if it does, or if nothing moved.
fn miss(before: &Cassette, edit: Edit, deployed: SampleSite) -> Option<String> {
    let predicted = before.edited([edit]).unwrap();
    let has_moved = |other: &Cassette| {
        let diff = predicted.diff(other).unwrap();
        diff.moves
            .iter()
            .any(|moved| moved.kind != MoveKind::Timing)
            .then(|| diff.to_string())
    };
    has_moved(&record(deployed)).or(has_moved(before)
        .is_none()
        .then(|| "nothing moved".to_owned()))
}

#[test]
fn dropping_a_form_an_endpoint_or_the_checkout_gives_what_a_deploy_would() {
    let misses = at_once(&["/checkout", "/cart/add", "/mcp"], |path| {
        let deployed = shop().reply(path, Reply::new(404, "", ""));
        miss(&BASELINE, Edit::drop(*path), deployed).map(|miss| format!("{path}: {miss}"))
    });
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_header_for_a_glob_reaches_those_paths_alone() {
    let edited = BASELINE
        .edited([Edit::header_at("/products/*", "X-Robots-Tag", "noindex")])
        .unwrap();
    let diff = BASELINE.diff(&edited).unwrap();
    let causes = diff
        .moves
        .iter()
        .flat_map(|moved| &moved.causes)
        .map(|cause| &cause.url);
    let changed: Vec<_> = causes
        .chain(diff.quiet.iter().map(|change| &change.url))
        .collect();
    assert!(
        !changed.is_empty() && changed.iter().all(|url| url.contains("/products/")),
        "{diff}"
    );
    assert!(
        BASELINE
            .edited([Edit::header_at("/nowhere/**", "A", "b")])
            .is_err()
    );
}

#[test]
fn a_built_folder_replaces_adds_and_removes() {
    let build = tempfile::tempdir().unwrap();
    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/brochure");
    for entry in std::fs::read_dir(source)
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        let text = std::fs::read_to_string(entry.path())
            .unwrap()
            .replace("{{origin}}", ORIGIN);
        std::fs::write(build.path().join(entry.file_name()), text).unwrap();
    }
    let brochure = || SampleSite::brochure().named(ORIGIN);
    let before = record(brochure().remove("/AGENTS.md").replace(
        "/",
        "<html lang=",
        "<html data-lang=",
    ));
    // The copy has no subfolders, so the key directory is gone.
    let deployed = brochure().remove("/.well-known/http-message-signatures-directory");
    assert_eq!(
        miss(&before, Edit::put_folder("/", build.path()), deployed),
        None
    );
}

#[test]
fn a_changed_form_is_said_to_be_unknowable() {
    let page =
        include_str!("../../samples/shop/products/oolong.html").replace("{{origin}}", ORIGIN);
    let edit = Edit::put(
        "/products/oolong",
        page.replace("name=\"id\"", "name=\"item\""),
    );
    let diff = BASELINE.diff(&BASELINE.edited([edit]).unwrap()).unwrap();
    assert!(
        diff.warnings
            .iter()
            .any(|warning| warning.contains("/cart/add")),
        "{diff}"
    );
}

#[test]
fn a_journey_that_an_edit_sends_elsewhere_is_said_to_be_unrecorded() {
    let diff = BASELINE
        .diff(&BASELINE.edited([Edit::drop("/products/oolong")]).unwrap())
        .unwrap();
    assert!(
        diff.warnings
            .iter()
            .any(|warning| warning.contains("/products/sencha")),
        "{diff}"
    );
}
