//! The MCP handshake, in each of its eras. It lists tools, and never calls one.

use serde_json::{Value, json};
use url::Url;

use super::Probe;
use super::client::Ask;
use crate::cassette::Agent;
use crate::formats::json::Loose;
use crate::formats::{has_word, mcp};
use crate::site::{Answer, Fetch, Handshake, Known, Unavailable, path_of};
use crate::transport::Stream;

pub(super) const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";
const REFUSED: &str = "the MCP server refuses to open a session";

pub(super) fn has_reply(text: &str) -> bool {
    mcp::reply(text).is_some()
}

fn client_info() -> Value {
    json!({"name": "sitetape", "version": env!("CARGO_PKG_VERSION")})
}

pub(super) fn initialize_params() -> Value {
    json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client_info()})
}

/// What each request carries in the era that has no handshake.
pub(super) fn modern_meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": client_info(),
    })
}

/// One conversation with an endpoint.
struct Session<'a> {
    probe: &'a Probe<'a>,
    url: Url,
    /// The site's card names the endpoint, which may then be on another host.
    is_named: bool,
    step: &'static str,
    headers: Vec<(&'static str, String)>,
}

struct Reply {
    answer: Answer,
    message: Value,
}

impl Session<'_> {
    fn ask(&self) -> Ask {
        let ask = Ask::get(Agent::Scanner, self.url.clone())
            .step(self.step)
            .header("accept", "application/json, text/event-stream");
        self.headers.iter().fold(
            if self.is_named { ask.named() } else { ask },
            |ask, (name, value)| ask.header(name, value),
        )
    }

    async fn post(&self, method: &str, params: Value) -> Fetch {
        let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        let is_request = !method.starts_with("notifications/");
        if is_request {
            message["id"] = json!(if method == "tools/list" { 2 } else { 1 });
        }
        let stream = if self.step == "sse" && is_request {
            Stream::ReadHeld(has_reply)
        } else {
            Stream::ReadUntil(has_reply)
        };
        let mut ask = self.ask().post("application/json", message.to_string());
        if self.step == "modern" {
            ask = ask.header("mcp-method", method);
        }
        let ask = ask.rpc(method).stream(self.step, stream);
        self.probe.client.follow(ask).await
    }

    /// Absent when the answer isn't JSON-RPC.
    fn reply(&self, fetch: &Fetch) -> Known<Reply> {
        let answer = fetch.unwalled(self.probe.home.answer().as_slice())?;
        let reply = (!answer.is_html()).then(|| mcp::reply(answer.text()));
        let Some(message) = reply.flatten() else {
            let status = answer.whole()?.status();
            let why = format!(
                "{} answers {status} with no JSON-RPC reply",
                path_of(&fetch.url)
            );
            return Err(Unavailable::absent(why).at(answer.cite()));
        };
        let answer = answer.clone();
        Ok(Reply { answer, message })
    }

    async fn list_tools(&self, opening: Reply, params: Value) -> Known<Handshake> {
        let result = &opening.message["result"];
        let instructions = result["instructions"]
            .text()
            .map(|text| (opening.answer.clone(), text.to_owned()));
        let fetch = self.post("tools/list", params).await;
        if let Some(challenge) = challenge(&fetch) {
            return Ok(challenge);
        }
        let listed = self.reply(&fetch);
        match listed
            .as_ref()
            .map(|reply| (reply, reply.message["result"]["tools"].as_array()))
        {
            Ok((reply, Some(tools))) => Ok(Handshake::Listed {
                answer: reply.answer.clone(),
                tools: tools.len(),
                instructions,
            }),
            Err(unavailable) if !unavailable.is_absent() => Err(unavailable.clone()),
            // A server need not have tools.
            _ if result["capabilities"].is_object()
                && result["capabilities"]["tools"].is_null() =>
            {
                Ok(Handshake::Listed {
                    answer: opening.answer,
                    tools: 0,
                    instructions,
                })
            }
            _ => Ok(Handshake::Broken(
                fetch.answer().cloned().unwrap_or(opening.answer),
                "the MCP server opens a session, but doesn't list its tools",
            )),
        }
    }

    async fn discover(mut self) -> Known<Handshake> {
        self.headers
            .push(("mcp-protocol-version", MODERN.to_owned()));
        let params = json!({"_meta": modern_meta()});
        let discovery = self.post("server/discover", params.clone()).await;
        if let Some(challenge) = challenge(&discovery) {
            return Ok(challenge);
        }
        let reply = self.reply(&discovery)?;
        if reply.message["result"]["supportedVersions"]
            .list()
            .iter()
            .any(|version| version == MODERN)
        {
            return self.list_tools(reply, params).await;
        }
        Ok(Handshake::Broken(reply.answer, REFUSED))
    }

    async fn initialize(&self) -> Fetch {
        self.post("initialize", initialize_params()).await
    }

    async fn finish_legacy(mut self, opening: Reply) -> Known<Handshake> {
        let Some(version) = opening.message["result"]["protocolVersion"].text() else {
            return Ok(Handshake::Broken(opening.answer, REFUSED));
        };
        let id = opening
            .answer
            .headers()
            .get("mcp-session-id")
            .map(str::to_owned);
        self.headers
            .push(("mcp-protocol-version", version.to_owned()));
        self.headers
            .extend(id.clone().map(|id| ("mcp-session-id", id)));
        self.post("notifications/initialized", json!({})).await;
        let listed = self.list_tools(opening, json!({})).await;
        if id.is_some() {
            self.probe.client.follow(self.ask().method("DELETE")).await;
        }
        listed
    }
}

