//! SARIF 2.1.0, for code-scanning tools.

use serde_json::{Value, json};

use super::{plain, view};
use crate::report::{CheckInfo, Report, Source};

impl Report {
    /// A SARIF 2.1.0 log, with a result for each check that fails, warns or is partial.
    pub fn to_sarif(&self) -> String {
        let rules = CheckInfo::all();
        let location = |source: &&Source| {
            let mut physical = json!({"artifactLocation": {"uri": source.url}});
            if let (Some(line), Some(excerpt)) = (source.line, &source.excerpt) {
                physical["region"] = json!({"startLine": line, "snippet": {"text": plain(excerpt)}});
            }
            json!({"physicalLocation": physical})
        };
        // In a SARIF message, brackets make a link and braces a placeholder.
        let message = |text: &str| {
            plain(text)
                .replace('\\', "\\\\")
                .replace('[', "\\[")
                .replace(']', "\\]")
                .replace('{', "{{")
                .replace('}', "}}")
        };
        let results = view::rows(self).into_iter().filter(view::Row::is_open).map(|row| {
            let level = if row.is_advisory { "note" } else if row.state == "fail" { "error" } else { "warning" };
            let locations: Value = row.sources.iter().take(1).map(location).collect();
            json!({"ruleId": row.id, "ruleIndex": rules.iter().position(|rule| rule.id == row.id), "level": level, "message": {"text": message(&format!("{}: {}", row.name, row.evidence))}, "locations": locations})
        });
        let rule = |rule: &CheckInfo| json!({"id": rule.id, "shortDescription": {"text": rule.title}, "fullDescription": {"text": format!("{} {}", rule.rule, rule.why)}, "help": {"text": rule.fix}});
        let driver = json!({"name": "sitetape", "version": env!("CARGO_PKG_VERSION"), "rules": rules.iter().map(rule).collect::<Value>()});
        format!(
            "{:#}\n",
            json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results.collect::<Value>()}]})
        )
    }
}
