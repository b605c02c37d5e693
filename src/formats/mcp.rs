//! MCP server cards, and JSON-RPC replies as JSON or as server-sent events.

use serde_json::Value;

use super::json::{Loose, unmet};

const CARD_SCHEMA: &str =
    "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";

pub(crate) fn is_card(card: &Value) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| !card[key].is_null());
    has_any(&[
        "serverInfo",
        "remotes",
        "transport",
        "transports",
        "mcpServers",
        "tools",
    ]) || card_endpoint(card).is_some()
        || (has_any(&["name"]) && has_any(&["version", "description", "capabilities"]))
}

/// What the card lacks to name a server and, in the older shapes, say where it is.
pub(crate) fn card_gaps(card: &Value) -> Vec<String> {
    // Only the adopted card, and the registry's document that it comes from, have `remotes`.
    if card["$schema"] == CARD_SCHEMA
        || (!card["remotes"].is_null() && card["serverInfo"].is_null())
    {
        return adopted_card_gaps(card);
    }
    let is_named = card["name"]
        .text()
        .or(card["serverInfo"]["name"].text())
        .is_some()
        || !card["mcpServers"].is_null()
        || !card["servers"].is_null();
    unmet([
        (is_named, "a name"),
        (card_endpoint(card).is_some(), "an endpoint"),
    ])
}

fn adopted_card_gaps(card: &Value) -> Vec<String> {
    let missing = card.lacking(&["$schema", "name", "version", "description"]);
    if !missing.is_empty() {
        return missing;
    }
    let text = |member: &str| card[member].as_str().unwrap_or_default();
    let is_made_of = |part: &str, marks: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let is_named = text("name").len() <= 200
        && text("name")
            .split_once('/')
            .is_some_and(|(owner, server)| is_made_of(owner, ".-") && is_made_of(server, "._-"));
    let version = text("version");
    let numbers = version.split(['-', '+']).next().unwrap_or_default();
    let is_range = version.contains(['^', '~', '<', '>', '*', '|'])
        || version.contains(" - ")
        || numbers
            .split('.')
            .any(|number| number.eq_ignore_ascii_case("x"));
    let is_short = |member: &str| (1..=100).contains(&text(member).chars().count());
    let is_list_of = |member: &str, is_entry: &dyn Fn(&Value) -> bool| {
        card[member].is_null()
            || card[member]
                .as_array()
                .is_some_and(|entries| entries.iter().all(is_entry))
    };
    let repository = &card["repository"];
    let is_remote = |remote: &Value| {
        let url = remote["url"].as_str().unwrap_or_default();
        (remote["type"] == "streamable-http" || remote["type"] == "sse")
            && ["https://", "http://", "{"]
                .iter()
                .any(|start| url.starts_with(start))
            && !url.contains(char::is_whitespace)
    };
    unmet([
        (
            card["$schema"] == CARD_SCHEMA,
            "the $schema of a v1 server card",
        ),
        (is_named, "a name of the form com.example/server"),
        (
            (1..=255).contains(&version.len()) && !is_range,
            "one exact version",
        ),
        (
            is_short("description"),
            "a description of at most 100 characters",
        ),
        (
            card["title"].is_null() || is_short("title"),
            "a title of at most 100 characters",
        ),
        (
            card["websiteUrl"].is_null() || card["websiteUrl"].is_web_url(),
            "an absolute websiteUrl",
        ),
        (
            repository.is_null() || repository.lacking(&["url", "source"]).is_empty(),
            "the repository's url and source",
        ),
        (
            is_list_of("icons", &|icon| icon["src"].is_string()),
            "a src for each icon",
        ),
        (
            is_list_of("remotes", &is_remote),
            "an array of remotes, each with an absolute url and the type streamable-http or sse",
        ),
        (
            card["remotes"].list().iter().all(names_its_headers),
            "an array in a remote's headers, with a name for each",
        ),
    ])
}

fn names_its_headers(remote: &Value) -> bool {
    let is_named = |header: &Value| header["name"].is_string();
    let headers = &remote["headers"];
    headers.is_null() || (headers.as_array()).is_some_and(|headers| headers.iter().all(is_named))
}

