//! Every output format, pinned for the sample cassettes. `INSTA_UPDATE=always cargo test snapshots` accepts a change.

use std::path::Path;

use super::run_in;

const SHOP: &str = "cassettes/shop.cassette";
const BAD: &str = "cassettes/shop-bad-deploy.cassette";
const BROCHURE: &str = "cassettes/brochure.cassette";

/// The paths are relative, since some formats name the cassette.
fn pin(name: &str, args: &[&str], formats: &[&str]) {
    for format in formats {
        let args = [args, &["--format", format]].concat();
        let (code, output, _) = run_in(Path::new(env!("CARGO_MANIFEST_DIR")), &args);
        assert!(code < 2, "{args:?} exits {code}");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(format!("{name}-{format}"), output);
        });
    }
}

#[test]
fn reports() {
    let formats = ["text", "json", "markdown", "html", "sarif", "prompt"];
    pin("score-bad-deploy", &["score", BAD], &formats);
    pin(
        "score-shop",
        &["score", SHOP, "--verbose"],
        &["text", "markdown"],
    );
    pin(
        "score-brochure",
        &["score", BROCHURE, "--verbose"],
        &["text", "markdown", "jsonl"],
    );
    pin(
        "score-folder",
        &["score", "cassettes"],
        &["text", "markdown"],
    );
}

#[test]
fn diffs_and_histories() {
    let formats = ["text", "json", "markdown", "html"];
    pin("diff", &["diff", SHOP, BAD], &formats);
    pin("history", &["history", SHOP, BAD], &formats);
    pin("try", &["try", BROCHURE, "--drop", "/llms.txt"], &["text"]);
}

#[test]
fn assessments() {
    let args = [
        "assert",
        BAD,
        "--min-readiness",
        "90",
        "--expect",
        "indexable=pass",
        "--baseline",
        SHOP,
    ];
    pin(
        "assert",
        &args,
        &["text", "json", "markdown", "html", "junit", "github"],
    );
}
