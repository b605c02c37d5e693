//! Exit codes, and updates of a baseline.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use sitetape::Cassette;

use super::{BASELINE, record, recorder, shop};
use crate::project::Project;
use crate::raw_server::serve;
use crate::support::Reply;

/// A folder with `old.cassette` and `new.cassette`.
fn beside_the_baseline(new: &Cassette) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    BASELINE.save(folder.path().join("old.cassette")).unwrap();
    new.save(folder.path().join("new.cassette")).unwrap();
    folder
}

/// The exit code, and all that was printed.
fn run(folder: &Path, args: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sitetape"));
    let output = command
        .args(args.split(' '))
        .current_dir(folder)
        .env_remove("SITETAPE_UPDATE")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

const DIFF: &str = "diff old.cassette new.cassette --fail-on regression";
const ASSERT: &str = "assert new.cassette --baseline old.cassette";

fn is_baseline_kept(folder: &Path) -> bool {
    Cassette::open(folder.join("old.cassette")).unwrap() == *BASELINE
}

#[test]
fn a_limiter_that_never_lets_up_is_neither_green_nor_a_regression() {
    for status in [429, 503] {
        let asked = AtomicUsize::new(0);
        let site = shop().rule(move |_, reply| {
            if asked.fetch_add(1, Ordering::SeqCst) < 60 {
                reply
            } else {
                Reply::html(status, "")
            }
        });
        let new = recorder(&site.serve().url())
            .retries(1)
            .like(&BASELINE)
            .record()
            .unwrap();
        let folder = beside_the_baseline(&new);
        for command in [DIFF, ASSERT] {
            let (code, said) = run(folder.path(), command);
            assert!(code == 2 && said.contains("never came"), "{code}: {said}");
        }
        assert_eq!(
            run(folder.path(), &format!("{DIFF} --allow-coverage-loss")).0,
            0
        );
        let allowing = format!("{ASSERT} --min-coverage 0 --allow-coverage-loss");
        assert_eq!(run(folder.path(), &allowing).0, 0);
        assert_eq!(run(folder.path(), &format!("{allowing} --update")).0, 2);
        assert!(is_baseline_kept(folder.path()));
    }
}

#[test]
fn an_update_neither_blinds_the_baseline_nor_passes_over_an_expectation() {
    let url = serve(shop(), "/llms.txt", |_, _| Ok(()));
    let folder = beside_the_baseline(&recorder(&url).retries(0).record().unwrap());
    let (code, said) = run(folder.path(), &format!("{ASSERT} --update"));
    assert!(code == 2 && said.contains("llms-txt"), "{said}");
    assert!(is_baseline_kept(folder.path()));

    let folder = beside_the_baseline(&record(shop().remove("/auth.md")));
    let (code, said) = run(
        folder.path(),
        &format!("{ASSERT} --update --expect auth-md=pass"),
    );
    assert!(code == 1 && said.contains("not updated"), "{said}");
    assert!(is_baseline_kept(folder.path()));
    assert_eq!(run(folder.path(), &format!("{ASSERT} --update")).0, 0);
    assert!(!is_baseline_kept(folder.path()));
}

#[test]
fn like_asks_for_a_secret_again() {
    let server = shop().serve();
    let feed = "/product-feed.xml?key=s3cr3tK3yValue99";
    let old = recorder(&server.url()).feed(feed).record().unwrap();
    let error = recorder(&server.url()).like(&old).record().unwrap_err();
    assert!(error.to_string().contains("give --feed again"), "{error}");
    let new = recorder(&server.url())
        .feed(feed)
        .like(&old)
        .record()
        .unwrap();
    assert!(old.diff(&new).unwrap().is_unchanged());
    assert!(
        server
            .log()
            .iter()
            .all(|request| !request.target.contains("REDACTED"))
    );
}

#[test]
fn the_config_adds_to_the_noise() {
    let folder = beside_the_baseline(&record(shop().replace(
        "/about",
        "</main>",
        "<p>7 people are here</p></main>",
    )));
    assert!(run(folder.path(), DIFF).1.contains("7 people"));
    std::fs::write(
        folder.path().join("sitetape.toml"),
        r"noise = ['<p>\d+ people are here</p>']",
    )
    .unwrap();
    assert!(!run(folder.path(), DIFF).1.contains("7 people"));
    std::fs::write(folder.path().join("sitetape.toml"), "noise = ['(']").unwrap();
    let (code, said) = run(folder.path(), DIFF);
    assert!(
        code == 2 && said.contains("not a regular expression"),
        "{said}"
    );
}

#[test]
fn a_warning_fails_only_when_asked_to() {
    let project = Project::of_folder();
    project.append("dist/docs/page-5/index.html", "<a href=#nowhere>Up</a>");
    assert!(project.expect(0, "check").contains("page.anchors"));
    project.expect(1, "check --fail-on warning");
}
