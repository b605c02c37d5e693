//! Sending a UCP call over REST or MCP.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::reply::UcpReply;
use crate::cassette::{Agent, Persona, UcpOptions, sha256_hex};
use crate::formats::json::Loose;
use crate::formats::mcp;
use crate::formats::ucp::Profile;
use crate::formats::ucp_shopping::{Binding, ShoppingService, UcpCall};
use crate::probe::client::{Ask, Client};
use crate::probe::mcp::{MODERN, has_reply, initialize_params, modern_meta};
use crate::site::protocol::CallResult;
use crate::site::{Fetch, File, Known, Need, Purpose, Unavailable};
use crate::transport::Stream;

/// All but RFC 3986's unreserved characters, so that an id is one segment whatever it holds.
const ESCAPED_IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
/// The step of the exchanges that open and close an MCP session.
const SESSION_STEP: &str = "session";

pub(super) struct Caller<'a> {
    client: &'a Client<'a>,
    profile: &'a File,
    service: ShoppingService<'a>,
    endpoint: Url,
    options: &'a UcpOptions,
    /// Set when the MCP server took part in a handshake. Otherwise each call stands alone.
    session: Option<McpSession>,
}

struct McpSession {
    version: String,
    id: Option<String>,
}

impl<'a> Caller<'a> {
    pub fn new(
        client: &'a Client<'a>,
        profile: &'a Known<File>,
        options: &'a UcpOptions,
    ) -> Known<Self> {
        let profile = profile.need().map_err(Unavailable::absent_as_hidden)?;
        let lacking = || {
            Unavailable::hidden("the UCP profile declares no shopping service over REST or MCP")
                .at(profile.cite_text("services"))
        };
        let service = ShoppingService::of(profile.value()).ok_or_else(lacking)?;
        let endpoint = client.scope.resolve(profile.url(), service.endpoint);
        Ok(Self {
            client,
            profile,
            endpoint: endpoint.ok_or_else(lacking)?,
            service,
            options,
            session: None,
        })
    }

    pub fn binding(&self) -> Binding {
        self.service.binding
    }

    pub fn is_early(&self) -> bool {
        self.service.is_early()
    }

    pub fn declares(&self, operation: UcpCall) -> Known<()> {
        let capability = operation.capability();
        let profile = Profile::read(self.profile.value());
        if profile.is_some_and(|profile| profile.capabilities().contains(&capability)) {
            return Ok(());
        }
        Err(
            Unavailable::hidden(format!("the UCP profile doesn't declare {capability}"))
                .at(self.profile.cite_text("capabilities")),
        )
    }

    /// `input` is the body, or for a cancel the id. `number` counts the journey's calls of this operation from 1.
    pub async fn send(
        &self,
        operation: UcpCall,
        number: usize,
        input: Value,
    ) -> CallResult<UcpReply> {
        self.declares(operation)?;
        let step = match number {
            1 => operation.tool().to_owned(),
            _ => format!("{} {number}", operation.tool()),
        };
        let fetch = match self.service.binding {
            Binding::Rest => self.send_rest(operation, &step, &input).await?,
            Binding::Mcp => self.call_tool(operation, &step, input).await,
        };
        UcpReply::read(operation, self.service.binding, &fetch)
    }

    async fn send_rest(&self, operation: UcpCall, step: &str, input: &Value) -> Known<Fetch> {
        let id = input.as_str().unwrap_or_default();
        // A URL takes these for steps between folders, however they are escaped.
        if matches!(id, "." | "..") {
            return Err(Unavailable::not_applicable("its id can't stand in a path"));
        }
        let id = utf8_percent_encode(id, ESCAPED_IN_SEGMENT).to_string();
        let mut url = self.endpoint.clone();
        url.set_path(&format!(
            "{}/{}",
            self.endpoint.path().trim_end_matches('/'),
            operation.route(&id).join("/")
        ));
        let mut ask = self
            .ask(url, step)
            .header("accept", "application/json")
            .header("request-id", &self.uuid("request", step));
        if operation != UcpCall::SearchCatalog {
            ask = ask.header("idempotency-key", &self.uuid("idempotency", step));
        }
        if self.is_early() {
            // Those versions require the header of every agent, even one that has no key.
            ask = ask.header("request-signature", "unsigned");
        }
        let ask = if input.is_object() {
            ask.post("application/json", input.to_string())
        } else {
            ask.method("POST").header("content-length", "0")
        };
        Ok(self.client.follow(ask).await)
    }

