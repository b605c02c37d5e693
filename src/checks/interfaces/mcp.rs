//! The MCP server: its card, and whether it answers.

use crate::checks::verdict::{
    Verdict, fail, gone, of_document, partial, pass, pass_or_partial, verdict,
};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::json::{Loose, unmet};
use crate::formats::mcp;
use crate::formats::prose::{count, list};
use crate::site::{Handshake, Known, Need, Site, Unavailable};

pub(crate) const MCP_CARD: Check<OfSite> = Check {
    id: "mcp-card",
    title: "There is an MCP server card",
    rule: "A server card is served at a current or legacy place, or is linked or inline in an AI catalog. A card in the adopted format must be valid by its schema: $schema, a name such as com.example/server, one exact version, a description of at most 100 characters, and well-formed remotes. A card of an older shape needs a name and an endpoint. Partial when it falls short of that.",
    why: "A client learns of the server before it connects.",
    fix: "Serve a card at /mcp/server-card, and list it in /.well-known/ai-catalog.json.",
    severity: Harm::Error,
    judge: OfSite(mcp_card),
};

fn mcp_card(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.mcp_card.need()?;
    of_document(file, "an MCP server card", &mcp::card_gaps(file.value()))
}

pub(crate) const MCP_CARD_FIELDS: Check<OfSite> = Check {
    id: "mcp-card-fields",
    title: "The server card is complete",
    rule: "The card is valid in the adopted format and has a remote, or it has three of: an endpoint, tools or capabilities, authorization, schemas. Partial with fewer.",
    why: "A client can't connect from a name alone.",
    fix: "Give the card $schema, name, version, description, and a remote with its type and url.",
    severity: Harm::Error,
    judge: OfSite(mcp_card_fields),
};

fn mcp_card_fields(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.mcp_card.need()?;
    let card = file.value();
    if mcp::is_complete_adopted_card(card) {
        return pass(
            "the card has all that the adopted format requires, and a remote",
            file.cite_start(),
        );
    }
    let has = |names: &[&str]| {
        card.walk()
            .any(|value| names.iter().any(|name| !value[name].is_null()))
    };
    let has_authorization = has(&["auth", "authentication", "authorization", "securitySchemes"]);
    let has_schemas = has(&["$schema", "inputSchema", "outputSchema", "schemas"]);
    let missing = unmet([
        (mcp::card_endpoint(card).is_some(), "an endpoint"),
        (has(&["tools", "capabilities"]), "tools or capabilities"),
        (has_authorization, "authorization"),
        (has_schemas, "schemas"),
    ]);
    let evidence = if missing.is_empty() {
        "the card has an endpoint, tools, authorization and schemas".to_owned()
    } else {
        format!("the card lacks {}", list(&missing))
    };
    verdict(
        pass_or_partial(missing.len() <= 1),
        evidence,
        file.cite_start(),
    )
}

pub(crate) const MCP_LIVE: Check<OfSite> = Check {
    id: "mcp-live",
    title: "The MCP server answers",
    rule: "The card's endpoint, or else /mcp, completes the handshake of any version of MCP, and lists its tools or says that it has none. A URL template is filled with its defaults, and is inconclusive without them. Partial for a 401 with a Bearer or DPoP challenge, or with OAuth metadata at its well-known place. Not applicable when there is no card, and /mcp doesn't speak MCP.",
    why: "A card is only a promise.",
    fix: "Make the endpoint answer server/discover or initialize, and then tools/list.",
    severity: Harm::Error,
    judge: OfSite(mcp_live),
};

fn mcp_live(site: &Site) -> Known<Verdict> {
    let handshake = match &site.interfaces.mcp {
        Ok(handshake) => handshake,
        Err(why) => return without_server(site, why),
    };
    match handshake {
        Handshake::Listed { answer, tools, .. } => {
            let path = answer.url().path();
            let tools = count(*tools, "tool");
            let evidence = format!("{path} completes the handshake, and lists {tools}");
            pass(evidence, handshake.cite())
        }
        Handshake::Challenged(answer) => {
            let path = answer.path();
            let evidence = format!("{path} asks for a token, so its tools can't be listed");
            partial(evidence, handshake.cite())
        }
        Handshake::Broken(_, why) => fail(*why, handshake.cite()),
    }
}

fn without_server(site: &Site, why: &Unavailable) -> Known<Verdict> {
    let card = &site.interfaces.mcp_card;
    if why.is_absent() && card.optional()?.is_none() {
        let evidence = "there is no MCP card, and /mcp doesn't speak MCP";
        return gone(evidence, why.cites.clone());
    }
    if let Ok(card) = card
        && mcp::card_endpoint(card.value()).is_none()
        && mcp::has_open_template(card.value())
    {
        let why = "the card's URL has a variable with no default, so the server could not be tried";
        return Err(Unavailable::not_applicable(why).at(card.cite_text("\"url\"")));
    }
    Err(why.clone())
}
