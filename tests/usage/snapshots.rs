//! Every output format, pinned for the sample cassettes. `INSTA_UPDATE=always cargo test snapshots` accepts a change.
//!
//! A long list keeps one item of each shape, so that a person can review it. A hash stands for the other items, whose
//! words are in the snapshots of the verbose text.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::run_in;

const SHOP: &str = "cassettes/shop.cassette";
const BAD: &str = "cassettes/shop-bad-deploy.cassette";
const BROCHURE: &str = "cassettes/brochure.cassette";

const WIDTH: usize = 160;
const ALWAYS_SHOWN: usize = 4;

fn hash(text: &str) -> String {
    let digest = Sha256::digest(text);
    digest[..4]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn left_out(items: &[String]) -> String {
    format!(
        "… {} more of those shapes, hash {}",
        items.len(),
        hash(&items.concat())
    )
}

/// The paths of a value's keys, with the states that it names.
fn shape(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Object(members) => members
            .iter()
            .flat_map(|(key, member)| shape(member, &format!("{path}.{key}")))
            .collect(),
        Value::Array(items) => items.iter().flat_map(|item| shape(item, path)).collect(),
        Value::Null => BTreeSet::new(),
        _ if [
            ".result",
            ".status",
            ".kind",
            ".severity",
            ".verdict",
            ".level",
        ]
        .iter()
        .any(|key| path.ends_with(key)) =>
        {
            [format!("{path}={value}")].into()
        }
        _ => [path.to_owned()].into(),
    }
}

/// What fits on a line stands on one. A late item of a list is shown only if it has a key or a state that is new.
fn abridge_json(value: &Value, indent: &str) -> String {
    let inner = format!("{indent} ");
    let (brackets, lines) = match value {
        _ if value.to_string().len() <= WIDTH => return value.to_string(),
        Value::Object(members) => {
            let line = |(key, member)| format!("{key:?}: {}", abridge_json(member, &inner));
            (['{', '}'], Vec::from_iter(members.iter().map(line)))
        }
        Value::Array(items) => {
            let (mut seen, mut lines, mut others) = (BTreeSet::new(), Vec::new(), Vec::new());
            for item in items {
                let mut own = shape(item, "");
                if lines.len() >= ALWAYS_SHOWN && own.is_subset(&seen) {
                    others.push(item.to_string());
                } else {
                    lines.push(abridge_json(item, &inner));
                    seen.append(&mut own);
                }
            }
            lines.extend((!others.is_empty()).then(|| left_out(&others)));
            (['[', ']'], lines)
        }
        _ => return value.to_string(),
    };
    let [open, close] = brackets;
    format!(
        "{open}\n{inner}{}\n{indent}{close}",
        lines.join(&format!(",\n{inner}"))
    )
}

/// Keeps the first check, test case or row of each sequence of tags and classes. The style sheet is a file of its own.
fn abridge_markup(markup: &str) -> String {
    let pattern = |pattern| Regex::new(pattern).unwrap();
    let item = pattern(
        r#"(?s) *(<details class="check".*?</details>|<testcase [^>]*/>|<testcase .*?</testcase>)\n|<tr[^\n]*\n"#,
    );
    let structure = pattern(r#"<\w+|class="[^"]*""#);
    let (mut seen, mut others) = (HashSet::new(), Vec::new());
    let kept = item.replace_all(markup, |found: &regex::Captures<'_>| {
        let shape: String = structure
            .find_iter(&found[0])
            .map(|part| part.as_str())
            .collect();
        if seen.insert(shape) {
            return found[0].to_owned();
        }
        others.push(found[0].to_owned());
        String::new()
    });
    let style = |found: &regex::Captures<'_>| format!("<style>… hash {}</style>", hash(&found[0]));
    let kept = pattern("(?s)<style>.*?</style>").replace_all(&kept, style);
    format!("{kept}{}", left_out(&others))
}

fn output_of(args: &[&str], format: &str) -> String {
    let args = [args, &["--format", format]].concat();
    let (code, output, _) = run_in(Path::new(env!("CARGO_MANIFEST_DIR")), &args);
    assert!(code < 2, "{args:?} exits {code}");
    output
}

/// The paths are relative, since some formats name the cassette.
fn pin(name: &str, args: &[&str], formats: &[&str]) {
    for format in formats {
        let output = output_of(args, format);
        let output = match *format {
            "json" | "sarif" => abridge_json(&output.parse().unwrap(), ""),
            "html" | "junit" => abridge_markup(&output),
            _ => output,
        };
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
        &["text", "markdown"],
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

#[test]
fn a_line_of_jsonl_is_the_json_report_with_its_cassette() {
    let line = output_of(&["score", BROCHURE], "jsonl");
    let mut report: Value = output_of(&["score", BROCHURE], "json").parse().unwrap();
    report["cassette"] = BROCHURE.into();
    assert_eq!(line.lines().count(), 1);
    assert!(line.parse::<Value>().unwrap() == report);
}

#[test]
fn the_snapshots_are_small_enough_to_review() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/usage/snapshots");
    let files = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let accepted = files.filter(|path| path.extension().is_some_and(|ending| ending == "snap"));
    let size: u64 = accepted.map(|path| path.metadata().unwrap().len()).sum();
    assert!(size < 250_000, "{size} bytes");
}