    async fn call_tool(&self, operation: UcpCall, step: &str, input: Value) -> Fetch {
        let mut meta = json!({"ucp-agent": {"profile": self.agent_profile()}});
        if operation != UcpCall::SearchCatalog {
            meta["idempotency-key"] = json!(self.uuid("idempotency", step));
        }
        let mut params = json!({
            "name": operation.tool(),
            "arguments": {"meta": meta, operation.argument(): input},
        });
        let mut ask = self.ask_mcp(step);
        if self.session.is_none() {
            params["_meta"] = modern_meta();
            ask = ask
                .header("mcp-protocol-version", MODERN)
                .header("mcp-method", "tools/call")
                .header("mcp-name", operation.tool());
        }
        self.post_rpc(ask, "tools/call", Some(step), params).await
    }

    /// A server that refuses the handshake is of the newer era, or needs none. Its calls will tell.
    pub async fn open_session(&mut self) {
        if self.service.binding != Binding::Mcp {
            return;
        }
        let params = initialize_params();
        let ask = self.ask_mcp(SESSION_STEP);
        let fetch = self
            .post_rpc(ask, "initialize", Some(SESSION_STEP), params)
            .await;
        self.session = fetch.answer().and_then(|answer| {
            let message = mcp::reply(answer.text())?;
            Some(McpSession {
                version: message["result"]["protocolVersion"].text()?.to_owned(),
                id: answer.headers().get("mcp-session-id").map(str::to_owned),
            })
        });
        if self.session.is_some() {
            let ask = self.ask_mcp(SESSION_STEP);
            self.post_rpc(ask, "notifications/initialized", None, json!({}))
                .await;
        }
    }

    pub async fn close_session(&self) {
        if self.session.iter().any(|session| session.id.is_some()) {
            let ask = self.ask_mcp(SESSION_STEP).method("DELETE");
            self.client.follow(ask).await;
        }
    }

    async fn post_rpc(&self, ask: Ask, method: &str, id: Option<&str>, params: Value) -> Fetch {
        let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        if let Some(id) = id {
            message["id"] = json!(id);
        }
        let ask = ask
            .post("application/json", message.to_string())
            .rpc(method)
            .stream("ucp", Stream::ReadUntil(has_reply));
        self.client.follow(ask).await
    }

    fn ask(&self, url: Url, step: &str) -> Ask {
        Ask::get(Agent::Persona(Persona::Protocol), url)
            .step(step)
            .named()
            .purpose(Purpose::ApiCall)
            .header("ucp-agent", &format!("profile={:?}", self.agent_profile()))
    }

    fn ask_mcp(&self, step: &str) -> Ask {
        let mut ask = self
            .ask(self.endpoint.clone(), step)
            .header("accept", "application/json, text/event-stream");
        if let Some(session) = &self.session {
            ask = ask.header("mcp-protocol-version", &session.version);
            if let Some(id) = &session.id {
                ask = ask.header("mcp-session-id", id);
            }
        }
        ask
    }

    /// Empty in a replay of a recording that served its own, where nothing reads it.
    fn agent_profile(&self) -> String {
        let served = || {
            let origin = self.options.run.profile_origin.as_ref()?;
            Some(format!("{origin}/{}.json", self.service.version))
        };
        let given = self.options.agent_profile.as_ref().map(Url::to_string);
        given.or_else(served).unwrap_or_default()
    }

    /// A version 4 UUID that is new in each recording, and the same when a call is repeated within one.
    fn uuid(&self, purpose: &str, step: &str) -> String {
        let seed = format!("{:x} {purpose} {step}", self.options.run.seed);
        let hex = sha256_hex(seed.as_bytes());
        format!(
            "{}-{}-4{}-8{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        )
    }
}
