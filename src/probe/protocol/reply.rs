//! Reading the answer to a UCP call alike over REST and MCP.

use serde_json::Value;

use crate::formats::json::Loose;
use crate::formats::ucp_shopping::{self, Binding, UcpCall, UcpError};
use crate::formats::{contains_any_case, mcp, shorten, squeeze};
use crate::site::protocol::{CallResult, CallStop};
use crate::site::{Answer, Fetch, Unavailable, UnavailableKind};

/// The JSON-RPC codes that UCP gives a meaning to.
const NEGOTIATION_FAILED: i64 = -32001;
const PROTOCOL_ERROR: i64 = -32000;
const INVALID_PARAMS: i64 = -32602;

pub(super) struct UcpReply {
    pub operation: UcpCall,
    pub answer: Answer,
    /// Null when there is none.
    pub payload: Value,
    pub error: Option<UcpError>,
    rpc_code: Option<i64>,
}

impl UcpReply {
    pub fn read(operation: UcpCall, binding: Binding, fetch: &Fetch) -> CallResult<Self> {
        // A wall stops an agent as surely as an error does.
        let answer = fetch.unwalled(&[]).map_err(|mut unavailable| {
            if unavailable.kind == UnavailableKind::Hidden {
                unavailable.kind = UnavailableKind::Absent;
            }
            unavailable
        })?;
        let mut reply = Self {
            operation,
            answer: answer.whole()?.clone(),
            payload: Value::Null,
            error: None,
            rpc_code: None,
        };
        match mcp::reply(answer.text()).filter(|_| binding == Binding::Mcp) {
            Some(message) => reply.take_rpc(&message),
            None => reply.payload = answer.json().cloned().unwrap_or_default(),
        }
        reply.error = reply.error.or_else(|| UcpError::fatal_in(&reply.payload));
        if reply.error.is_none() && !answer.is_success() {
            let nested = ["error", "detail"]
                .into_iter()
                .map(|name| &reply.payload[name])
                .find(|inner| inner.is_object());
            reply.error = Some(UcpError::read(nested.unwrap_or(&reply.payload)));
        }
        let needs_payload = operation.argument() != "id";
        if reply.error.is_none() && needs_payload && !reply.payload.is_object() {
            let why = format!("the answer to {} is no JSON object", operation.tool());
            return Err(Unavailable::absent(why).at(answer.cite()).into());
        }
        Ok(reply)
    }

    fn take_rpc(&mut self, message: &Value) {
        let result = &message["result"];
        let error = &message["error"];
        if error.is_object() {
            let stated = UcpError::fatal_in(&error["data"]);
            let stated = stated.unwrap_or_else(|| UcpError::read(&error["data"]));
            self.rpc_code = error["code"].as_i64();
            self.error = Some(UcpError {
                content: stated.content.or(UcpError::read(error).content),
                code: stated.code,
            });
            return;
        }
        self.payload = ucp_shopping::tool_payload(result).unwrap_or_default();
        if result["isError"] == true && self.payload["messages"].is_null() {
            let stated = UcpError::read(&self.payload);
            let text = result["content"][0]["text"].text().map(str::to_owned);
            self.error = Some(UcpError {
                content: stated.content.or(text),
                code: stated.code,
            });
        }
    }

    /// Whether the shop says that the request was not well formed.
    pub fn faults_the_request(&self) -> bool {
        matches!(self.answer.status(), 400 | 422) || self.rpc_code == Some(INVALID_PARAMS)
    }

    fn wants_credentials(&self, error: &UcpError) -> bool {
        // Servers also use that code for any error at all, so its words must bear it out.
        let says_so = |content: &String| {
            ["auth", "signature", "token", "credential"]
                .iter()
                .any(|word| contains_any_case(content, word))
        };
        matches!(self.answer.status(), 401 | 403)
            || error.is_about_credentials()
            || (self.rpc_code == Some(PROTOCOL_ERROR) && error.content.iter().any(says_so))
    }

    /// What its error means for the step.
    pub fn stop(&self, error: &UcpError) -> CallStop {
        let tool = self.operation.tool();
        let status = self.answer.status();
        let shop_said = error
            .content
            .as_deref()
            .map(|content| shorten(&squeeze(content), 200));
        let code = error.code.as_deref().map(|code| shorten(code, 60));
        let code_in_brackets = code.map_or(String::new(), |code| format!(" ({code})"));
        let quote = shop_said
            .as_ref()
            .map_or(String::new(), |words| format!(": \"{words}\""));
        let is_about_profile = error.is_about_agent_profile()
            || status == 424
            || self.rpc_code == Some(NEGOTIATION_FAILED);
        let unavailable = if self.wants_credentials(error) {
            Unavailable::hidden(format!(
                "{tool} needs credentials: it answers {status}{code_in_brackets}{quote}; give them with -H"
            ))
        } else if is_about_profile {
            Unavailable::unrecorded(format!(
                "the shop can't use the agent's profile{code_in_brackets}{quote}; name one that it can with --agent-profile"
            ))
        } else if self.answer.is_success() {
            Unavailable::absent(format!(
                "{tool} answers {status} with an error{code_in_brackets}{quote}"
            ))
        } else {
            Unavailable::absent(format!("{tool} answers {status}{code_in_brackets}{quote}"))
        };
        let cite = match error.code.as_ref().or(error.content.as_ref()) {
            Some(text) if self.answer.is_success() => self.answer.cite_text(text),
            _ => self.answer.cite(),
        };
        CallStop {
            unavailable: unavailable.at(cite),
            shop_said,
            is_inherited: false,
        }
    }
}
