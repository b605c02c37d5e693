//! The API's description, and how to get access to it.

use url::Url;

use crate::checks::verdict::{Verdict, fail, of_document, of_file, of_text, pass};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::json::{Loose, unmet};
use crate::formats::oauth;
use crate::formats::prose::count;
use crate::report::State;
use crate::site::{Answer, Cited, File, Handshake, Known, Need, Site, all_known};

pub(crate) const OPENAPI: Check<OfSite> = Check {
    id: "openapi",
    title: "There is an OpenAPI document",
    rule: "An OpenAPI or Swagger document, in JSON or YAML, has paths, info.title and info.version. It may stand at a usual path, where home, llms.txt or a catalog points, or inside an AI catalog. Partial when it lacks one of the three.",
    why: "Agents turn its operations into tools.",
    fix: "Serve it at /openapi.json, or point to it with rel=\"service-desc\".",
    severity: Harm::Error,
    judge: OfSite(openapi),
};

fn openapi(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.openapi.need()?;
    let paths = file.openapi().map_or(0, |api| api.paths().count());
    let gaps: Vec<String> = file
        .openapi()
        .iter()
        .flat_map(|api| api.root.lacking(&["info.title", "info.version"]))
        .chain((paths == 0).then(|| "paths".to_owned()))
        .collect();
    of_document(
        file,
        &format!("an OpenAPI document with {}", count(paths, "path")),
        &gaps,
    )
}

pub(crate) const API_CATALOG: Check<OfSite> = Check {
    id: "api-catalog",
    title: "There is an API catalog",
    rule: "An RFC 9727 linkset with a link in it is served at /.well-known/api-catalog, or where home's `rel=api-catalog` points. Partial when it links to nothing.",
    why: "It lists every API of the site at one fixed address.",
    fix: "Serve a linkset with a service-desc link for each API.",
    severity: Harm::Error,
    judge: OfSite(api_catalog),
};

fn api_catalog(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.api_catalog.need()?;
    let entries = file.value()["linkset"].as_array().into_iter().flatten();
    let relations = entries.flat_map(Loose::members);
    let mut links = relations
        .filter_map(|(_, links)| links.as_array())
        .flatten();
    let has_link = links.any(|link| link["href"].is_string());
    let gaps = unmet([(has_link, "an array of links with href")]);
    of_document(file, "a linkset", &gaps)
}

pub(crate) const OAUTH_PROTECTED_RESOURCE: Check<OfSite> = Check {
    id: "oauth-protected-resource",
    title: "The API says who issues its tokens",
    rule: "RFC 9728 metadata is served at its well-known place, or where the MCP endpoint's challenge points. Its resource is the https URL that it was asked for, and authorization_servers lists https issuers. Partial when it breaks one of these rules, or scopes_supported is not a list of names.",
    why: "It is how an MCP client finds out where to sign in.",
    fix: "Serve /.well-known/oauth-protected-resource, with resource and authorization_servers.",
    severity: Harm::Error,
    judge: OfSite(oauth_protected_resource),
};

fn oauth_protected_resource(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.protected_resource.need()?;
    // Reached through a challenge, the metadata is about the URL that drew it.
    let challenged = match &site.interfaces.mcp {
        Ok(Handshake::Challenged(answer)) => Some(answer),
        _ => None,
    };
    let is_named_by = |answer: &&Answer| {
        answer
            .headers()
            .all("www-authenticate")
            .filter_map(oauth::metadata_in_challenge)
            .any(|url| url.contains(file.asked.path()))
    };
    let is_own = names_itself(site, file, "resource")
        || challenged
            .filter(is_named_by)
            .is_some_and(|answer| names(site, &file.value()["resource"], answer.url()));
    let mut gaps = oauth::resource_gaps(file.value(), &|url| site.is_provisional(url));
    gaps.extend(unmet([(is_own, "the resource that it was asked for")]));
    of_document(file, "protected-resource metadata", &gaps)
}

