//! What a form or a JSON call asks for, apart from its encoding, its order and its tokens.

use std::collections::{BTreeMap, BTreeSet};

use mediatype::{MediaType, ReadParams, names};
use serde_json::Value;
use url::{Position, Url};

use crate::cassette::Exchange;
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::secrets::{is_secret_name, looks_random};
use crate::formats::has_word;

/// A field whose name has one of these words says what the request is about.
const SUBJECT_WORDS: [&str; 16] = [
    "id",
    "ids",
    "pid",
    "sku",
    "item",
    "items",
    "product",
    "products",
    "variant",
    "variation",
    "add",
    "name",
    "uri",
    "query",
    "filters",
    "cursor",
];
/// A field whose name has one of these differs from one client or moment to the next.
const PASSING_WORDS: [&str; 8] = [
    "meta",
    "request",
    "idempotency",
    "time",
    "timestamp",
    "uenc",
    "buyer",
    "limit",
];

type Values = BTreeSet<String>;

/// The fields of a request's body. JSON's are named by their paths.
#[derive(Default)]
pub(crate) struct Payload {
    fields: BTreeMap<String, Values>,
    rpc: Option<RpcCall>,
}

struct RpcCall {
    method: String,
    id: Value,
}

impl Payload {
    /// JSON is told by its look, since clients such as curl label it as a form.
    pub fn parse(content_type: &str, body: &[u8]) -> Self {
        let mut payload = Self::default();
        if body.is_empty() {
            return payload;
        }
        if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_slice(body) {
            payload.add_message(&json);
        } else if let Some(boundary) = boundary(content_type) {
            payload.add_parts(&String::from_utf8_lossy(body), &boundary);
        } else {
            for (name, value) in url::form_urlencoded::parse(body) {
                payload.add(&name, &value);
            }
        }
        payload
    }

    pub fn rpc_method(&self) -> Option<&str> {
        Some(&self.rpc.as_ref()?.method)
    }

    pub fn rpc_id(&self) -> Option<&Value> {
        Some(&self.rpc.as_ref()?.id)
    }

    fn add(&mut self, name: &str, value: &str) {
        let values = self.fields.entry(name.to_owned()).or_default();
        // The mock has an origin of its own, so of an address only the rest counts.
        let url = Url::parse(value)
            .ok()
            .filter(|url| url.scheme().starts_with("http"));
        let value = url
            .as_ref()
            .map_or(value.trim(), |url| &url[Position::BeforePath..]);
        values.insert(value.to_owned());
    }

    fn add_message(&mut self, message: &Value) {
        let method = message["method"].as_str();
        let Some(method) = method.filter(|_| !message["jsonrpc"].is_null()) else {
            return self.add_json("", message);
        };
        self.rpc = Some(RpcCall {
            method: method.to_owned(),
            id: message["id"].clone(),
        });
        // The parameters of `initialize` describe the client, and ask for nothing.
        if method != "initialize" {
            self.add_json("", &message["params"]);
        }
    }

    fn add_json(&mut self, path: &str, value: &Value) {
        let within = |name: &dyn std::fmt::Display| match path {
            "" => name.to_string(),
            _ => format!("{path}[{name}]"),
        };
        match value {
            Value::Null => {}
            Value::String(text) => self.add(path, text),
            Value::Bool(_) | Value::Number(_) => self.add(path, &value.to_string()),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.add_json(&within(&index), item);
                }
            }
            Value::Object(members) => {
                for (name, member) in members {
                    self.add_json(&within(name), member);
                }
            }
        }
    }

    fn add_parts(&mut self, body: &str, boundary: &str) {
        for part in body.split(&format!("--{boundary}")) {
            if let Some((head, value)) = part.split_once("\r\n\r\n")
                && let Some((_, rest)) = head.split_once(" name=").or(head.split_once(";name="))
                && let Some(name) = rest.trim_start_matches('"').split(['"', '\r']).next()
            {
                self.add(name, value);
            }
        }
    }

    /// Whether the site would take this body for the one that the exchange was recorded with.
    ///
    /// Both must name the same subject, and agree on each other field that they share. So a client may leave
    /// out a button, and send a token of its own.
    pub fn means_the_same_as(&self, exchange: &Exchange) -> bool {
        let Some(body) = &exchange.request_body else {
            return true;
        };
        let content_type = exchange.request_headers.get("content-type");
        let recorded = Self::parse(content_type.unwrap_or_default(), body.as_bytes());
        let mut names = self.fields.keys().chain(recorded.fields.keys());
        names.all(|name| agree(name, self.fields.get(name), recorded.fields.get(name)))
    }
}