/// A 401 that names a token scheme. `Basic` is the whole site's password, not the endpoint's.
fn challenge(fetch: &Fetch) -> Option<Handshake> {
    let answer = fetch.answer().filter(|answer| answer.status() == 401)?;
    answer
        .headers()
        .all("www-authenticate")
        .any(|line| has_word(line, &["bearer", "dpop"]))
        .then(|| Handshake::Challenged(answer.clone()))
}

impl Probe<'_> {
    /// Tries both eras, so that a replay can serve a client of either, and keeps the better outcome.
    pub(super) async fn handshake(&self, url: &Url, is_named: bool) -> Known<Handshake> {
        let session = |step| self.session(url, is_named, step);
        let (modern, legacy) = futures_util::join!(
            Box::pin(session("modern").discover()),
            Box::pin(self.legacy(session("legacy"), session("sse")))
        );
        let rank = |outcome: &Known<Handshake>| match outcome {
            Ok(Handshake::Listed { .. }) => 0,
            Ok(Handshake::Challenged(_)) => 1,
            Err(unavailable) if !unavailable.is_absent() => 2,
            Ok(Handshake::Broken(..)) => 3,
            Err(_) => 4,
        };
        if rank(&modern) <= rank(&legacy) {
            modern
        } else {
            legacy
        }
    }

    /// The first request of the legacy handshake.
    pub(super) async fn open_session(&self, url: &Url) -> Fetch {
        self.session(url, true, "legacy").initialize().await
    }

    fn session(&self, url: &Url, is_named: bool, step: &'static str) -> Session<'_> {
        Session {
            probe: self,
            url: url.clone(),
            is_named,
            step,
            headers: Vec::new(),
        }
    }

    async fn legacy(&self, session: Session<'_>, held: Session<'_>) -> Known<Handshake> {
        let opening = session.initialize().await;
        if let Some(challenge) = challenge(&opening) {
            return Ok(challenge);
        }
        match session.reply(&opening) {
            Ok(reply) => session.finish_legacy(reply).await,
            Err(unavailable)
                if opening
                    .answer()
                    .is_some_and(|answer| matches!(answer.status(), 400 | 404 | 405)) =>
            {
                Box::pin(self.over_held_stream(held))
                    .await
                    .unwrap_or(Err(unavailable))
            }
            Err(unavailable) => Err(unavailable),
        }
    }

    /// The transport of 2024: a GET that stays open and carries the replies. `None` if it isn't spoken.
    async fn over_held_stream(&self, mut session: Session<'_>) -> Option<Known<Handshake>> {
        let open = session.ask().header("accept", "text/event-stream").stream(
            session.step,
            Stream::Hold(|text| mcp::endpoint_event(text).is_some()),
        );
        let stream = self.client.follow(open).await;
        let answer = stream
            .answer()
            .filter(|answer| answer.media_type() == "text/event-stream")?;
        session.url = self
            .scope
            .resolve(answer.url(), &mcp::endpoint_event(answer.text())?)
            .filter(|url| url.origin() == answer.url().origin())?;
        Some(match session.reply(&session.initialize().await) {
            Ok(reply) => session.finish_legacy(reply).await,
            Err(unavailable) if unavailable.is_absent() => Ok(Handshake::Broken(
                answer.clone(),
                "the MCP server names an endpoint that gives no reply",
            )),
            Err(unavailable) => Err(unavailable),
        })
    }
}