/// Whether it has all that the adopted card requires, and a remote.
pub(crate) fn is_complete_adopted_card(card: &Value) -> bool {
    let has_remote = card["remotes"]
        .list()
        .iter()
        .any(|remote| remote.lacking(&["type", "url"]).is_empty());
    card["$schema"] == CARD_SCHEMA && card_gaps(card).is_empty() && has_remote
}

/// The server's URL, which may be relative, in any of the shapes that cards have had.
pub(crate) fn card_endpoint(card: &Value) -> Option<String> {
    let listed = ["remotes", "transport", "transports", "servers", "endpoints"]
        .into_iter()
        .flat_map(|key| card[key].list());
    let mapped = ["mcpServers", "endpoints"]
        .into_iter()
        .flat_map(|key| card[key].members().map(|(_, server)| server));
    let places = listed.chain(mapped).chain([card]);
    places
        .flat_map(|place| {
            let urls = [&place["url"], &place["endpoint"], place]
                .into_iter()
                .filter_map(Loose::text);
            urls.map(|url| with_defaults(url, &place["variables"]))
        })
        .find(|url| url.contains('/') && !url.contains('{'))
}

/// Whether a remote's URL has a variable that only the user can fill in.
pub(crate) fn has_open_template(card: &Value) -> bool {
    let is_open = |remote: &Value| {
        with_defaults(
            remote["url"].text().unwrap_or_default(),
            &remote["variables"],
        )
        .contains('{')
    };
    card["remotes"].list().iter().any(is_open)
}

/// A URL template, with each `{variable}` that the card gives a value for filled in.
fn with_defaults(template: &str, variables: &Value) -> String {
    // Values that name other variables could otherwise grow it without end.
    const MAX_URL: usize = 2048;
    let mut url = template.to_owned();
    for (name, variable) in variables.members().take(16) {
        let choices = [
            &variable["value"],
            &variable["default"],
            &variable["choices"][0],
        ];
        if let Some(value) = choices.into_iter().find_map(Loose::text)
            && url.len().max(value.len()) <= MAX_URL
        {
            url = url.replace(&format!("{{{name}}}"), value);
        }
    }
    url
}

/// The complete events of a stream, as their names and data.
pub(crate) fn events(stream: &str) -> Vec<(String, String)> {
    let mut events = Vec::new();
    let mut name = String::new();
    let mut data = Vec::new();
    let stream = stream.replace("\r\n", "\n");
    for line in stream.split_terminator(['\n', '\r']) {
        match line.split_once(':') {
            Some(("event", value)) => value.trim().clone_into(&mut name),
            Some(("data", value)) => data.push(value.trim_start()),
            None if line.is_empty() => events.push((
                std::mem::take(&mut name),
                std::mem::take(&mut data).join("\n"),
            )),
            _ => {}
        }
    }
    events
}

/// The JSON-RPC reply in a body. Only one request is ever open, so any reply is the wanted one.
pub(crate) fn reply(body: &str) -> Option<Value> {
    let parse = |text: &str| {
        serde_json::from_str::<Value>(text).ok().filter(|message| {
            message["jsonrpc"] == "2.0"
                && (message.get("result").is_some() || message.get("error").is_some())
        })
    };
    parse(body).or_else(|| {
        events(&format!("{body}\n\n"))
            .iter()
            .find_map(|(_, data)| parse(data))
    })
}

/// Where the HTTP+SSE transport of 2024 wants its messages posted.
pub(crate) fn endpoint_event(stream: &str) -> Option<String> {
    events(stream)
        .into_iter()
        .find(|(name, _)| name == "endpoint")
        .map(|(_, data)| data)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reply_is_found_among_comments_empty_events_and_notifications() {
        let stream = ": hi\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"log\"}\n\nevent: message\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":7}\n\n";
        assert_eq!(super::reply(stream).unwrap()["result"], 7);
        assert_eq!(super::reply("{\"detail\":\"Not Found\"}"), None);
        assert_eq!(super::endpoint_event("event: endpoint\ndata: /mess"), None);
    }
}
