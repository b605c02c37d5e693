//! A built site, recorded with no server.

use sitetape::Recorder;
use sitetape::report::State;
use tempfile::TempDir;

use crate::inspect::{assert_replays_alike, entry, states, unpacked};

/// The build is in `site`, beside a file that is no part of it.
fn build() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(root.path().join("site/docs")).unwrap();
    let llms =
        "# Tea\n\n> Leaves.\n\n- [About](/about)\n- [Docs](/docs)\n- [Up](/..%2Fprivate.txt)\n";
    for (name, text) in [
        (
            "site/index.html",
            "<!doctype html><title>Tea</title><h1>Tea</h1><p>Loose leaves, by post.</p>",
        ),
        (
            "site/about.html",
            "<!doctype html><title>About</title><h1>About</h1>",
        ),
        (
            "site/docs/index.html",
            "<!doctype html><title>Docs</title><h1>Docs</h1>",
        ),
        ("site/llms.txt", llms),
        ("private.txt", "# Not for the web"),
    ] {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    root
}

#[test]
fn a_folder_answers_as_a_static_host() {
    let root = build();
    let cassette = Recorder::folder(root.path().join("site"))
        .public_url("https://tea.example")
        .record()
        .unwrap();
    assert_eq!(cassette.url(), "https://tea.example/");
    let statuses = ["/about", "/docs", "/docs/", "/robots.txt"]
        .map(|path| entry(&cassette, path)["response"]["status"].clone());
    assert_eq!(statuses, [200, 301, 200, 404]);
    let states = states(&cassette);
    assert_eq!(states["llms-txt"], State::Pass);
    for id in ["https", "ttfb", "compression", "md-negotiation"] {
        assert!(!matches!(states[id], State::Pass | State::Fail), "{id}");
    }
    assert_replays_alike(&cassette);
}

#[test]
fn no_path_or_link_leads_out_of_the_folder() {
    let root = build();
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        root.path().join("private.txt"),
        root.path().join("site/AGENTS.md"),
    )
    .unwrap();
    let cassette = Recorder::folder(root.path().join("site")).record().unwrap();
    assert_eq!(
        entry(&cassette, "/..%2Fprivate.txt")["response"]["status"],
        404
    );
    assert!(!unpacked(&cassette).contains("Not for the web"));
}

#[test]
fn a_wrong_folder_or_a_journey_is_an_error() {
    let root = build();
    for (recorder, words) in [
        (Recorder::folder(root.path()), "no index.html"),
        (
            Recorder::folder(root.path().join("absent")),
            "check the path",
        ),
        (
            Recorder::folder(root.path().join("site")).journey(true),
            "--journey",
        ),
    ] {
        let error = recorder.record().unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
