//! SARIF 2.1.0, for code-scanning tools.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::annotations::{level, severity_of};
use super::{plain, words};
use crate::diff::{Diff, Move, Outcome};
use crate::formats::prose::count;
use crate::gate::Assessment;
use crate::report::{CheckInfo, Report, SiteCheck, Source, State};
use crate::score::advice::{self, Row};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// A check that doesn't pass, at one place.
struct SarifResult {
    id: String,
    level: &'static str,
    text: String,
    /// What tells it from its check's other results, and stays the same from run to run.
    subject: String,
    place: Option<Place>,
}

#[derive(Clone)]
struct Place {
    file: String,
    line: usize,
    snippet: Option<String>,
}

impl Report {
    /// A SARIF 2.1.0 log, with a result for each check or rule that fails, warns or is partial.
    ///
    /// GitHub takes only locations that are files. So a result points at its file if a folder was recorded, and otherwise
    /// at `cassette`, which should be relative to the repository's root. Its message has the URL.
    pub fn to_sarif(&self, cassette: impl AsRef<Path>) -> String {
        let rows = advice::rows(self);
        let of_rubrics = rows.iter().filter(|row| row.is_open());
        let of_pages = (self.site.checks.iter().chain(&self.rules))
            .filter(|row| Outcome::from(row.result).is_faulty());
        let results = (of_rubrics.map(|row| self.result_of_rubric(row)))
            .chain(of_pages.map(|row| self.result_of_pages(row)));
        log(results, &cassette.as_ref().to_string_lossy())
    }

    fn result_of_rubric(&self, row: &Row<'_>) -> SarifResult {
        let source = row.sources.first().copied();
        SarifResult {
            id: row.id.to_string(),
            level: match (row.is_advisory, row.state.is_failure()) {
                (true, _) => "note",
                (false, true) => "error",
                (false, false) => "warning",
            },
            text: format!("{}: {}{}", row.name, row.evidence, seen_at(source)),
            subject: row.name.to_string(),
            place: source.and_then(|source| self.built_place(source)),
        }
    }

    /// A site check or a rule, on the pages of one template. It points at the first of them.
    fn result_of_pages(&self, row: &SiteCheck) -> SarifResult {
        let source = row.sources.first();
        let pages = match &row.template {
            Some(template) => format!(" on {} of {template}", count(row.pages, "page")),
            None => String::new(),
        };
        SarifResult {
            id: row.id.to_string(),
            level: if row.result == State::Fail {
                "error"
            } else {
                "warning"
            },
            text: format!("{}{pages}: {}{}", row.id, row.evidence, seen_at(source)),
            subject: row.template.clone().unwrap_or_else(|| row.id.to_string()),
            place: source.and_then(|source| self.built_place(source)),
        }
    }

    /// The file that was served for `source`, and the place in it that is quoted. GitHub wants a line in any case.
    fn built_place(&self, source: &Source) -> Option<Place> {
        Some(Place {
            file: self.built_files.get(&source.url)?.clone(),
            line: source.line.unwrap_or(1),
            snippet: source.line.and(source.excerpt.clone()),
        })
    }
}

fn seen_at(source: Option<&Source>) -> String {
    source.map_or_else(String::new, |source| format!(" ({})", source.url))
}

impl Assessment {
    /// Assessments as one SARIF 2.1.0 log, with a result for each error, warning and unmet expectation.
    ///
    /// A result points at its source, or else at its built file, or else at `fallback`, which should be a file of
    /// the repository.
    pub fn to_sarif(assessments: &[Self], fallback: impl AsRef<Path>) -> String {
        let results = assessments.iter().flat_map(|assessment| {
            let of_moves = assessment.diff.iter().flat_map(|diff| {
                diff.told_moves()
                    .flat_map(|moved| assessment.results_of_move(diff, moved))
            });
            of_moves.chain(assessment.results_of_expectations())
        });
        log(results, &fallback.as_ref().to_string_lossy())
    }

    fn results_of_move(&self, diff: &Diff, moved: &Move) -> Vec<SarifResult> {
        let Some(severity) = severity_of(moved) else {
            return Vec::new();
        };
        let url = moved.causes.first().map(|cause| &cause.url);
        // A dead link's cause is its target, which has no file, so the page that has the link comes next.
        let built = || {
            let files = &self.report.as_ref()?.built_files;
            let mut urls = url.into_iter().chain(&moved.urls);
            Some(Place {
                file: urls.find_map(|url| files.get(url))?.clone(),
                line: 1,
                snippet: None,
            })
        };
        let results = diff.account_of(moved).entries().into_iter().map(|entry| {
            let source = entry.source.map(|source| Place {
                file: source.file.clone(),
                line: source.line,
                snippet: None,
            });
            // A preview's origin changes with each deploy, and a line with each edit above it.
            let subject = (source.as_ref().map(|place| place.file.clone()))
                .or_else(|| moved.template.clone())
                .or_else(|| url.map(|url| words::path(url)));
            SarifResult {
                id: moved.id.to_string(),
                level: level(severity),
                text: entry.lines.join("\n"),
                subject: subject.unwrap_or_else(|| moved.name()),
                place: source.or_else(built),
            }
        });
        results.collect()
    }