pub(crate) const OAUTH_AS: Check<OfSite> = Check {
    id: "oauth-as",
    title: "The authorization server is described",
    rule: "RFC 8414 metadata is served at the issuer that the resource names, or else on the site. Its issuer is the https URL that it was asked for, and it has response_types_supported and the https endpoints that its grants need. Partial when it breaks one of these rules, when a jwks_uri is not https, when scopes_supported is not a list of names, or with OpenID discovery only.",
    why: "An agent needs the endpoints to get a token without a person reading documentation.",
    fix: "Serve /.well-known/oauth-authorization-server at your issuer.",
    severity: Harm::Error,
    judge: OfSite(oauth_as),
};

fn oauth_as(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.authorization_server.need()?;
    if file.asked.path().contains("openid-configuration") {
        let evidence = "is OpenID discovery, and there is no RFC 8414 metadata";
        return of_file(file, State::Partial, evidence);
    }
    let is_own = names_itself(site, file, "issuer");
    let mut gaps = oauth::server_gaps(file.value(), &|url| site.is_provisional(url));
    gaps.extend(unmet([(is_own, "the issuer that it was asked for")]));
    of_document(file, "authorization server metadata", &gaps)
}

pub(crate) const SCOPES: Check<OfSite> = Check {
    id: "scopes",
    title: "Scopes are named",
    rule: "The OpenAPI document names a scope, or the OAuth metadata has one in scopes_supported.",
    why: "An agent should ask for the least access that its task needs.",
    fix: "List scopes_supported in the OAuth metadata, or scopes in the OpenAPI security scheme.",
    severity: Harm::Error,
    judge: OfSite(scopes),
};

fn scopes(site: &Site) -> Known<Verdict> {
    let found = &site.interfaces;
    let sources = [
        &found.openapi,
        &found.protected_resource,
        &found.authorization_server,
    ];
    let names_scopes = |file: &&File| {
        !file.value()["scopes_supported"].list().is_empty()
            || file.openapi().is_ok_and(|api| api.names_scopes())
    };
    if let Some(file) = sources.into_iter().flatten().find(names_scopes) {
        return pass(
            format!("{} names scopes", file.path()),
            file.cite_text("scopes"),
        );
    }
    all_known(sources)?;
    fail(
        "neither OpenAPI nor OAuth metadata names a scope",
        sources.into_iter().flat_map(|file| file.cites()),
    )
}

pub(crate) const AUTH_MD: Check<OfSite> = Check {
    id: "auth-md",
    title: "There is an auth.md",
    rule: "auth.md is served, with over 60 characters.",
    why: "It walks an agent through getting a credential.",
    fix: "Serve /auth.md with the steps to register, get a token and use it.",
    severity: Harm::Error,
    judge: OfSite(auth_md),
};

fn auth_md(site: &Site) -> Known<Verdict> {
    of_text(site.interfaces.auth_md.need()?, 60, &[])
}

/// Whether `member` is the identifier that the document's URL was built from, by putting the well-known segment between
/// host and path. Otherwise clients must not use it (RFC 9728 and RFC 8414, section 3.3).
fn names_itself(site: &Site, file: &File, member: &str) -> bool {
    let mut identifier = file.asked.clone();
    let path = file
        .asked
        .path()
        .strip_prefix("/.well-known/")
        .and_then(|rest| rest.split_once('/'));
    identifier.set_path(path.map_or("", |(_, path)| path));
    names(site, &file.value()[member], &identifier)
}

/// Whether a value is this URL, a last slash aside.
fn names(site: &Site, value: &serde_json::Value, url: &Url) -> bool {
    let named = value.text().and_then(|text| Url::parse(text).ok());
    named.is_some_and(|named| {
        site.scope.normalize(named).as_str().trim_end_matches('/')
            == url.as_str().trim_end_matches('/')
    })
}
