use std::fs;
use std::path::Path;

use crate::support::SampleSite;
use crate::{BAD, SHOP, run, run_in, sitetape};

fn in_project(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn record_prints_what_score_prints_offline() {
    let (folder, server) = (tempfile::tempdir().unwrap(), SampleSite::shop().serve());
    let url = server.url();
    let (code, recorded, _) = run_in(
        folder.path(),
        &["record", &url, "-o", "a.cassette", "--format", "json"],
    );
    drop(server);
    assert_eq!(
        (code, &recorded),
        (
            0,
            &run_in(folder.path(), &["score", "a.cassette", "--format", "json"]).1
        )
    );
    assert!(recorded.contains("No journey was recorded"));

    let before = fs::read(folder.path().join("a.cassette")).unwrap();
    let (code, output, error) = run_in(folder.path(), &["record", &url, "-o", "a.cassette"]);
    assert!(
        code == 2 && output.is_empty() && error.contains("cannot reach"),
        "{error}"
    );
    assert_eq!(fs::read(folder.path().join("a.cassette")).unwrap(), before);
}

#[test]
fn loopback_does_not_go_through_the_environments_proxy() {
    let (folder, site, proxy) = (
        tempfile::tempdir().unwrap(),
        SampleSite::brochure().serve(),
        SampleSite::shop().serve(),
    );
    let mut record = sitetape(&["record", &site.url(), "-o", "a.cassette"]);
    record
        .envs(["http_proxy", "ALL_PROXY"].map(|name| (name, proxy.url())))
        .env_remove("no_proxy")
        .env_remove("NO_PROXY");
    assert_eq!(run(record.current_dir(folder.path())).0, 0);
    assert!(proxy.log().is_empty() && !site.log().is_empty());
}

#[test]
fn one_cassette_gives_the_same_bytes_anywhere_and_over_http() {
    for cassette in [
        SHOP,
        BAD,
        &in_project("cassettes/brochure.cassette"),
        &in_project("tests/frozen/format-1.cassette"),
    ] {
        let args = ["score", cassette, "--format", "json"];
        let plain = run(&mut sitetape(&args));
        assert_eq!(plain.0, 0);
        assert_eq!(
            run(sitetape(&args)
                .env("TZ", "Pacific/Chatham")
                .env("SSL_CERT_FILE", "none")
                .env("SSL_CERT_DIR", "none")),
            plain
        );
        assert_eq!(
            run(sitetape(&args)
                .args(["--via", "http"])
                .env("SSL_CERT_FILE", "none")),
            plain
        );
    }
}

#[test]
fn the_frozen_cassette_opens_whole() {
    let cassette = sitetape::Cassette::open(in_project("tests/frozen/format-1.cassette")).unwrap();
    let report = cassette.score().unwrap();
    assert!(cassette.verify().unwrap() > 40);
    assert_eq!(
        (
            cassette.label(),
            report.ari.score,
            report.products[0].price.as_deref(),
            report.readiness.verdicts.len()
        ),
        (Some("format 1"), 100, Some("8.50"), 1)
    );
}

#[test]
fn the_frozen_cassette_with_a_crawl_opens_whole() {
    let cassette = sitetape::Cassette::open(in_project("tests/frozen/format-2.cassette")).unwrap();
    let report = cassette.score().unwrap();
    assert!(cassette.verify().unwrap() > 30);
    assert_eq!(
        (cassette.label(), report.site.found, report.site.recorded),
        (Some("format 2"), 8, 7)
    );
    assert_eq!(report.readiness.journeys.len(), 2);
}

#[test]
fn a_bad_file_is_reported_and_does_not_stop_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a", fs::read(BAD).unwrap()),
        ("b", fs::read(SHOP).unwrap()[..900].to_vec()),
        ("c", fs::read(SHOP).unwrap()),
    ] {
        fs::write(folder.path().join(format!("{name}.cassette")), bytes).unwrap();
    }
    let (code, output, error) = run_in(folder.path(), &["score", ".", "--format", "jsonl"]);
    let scores: Vec<_> = output
        .lines()
        .map(|line| {
            serde_json::from_str::<serde_json::Value>(line).unwrap()["ari"]["score"].clone()
        })
        .collect();
    assert_eq!((code, scores), (2, vec![99.into(), 100.into()]));
    assert!(
        error.contains("b.cassette: the cassette is damaged"),
        "{error}"
    );
    let alone = run_in(folder.path(), &["score", "a.cassette", "--format", "jsonl"]).1;
    assert!(alone.starts_with(r#"{"cassette":"a.cassette","#));
    assert_eq!(run_in(folder.path(), &["verify", "."]).0, 2);
    assert!(
        run_in(folder.path(), &["history", "c.cassette", "a.cassette"])
            .1
            .contains("error: The item was refused")
    );
}

#[test]
fn a_config_in_utf16_with_capitals_and_lone_returns_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let text = "\u{feff}\rfail-on = \"Regression\"\r"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fs::write(
        folder.path().join("sitetape.toml"),
        text.collect::<Vec<_>>(),
    )
    .unwrap();
    assert_eq!(run_in(folder.path(), &["diff", SHOP, BAD]).0, 1);
}