    fn results_of_expectations(&self) -> impl Iterator<Item = SarifResult> {
        let unmet = self.results.iter().filter(|result| !result.met);
        unmet.map(|result| SarifResult {
            id: (result.check.as_ref()).map_or("expectation".to_owned(), |check| check.id.clone()),
            level: "error",
            text: Vec::from_iter(result.account().iter().map(|line| plain(line))).join("\n"),
            subject: result.name.clone(),
            place: None,
        })
    }
}

fn log(results: impl Iterator<Item = SarifResult>, fallback: &str) -> String {
    let checks = CheckInfo::all();
    let mut places = Counter::new();
    let mut subjects = Counter::new();
    let mut written = Vec::new();
    for result in merged(results) {
        // The fallback's lines mean nothing, so they can keep a check's results apart.
        let place = result.place.clone().unwrap_or_else(|| Place {
            file: fallback.to_owned(),
            line: next(&mut places, result.id.clone()),
            snippet: None,
        });
        let identity = format!("{}\n{}", result.id, result.subject);
        let digest = Sha256::digest(&identity);
        let hash = String::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}")));
        let fingerprint = format!("{hash}:{}", next(&mut subjects, identity));
        let mut entry = json!({
            "ruleId": result.id,
            "level": result.level,
            "message": {"text": message(&result.text)},
            "locations": [location(&place, &result.subject)],
            // GitHub reads no other key. Without it, an upload hashes the line, which in a cassette or in minified
            // HTML changes with each build.
            "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        });
        if let Some(index) = checks.iter().position(|check| check.id == result.id) {
            entry["ruleIndex"] = index.into();
        }
        written.push(entry);
    }
    let rules: Value = checks.iter().map(rule).collect();
    let driver = json!({"name": "sitetape", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": written}],
    });
    format!("{log:#}\n")
}

type Counter = HashMap<String, usize>;

/// How often `key` has come, with this time.
fn next(counter: &mut Counter, key: String) -> usize {
    *counter
        .entry(key)
        .and_modify(|seen| *seen += 1)
        .or_insert(1)
}

/// A check's results at one line become one, as when a rule in robots.txt closes three templates.
fn merged(results: impl Iterator<Item = SarifResult>) -> Vec<SarifResult> {
    let mut merged: Vec<SarifResult> = Vec::new();
    let mut indexes = HashMap::new();
    for result in results {
        let line = (result.place.as_ref()).map(|at| (result.id.clone(), at.file.clone(), at.line));
        let index = line.map(|line| *indexes.entry(line).or_insert(merged.len()));
        let Some(earlier) = index.and_then(|index| merged.get_mut(index)) else {
            merged.push(result);
            continue;
        };
        earlier.text = format!("{}\n{}", earlier.text, result.text);
        if result.level == "error" {
            earlier.level = result.level;
        }
    }
    merged
}

fn rule(check: &CheckInfo) -> Value {
    json!({
        "id": check.id,
        "shortDescription": {"text": check.title},
        "fullDescription": {"text": format!("{} {}", check.rule, check.why)},
        "help": {"text": check.fix},
    })
}

fn location(place: &Place, subject: &str) -> Value {
    let mut region = json!({"startLine": place.line});
    if let Some(snippet) = &place.snippet {
        region["snippet"] = json!({"text": plain(snippet)});
    }
    json!({
        "physicalLocation": {"artifactLocation": {"uri": uri_of(&place.file)}, "region": region},
        "logicalLocations": [{"name": plain(subject)}],
    })
}

fn uri_of(path: &str) -> String {
    let slashed = path.replace(std::path::MAIN_SEPARATOR, "/");
    let escaped =
        utf8_percent_encode(slashed.trim_start_matches("./"), ESCAPED_IN_PATH).to_string();
    if Path::new(path).is_absolute() {
        format!("file:///{}", escaped.trim_start_matches('/'))
    } else {
        escaped
    }
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn message(text: &str) -> String {
    Vec::from_iter(text.lines().map(plain))
        .join("\n")
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}
