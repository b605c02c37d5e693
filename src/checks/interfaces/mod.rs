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
    let is_for_developers = |name: &str| {
        [
            "api",
            "docs",
            "api-docs",
            "apidocs",
            "developer",
            "developers",
            "reference",
        ]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
    };
    let is_on_subdomain = |link: &&Link| {
        site.scope
            .subdomain_of(&link.url)
            .is_some_and(is_for_developers)
    };
    let is_under_folder = |link: &&Link| {
        let folder = link.url.path().split('/').nth(1).unwrap_or_default();
        site.scope.contains(&link.url) && is_for_developers(folder.trim_end_matches(".html"))
    };
    home.page()
        .links()
        .iter()
        .find(|link| is_under_folder(link) || is_on_subdomain(link))
}

/// Whether an interface or its documentation is there, and not only a stray word.
pub(crate) fn has_interface_or_docs(site: &Site) -> bool {
    has_interface(site)
        || site
            .home()
            .is_ok_and(|home| developer_link(site, home).is_some())
}

fn has_interface(site: &Site) -> bool {
    let found = &site.interfaces;
    let documents = [
        &found.openapi,
        &found.mcp_card,
        &found.a2a_card,
        &found.api_catalog,
    ];
    documents.iter().any(|document| document.is_ok()) || found.mcp.is_ok()
}

/// Whether all that tells two sites' developer surfaces apart is a name: where one's home links `/docs/`, the other's
/// has a link of its own, with the same text or in the same place. The pages themselves show what became of the content.
pub(crate) fn has_only_renamed_docs(one: &Site, other: &Site) -> bool {
    let has_successor = |site: &Site, other: &Site| {
        let home = site.home().ok()?;
        let docs = developer_link(site, home)?;
        let page = home.page();
        let others = other.home().ok()?.page();
        let place = page
            .links()
            .iter()
            .position(|link| std::ptr::eq(link, docs))?;
        let is_new = |link: &&Link| {
            page.links()
                .iter()
                .all(|own| own.url.path() != link.url.path())
        };
        let in_its_place = others
            .links()
            .get(place)
            .into_iter()
            .filter(|_| others.links().len() == page.links().len());
        let namesakes = others
            .links()
            .iter()
            .filter(|link| link.name(others) == docs.name(page));
        in_its_place.chain(namesakes).find(is_new).map(drop)
    };
    !has_interface(one)
        && !has_interface(other)
        && has_successor(one, other)
            .or_else(|| has_successor(other, one))
            .is_some()
}

/// What shows that the site has something for developers. Absent when nothing does.
pub(crate) fn developer_sign(site: &Site) -> Known<(String, Cite)> {
    let found = &site.interfaces;
    if let Some((file, kind)) = [
        (&found.openapi, "an OpenAPI document"),
        (&found.mcp_card, "an MCP server card"),
        (&found.a2a_card, "an A2A agent card"),
        (&found.api_catalog, "an API catalog"),
    ]
    .iter()
    .find_map(|(file, kind)| Some((file.as_ref().ok()?, kind)))
    {
        return Ok((format!("{} is {kind}", file.path()), file.cite()));
    }
    if let Ok(handshake) = &found.mcp {
        return Ok(("an MCP endpoint answers".to_owned(), handshake.cite()));
    }
    if let Ok(robots) = &site.files.robots
        && let Some((_, span)) = lines(robots.text()).find(|(line, _)| has_word(line, &["api"]))
    {
        return Ok((
            "robots.txt has the word \"api\"".to_owned(),
            robots.cite_span(span),
        ));
    }
    let home = site.home()?;
    if let Some(link) = developer_link(site, home) {
        let is_own = site.scope.contains(&link.url);
        return Ok((
            format!(
                "home links to {}",
                if is_own {
                    path_of(&link.url)
                } else {
                    link.url.as_str()
                }
            ),
            home.cite_node(link.node(home.page())),
        ));
    }
    all_known([&found.openapi, &found.mcp_card, &site.files.robots])?;
    all_known(site.needs_server("endpoints").ok().map(|()| &found.mcp))?;
    Err(Unavailable::absent("the site shows no developer surface: no OpenAPI, MCP, A2A card, API catalog, developer link, or \"api\" in robots.txt")
        .at(home.cite()))
}

#[cfg(test)]
pub(crate) mod cases;
