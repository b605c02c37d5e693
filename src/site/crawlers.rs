//! The 32 crawlers, and how the site treats each.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;

use super::treatment::{Treatment, is_refusal, treatment};
use super::{Cite, Fetch, File, Known, Site, Unavailable, UnavailableKind, path_of};
use crate::formats::robots::RobotsRule;

/// What a crawler fetches pages for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CrawlerRole {
    /// A search index.
    Search,
    /// A user's own request.
    User,
    /// Training a model.
    Train,
    /// Anything else.
    Other,
}

/// How the site treats a crawler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CrawlerVerdict {
    /// robots.txt and the server both let it in.
    Allowed,
    /// robots.txt shuts it out.
    BlockedRobots,
    /// The server refuses or challenges it, and not a browser.
    BlockedEdge,
    /// Its user agent was refused, but the real crawler may not be.
    Unverifiable,
    /// The recording can't say.
    Untested,
}

pub(crate) struct Crawler {
    pub token: &'static str,
    pub role: CrawlerRole,
    pub weight: u32,
    /// Servers know it by its address, so refusing its name proves nothing.
    pub is_verified: bool,
    pub user_agent: &'static str,
}

/// The columns are the token, role, weight, whether it is verified by address, and user agent.
pub(crate) static CRAWLERS: LazyLock<Vec<Crawler>> = LazyLock::new(|| {
    let read = |row: &'static str| {
        let [token, role, weight, verified, user_agent] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let roles = [
            ("search", CrawlerRole::Search),
            ("user", CrawlerRole::User),
            ("train", CrawlerRole::Train),
            ("other", CrawlerRole::Other),
        ];
        Some(Crawler {
            token,
            role: roles.iter().find(|(name, _)| *name == role)?.1,
            weight: weight.parse().ok()?,
            is_verified: verified == "yes",
            user_agent,
        })
    };
    include_str!("crawlers.tsv")
        .lines()
        .filter_map(read)
        .collect()
});

/// The user-triggered fetcher that the assistant persona goes by.
pub(crate) const ASSISTANT: &str = "ChatGPT-User";

const OTHER_TRAINERS: [&str; 13] = [
    "anthropic-ai",
    "claude-web",
    "facebookbot",
    "omgili",
    "omgilibot",
    "webzio-extended",
    "timpibot",
    "pangubot",
    "imagesiftbot",
    "cohere-training-data-crawler",
    "ai2bot-dolma",
    "deepseekbot",
    "__usage_ai-training",
];
const OTHER_AI: [&str; 7] = [
    "claude-agent",
    "chatgpt-agent",
    "gemini-deep-research",
    "grokbot",
    "petalbot",
    "yandexadditional",
    "kimi-user",
];

/// The role of a token that robots.txt names, if it is an AI crawler or one of the 32.
pub(crate) fn role_of(token: &str) -> Option<CrawlerRole> {
    let listed = CRAWLERS
        .iter()
        .find(|crawler| crawler.token.eq_ignore_ascii_case(token))
        .map(|crawler| crawler.role);
    listed
        .or(OTHER_TRAINERS
            .contains(&token)
            .then_some(CrawlerRole::Train))
        .or(OTHER_AI.contains(&token).then_some(CrawlerRole::Other))
}

impl Crawler {
    /// Whether it fetches pages for a search or for a user, and not for training.
    pub fn is_answer_engine(&self) -> bool {
        matches!(self.role, CrawlerRole::Search | CrawlerRole::User)
    }

    /// The robots.txt tokens that it obeys, in order of preference.
    pub fn tokens(&self) -> Vec<&'static str> {
        match self.token {
            "Applebot" | "Google-CloudVertexBot" => vec![self.token, "Googlebot"],
            token => vec![token],
        }
    }
}

/// One crawler's standing with the site.
pub(crate) struct Access<'a> {
    pub crawler: &'static Crawler,
    pub fetch: &'a Fetch,
    /// By the server's answer alone.
    pub at_edge: CrawlerVerdict,
    /// `None` when robots.txt is unknown.
    pub is_allowed_by_robots: Option<bool>,
    pub rule: Option<(&'a File, &'a RobotsRule)>,
}

impl Access<'_> {
    pub fn verdict(&self) -> CrawlerVerdict {
        match (self.is_allowed_by_robots, self.at_edge) {
            (Some(false), _) => CrawlerVerdict::BlockedRobots,
            (None, CrawlerVerdict::Allowed) => CrawlerVerdict::Untested,
            (_, at_edge) => at_edge,
        }
    }

    pub fn is_testable(&self) -> bool {
        !matches!(
            self.verdict(),
            CrawlerVerdict::Unverifiable | CrawlerVerdict::Untested
        )
    }

    /// It got no answer in time on any try, while a browser did.
    pub fn is_stalled(&self) -> bool {
        self.verdict() == CrawlerVerdict::Untested
            && self.fetch.is_lasting_failure()
            && self.at_edge == CrawlerVerdict::Untested
    }

    pub fn cite(&self) -> Cite {
        match self.rule.filter(|(_, rule)| !rule.allow) {
            Some((robots, rule)) => robots.cite_span(rule.span.clone()),
            None => self.fetch.cite(),
        }
    }
}

