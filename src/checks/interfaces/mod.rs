//! Agent interfaces: whether there is something to call, and whether it is described.

pub(crate) mod agents;
pub(crate) mod api;
pub(crate) mod conventions;
pub(crate) mod description;
pub(crate) mod guidance;
pub(crate) mod mcp;

use crate::formats::{has_word, lines};
use crate::site::extract::page::Link;
use crate::site::{Answer, Cite, Known, Site, Unavailable, all_known, path_of};

fn developer_link<'a>(site: &Site, home: &'a Answer) -> Option<&'a Link> {
    const NAMES: &str = "api docs api-docs apidocs developer developers reference";
    let is_for_developers = |name: &str| NAMES.split(' ').any(|own| name.eq_ignore_ascii_case(own));
    home.page().links().iter().find(|Link { url, .. }| {
        let folder = url.path().split('/').nth(1).unwrap_or_default();
        (site.scope.contains(url) && is_for_developers(folder.trim_end_matches(".html")))
            || site.scope.subdomain_of(url).is_some_and(is_for_developers)
    })
}

/// Whether an interface or its documentation is there, and not only a stray word.
pub(crate) fn has_interface_or_docs(site: &Site) -> bool {
    has_interface(site) || (site.home()).is_ok_and(|home| developer_link(site, home).is_some())
}

fn has_interface(site: &Site) -> bool {
    interface(site).is_some()
}

/// The first interface that it describes or serves, in words and with its place.
fn interface(site: &Site) -> Option<(String, Cite)> {
    let found = &site.interfaces;
    for (file, kind) in [
        (&found.openapi, "an OpenAPI document"),
        (&found.mcp_card, "an MCP server card"),
        (&found.a2a_card, "an A2A agent card"),
        (&found.api_catalog, "an API catalog"),
    ] {
        if let Ok(file) = file {
            return Some((format!("{} is {kind}", file.path()), file.cite()));
        }
    }
    let handshake = found.mcp.as_ref().ok()?;
    Some(("an MCP endpoint answers".to_owned(), handshake.cite()))
}

/// Whether all that tells two sites' developer surfaces apart is a name: where one's home links `/docs/`, the other's
/// has a link of its own, with the same text or in the same place. The pages themselves show what became of the content.
pub(crate) fn has_only_renamed_docs(one: &Site, other: &Site) -> bool {
    let successor = |site: &Site, other: &Site| {
        let home = site.home().ok()?;
        let docs = developer_link(site, home)?;
        let links = home.page().links();
        let place = links.iter().position(|link| std::ptr::eq(link, docs))?;
        let others = other.home().ok()?.page();
        let has_as_many = others.links().len() == links.len();
        (others.links().iter().enumerate()).position(|(at, link)| {
            let is_in_its_place = has_as_many && at == place;
            (is_in_its_place || link.name(others) == docs.name(home.page()))
                && links.iter().all(|own| own.url.path() != link.url.path())
        })
    };
    !has_interface(one)
        && !has_interface(other)
        && (successor(one, other).is_some() || successor(other, one).is_some())
}

/// What shows that the site has something for developers. Absent when nothing does.
pub(crate) fn developer_sign(site: &Site) -> Known<(String, Cite)> {
    let found = &site.interfaces;
    if let Some(sign) = interface(site) {
        return Ok(sign);
    }
    if let Ok(robots) = &site.files.robots
        && let Some((_, span)) = lines(robots.text()).find(|(line, _)| has_word(line, &["api"]))
    {
        let sign = "robots.txt has the word \"api\"".to_owned();
        return Ok((sign, robots.cite_span(span)));
    }
    let home = site.home()?;
    if let Some(link @ Link { url, .. }) = developer_link(site, home) {
        let is_own = site.scope.contains(url);
        let target = if is_own { path_of(url) } else { url.as_str() };
        let cite = home.cite_node(link.node(home.page()));
        return Ok((format!("home links to {target}"), cite));
    }
    all_known([&found.openapi, &found.mcp_card, &site.files.robots])?;
    all_known(site.needs_server("endpoints").ok().map(|()| &found.mcp))?;
    Err(Unavailable::absent("the site shows no developer surface: no OpenAPI, MCP, A2A card, API catalog, developer link, or \"api\" in robots.txt")
        .at(home.cite()))
}

#[cfg(test)]
pub(crate) mod cases;
