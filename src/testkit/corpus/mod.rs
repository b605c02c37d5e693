//! The public corpus, through the real parsers. Each folder has its answers in `expected.jsonl`.
//!
//! `SITETAPE_CORPUS=<folder> cargo test --lib formats::corpus -- --ignored --nocapture` prints the figures.

mod documents;
mod prices;
mod shops;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use crate::cassette::{Agent, Exchange, ExchangeResult, Headers, Key, Response};
use crate::site::{Answer, Parsed};

/// One line of a folder's answers.
struct Case {
    folder: PathBuf,
    label: Value,
}

fn cases(folder: &str) -> Vec<Case> {
    let folder =
        PathBuf::from(std::env::var_os("SITETAPE_CORPUS").expect("SITETAPE_CORPUS is set"))
            .join(folder);
    let labels = std::fs::read_to_string(folder.join("expected.jsonl")).unwrap();
    let cases: Vec<_> = labels
        .lines()
        .map(|line| Case {
            folder: folder.clone(),
            label: serde_json::from_str(line).unwrap(),
        })
        .collect();
    assert!(!cases.is_empty(), "{} has no cases", folder.display());
    cases
}

impl Case {
    /// Empty where the label is null.
    fn text(&self, field: &str) -> &str {
        self.label[field].as_str().unwrap_or_default()
    }

    /// The file, as if a site had served it.
    fn answer(&self, content_type: &str) -> Answer {
        let url = Url::parse(self.text("url"))
            .or_else(|_| Url::parse("https://corpus.example/"))
            .unwrap();
        let mut headers = Headers::default();
        headers.push("content-type", content_type);
        let status = self.label["status"]
            .as_u64()
            .map_or(200, |status| status.try_into().unwrap());
        let response = Response::new(
            status,
            headers,
            std::fs::read(self.folder.join(self.text("file"))).unwrap(),
        );
        let exchange = Exchange::new(
            Key::get(Agent::Browser, url),
            ExchangeResult::Response(response),
        );
        Parsed::default().answer(&Arc::new(exchange)).unwrap()
    }
}

/// Checks every case of a folder. `compare` gives what was read, and then what the label says.
fn assert_agreement(folder: &str, compare: impl Fn(&Case) -> (Value, Value)) {
    let cases = cases(folder);
    let disagreement = |case: &Case| {
        let (read, labelled) = compare(case);
        (read != labelled).then(|| {
            format!(
                "{} {}: read {read}, labelled {labelled}",
                case.text("file"),
                case.text("url")
            )
        })
    };
    let disagreements: Vec<_> = cases.iter().filter_map(disagreement).collect();
    println!(
        "{folder}: {} of {} agree",
        cases.len() - disagreements.len(),
        cases.len()
    );
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