fn boundary(content_type: &str) -> Option<String> {
    let media_type = MediaType::parse(content_type).ok()?;
    let boundary = media_type.get_param(names::BOUNDARY)?;
    Some(boundary.unquoted_str().into_owned())
}

fn agree(name: &str, sent: Option<&Values>, recorded: Option<&Values>) -> bool {
    if is_passing(name) {
        return true;
    }
    // A checkout of the same items is the same, whether or not it is made from a cart.
    let is_subject = has_word(name, &SUBJECT_WORDS) && !name.contains("cart_id");
    match (sent, recorded) {
        (Some(sent), Some(recorded)) if is_subject || name.contains("cart_id") => sent == recorded,
        (Some(sent), Some(recorded)) => {
            sent == recorded || recorded.iter().all(|value| is_incidental(value))
        }
        (Some(only), None) | (None, Some(only)) => !is_subject || only.iter().all(String::is_empty),
        (None, None) => true,
    }
}

/// An address to return to, or a token under a name that doesn't say so.
fn is_incidental(value: &str) -> bool {
    value.starts_with('/') || value.contains(PLACEHOLDER) || looks_random(value)
}

fn is_passing(name: &str) -> bool {
    is_secret_name(name) || name.contains("nonce") || has_word(name, &PASSING_WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::{Agent, ExchangeResult, FailureKind, Key};

    fn is_same(recorded: &str, content_type: &str, sent: &str) -> bool {
        let exchange = Exchange {
            request_body: Some(recorded.to_owned()),
            ..Exchange::new(
                Key::get(Agent::Browser, "https://tea.example/".parse().unwrap()),
                ExchangeResult::failure(FailureKind::Reset, ""),
            )
        };
        Payload::parse(content_type, sent.as_bytes()).means_the_same_as(&exchange)
    }

    #[test]
    fn a_form_is_matched_by_its_item_and_options() {
        let recorded = "csrfmiddlewaretoken=abc&id=7&size=S&quantity=1&back=%2Fmugs&submit=Add";
        let is_same = |sent: &&str| is_same(recorded, "", sent);
        let same = [
            "quantity=1&size=S&id=7&csrfmiddlewaretoken=xyz&back=http://127.0.0.1:1/",
            "id=7",
            r#"{"id": 7, "quantity": 1}"#,
        ];
        assert_eq!(same.into_iter().find(|sent| !is_same(sent)), None);
        let others = [
            "id=8",
            "id=7&size=M",
            "id=7&quantity=2",
            "id=7&id=8",
            "id=7&variant=2",
            "size=S",
            "",
        ];
        assert_eq!(others.into_iter().find(is_same), None);
    }

    #[test]
    fn a_multipart_form_may_have_any_boundary() {
        let sent = |id| {
            format!("--x1\r\nContent-Disposition: form-data; name=\"id\"\r\n\r\n{id}\r\n--x1--\r\n")
        };
        let content_type = "multipart/form-data; boundary=x1";
        assert_eq!(
            [7, 8].map(|id| is_same("id=7", content_type, &sent(id))),
            [true, false]
        );
    }

    #[test]
    fn a_tool_call_is_matched_by_its_name_and_arguments() {
        let call = |id: u8, tool: &str, items: &[&str]| {
            let lines = Vec::from_iter(
                items
                    .iter()
                    .map(|item| serde_json::json!({"item": {"id": item}, "quantity": 1})),
            );
            let meta = serde_json::json!({"idempotency-key": id, "ucp-agent": {"profile": id}});
            serde_json::json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {
                "name": tool, "arguments": {"meta": meta, "cart": {"line_items": lines}}}})
            .to_string()
        };
        let recorded = call(1, "create_cart", &["gid://tea/Variant/7"]);
        let sent = [
            call(9, "create_cart", &["gid://tea/Variant/7"]),
            call(1, "create_cart", &["gid://tea/Variant/8"]),
            call(
                1,
                "create_cart",
                &["gid://tea/Variant/7", "gid://tea/Variant/8"],
            ),
            call(1, "complete_checkout", &["gid://tea/Variant/7"]),
        ];
        assert_eq!(
            sent.map(|sent| is_same(&recorded, "application/json", &sent)),
            [true, false, false, false]
        );
    }
}
