//! SARIF 2.1.0, for code-scanning tools.

use serde_json::{Value, json};

use super::plain;
use crate::advice::{self, Row};
use crate::report::{CheckInfo, Report, Source};

impl Report {
    /// A SARIF 2.1.0 log, with a result for each check that fails, warns or is partial.
    pub fn to_sarif(&self) -> String {
        let checks = CheckInfo::all();
        let rules: Value = checks.iter().map(rule).collect();
        let results: Value = advice::rows(self)
            .iter()
            .filter(|row| row.is_open())
            .map(|row| result(row, &checks))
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
}

fn rule(check: &CheckInfo) -> Value {
    json!({
        "id": check.id,
        "shortDescription": {"text": check.title},
        "fullDescription": {"text": format!("{} {}", check.rule, check.why)},
        "help": {"text": check.fix},
    })
}

fn result(row: &Row<'_>, checks: &[CheckInfo]) -> Value {
    let level = match (row.is_advisory, row.state.is_failure()) {
        (true, _) => "note",
        (false, true) => "error",
        (false, false) => "warning",
    };
    json!({
        "ruleId": row.id,
        "ruleIndex": checks.iter().position(|check| check.id == row.id),
        "level": level,
        "message": {"text": message(&format!("{}: {}", row.name, row.evidence))},
        "locations": row.sources.iter().take(1).copied().map(location).collect::<Value>(),
    })
}

fn location(source: &Source) -> Value {
    let mut physical = json!({"artifactLocation": {"uri": source.url}});
    if let (Some(line), Some(excerpt)) = (source.line, &source.excerpt) {
        physical["region"] = json!({"startLine": line, "snippet": {"text": plain(excerpt)}});
    }
    json!({"physicalLocation": physical})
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
