//! SARIF 2.1.0, for code-scanning tools.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::plain;
use crate::diff::Outcome;
use crate::formats::prose::count;
use crate::report::{CheckInfo, Report, SiteCheck, Source, State};
use crate::score::advice::{self, Row};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// A check that doesn't pass.
struct SarifResult<'a> {
    id: &'static str,
    level: &'static str,
    text: String,
    source: Option<&'a Source>,
}

impl<'a> SarifResult<'a> {
    fn of_rubric(row: &Row<'a>) -> Self {
        Self {
            id: row.id,
            level: match (row.is_advisory, row.state.is_failure()) {
                (true, _) => "note",
                (false, true) => "error",
                (false, false) => "warning",
            },
            text: format!("{}: {}", row.name, row.evidence),
            source: row.sources.first().copied(),
        }
    }

    /// A site check or a rule, on the pages of one template. It points at the first of them.
    fn of_pages(row: &'a SiteCheck) -> Self {
        let place = match &row.template {
            Some(template) => format!(" on {} of {template}", count(row.pages, "page")),
            None => String::new(),
        };
        Self {
            id: row.id,
            level: if row.result == State::Fail {
                "error"
            } else {
                "warning"
            },
            text: format!("{}{place}: {}", row.id, row.evidence),
            source: row.sources.first(),
        }
    }
}

impl Report {
    /// A SARIF 2.1.0 log, with a result for each check or rule that fails, warns or is partial.
    ///
    /// GitHub takes only locations that are files. So a result points at its file if a folder was recorded, and otherwise
    /// at `cassette`, which should be relative to the repository's root. Its message has the URL.
    pub fn to_sarif(&self, cassette: impl AsRef<Path>) -> String {
        let cassette = cassette.as_ref().to_string_lossy();
        let checks = CheckInfo::all();
        let rules: Value = checks.iter().map(rule).collect();
        let rows = advice::rows(self);
        let of_rubrics = rows.iter().filter(|row| row.is_open());
        let of_pages = (self.site.checks.iter().chain(&self.rules))
            .filter(|row| Outcome::from(row.result).is_faulty());
        let results: Value = (of_rubrics.map(SarifResult::of_rubric))
            .chain(of_pages.map(SarifResult::of_pages))
            .map(|result| self.sarif_result(&result, &checks, &cassette))
            .collect();
        let driver =
            json!({"name": "sitetape", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "results": results}],
        });
        format!("{log:#}\n")
    }

    fn sarif_result(&self, row: &SarifResult<'_>, checks: &[CheckInfo], cassette: &str) -> Value {
        let source = row.source;
        let in_file = source
            .and_then(|source| Some(location(self.built_files.get(&source.url)?, Some(source))));
        let seen_at = source
            .map(|source| format!(" ({})", source.url))
            .unwrap_or_default();
        let mut result = json!({
            "ruleId": row.id,
            "level": row.level,
            "message": {"text": message(&format!("{}{seen_at}", row.text))},
            "locations": [in_file.unwrap_or_else(|| location(cassette, None))],
        });
        if let Some(index) = checks.iter().position(|check| check.id == row.id) {
            result["ruleIndex"] = index.into();
        }
        result
    }
}

fn rule(check: &CheckInfo) -> Value {
    json!({
        "id": check.id,
        "shortDescription": {"text": check.title},
        "fullDescription": {"text": format!("{} {}", check.rule, check.why)},
        "help": {"text": check.fix},
    })
}

/// A file, and the place in it that `source` quotes. GitHub wants a line in any case.
fn location(path: &str, source: Option<&Source>) -> Value {
    let mut region = json!({"startLine": 1});
    if let Some(Source {
        line: Some(line),
        excerpt: Some(excerpt),
        ..
    }) = source
    {
        region = json!({"startLine": line, "snippet": {"text": plain(excerpt)}});
    }
    json!({"physicalLocation": {"artifactLocation": {"uri": uri_of(path)}, "region": region}})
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
    plain(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}
