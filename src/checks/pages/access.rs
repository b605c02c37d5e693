//! Whether a page is there, and open to agents.

use super::content::holds_text_of;
use crate::cassette::Environment;
use crate::checks::access::page::indexable;
use crate::checks::verdict::{Verdict, fail, gone, partial_or_fail, pass, verdict};
use crate::checks::{Check, OfPage, OfVisit};
use crate::formats::prose::list;
use crate::report::State;
use crate::site::crawlers::{CRAWLERS, CrawlerRole};
use crate::site::{
    Answer, Cite, CrawledPage, Fetch, Known, Need, Place, Unavailable, UnavailableKind, path_of,
};

pub(crate) const SERVED: Check<OfVisit> = Check {
    id: "page.served",
    title: "The page is served",
    rule: "It answers 200 with its content, or redirects within the site to a page that does. An error, a loop, an empty body, a redirect to home or to sign-in, a soft 404 or a wall fails. Not applicable when it redirects to another site.",
    why: "Agents keep the addresses that they once cited, and follow the ones that the site lists.",
    fix: "Serve the page again, or redirect it with a 301 to where its content went. Answer 410 if it is gone for good.",
    judge: OfVisit(served),
};

fn served(page: &CrawledPage<'_>) -> Known<Verdict> {
    let (fetch, asked) = (&page.fetch, path_of(&page.fetch.url));
    match &page.content {
        Ok(answer) if fetch.redirects.is_empty() => {
            pass(format!("{asked} answers with its content"), answer.cite())
        }
        Ok(answer) => pass(
            format!("{asked} redirects to {}, which is served", answer.path()),
            answer.cite(),
        ),
        Err(unavailable) => match unavailable.clone() {
            Unavailable {
                kind: UnavailableKind::Absent | UnavailableKind::Hidden,
                message,
                cites,
                ..
            } => fail(message, cites),
            Unavailable {
                kind: UnavailableKind::NotApplicable,
                message,
                cites,
                ..
            } => gone(message, cites),
            unknown => Err(unknown),
        },
    }
}

pub(crate) const INDEXABLE: Check<OfPage> = Check {
    id: "page.indexable",
    title: "The page may be indexed",
    rule: "Neither a robots meta tag nor X-Robots-Tag says noindex or none, to everyone or to a search crawler by name.",
    why: "One word in a template removes all of its pages from every index that agents search.",
    fix: "Remove `noindex` from the template or the header.",
    judge: OfPage(indexable),
};

pub(crate) const ROBOTS: Check<OfVisit> = Check {
    id: "page.robots",
    title: "robots.txt leaves the page open",
    rule: "It is open to every search crawler and user-triggered fetcher, or there is no robots.txt. Partial when it is open only to some. A robots.txt that answers 5xx fails.",
    why: "Well-behaved agents never read what robots.txt closes.",
    fix: "Narrow the `Disallow` rule in the evidence, or add an `Allow` line for these pages.",
    judge: OfVisit(robots),
};

fn robots(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let Some(robots) = page.site.robots.need()? else {
        return pass("there is no robots.txt to close it", answer.cite());
    };
    let (file, robots) = (&robots.file, &robots.rules);
    let agents = CRAWLERS
        .iter()
        .filter(|crawler| matches!(crawler.role, CrawlerRole::Search | CrawlerRole::User));
    let (closed, mut rules): (Vec<_>, Vec<_>) = agents
        .clone()
        .filter_map(|agent| {
            Some((
                agent.token,
                &robots.blocking_rule(&agent.tokens(), answer.path())?.span,
            ))
        })
        .unzip();
    if closed.is_empty() {
        return pass(
            format!("robots.txt leaves {} open", answer.path()),
            Cite::new(file, Place::Whole),
        );
    }
    rules.sort_by_key(|span| span.start);
    rules.dedup();
    verdict(
        partial_or_fail(closed.len() < agents.count()),
        format!("robots.txt closes {} to {}", answer.path(), list(&closed)),
        rules
            .into_iter()
            .map(|span| Cite::new(file, Place::Body(span.clone()))),
    )
}

pub(crate) const AGENTS: Check<OfVisit> = Check {
    id: "page.agents",
    title: "Agents are given the page",
    rule: "ChatGPT-User and OAI-SearchBot each get a 200 with half of the words that the browser's page starts with, in HTML or Markdown. Partial when only one does. Not applicable in a folder, and on pages that were not fetched as them. One page of each template is.",
    why: "A firewall rule for one folder shuts agents out while home still lets them in.",
    fix: "Exempt the agents named in the evidence from the bot rules on these paths.",
    judge: OfVisit(agents),
};

fn agents(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    if page.as_agents.is_empty() || page.site.environment == Environment::Folder {
        let message = format!(
            "{} was not fetched from a server as an agent",
            answer.path()
        );
        let unasked = Verdict::from(Unavailable::unrecorded(message).at(answer.cite()));
        return Ok(Verdict {
            state: State::NotApplicable,
            ..unasked
        });
    }
    let (mut refusals, mut cites, mut unknown) = (Vec::new(), Vec::new(), None);
    for (agent, fetch) in &page.as_agents {
        match is_given(fetch, answer) {
            Ok(()) => {}
            Err(unavailable) if unavailable.kind == UnavailableKind::Unrecorded => {
                unknown = Some(unavailable)
            }
            Err(refusal) => {
                refusals.push(format!("for {agent}, {}", refusal.message));
                cites.extend(refusal.cites);
            }
        }
    }
    match unknown {
        _ if !refusals.is_empty() => verdict(
            partial_or_fail(refusals.len() < page.as_agents.len()),
            refusals.join("; "),
            cites,
        ),
        Some(unknown) => Err(unknown),
        None => pass(
            format!("agents get {} as the browser does", answer.path()),
            page.as_agents.iter().map(|(_, fetch)| fetch.cite()),
        ),
    }
}

fn is_given(fetch: &Fetch, to_browser: &Answer) -> Known<()> {
    if fetch
        .answer()
        .is_some_and(|given| given.status() == 200 && given.reads_as(to_browser))
    {
        return Ok(());
    }
    let given = fetch.ok(&[])?.whole()?;
    let text = if given.is_html() {
        given.page().text()
    } else {
        given.text()
    };
    if holds_text_of(text, to_browser) {
        return Ok(());
    }
    Err(Unavailable::absent(format!(
        "{} lacks the text that the browser gets",
        given.path()
    ))
    .at(given.cite()))
}
