//! The MCP handshake against servers that speak one era only.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::report::State;
use crate::testkit::fixture::{Reply, SampleSite, record};

/// What a server was sent. `method` is the JSON-RPC one, or else the HTTP one.
struct Call {
    method: String,
    version: String,
    session: String,
    has_meta: bool,
    id: Value,
}

/// The state and evidence of `mcp-live`, and the methods that the server was sent.
fn shake_hands(server: fn(&Call) -> Reply) -> (State, String, Vec<String>) {
    let methods = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&methods);
    let site = SampleSite::shop().rule(move |request, reply| {
        if request.path() != "/mcp" || request.method == "GET" {
            return reply;
        }
        let message: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let method = message["method"]
            .as_str()
            .unwrap_or(&request.method)
            .to_owned();
        log.lock().unwrap().push(method.clone());
        server(&Call {
            version: request.header("mcp-protocol-version").to_owned(),
            session: request.header("mcp-session-id").to_owned(),
            has_meta: message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"]
                == "2026-07-28"
                && request.header("mcp-method") == method,
            id: message["id"].clone(),
            method,
        })
    });
    let report = record(site).score().unwrap();
    let check = report.ari.check("mcp-live").unwrap();
    let mut methods = methods.lock().unwrap().clone();
    methods.sort();
    (check.result, check.evidence.clone(), methods)
}

fn result(call: &Call, result: &Value) -> String {
    json!({"jsonrpc": "2.0", "id": call.id, "result": result}).to_string()
}

fn refusal(call: &Call) -> Reply {
    let error = json!({"jsonrpc": "2.0", "id": call.id, "error": {"code": -32000, "message": "Bad request"}});
    Reply::new(400, "application/json", error.to_string())
}

fn two_tools() -> Value {
    json!({"tools": [{"name": "find"}, {"name": "brew"}]})
}

fn legacy(call: &Call) -> Reply {
    // An empty event, and a notification, come before the reply.
    let events = |value: Value| {
        let notice = json!({"jsonrpc": "2.0", "method": "notifications/message"});
        let stream = format!(
            "id: 1\r\ndata:\r\n\r\ndata: {notice}\r\n\r\ndata: {}\r\n\r\n",
            result(call, &value)
        );
        Reply::new(200, "text/event-stream", stream)
    };
    match (
        call.method.as_str(),
        call.session.as_str(),
        call.version.as_str(),
    ) {
        ("initialize", "", _) => {
            events(json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}))
                .header("mcp-session-id", "s1")
        }
        ("notifications/initialized" | "DELETE", "s1", "2025-06-18") => Reply::new(202, "", ""),
        ("tools/list", "s1", "2025-06-18") => events(two_tools()),
        _ => refusal(call),
    }
}

#[test]
fn a_server_of_2026_needs_no_session() {
    let (state, evidence, methods) = shake_hands(|call| {
        let value = match call.method.as_str() {
            _ if call.version != "2026-07-28" || !call.has_meta => return refusal(call),
            "server/discover" => {
                json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
            }
            _ => two_tools(),
        };
        Reply::new(200, "application/json", result(call, &value))
    });
    assert!(
        state == State::Pass && evidence.contains("2 tools"),
        "{evidence}"
    );
    assert_eq!(methods, ["initialize", "server/discover", "tools/list"]);
}

#[test]
fn a_legacy_session_is_opened_read_from_events_and_closed() {
    let (state, evidence, methods) = shake_hands(legacy);
    assert!(
        state == State::Pass && evidence.contains("2 tools"),
        "{evidence}"
    );
    assert_eq!(
        methods,
        [
            "DELETE",
            "initialize",
            "notifications/initialized",
            "server/discover",
            "tools/list"
        ]
    );
}

#[test]
fn a_handshake_that_does_not_finish_fails() {
    assert_eq!(shake_hands(refusal).0, State::Fail);
    assert_eq!(
        shake_hands(|call| if call.method == "tools/list" {
            refusal(call)
        } else {
            legacy(call)
        })
        .0,
        State::Fail
    );
    assert_eq!(shake_hands(|_| Reply::stall()).0, State::Inconclusive);
}