#[test]
fn diff_reads_standard_input_and_fails_on_request() {
    let diff = |old: &str, new: &str, fail_on: &str| {
        run(sitetape(&["diff", "-", new, "--fail-on", fail_on]).stdin(fs::File::open(old).unwrap()))
            .0
    };
    assert_eq!(
        [
            diff(SHOP, BAD, "regression"),
            diff(BAD, SHOP, "regression"),
            diff(BAD, SHOP, "change"),
            diff(SHOP, SHOP, "change")
        ],
        [1, 0, 1, 0]
    );
}

#[test]
fn try_verdict_export_and_import_write_cassettes_that_score() {
    let folder = tempfile::tempdir().unwrap();
    let output = |args: &[&str]| {
        let (code, output, error) = run_in(folder.path(), args);
        assert_eq!(code, 0, "{error}");
        output
    };
    assert!(
        output(&["try", BAD, "--header", "X-Robots-Tag:", "-o", "e.cassette"])
            .contains("1 improvement: The page may be indexed")
    );
    assert!(output(&["inspect", "e.cassette"]).contains("Edited: header X-Robots-Tag"));
    assert!(
        output(&["inspect", "e.cassette", "/robots.txt"]).contains("User-agent: OAI-SearchBot")
    );
    output(&[
        "verdict",
        "e.cassette",
        "--persona",
        "assistant",
        "not-achieved",
        "--model",
        "m",
    ]);
    for file in ["e.har", "e.warc.gz"] {
        output(&["export", "e.cassette", "-o", file]);
        output(&["import", file, "-o", "i.cassette"]);
        assert_eq!(
            output(&["score", "i.cassette", "-v"]),
            output(&["score", "e.cassette", "-v"])
        );
    }
}

#[test]
fn assert_tells_unmet_from_impossible() {
    let outcome = |args: &[&str]| run(sitetape(&["assert", BAD]).args(args));
    assert_eq!(
        outcome(&[
            "--min-ari",
            "99",
            "--min-grade",
            "A+",
            "--min-level",
            "L4",
            "--expect",
            "journey.cart=fail"
        ])
        .0,
        0
    );
    assert_eq!(
        [
            outcome(&["--expect", "https=pass"]).0,
            outcome(&["--min-coverage", "100"]).0,
            outcome(&["--baseline", SHOP]).0
        ],
        [1; 3]
    );
    assert!(
        outcome(&["--min-readiness", "90", "--format", "junit"])
            .1
            .contains("failures=\"1\"")
    );
    assert!(
        outcome(&["--expect", "indexable=pass", "--format", "github"])
            .1
            .contains("::error title=sitetape indexable is pass::")
    );
    let (code, _, error) = outcome(&["--expect", "llm-txt=pass"]);
    assert!(
        code == 2 && error.contains("did you mean \"llms-txt\""),
        "{error}"
    );
}

#[test]
fn a_baseline_is_written_only_on_request_and_not_for_noise() {
    let (folder, server) = (tempfile::tempdir().unwrap(), SampleSite::shop().serve());
    let baseline = folder.path().join("base.cassette");
    let check = |more: &[&str]| {
        run_in(
            folder.path(),
            &["record", &server.url(), "-o", "new.cassette"],
        );
        run(
            sitetape(&["assert", "new.cassette", "--baseline", "base.cassette"])
                .args(more)
                .env("CI", "true")
                .current_dir(folder.path()),
        )
        .0
    };
    assert_eq!((check(&[]), baseline.exists()), (2, false));
    assert_eq!(check(&["--update"]), 0);
    let first = fs::read(&baseline).unwrap();
    assert_eq!(
        (check(&["--update"]), fs::read(&baseline).unwrap()),
        (0, first.clone())
    );
    let (_, _, told) = run(sitetape(&["assert", BAD, "--baseline"])
        .arg(&baseline)
        .env("SITETAPE_UPDATE", "1"));
    assert!(
        told.contains("accepting regressions in") && told.contains("indexable"),
        "{told}"
    );
    assert_ne!(fs::read(&baseline).unwrap(), first);
}