/// Fails if the answer to one of these never came, so that no check passes on what it didn't see.
pub(crate) fn all_answered(crawlers: &[&Access<'_>]) -> Known<()> {
    let mut unanswered = crawlers
        .iter()
        .filter(|access| access.fetch.is_unanswered());
    unanswered.try_for_each(|access| {
        access
            .fetch
            .last()
            .map(drop)
            .map_err(|unavailable| Unavailable {
                message: format!(
                    "{} could not be tested: {}",
                    access.crawler.token, unavailable.message
                ),
                ..unavailable
            })
    })
}

impl Site {
    /// robots.txt if there is one to obey. A server error there closes the whole site (RFC 9309).
    pub fn robots_rules(&self) -> Known<Option<&File>> {
        match &self.files.robots {
            Ok(file) => Ok(Some(file)),
            Err(unavailable) if !unavailable.is_absent() => Err(unavailable.clone()),
            Err(unavailable) if unavailable.cites.first().and_then(Cite::status) >= Some(500) => {
                Err(Unavailable {
                    message: format!("{}, which tells crawlers to stay away", unavailable.message),
                    ..unavailable.clone()
                })
            }
            Err(_) => Ok(None),
        }
    }

    /// The header in which home states how its content may be used.
    pub fn usage_header(&self) -> Option<Cite> {
        let home = self.home().ok()?;
        let states_a_use = |name: &&str| home.headers().all(name).any(|value| value.contains('='));
        ["content-signal", "content-usage"]
            .into_iter()
            .find(states_a_use)
            .map(|name| home.cite_header(name))
    }

    /// robots.txt, or the answer that shows that there is none.
    pub fn robots_cites(&self) -> Vec<Cite> {
        self.files.robots.as_ref().map_or_else(
            |unavailable| unavailable.cites.clone(),
            |file| vec![file.cite_start()],
        )
    }

    pub fn access(&self) -> Vec<Access<'_>> {
        let home = self.home.answer();
        let is_browser_refused = home.is_none_or(|home| is_refusal(home, None));
        let rules = self.robots_rules();
        let judge = |(crawler, fetch): (&'static Crawler, _)| {
            let at_edge = match treatment(fetch, home) {
                Treatment::Served => CrawlerVerdict::Allowed,
                Treatment::Stalled | Treatment::Unknown => CrawlerVerdict::Untested,
                Treatment::Denied if crawler.is_verified => CrawlerVerdict::Unverifiable,
                _ if is_browser_refused => CrawlerVerdict::Unverifiable,
                Treatment::Denied | Treatment::Refused => CrawlerVerdict::BlockedEdge,
            };
            let robots = rules.as_ref().ok().copied().flatten();
            let rule = robots.and_then(|file| {
                Some((
                    file,
                    file.robots()
                        .rule_for(&crawler.tokens(), path_of(&self.scope.home))?,
                ))
            });
            let is_allowed_by_robots = match &rules {
                Ok(_) => Some(rule.is_none_or(|(_, rule)| rule.allow)),
                Err(unavailable) => unavailable.is_absent().then_some(false),
            };
            Access {
                crawler,
                fetch,
                at_edge,
                is_allowed_by_robots,
                rule,
            }
        };
        CRAWLERS.iter().zip(&self.crawlers).map(judge).collect()
    }

    /// Why none of these crawlers could be tested.
    pub fn untestable(&self, crawlers: &[&Access<'_>]) -> Unavailable {
        let is_refused = crawlers
            .iter()
            .any(|access| access.verdict() == CrawlerVerdict::Unverifiable);
        let why = self
            .robots_rules()
            .err()
            .or_else(|| crawlers.iter().find_map(|access| access.fetch.last().err()))
            .filter(|_| !is_refused);
        let unavailable = why.unwrap_or_else(|| Unavailable {
            cites: crawlers.iter().map(|access| access.cite()).collect(),
            ..Unavailable::hidden(
                "each was refused, in a way that says nothing about the real crawler",
            )
        });
        // Refusing a borrowed name is sound practice, so by itself it is nobody's fault.
        let kind = if is_refused && self.home().is_ok() {
            UnavailableKind::NotApplicable
        } else {
            unavailable.kind
        };
        Unavailable {
            kind,
            message: format!("no crawler could be tested: {}", unavailable.message),
            ..unavailable
        }
        .absent_as_hidden()
    }
}
