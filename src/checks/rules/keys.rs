//! `[rules.NAME]`, as it is written. Each key is checked as it is read, so that an error has its line.

use schemars::JsonSchema;
use serde::Deserialize;

use super::condition::Condition;
use super::json_path::JsonQuery;
use super::pages::PageSet;
use super::predicate::{Literal, Pattern, Predicate};
use super::query::Query;
use super::rule::{Redirects, Rule, Test};
use super::selector::Selector;
use crate::cassette::Agent;
use crate::checks::pages::PAGE_CHECKS;
use crate::site::crawlers::CRAWLERS;

/// A rule of your own: some pages, at most one query, and what must hold for the values that it finds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Rule")]
pub(super) struct RuleKeys {
    /// Why it matters. A failure shows this.
    why: Option<String>,
    /// A path or a glob, or a list of them. `*` is one segment, and `**` any number.
    pages: PageSet,
    /// The pages to take out.
    except: Option<PageSet>,
    /// A crawler's token, such as ChatGPT-User. The default is a browser.
    #[schemars(with = "Option<String>")]
    client: Option<ClientToken>,
    /// With false, the rule reads a redirect itself, and not where it leads.
    follow_redirects: Option<bool>,
    /// Reads the status.
    #[serde(default)]
    status: bool,
    /// Reads the decoded size, in bytes.
    #[serde(default)]
    size: bool,
    /// Reads the values of this header.
    #[schemars(with = "Option<String>")]
    header: Option<HeaderName>,
    /// Reads the text of each element that this CSS selector matches.
    #[schemars(with = "Option<String>")]
    select: Option<Selector>,
    /// With `select`, reads this attribute in place of the text.
    attribute: Option<String>,
    /// Reads the body by this JSONPath.
    #[schemars(with = "Option<String>")]
    json: Option<JsonQuery>,
    /// Reads the page's JSON-LD by this JSONPath.
    #[schemars(with = "Option<String>")]
    jsonld: Option<JsonQuery>,
    /// This site check must pass, such as page.markdown.
    #[schemars(with = "Option<String>")]
    check: Option<PageCheckId>,
    /// Every value is this.
    equals: Option<Literal>,
    /// Every value has this text in it.
    contains: Option<String>,
    /// Every value has a match of this regular expression in it.
    #[schemars(with = "Option<String>")]
    matches: Option<Pattern>,
    /// No value has a match of this regular expression in it. There need be no value.
    #[schemars(with = "Option<String>")]
    lacks: Option<Pattern>,
    /// Every value is a number or a price of at least this.
    min: Option<f64>,
    /// Every value is a number or a price of at most this.
    max: Option<f64>,
    /// How many values there are. 0 forbids.
    count: Option<usize>,
}

/// A rule whose keys fit together.
#[derive(Deserialize)]
#[serde(try_from = "RuleKeys")]
pub(super) struct CheckedRule(pub Rule);

impl TryFrom<RuleKeys> for CheckedRule {
    type Error = &'static str;

    fn try_from(keys: RuleKeys) -> Result<Self, Self::Error> {
        if keys.pages.patterns().is_empty() {
            return Err("`pages` is empty; name a path or a glob");
        }
        if keys.attribute.is_some() && keys.select.is_none() {
            return Err("`attribute` needs a `select`; add one");
        }
        let queries = [
            keys.status.then_some(Query::Status),
            keys.size.then_some(Query::Size),
            keys.header.map(|name| Query::Header(name.0)),
            keys.select.map(|selector| Query::Select {
                selector,
                attribute: keys.attribute,
            }),
            keys.json.map(Query::Json),
            keys.jsonld.map(Query::JsonLd),
        ];
        let mut queries: Vec<Query> = queries.into_iter().flatten().collect();
        let predicates = [
            keys.equals.map(Predicate::Equals),
            keys.contains.map(Predicate::Contains),
            keys.matches.map(Predicate::Matches),
            keys.lacks.map(Predicate::Lacks),
            keys.min.map(Predicate::Min),
            keys.max.map(Predicate::Max),
        ];
        let predicates: Vec<Predicate> = predicates.into_iter().flatten().collect();
        if queries.len() + usize::from(keys.check.is_some()) > 1 {
            return Err(
                "a rule has one of status, size, header, select, json, jsonld and check; make a rule of each",
            );
        }
        if keys.count == Some(0) && predicates.iter().any(Predicate::needs_a_value) {
            return Err(
                "with `count = 0` there is no value to test; to forbid a text, write `lacks = 'PATTERN'`",
            );
        }
        let asks_more = !predicates.is_empty()
            || keys.count.is_some()
            || keys.client.is_some()
            || keys.follow_redirects.is_some();
        let test = match keys.check {
            Some(_) if asks_more => {
                return Err(
                    "`check` goes with `pages`, `except` and `why` alone; remove the other keys",
                );
            }
            Some(check) => Test::SiteCheck(check.0),
            None => Test::Values(Condition {
                query: queries.pop().unwrap_or(Query::Text),
                predicates,
                count: keys.count,
            }),
        };
        Ok(Self(Rule {
            why: keys.why,
            pages: keys.pages,
            except: keys.except,
            agent: keys.client.map_or(Agent::Browser, |client| client.0),
            redirects: if keys.follow_redirects == Some(false) {
                Redirects::Read
            } else {
                Redirects::Follow
            },
            test,
        }))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct ClientToken(Agent);

impl TryFrom<String> for ClientToken {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        let tokens = || CRAWLERS.iter().map(|crawler| crawler.token);
        match tokens().find(|token| token.eq_ignore_ascii_case(given.trim())) {
            Some(token) => Ok(Self(Agent::Crawler(token.to_owned()))),
            None if given.eq_ignore_ascii_case("browser") => Ok(Self(Agent::Browser)),
            None => Err(format!(
                "this is no crawler's token; use one of {}",
                Vec::from_iter(tokens()).join(", ")
            )),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct PageCheckId(#[serde(skip)] &'static str);

impl TryFrom<String> for PageCheckId {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        let ids = || PAGE_CHECKS.iter().map(|check| check.id);
        let found = ids().find(|id| *id == given.trim()).map(Self);
        found.ok_or_else(|| {
            format!(
                "this is no check of a page; use one of {}",
                Vec::from_iter(ids()).join(", ")
            )
        })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct HeaderName(String);

impl TryFrom<String> for HeaderName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name.is_empty() || name.contains(|c: char| c == ':' || !c.is_ascii_graphic()) {
            return Err(
                "this is not a header's name; give the name alone, and its value with `equals` or `contains`",
            );
        }
        Ok(Self(name.to_ascii_lowercase()))
    }
}
