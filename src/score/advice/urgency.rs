//! What to fix first. Points come late: a check can be worth ten of them, and matter to no agent.

use crate::report::outcome::Outcome;

/// From the most urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// Agents don't get in, in this one of the `SHUT_OUTS`.
    ShutOut(usize),
    /// Agents miss content that people get.
    Loss,
    /// Agents lack this one of the `SIGNPOSTS`.
    Signpost(usize),
    /// A fault on most pages of a section.
    Widespread,
    Points,
    /// A fault on a few pages.
    Minor,
    /// It asks for something that the site doesn't have, and may never need.
    Optional,
}

/// The ways to shut agents out, and the checks whose failure shows each.
pub(super) const SHUT_OUTS: [(&str, &[&str]); 4] = [
    (
        "Agents don't get the home page",
        &["status-200", "no-captcha", "no-gate"],
    ),
    ("The site is hidden from search", &["indexable"]),
    (
        "The site is closed to crawlers",
        &[
            "no-blanket-disallow",
            "ai-search-bots",
            "ai-user-agents",
            "search-engines",
            "no-edge-block",
        ],
    ),
    (
        "The shop can't sell to an agent",
        &[
            "add-to-cart",
            "journey.discovery",
            "journey.cart",
            "journey.checkout",
            "journey.payment",
        ],
    ),
];

/// The checks on pages whose failure on most of a section shuts agents out of it.
const PAGE_SHUT_OUTS: [&str; 4] = ["page.robots", "page.agents", "page.indexable", "page.text"];

const LOSSES: [&str; 15] = [
    "ssr-home",
    "ssr-inner",
    "no-js-only",
    "pdp-facts-html",
    "mcp-live",
    "page.text",
    "page.content",
    "page.links",
    "page.product",
    "page.feed",
    "page.markdown",
    "page.size",
    "page.charset",
    "site.llms-links",
    "site.sitemap-urls",
];

/// What leads agents to the pages, and to their text.
const SIGNPOSTS: [&str; 6] = [
    "robots-valid",
    "sitemap",
    "page.listed",
    "llms-txt",
    "md-mirror",
    "real-404",
];

/// A site that fails one of these has no such thing. One that has it with gaps is partial.
const EXTRAS: [&str; 32] = [
    "openapi",
    "api-catalog",
    "dev-portal",
    "public-api",
    "json-errors",
    "rate-limit-headers",
    "fc-friendly",
    "idempotency",
    "oauth-protected-resource",
    "oauth-as",
    "scopes",
    "auth-md",
    "mcp-card",
    "a2a-card",
    "a2ui",
    "agent-skills",
    "webmcp",
    "ard",
    "agents-json",
    "agent-permissions",
    "pap",
    "nlweb-ask",
    "payment-negotiation",
    "x402",
    "ap2",
    "acp-profile",
    "web-bot-auth",
    "dns-aid",
    "faq-howto",
    "reviews",
    "agent-discovery-path",
    "site-search",
];

/// Checks that see one fault, each from its own side. Only the most urgent of them is offered as a fix.
const SAME_FAULTS: [&[&str]; 13] = [
    &["page.indexable", "indexable"],
    &[
        "page.robots",
        "no-blanket-disallow",
        "ai-search-bots",
        "ai-user-agents",
        "search-engines",
        "discovery.agent_policy",
    ],
    &["page.text", "ssr-home", "ssr-inner", "no-js-only"],
    &["page.links", "no-broken-links", "page.served"],
    &["page.description", "meta-description"],
    &["page.lang", "lang"],
    &["page.canonical", "canonical"],
    &["page.jsonld", "jsonld-valid"],
    &["journey.cart", "add-to-cart"],
    &["journey.checkout", "guest-checkout"],
    &["llms-txt", "discovery.llms_txt"],
    &["https", "discovery.transport_security"],
    &["ucp-profile", "discovery.ucp_profile"],
];

/// One id for all the checks that see the same fault.
pub(crate) fn fault_of(id: &str) -> &str {
    let same = SAME_FAULTS.iter().find(|ids| ids.contains(&id));
    same.map_or(id, |ids| ids[0])
}

impl Urgency {
    /// For a rubric's check. `has_it` says that the site has what the check is about, or needs it.
    pub(super) fn of_check(id: &str, state: Outcome, has_it: bool) -> Self {
        let way = SHUT_OUTS.iter().position(|(_, ids)| ids.contains(&id));
        let signpost = SIGNPOSTS.iter().position(|own| *own == id);
        match (way, signpost) {
            (Some(way), _) if state.is_failure() => Self::ShutOut(way),
            (Some(_), _) => Self::Loss,
            (_, Some(place)) => Self::Signpost(place),
            _ if state.is_failure() && LOSSES.contains(&id) => Self::Loss,
            _ if state.is_failure() && EXTRAS.contains(&id) && !has_it => Self::Optional,
            _ => Self::Points,
        }
    }

    /// For a check on pages, or a team's rule. A lone page is often shut on purpose.
    pub fn of_pages(id: &str, state: Outcome, is_widespread: bool) -> Self {
        let shuts_out = PAGE_SHUT_OUTS.contains(&id) && is_widespread;
        let is_loss = LOSSES.contains(&id) || crate::checks::rules::is_rule_id(id);
        match SIGNPOSTS.iter().position(|own| *own == id) {
            _ if shuts_out && state.is_failure() => Self::ShutOut(1),
            // A page that is only near the limit of a fetch has lost nothing yet.
            _ if id == "page.size" && !state.is_failure() => Self::Minor,
            _ if shuts_out || is_loss => Self::Loss,
            Some(place) if is_widespread => Self::Signpost(place),
            _ if is_widespread => Self::Widespread,
            _ => Self::Minor,
        }
    }
}
