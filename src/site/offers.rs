//! What a site's interfaces offer an agent to call.

use serde_json::Value;

use super::{Cite, Handshake, Known, Need, Site, Unavailable};
use crate::formats::json::Loose;
use crate::formats::openapi::{OpenApi, Operation};
use crate::formats::{contains_any_case, mcp};

#[derive(Clone, Copy)]
pub(crate) enum Interface {
    Mcp,
    OpenApi,
    A2a,
}

#[derive(Default)]
pub(crate) struct Offers {
    /// The answer that lists them, or that says there are none.
    pub source: Option<Cite>,
    pub all: Vec<Offer>,
}

/// A tool, an operation or a skill.
pub(crate) struct Offer {
    pub name: String,
    /// How the document spells it.
    pub spelled: String,
    pub is_deprecated: bool,
    pub parameters: Vec<Parameter>,
}

pub(crate) struct Parameter {
    pub name: String,
    /// It is required, and not deprecated.
    pub is_relied_on: bool,
}

impl Interface {
    pub const ALL: [Self; 3] = [Self::Mcp, Self::OpenApi, Self::A2a];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Mcp => "MCP tool",
            Self::OpenApi => "OpenAPI operation",
            Self::A2a => "A2A skill",
        }
    }

    /// An interface that is plainly absent offers nothing. One that can't be seen whole is unknown.
    pub fn offers(self, site: &Site) -> Known<Offers> {
        let listed = match self {
            Self::Mcp => tools(site),
            Self::OpenApi => operations(site),
            Self::A2a => skills(site),
        };
        listed.or_else(|why| match why.is_absent() {
            true => Ok(Offers {
                source: why.cites.into_iter().next(),
                all: Vec::new(),
            }),
            false => Err(why),
        })
    }
}

fn is_deprecated(value: &Value) -> bool {
    let says_so = |member: &str| {
        value[member]
            .text()
            .is_some_and(|text| contains_any_case(text, "deprecated"))
    };
    let is_tagged = value["tags"].list().iter().any(|tag| tag == "deprecated");
    [value, &value["annotations"], &value["_meta"]]
        .iter()
        .any(|own| own["deprecated"] == true)
        || is_tagged
        || ["description", "title", "summary"].into_iter().any(says_so)
}

/// The members of a JSON Schema's object.
fn properties(schema: &Value) -> impl Iterator<Item = Parameter> {
    schema["properties"]
        .members()
        .map(|(name, property)| Parameter {
            name: name.clone(),
            is_relied_on: schema["required"]
                .list()
                .iter()
                .any(|required| required == name)
                && !is_deprecated(property),
        })
}

fn named(entry: &Value, member: &str) -> Option<Offer> {
    let name = entry[member].text()?;
    Some(Offer {
        name: name.to_owned(),
        spelled: Value::from(name).to_string(),
        is_deprecated: is_deprecated(entry),
        parameters: properties(&entry["inputSchema"]).collect(),
    })
}

fn tools(site: &Site) -> Known<Offers> {
    let answer = match site.interfaces.mcp.need()? {
        Handshake::Listed { answer, .. } | Handshake::Broken(answer, _) => answer,
        Handshake::Challenged(_) => {
            return Err(Unavailable::hidden("the MCP server asks for a token"));
        }
    };
    let reply = mcp::reply(answer.text()).unwrap_or_default();
    if !reply["result"]["nextCursor"].is_null() {
        return Err(Unavailable::unrecorded(
            "the MCP server lists its tools on several pages",
        ));
    }
    let all = reply["result"]["tools"]
        .list()
        .iter()
        .filter_map(|tool| named(tool, "name"));
    Ok(Offers {
        source: Some(answer.cite()),
        all: all.collect(),
    })
}

fn skills(site: &Site) -> Known<Offers> {
    let file = site.interfaces.a2a_card.need()?;
    let card = file.within_limits(file.json())?;
    let skills = card.iter().flat_map(|card| card["skills"].list());
    let all = skills.filter_map(|skill| named(skill, "id").or_else(|| named(skill, "name")));
    Ok(Offers {
        source: Some(file.cite()),
        all: all.collect(),
    })
}

fn operations(site: &Site) -> Known<Offers> {
    let file = site.interfaces.openapi.need()?;
    let api = file.within_limits(file.openapi())?;
    let all = api
        .iter()
        .flat_map(|api| api.operations().map(|operation| offer_of(api, &operation)));
    Ok(Offers {
        source: Some(file.cite()),
        all: all.collect(),
    })
}

fn offer_of(api: &OpenApi, operation: &Operation<'_>) -> Offer {
    // A caller never sends the name of a path's parameter, so renaming one changes nothing.
    let segments = operation.path.split('/').map(|segment| {
        if segment.starts_with('{') {
            "{}"
        } else {
            segment
        }
    });
    let sent = api
        .parameters(operation)
        .filter(|parameter| parameter["in"] != "path");
    let sent = sent.filter_map(|parameter| {
        Some(Parameter {
            name: parameter["name"].text()?.to_owned(),
            is_relied_on: parameter["required"] == true && !is_deprecated(parameter),
        })
    });
    let bodies = api.resolve(&operation.body["requestBody"])["content"].members();
    let in_body = bodies.flat_map(|(_, body)| properties(api.resolve(&body["schema"])));
    Offer {
        name: format!(
            "{} {}",
            operation.method.to_uppercase(),
            Vec::from_iter(segments).join("/")
        ),
        spelled: operation.body["operationId"]
            .text()
            .unwrap_or(operation.path)
            .to_owned(),
        is_deprecated: operation.body["deprecated"] == true,
        parameters: sent.chain(in_body).collect(),
    }
}
