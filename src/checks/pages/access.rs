//! Whether a page is there, and open to agents.

use jiff::civil::Time;

use super::content::holds_text_of;

use crate::checks::access::page::{indexable, robots_rules};
use crate::checks::verdict::{Verdict, fail, gone, not_asked, partial_or_fail, pass, verdict};
use crate::checks::{Check, Harm, Item, OfVisit, PageView};
use crate::formats::dates;
use crate::formats::prose::list;
use crate::report::State;
use crate::site::crawlers::CRAWLERS;
use crate::site::{
    Answer, Cite, CrawledPage, Fetch, Known, Need, Place, Unavailable, UnavailableKind, path_of,
};

pub(crate) const SERVED: Check<OfVisit> = Check {
    id: "page.served",
    title: "The page is served",
    rule: "It answers 200 with its content, or redirects within the site to a page that does. An error, a loop, an empty body, a redirect to home or to sign-in, a soft 404 or a wall fails. Not applicable when it redirects to another site.",
    why: "Agents keep the addresses that they once cited, and follow the ones that the site lists.",
    fix: "Serve the page again, or redirect it with a 301 to where its content went. Answer 410 if it is gone for good.",
    severity: Harm::Error,
    judge: OfVisit(served),
};

fn served(page: &CrawledPage<'_>) -> Known<Verdict> {
    let fetch = &page.fetch;
    let asked = path_of(&page.fetch.url);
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

pub(crate) const INDEXABLE: Check<OfVisit> = Check {
    id: "page.indexable",
    title: "The page may be indexed",
    rule: "Neither a robots meta tag nor X-Robots-Tag says noindex or none, to everyone or to a search crawler by name, nor gives an `unavailable_after` that has passed.",
    why: "One word in a template removes all of its pages from every index that agents search.",
    fix: "Remove `noindex` from the template or the header.",
    severity: Harm::Error,
    judge: OfVisit(may_be_indexed),
};

/// A header and a tag are two faults, since a preview's host adds the header whatever the page says.
fn may_be_indexed(page: &CrawledPage<'_>) -> Known<Verdict> {
    let view = PageView {
        answer: page.answer()?,
        scope: &page.site.scope,
    };
    let has_passed = |rule: &str| {
        let date = rule
            .strip_prefix("unavailable_after:")
            .and_then(|date| dates::instant(date, Time::MAX));
        date.is_some_and(|date| date < page.site.recorded_at)
    };
    let mut closing = robots_rules(&view);
    closing.retain(|(rule, _)| rule == "noindex" || rule == "none" || has_passed(rule));
    let Some((first, _)) = closing.first() else {
        return indexable(&view);
    };
    let evidence = format!("{} is marked {first}", view.name());
    let item = |(rule, cite): (String, Cite)| {
        let place = if matches!(cite, Cite::Answer(_, Place::Header(_))) {
            "a header"
        } else {
            "a tag"
        };
        Item::new(place, cite, format!("{place} says {rule}"))
    };
    Ok(Verdict::of_items(
        State::Fail,
        evidence,
        closing.into_iter().map(item).collect(),
    ))
}

pub(crate) const ROBOTS: Check<OfVisit> = Check {
    id: "page.robots",
    title: "robots.txt leaves the page open",
    rule: "It is open to every search crawler and user-triggered fetcher, or there is no robots.txt. Partial when it is open only to some. A robots.txt that answers 5xx fails.",
    why: "Well-behaved agents never read what robots.txt closes.",
    fix: "Narrow the `Disallow` rule in the evidence, or add an `Allow` line for these pages.",
    severity: Harm::Error,
    judge: OfVisit(robots),
};

fn robots(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let Some(robots) = page.site.robots.need()? else {
        return pass("there is no robots.txt to close it", answer.cite());
    };
    let file = &robots.file;
    let robots = &robots.rules;
    let agents = CRAWLERS.iter().filter(|crawler| crawler.is_answer_engine());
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
    rule: "Each search crawler and user-triggered agent that servers don't verify by address gets a 200 with half of the words that the browser's page starts with, in HTML or Markdown. Each gets its twin too, and with home, llms.txt. A browser still gets HTML after that, and a made-up path beside the page is an error. It fails when no agent gets the page, and is partial for any other fault. Not applicable in a folder, and on pages that were not fetched as them. One page of each template is.",
    why: "A firewall rule for one folder shuts agents out while home still lets them in.",
    fix: "Exempt the agents named in the evidence from the bot rules on these paths.",
    severity: Harm::Error,
    judge: OfVisit(agents),
};

fn agents(page: &CrawledPage<'_>) -> Known<Verdict> {
    let visits = &page.as_agents;
    let answer = page.answer()?;
    if visits.of_page.is_empty() {
        let message = format!(
            "{} was not fetched from a server as an agent",
            answer.path()
        );
        return not_asked(message, answer.cite());
    }
    let mut items = Vec::new();
    let mut unknown = None;
    let mut note = |agent: &str, fetch: &Fetch, given: Known<()>| match given {
        Ok(()) => 0,
        Err(why) if why.kind == UnavailableKind::Unrecorded => {
            unknown = Some(why);
            0
        }
        Err(refusal) => {
            let at = refusal
                .cites
                .first()
                .cloned()
                .unwrap_or_else(|| fetch.cite());
            items.push(Item::new(
                format!("{agent} {}", fetch.url.path()),
                at,
                format!("for {agent}, {}", refusal.message),
            ));
            1
        }
    };
    let refusals: usize = visits
        .of_page
        .iter()
        .map(|(agent, fetch)| note(agent, fetch, is_given(fetch, answer)))
        .sum();
    for (agent, fetch) in &visits.of_files {
        note(agent, fetch, fetch.ok(&[]).map(drop));
    }
    let again = visits.browser_again.as_ref().and_then(Fetch::answer);
    if let Some(cached) = again.filter(|again| answer.is_html() && again.is_markdown()) {
        let message = format!(
            "after an agent, a browser gets {} as Markdown",
            cached.path()
        );
        items.push(Item::new(
            "browser",
            cached.cite_header("content-type"),
            message,
        ));
    }
    if let Some(fetch) = visits
        .made_up_sibling
        .as_ref()
        .filter(|fetch| fetch.ok(&[]).is_ok())
    {
        let first = fetch
            .redirects
            .first()
            .map_or_else(|| fetch.cite(), Answer::cite);
        items.push(Item::new(
            "made-up path",
            first,
            format!("the made-up path {} answers 200", fetch.url.path()),
        ));
    }
    if !items.is_empty() {
        let evidence = list(items.iter().map(|item| &item.why.message));
        return Ok(Verdict::of_items(
            partial_or_fail(refusals < visits.of_page.len()),
            evidence,
            items,
        ));
    }
    unknown.map_or(Ok(()), Err)?;
    let cites = visits.of_page.iter().map(|(_, fetch)| fetch.cite());
    pass(
        format!("agents get {} as the browser does", answer.path()),
        cites,
    )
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
