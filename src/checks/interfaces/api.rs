//! How the API behaves.

use crate::checks::verdict::{
    Verdict, fail, grade, of_file, partial, pass, pass_or_partial, presence, verdict,
};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::count;
use crate::report::State;
use crate::site::{Cited, Fetch, Known, Need, Site, all_known};

pub(crate) const JSON_ERRORS: Check<OfSite> = Check {
    id: "json-errors",
    title: "API errors are JSON",
    rule: "A made-up path under the API's base, or else under /api/, gets a 4xx with JSON. Partial for any other answer below 500.",
    why: "An agent can act on an error that it can parse.",
    fix: "Answer unknown API paths with 404 and application/problem+json.",
    severity: Harm::Error,
    judge: OfSite(json_errors),
};

fn json_errors(site: &Site) -> Known<Verdict> {
    site.needs_server("live endpoints")?;
    let fetch = &site.interfaces.made_up_api_path;
    let answer = fetch.unwalled(site.home.answer().as_slice())?.whole()?;
    let status = answer.status();
    let is_json = !answer.is_html() && answer.within_limits(answer.json())?.is_ok();
    let with = if is_json { "with" } else { "without" };
    let state = grade(is_json && (400..500).contains(&status), status < 500);
    let evidence = format!("a made-up API path answers {status} {with} JSON");
    verdict(state, evidence, answer.cite())
}

pub(crate) const RATE_LIMIT_HEADERS: Check<OfSite> = Check {
    id: "rate-limit-headers",
    title: "Rate limits are stated",
    rule: "Home or an answer from the API has a header whose name starts with RateLimit or X-RateLimit, with or without hyphens.",
    why: "An agent that knows the limit slows down before it is refused.",
    fix: "Send RateLimit and RateLimit-Policy with API answers.",
    severity: Harm::Error,
    judge: OfSite(rate_limit_headers),
};

fn rate_limit_headers(site: &Site) -> Known<Verdict> {
    site.needs_server("headers")?;
    let mut fetches = Vec::from_iter(&site.interfaces.api_calls);
    fetches.extend([&site.interfaces.made_up_api_path, &site.home]);
    for answer in fetches.iter().filter_map(|fetch| fetch.answer()) {
        for (name, _) in answer.headers().iter() {
            if (name.replace('-', "").trim_start_matches('x')).starts_with("ratelimit") {
                return pass("an answer states its rate limit", answer.cite_header(name));
            }
        }
    }
    fetches.iter().try_for_each(|own| own.last().map(drop))?;
    let evidence = "neither home nor the API sends RateLimit headers";
    fail(evidence, fetches.into_iter().map(Fetch::cite))
}

pub(crate) const FC_FRIENDLY: Check<OfSite> = Check {
    id: "fc-friendly",
    title: "Operations describe their inputs",
    rule: "The OpenAPI document gives three parameters or properties a type, a schema or a description. Partial with fewer.",
    why: "A model fills in a function's arguments from their types and descriptions.",
    fix: "Give each parameter and property a type and a description.",
    severity: Harm::Error,
    judge: OfSite(fc_friendly),
};

fn fc_friendly(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.openapi.need()?;
    let fields = file.openapi().map_or(0, |api| api.described_fields());
    verdict(
        pass_or_partial(fields >= 3),
        format!("{} describes {}", file.path(), count(fields, "field")),
        file.cite_start(),
    )
}

pub(crate) const PUBLIC_API: Check<OfSite> = Check {
    id: "public-api",
    title: "Part of the API is open",
    rule: "One of the first two documented GETs that need no parameter, and aren't named for an action, answers 2xx with something other than HTML. No credentials are sent but those of `-H`. Otherwise partial, also with no OpenAPI document.",
    why: "An agent can try the API before anyone signs up.",
    fix: "Document one read-only operation that needs no key.",
    severity: Harm::Error,
    judge: OfSite(public_api),
};

fn public_api(site: &Site) -> Known<Verdict> {
    site.needs_server("live endpoints")?;
    let calls = &site.interfaces.api_calls;
    let mut answers = calls.iter().filter_map(Fetch::answer);
    if let Some(answer) = answers.find(|answer| answer.is_success() && !answer.is_html()) {
        let evidence = format!("GET {} answers {}", answer.path(), answer.status());
        return pass(evidence, answer.cite());
    }
    site.interfaces.openapi.optional()?;
    all_known(&Vec::from_iter(calls.iter().map(|own| own.unwalled(&[]))))?;
    let why = if calls.is_empty() {
        "no documented GET can be tried as it stands"
    } else {
        "no documented GET that was tried answers with data"
    };
    let tried = calls.iter().map(Fetch::cite);
    partial(why, tried.chain(site.interfaces.openapi.cites()))
}

pub(crate) const IDEMPOTENCY: Check<OfSite> = Check {
    id: "idempotency",
    title: "Retries are safe",
    rule: "The OpenAPI document mentions Idempotency-Key.",
    why: "Agents retry, and without a key a retry can order twice.",
    fix: "Accept an Idempotency-Key header on writes, and document it.",
    severity: Harm::Error,
    judge: OfSite(idempotency),
};

fn idempotency(site: &Site) -> Known<Verdict> {
    let file = site.interfaces.openapi.need()?;
    let has_key = (file.openapi()).is_ok_and(|api| api.documents_idempotency_key());
    let found = has_key.then(|| file.cite_text("Idempotency-Key"));
    presence(found, "an Idempotency-Key header", State::Fail, file)
}

pub(crate) const PAYMENT_NEGOTIATION: Check<OfSite> = Check {
    id: "payment-negotiation",
    title: "Agents can learn how to pay",
    rule: "x402 discovery is served, or a 402 from home or the API carries x402 or MPP terms.",
    why: "An agent can pay for a call without an account.",
    fix: "Answer paid calls with 402 and their terms, and list them at /.well-known/x402.",
    severity: Harm::Error,
    judge: OfSite(payment_negotiation),
};

fn payment_negotiation(site: &Site) -> Known<Verdict> {
    if let Some((answer, _)) = site.payment_terms() {
        return pass(
            format!("{} carries payment terms", answer.path()),
            answer.cite(),
        );
    }
    let file = site.shop.x402.need()?;
    of_file(file, State::Pass, "is x402 discovery")
}
