//! Builds small HAR files, as a browser would export them.

use serde_json::{Value, json};

pub const HOME: &str = "<!doctype html><html lang=en><title>Tea</title><h1>Tea</h1>";

pub fn entry(url: &str, media_type: &str, text: &str) -> Value {
    json!({
        "request": {"method": "GET", "url": url, "headers": []},
        "response": {"status": 200, "headers": [], "content": {"mimeType": media_type, "text": text}},
    })
}

pub fn with(mut entry: Value, side: &str, member: &str, value: Value) -> Value {
    entry[side][member] = value;
    entry
}

pub fn har(entries: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let entries: Vec<Value> = [entry("https://tea.example/", "text/html", HOME)]
        .into_iter()
        .chain(entries)
        .collect();
    json!({"log": {"entries": entries}})
        .to_string()
        .into_bytes()
}