#[test]
fn an_address_in_a_config_can_come_from_the_environment() {
    let (folder, server) = (tempfile::tempdir().unwrap(), SampleSite::shop().serve());
    let config = format!(
        "[sites.shop]\nurl = '{}'\nrecord.product = ['/products/${{TEA}}']\nrecord.pages = 0\n",
        server.url()
    );
    fs::write(folder.path().join("sitetape.toml"), config).unwrap();
    let (code, _, error) = run(sitetape(&["record", "shop"])
        .env("TEA", "rooibos")
        .current_dir(folder.path()));
    assert_eq!(code, 0, "{error}");
    let log = server.log();
    assert!(log.iter().any(|asked| asked.path() == "/products/rooibos"));
}

#[test]
fn a_config_names_sites_accepts_failures_and_takes_secrets_from_the_environment() {
    let (folder, server) = (
        tempfile::tempdir().unwrap(),
        SampleSite::shop().remove("/auth.md").serve(),
    );
    let config = format!(
        "[sites.shop]\nurl = '{}'\nrecord.header = ['X-Key: ${{SHOP_KEY}}']\nassert.expect = ['auth-md=pass']\n",
        server.url()
    );
    let write = |more: &str| {
        fs::write(
            folder.path().join("sitetape.toml"),
            format!("\u{feff}{config}{more}").replace('\n', "\r\n"),
        )
        .unwrap()
    };
    write("");
    assert!(
        run_in(folder.path(), &["record", "shop"])
            .2
            .contains("needs the environment variable SHOP_KEY")
    );
    assert_eq!(
        run(sitetape(&["record", "shop"])
            .env("SHOP_KEY", "k-123")
            .current_dir(folder.path()))
        .0,
        0
    );
    assert_eq!(
        (
            server.log()[0].header("x-key"),
            run_in(folder.path(), &["assert"]).0
        ),
        ("k-123", 1)
    );
    write("accept.auth-md = 'no accounts yet'\n");
    assert!(
        run_in(folder.path(), &["assert", "shop"])
            .1
            .contains("(auth-md): expected pass, found fail (accepted: no accounts yet)")
    );
    write("assert.min-arri = 3\n");
    assert!(
        run_in(folder.path(), &["assert"])
            .2
            .contains("line 5: unknown field `min-arri`")
    );
}

#[test]
fn the_generated_pages_are_current() {
    for (args, path) in [
        (&["explain", "--format", "markdown"][..], "docs/checks.md"),
        (&["schema", "report"], "docs/schema/report.json"),
        (&["schema", "diff"], "docs/schema/diff.json"),
    ] {
        let written = fs::read_to_string(Path::new(&in_project(path))).unwrap();
        assert!(
            run(&mut sitetape(args)).1 == written,
            "run `sitetape {} > {path}`",
            args.join(" ")
        );
    }
    let readme = fs::read_to_string(in_project("README.md")).unwrap();
    assert!(
        readme.contains(&run(&mut sitetape(&["diff", SHOP, BAD])).1),
        "the README's diff is not the one that its command prints"
    );
}

#[test]
fn the_json_keeps_every_key_of_version_1() {
    let mut types = serde_json::Map::new();
    for name in ["report", "diff", "assessment"] {
        let schema: serde_json::Value =
            serde_json::from_str(&run(&mut sitetape(&["schema", name])).1).unwrap();
        types.extend(schema["$defs"].as_object().unwrap().clone());
        types.insert(schema["title"].as_str().unwrap().to_owned(), schema);
    }
    for line in include_str!("../frozen/json-1.txt").lines() {
        let (name, keys) = line.split_once(": ").unwrap();
        for key in keys.split(' ') {
            assert!(
                types[name]["properties"].get(key).is_some(),
                "{name} has lost {key}"
            );
        }
    }
}

#[test]
fn recordings_of_one_second_keep_the_order_given_or_that_of_their_numbers() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(SHOP, folder.path().join("build-9.cassette")).unwrap();
    std::fs::copy(BAD, folder.path().join("build-10.cassette")).unwrap();
    for (args, headline) in [
        (&["history", "."][..], "got worse"),
        (
            &["history", "build-10.cassette", "build-9.cassette"],
            "got better",
        ),
    ] {
        let (_, history, _) = run_in(folder.path(), args);
        assert!(history.contains(headline), "{history}");
    }
}

#[test]
fn another_recording_of_a_site_gets_its_rules_and_its_exceptions() {
    let folder = tempfile::tempdir().unwrap();
    let site = "[sites.shop]\nurl = 'https://tea.example'\nrules.video = { pages = '/**', select = 'video' }\n";
    for (accepted, code) in [("/products/**", 1), ("/**", 0)] {
        let config = format!("{site}accept.'rule.video {accepted}' = 'later'");
        std::fs::write(folder.path().join("sitetape.toml"), config).unwrap();
        let (found, output, _) = run_in(folder.path(), &["assert", SHOP]);
        assert_eq!(found, code, "{output}");
    }
}
